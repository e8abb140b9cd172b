"""The reply gate: what a reader's message says to a question that Quoth asked."""
