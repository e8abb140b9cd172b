"""Tells a question from the rest of a channel's talk, which is neither searched for nor logged."""

import re

from quoth.models.messages import load_classifier
from quoth.understand.intent import features

_QUESTION_MARK = re.compile(r"\?(?![\w=&])|[？؟¿]")
_OPENINGS = {">HOW", ">WHAT", ">WHERE", ">WHY", ">CAN I", ">AUX I", ">BE OTHER"}
"""How a question starts, in the intent model's classes of words."""


def is_question(text: str) -> bool:
    return bool(_QUESTION_MARK.search(text) or _OPENINGS & features(text, load_classifier("intent.json").classes))
