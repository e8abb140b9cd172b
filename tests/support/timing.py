"""Bounds on processor time, which other work on the machine doesn't stretch."""

import os

COVERAGE_COST = 2


def allowed(seconds):
    """A bound for plain code, stretched by what measuring coverage adds when that is on."""
    return seconds * (COVERAGE_COST if "SLIPCOVER_ENABLED" in os.environ else 1)
