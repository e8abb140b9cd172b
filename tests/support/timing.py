"""Bounds on processor time, which other work on the machine doesn't stretch."""

import sys

TRACING_COST = 4


def allowed(seconds):
    """A bound for plain code, stretched by what coverage's tracing adds when that is on."""
    return seconds * (TRACING_COST if sys.gettrace() else 1)
