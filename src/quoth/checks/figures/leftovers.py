"""The words around a figure that a fact doesn't account for, by the part that each plays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.numbers import MONEY
from quoth.checks.figures.tables import Facts
from quoth.checks.figures.words import (
    ACTIVITY,
    CUE_WORDS,
    CUES,
    SYNONYMS,
    UNITS,
    LocatedWord,
    has,
    is_neutral,
    likeness,
)
from quoth.language.meanings import is_common

_ALTERING = ("doubt", "unreal", "narrowing", "relative", "calendar", "outcome", "qualifier")
_RESTRICTED = re.compile(rf"\b(?:{'|'.join(sorted(CUES['restricting']))}) (?:\w+ )?$", re.IGNORECASE)
_OWNS = re.compile(r"['’]s\b| (?:has|had|took|leads)\b")
_LINKED = re.compile(r"\b(?:is|are|was|were|been) (?:still |on |currently )?$")


class Leftover(NamedTuple):
    word: LocatedWord
    role: str
    zone: str


def _role(word: LocatedWord, claim: FigureClaim, facts: Facts) -> str:
    """The first role that fits, from the most telling to the least."""
    text, words, number = claim.passage.text, claim.passage.words, claim.number
    front, in_whole = text[max(0, word.start - 40) : word.start], claim.of and word in claim.of.words
    fields = (other for other in words if likeness(other, facts.terms) and not has([other.lower], "stop", "calendar"))
    roles = {
        "rival": likeness(word, facts.terms) > 0.6 and not in_whole,
        "whole": in_whole and likeness(word, facts.terms),
        "divisor": word in claim.divisors,
        **{cue: word.lower in CUES[cue] for cue in _ALTERING},
        "outflow": word.lower in CUES["outflow"] and number.unit == MONEY,
        "state": any(word.stem in table.states for table in facts.tables),
        "key": likeness(word, facts.vocabulary) > 0.6,
        "label": word not in words,
        "name": not word.text.islower() and (word.start or not is_common(word.stem) or _OWNS.match(text, word.end)),
        "of": in_whole,
        "predicate": word.start > number.end and _LINKED.search(text, number.end, word.start),
        "activity": word.stem in ACTIVITY and word not in claim.noun.words,
        "modifier": any(other.start == word.end + 1 for other in fields) and not word.lower.endswith("s"),
        "measure": word.stem in SYNONYMS or has([word.lower], "money", "outlay"),
        "noun": word in claim.noun.words,
        "restriction": _RESTRICTED.search(front),
        "verb": word.end < number.start and text[word.end : number.start] in (" ", " to ", " by "),
        "before": word.start < number.start,
        "participle": word.lower.endswith("ed"),
    }
    return next((role for role, fits in roles.items() if fits), "after")


def _is_telling(word: LocatedWord, claim: FigureClaim) -> bool:
    """Whether a word that is mostly neutral says what is counted: "5 likes", "5 were declined", "5 km/h"."""
    if word in claim.divisors:
        return word.lower in UNITS
    if word.lower in UNITS or has([word.lower], "rows", "neutral", "stop", "page", "total", "mean"):
        return False
    is_cue = word.lower in CUE_WORDS and not has([word.lower], "scored")
    if word in claim.noun.words:
        return word.lower.endswith(("s", "ed")) and not is_cue
    is_after, is_passive = word.start > claim.number.end, bool(_LINKED.search(claim.passage.text, 0, word.start))
    return word.lower.endswith("ed") and ((is_after and is_passive) if is_cue else (is_after or is_passive))


def leftovers(claim: FigureClaim, facts: Facts) -> Iterator[Leftover]:
    """The words that may bear on a figure: those of its clause, and of the clauses that only lead up to it or on."""
    zones = {zone: zone for zone in ("own", "lead", "tail")}
    zones |= {} if claim.own.words or claim.whole else {"title": "above", "question": "above"}
    unasked = CUES["relative"] - {word.lower for word in claim.others[-1].words}
    for clause in (clause for clause in claim.clauses if clause.zone in zones):
        for word in clause.words:
            is_cue = word.lower in CUE_WORDS and word not in claim.noun.words and not has([word.lower], "difference")
            is_field = not is_cue and (word.stem in facts.terms or any(word.stem in t.states for t in facts.tables))
            if not is_neutral(word) or word.lower in unasked or is_field or _is_telling(word, claim):
                yield Leftover(word, _role(word, claim, facts), zones[clause.zone])


def leftover_signs(left: Leftover, grip: str) -> list[str]:
    """The signs of one word. `grip` says how the fact's field is named."""
    if grip in ("word", "empty"):
        return [f"left {grip}"]
    if left.zone != "own":
        return [f"left {left.zone}:{left.role}"]
    return [f"left:{left.role}", f"left own|{grip}", f"left {left.role}|{grip}"]
