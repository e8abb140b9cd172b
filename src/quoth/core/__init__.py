"""What every other package passes around: answers, turns, sections, errors, strings and prompts."""
