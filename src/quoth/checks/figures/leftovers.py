"""The words around a figure that a fact doesn't account for, by the part that each plays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quoth.checks.figures.claims import Clause, FigureClaim
from quoth.checks.figures.numbers import MONEY
from quoth.checks.figures.tables import Facts
from quoth.checks.figures.words import ACTIVITY, CUE_WORDS, CUES, SYNONYMS, LocatedWord, has, is_neutral, likeness
from quoth.language.meanings import is_common

ALTERING = ("doubt", "unreal", "narrowing", "relative", "calendar", "outcome", "qualifier", "outflow")
_RESTRICTED = re.compile(rf"\b(?:{'|'.join(sorted(CUES['restricting']))}) (?:\w+ )?$", re.IGNORECASE)
_OWNS = re.compile(r"['’]s\b| (?:has|had|took|leads)\b")
_LINKED = re.compile(r"\b(?:is|are|was|were|been) (?:still |on |currently )?$")
_POSSESSED = re.compile(r"(?:['’]s|\bits|\btheir|\byour) (?:\w+ )?$", re.IGNORECASE)


class Leftover(NamedTuple):
    word: LocatedWord
    role: str
    zone: str


def _role(word: LocatedWord, claim: FigureClaim, facts: Facts) -> str:
    text, words, number = claim.passage.text, claim.passage.words, claim.number
    if likeness(word, facts.terms) > 0.6 and not (claim.of and word in claim.of.words):
        return "rival"
    cue = next((cue for cue in ALTERING if word.lower in CUES[cue]), None)
    if cue and (cue != "outflow" or number.unit == MONEY):
        return cue
    if likeness(word, facts.vocabulary) > 0.6:
        return "key"
    if word not in words:
        return "label"
    if not word.text.islower() and (word.start or not is_common(word.stem)):
        return "name"
    if claim.of and word in claim.of.words:
        return "whole"
    if not word.start and _OWNS.match(text, word.end):
        return "name"
    if word.start > number.end and _LINKED.search(text, number.end, word.start):
        return "predicate"
    if word.stem in ACTIVITY:
        return "activity"
    named = [other for other in words if likeness(other, facts.terms) and other.lower not in CUES["stop"]]
    if any(other.start == word.end + 1 for other in named) and not word.lower.endswith("s"):
        return "modifier"
    if word.stem in SYNONYMS or has([word.lower], "money", "outlay"):
        return "measure"
    if word in claim.noun.words:
        return "noun"
    front = text[max(0, word.start - 40) : word.start]
    if _RESTRICTED.search(front):
        return "restriction"
    if _POSSESSED.search(front):
        return "possession"
    if word.end < number.start and text[word.end : number.start] in (" ", " to ", " by "):
        return "verb"
    return "before" if word.start < number.start else "participle" if word.lower.endswith("ed") else "after"


def leftovers(claim: FigureClaim, facts: Facts) -> Iterator[Leftover]:
    """The words that may bear on a figure: those of its clause, and of the clauses that only lead up to it or on."""
    is_bare, asked = not (claim.own.words or claim.whole), {word.lower for word in claim.others[-1].words}

    def bears(clause: Clause) -> bool:
        return clause.zone in ("own", "lead", "tail") or (is_bare and clause.zone in ("title", "question"))

    for clause in filter(bears, claim.clauses):
        zone = clause.zone if clause.zone in ("own", "lead", "tail") else "above"
        for word in clause.words:
            counted = word.stem in facts.terms and (word.lower not in CUE_WORDS or word in claim.noun.words or has([word.lower], "difference"))
            if counted or not is_neutral(word) or (has([word.lower], "relative") and word.lower not in asked):
                yield Leftover(word, _role(word, claim, facts), zone)
