"""The owner's loop: cases, figures, calibration, tuning and checks."""
