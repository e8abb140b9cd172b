"""Decides, without a chat model, whether a message may be answered with a quote."""
