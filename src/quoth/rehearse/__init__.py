"""`quoth rehearse`: writes the questions that each section answers, with a chat model or a coding agent."""
