"""Live data with no chat model: arguments read from the question, and results as tables."""
