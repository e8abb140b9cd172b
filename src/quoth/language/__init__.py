"""Prose as words, search terms, sentences and units."""
