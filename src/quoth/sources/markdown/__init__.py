"""Markdown in its common dialects to CommonMark."""
