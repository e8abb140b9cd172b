"""Whether to quote, escalate or decline: the signals, the verdict and its calibration."""
