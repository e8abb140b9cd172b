"""Reads a question into a typed query, with no model."""
