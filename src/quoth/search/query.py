"""A reader's question, made ready for search."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise

from quoth.core.resources import load_json
from quoth.language.detection import is_english
from quoth.language.terms import STOPWORDS, is_stopword_name, stem, terms
from quoth.search.pasted import QUOTED, error_names, is_pasted, message

MOST_TERMS = 64
CONTEXT_CHARS = 400
LIGHT_TERMS = frozenset(map(stem, load_json("terms.json")["light_words"]))
LIGHT_WEIGHT = 0.3
"""Readers say "get", "want" and "without", and the passage that answers seldom does."""
_PLAIN = re.compile("[a-z]+")
_NAME = re.compile(r"[A-Z0-9_`]|[a-z][.:/][a-z]|^-")


@dataclass(frozen=True)
class SearchQuery:
    text: str
    context: str
    """The conversation or selection that the question leans on."""
    weights: Mapping[str, float]
    """The weight of each term, from 0 to 1."""
    names: frozenset[str]
    """The terms of names, numbers and identifiers, for which the docs can have no other word."""
    english: bool
    pasted: bool = False
    """Whether the reader pasted a program's output. `text` is then its message, and `names` its error codes."""

    @property
    def whole(self) -> str:
        return f"{self.context} {self.text}".strip()


def make_query(text: str, context: str, context_weight: float) -> SearchQuery:
    context, pasted = context[-CONTEXT_CHARS:], is_pasted(text)
    if pasted:
        text = message(text)
    names = frozenset(terms(" ".join(error_names(text))) if pasted else _names(text))
    own = terms(text) + ([] if pasted else _stopword_names(text, alone=not context))
    base = dict.fromkeys(own, 1.0)
    if pasted:
        # A plain word in quotes may well be the reader's own, though the docs have it too.
        said = set(terms(QUOTED.sub(lambda value: " " if _PLAIN.fullmatch(value[0][1:-1]) else value[0], text)))
        base |= {term: LIGHT_WEIGHT for term in own if term not in said}
    base |= {term: context_weight for term in terms(context) if term not in base}
    # Go and GET are names. So may any word be that has little else beside it.
    meant = set(own) if len(text.split()) <= 2 and not context else set() if text.isupper() else names
    weights = {
        term: full * (LIGHT_WEIGHT if term in LIGHT_TERMS and term not in meant else 1)
        for term, full in islice(base.items(), MOST_TERMS)
    }
    return SearchQuery(text, context, weights, names, is_english(f"{context} {text}"), pasted)


def _stopword_names(text: str, *, alone: bool) -> list[str]:
    """The stopwords that the reader means as names: in capitals or backticks, or as all that was typed."""
    chunks = text.split()
    shouted = text.isupper() and len(chunks) > 2
    return [
        word.lower()
        for chunk in chunks
        if (word := chunk.strip("`'\"?,.()")).lower() in STOPWORDS
        and ((is_stopword_name(word) and not shouted) or f"`{word}`" in chunk or (alone and word == text.strip()))
    ]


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
