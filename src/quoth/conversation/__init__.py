"""Conversations of more than one turn: signed state, questions back, the reply gate and guides."""
