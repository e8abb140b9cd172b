"""Answers from the docs: quotes, closest passages, declines, written answers and their cache."""
