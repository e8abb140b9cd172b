"""Telling the words that only colour a statement from those that may change what its figure is of."""

import re

from quoth.checks.figures.mentions import AnnotatedText
from quoth.checks.figures.tables import Facts
from quoth.checks.figures.words import CUES, LocatedWord, likeness, stem
from quoth.language.terms import english_stem

_ALTERING = frozenset(
    stem(word)
    for cue in ("doubt", "loss", "outcome", "qualifier", "calendar", "relative", "unreal", "narrowing")
    for word in CUES[cue]
)
_RESTRICTED = re.compile(rf"\b(?:{'|'.join(sorted(CUES['restricting']))}) (?:\w+ )?$", re.IGNORECASE)
_SPENT_ON = re.compile(r"\bon (?:\w+ )?$")


def is_incidental(word: LocatedWord, passage: AnnotatedText, facts: Facts) -> bool:
    """Whether a word that the data lacks leaves a figure alone.

    It must be in the sentence itself, and be no name, negation, loss, state or time. Nor may it narrow the rows, as in
    "for gift cards", or a field, as in "online revenue" and "revenue target".
    """
    if word not in passage.words or not word.text.islower():
        return False
    if not _ALTERING.isdisjoint((word.stem, english_stem(word.lower))):
        return False
    if likeness(word, facts.vocabulary) > 0.6 or _RESTRICTED.search(passage.text, max(0, word.start - 40), word.start):
        return False
    if word.lower.endswith("s") and _SPENT_ON.search(passage.text, max(0, word.start - 40), word.start):
        return False
    for other in (other for other in passage.words if likeness(other, facts.terms)):
        if other.start == word.end + 1 and other.lower not in CUES["stop"] and not word.lower.endswith("s"):
            return False
        if word.start == other.end + 1 and not (other.lower.endswith("s") or word.lower.endswith(("s", "ed", "ing"))):
            return False
    return True
