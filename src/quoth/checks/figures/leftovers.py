"""The words around a figure that a fact doesn't account for, by the part that each plays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.measures import is_near
from quoth.checks.figures.numbers import MONEY
from quoth.checks.figures.tables import Facts
from quoth.checks.figures.words import ACTIVITY, CUE_WORDS, CUES, SYNONYMS, LocatedWord, has, is_neutral, likeness
from quoth.language.meanings import is_common

_ALTERING = ("doubt", "unreal", "narrowing", "relative", "calendar", "outcome", "qualifier")
_RESTRICTED = re.compile(rf"\b(?:{'|'.join(sorted(CUES['restricting']))}) (?:\w+ )?$", re.IGNORECASE)
_OWNS = re.compile(r"['’]s\b| (?:has|had|took|leads)\b")
_LINKED = re.compile(r"\b(?:is|are|was|were|been) (?:still |on |currently )?$")
_POSSESSED = re.compile(r"(?:['’]s|\bits|\btheir|\byour) (?:\w+ )?$", re.IGNORECASE)


class Leftover(NamedTuple):
    word: LocatedWord
    role: str
    zone: str


def _role(word: LocatedWord, claim: FigureClaim, facts: Facts) -> str:
    """The first role that fits, from the most telling to the least."""
    text, words, number = claim.passage.text, claim.passage.words, claim.number
    front, in_whole = text[max(0, word.start - 40) : word.start], claim.of and word in claim.of.words
    fields = (other for other in words if likeness(other, facts.terms) and other.lower not in CUES["stop"])
    roles = {
        "rival": likeness(word, facts.terms) > 0.6 and not in_whole,
        **{cue: word.lower in CUES[cue] for cue in _ALTERING},
        "outflow": word.lower in CUES["outflow"] and number.unit == MONEY,
        "key": likeness(word, facts.vocabulary) > 0.6,
        "label": word not in words,
        "name": not word.text.islower() and (word.start or not is_common(word.stem) or _OWNS.match(text, word.end)),
        "whole": in_whole,
        "predicate": word.start > number.end and _LINKED.search(text, number.end, word.start),
        "activity": word.stem in ACTIVITY,
        "modifier": any(other.start == word.end + 1 for other in fields) and not word.lower.endswith("s"),
        "measure": word.stem in SYNONYMS or has([word.lower], "money", "outlay"),
        "noun": word in claim.noun.words,
        "restriction": _RESTRICTED.search(front),
        "possession": _POSSESSED.search(front),
        "verb": word.end < number.start and text[word.end : number.start] in (" ", " to ", " by "),
        "before": word.start < number.start,
        "participle": word.lower.endswith("ed"),
    }
    return next((role for role, fits in roles.items() if fits), "after")


def leftovers(claim: FigureClaim, facts: Facts) -> Iterator[Leftover]:
    """The words that may bear on a figure: those of its clause, and of the clauses that only lead up to it or on."""
    zones = {zone: zone for zone in ("own", "lead", "tail")}
    zones |= {} if claim.own.words or claim.whole else {"title": "above", "question": "above"}
    unasked = CUES["relative"] - {word.lower for word in claim.others[-1].words}
    for clause in (clause for clause in claim.clauses if clause.zone in zones):
        for word in clause.words:
            is_cue = word.lower in CUE_WORDS and word not in claim.noun.words and not has([word.lower], "difference")
            if not is_neutral(word) or word.lower in unasked or (word.stem in facts.terms and not is_cue):
                yield Leftover(word, _role(word, claim, facts), zones[clause.zone])


def leftover_signs(left: Leftover, grip: str, terms: frozenset[str]) -> list[str]:
    """The signs of one word. `grip` says how the fact's field is named, and `terms` by which stems."""
    if grip in ("word", "empty"):
        return [f"left {grip}"]
    if left.zone != "own":
        return [f"left {left.zone}:{left.role}"]
    is_plain = left.role not in ("rival", "name", "measure", "restriction", "outflow", *_ALTERING)
    role = "near" if is_plain and is_near(left.word, terms) else left.role
    return [f"left:{role}", f"left own|{grip}", f"left {role}|{grip}"]
