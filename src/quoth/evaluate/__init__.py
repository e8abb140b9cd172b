"""Measuring Quoth on the owner's labelled cases: `eval`, `calibrate`, `tune` and `bench`, and the diagnostics."""
