"""Stands in for installed packages that add checks."""

from unittest.mock import patch


def installed(**factories):
    return patch("quoth.checks.plugins.load_extension", lambda group, name: factories[name])
