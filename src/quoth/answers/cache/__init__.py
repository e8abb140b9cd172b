"""Reuse of a written answer for the same question."""
