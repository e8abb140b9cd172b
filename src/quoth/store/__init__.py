"""What outlives a turn: the log, feedback, labelled cases, cached answers and counters."""
