"""Guides: scripts of questions that an owner writes."""
