"""Conversations of more than one turn: guides that an owner writes, and the questions that Quoth asks back."""
