"""The first steps of a turn: the screen, and what kind of message it is."""
