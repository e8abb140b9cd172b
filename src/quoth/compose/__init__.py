"""Putting answers into words."""
