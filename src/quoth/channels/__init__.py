"""Quoth in Slack and Discord: one `Responder`, and a thin adapter for each platform."""
