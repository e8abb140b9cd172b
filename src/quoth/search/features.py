"""How well a passage's text matches a question, for the ranking. The browser's engine/features.js is its twin."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from quoth.language.terms import terms
from quoth.markup.blocks import plain
from quoth.search.index import Index

Worth = Mapping[str, float]
"""The terms of a question, in its order, each with its weight times its rarity."""

_KEY = re.compile(r"^ *(?:\|([^|\n]{1,200})\||(?:[-*+] +)?(?:\*\*([^\n]{1,80}?)\*\*|`([^`\n]{1,80})`))", re.MULTILINE)


@dataclass(frozen=True)
class PassageTerms:
    """The terms of a passage, and of the names that it stands under."""

    text: str
    """Its body, in lower case and with no space."""
    body: Sequence[str]
    path: Sequence[str]
    title: Collection[str]
    heading: Collection[str]
    page: Collection[str]
    keys: Sequence[Collection[str]]
    """Of what each table row or definition starts with."""

    @classmethod
    def of(cls, index: Index, passage: int) -> Self:
        number, start, end = index.spans[passage, :3].tolist()
        section = index.section(number)
        keys = ("".join(groups) for groups in _KEY.findall(section.text[start:end]))
        body = index.body(passage)
        return cls(
            text="".join(body.lower().split()),
            body=terms(body),
            path=terms(" ".join(section.path)),
            title=set(terms(section.title)),
            heading=set(terms(section.heading or section.title)),
            page=set(terms(re.sub(r"\.\w+$|[/_-]", " ", section.page))),
            keys=[set(terms(plain(key))) for key in keys],
        )

    def repeats(self, other: Self) -> bool:
        """Whether one is a copy of the other. Nearly the same is not enough: the one word apart may be "not"."""
        return self.text == other.text and self.heading == other.heading


def coverage(worth: Worth, found: Collection[str]) -> float:
    """The share of the question that is among `found`, with each term counted at its worth."""
    return sum(value for term, value in worth.items() if term in found) / (sum(worth.values()) or 1)


def likeness(worth: Worth, name: Collection[str]) -> float:
    """From 0 to 1: whether the question is about a name and nothing else."""
    return coverage(worth, name) * sum(term in worth for term in name) / (len(name) or 1)


def text_features(text: PassageTerms, worth: Worth) -> dict[str, float]:
    pairs = set(pairwise(worth))
    return {
        "heading_coverage": coverage(worth, text.path),
        "phrases": len(pairs & {*pairwise(text.path), *pairwise(text.body)}) / (len(pairs) or 1),
        "title_coverage": coverage(worth, text.title),
        "title_match": likeness(worth, text.title),
        "heading_match": likeness(worth, text.heading),
        "key_match": max((likeness(worth, key) for key in text.keys), default=0.0),
        "page_name": coverage(worth, text.page),
        "named": float(bool(worth) and any(set(name) >= worth.keys() for name in (text.path, *text.keys))),
    }
