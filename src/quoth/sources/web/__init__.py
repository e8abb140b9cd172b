"""Reads a published site from its address."""
