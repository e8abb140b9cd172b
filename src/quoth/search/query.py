"""A reader's question, made ready for search."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise

from quoth.core.resources import load_json
from quoth.language.detection import is_english
from quoth.language.terms import stem, terms

MOST_TERMS = 64
CONTEXT_CHARS = 400
LIGHT_TERMS = frozenset(map(stem, load_json("terms.json")["light_words"]))
LIGHT_WEIGHT = 0.3
"""Readers say "get", "want" and "without", and the passage that answers seldom does."""
_NAME = re.compile(r"[A-Z0-9_`]|[a-z][.:/][a-z]|^-")


@dataclass(frozen=True)
class Query:
    text: str
    context: str
    """The conversation or selection that the question leans on."""
    weights: Mapping[str, float]
    """The weight of each term, from 0 to 1."""
    names: frozenset[str]
    """The terms of names, numbers and identifiers, for which the docs can have no other word."""
    english: bool

    @property
    def whole(self) -> str:
        return f"{self.context} {self.text}".strip()


def make_query(text: str, context: str, context_weight: float) -> Query:
    context = context[-CONTEXT_CHARS:]
    base = dict.fromkeys(terms(text), 1.0)
    base |= {term: context_weight for term in terms(context) if term not in base}
    weights = {
        term: full * (LIGHT_WEIGHT if term in LIGHT_TERMS else 1) for term, full in islice(base.items(), MOST_TERMS)
    }
    return Query(text, context, weights, frozenset(_names(text)), is_english(f"{context} {text}"))


def _names(text: str) -> Iterator[str]:
    """The terms of names and identifiers. The browser's engine/query.js must find the same ones."""
    for before, chunk in pairwise([".", *text.split()]):
        if _NAME.search(chunk[1:] if before[-1] in ".?!:" and chunk[0].isupper() else chunk):
            yield from terms(chunk)


def with_synonyms(question: str, synonyms: Mapping[str, str]) -> str:
    """Puts the docs' words in place of the readers', whatever their letter case."""
    if not synonyms:
        return question
    lowered = {theirs.lower(): ours for theirs, ours in synonyms.items() if theirs.strip()}
    longest_first = "|".join(map(re.escape, sorted(lowered, key=len, reverse=True)))
    pattern = rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])"
    return re.sub(pattern, lambda match: lowered.get(match[0].lower(), match[0]), question, flags=re.IGNORECASE)
