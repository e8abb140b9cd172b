"""A reader's question, made ready for search."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from quoth.text.terms import is_english, terms

MOST_TERMS = 64
CONTEXT_CHARS = 400


@dataclass(frozen=True)
class Query:
    text: str
    context: str
    """The conversation or selection that the question leans on."""
    weights: Mapping[str, float]
    """The say of each term: 1 for the question's own."""
    english: bool

    @property
    def whole(self) -> str:
        return f"{self.context} {self.text}".strip()


def make_query(text: str, context: str, context_weight: float) -> Query:
    context = context[-CONTEXT_CHARS:]
    weights = dict.fromkeys(terms(text), 1.0)
    weights |= {term: context_weight for term in terms(context) if term not in weights}
    return Query(text, context, dict(islice(weights.items(), MOST_TERMS)), is_english(f"{context} {text}"))


def with_synonyms(question: str, synonyms: Mapping[str, str]) -> str:
    """Puts the docs' words in place of the readers', whatever their letter case."""
    if not synonyms:
        return question
    lowered = {theirs.lower(): ours for theirs, ours in synonyms.items() if theirs.strip()}
    longest_first = "|".join(map(re.escape, sorted(lowered, key=len, reverse=True)))
    pattern = rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])"
    return re.sub(pattern, lambda match: lowered.get(match[0].lower(), match[0]), question, flags=re.IGNORECASE)
