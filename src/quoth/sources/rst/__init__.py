"""Sphinx's markup: reStructuredText and MyST."""
