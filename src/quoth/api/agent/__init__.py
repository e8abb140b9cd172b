"""Live data with a model: it plans and chooses the calls; code makes them, does the arithmetic and checks the words."""
