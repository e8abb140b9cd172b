"""Building the index folder, and searching it."""
