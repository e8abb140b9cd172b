"""Markdown as blocks and statements, and as HTML that is safe to show."""
