"""Quoth over HTTP and MCP."""
