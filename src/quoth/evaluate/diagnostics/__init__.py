"""The checks that `quoth lint` and `quoth doctor` run."""
