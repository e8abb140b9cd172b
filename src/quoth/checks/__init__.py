"""What the host checks in a model's text before a reader sees it."""
