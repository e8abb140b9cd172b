"""The words that people say for what APIs name, from data/thesaurus.toml."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from quoth.api.query.reading.attribute import meaning
from quoth.core.resources import load_toml
from quoth.language.terms import stem
from quoth.language.tokens import name_words

Role = Literal["thing", "verb", "field", "value", "opposite", "idle", "link"]
_ROLES: dict[str, dict[str, Role]] = {
    "things": {">": "thing", "|": "verb"},
    "fields": {">": "field"},
    "values": {">": "value", "!": "opposite"},
    "idle": {">": "idle", "|": "link"},
}
"""In each part of the file, the role of the words after each mark. Those before any mark have that of `>`."""


@dataclass(frozen=True)
class Sense:
    """One thing that words may stand for."""

    role: Role
    names: frozenset[tuple[str, ...]]
    """The names that an API may have for it, each as the meanings of its words."""
    phrase: str


def senses(text: str) -> Sequence[Sense]:
    """The senses of a phrase in any of its forms. A noun must be written as one: "translate" is no translator."""
    words = name_words(text)
    return [
        each
        for each in _senses().get(tuple(map(stem, words)), ())
        if each.role != "thing" or re.fullmatch(rf"{re.escape(each.phrase[:-1])}(?:.(?:e?s)?|ies)", "_".join(words))
    ]


@cache
def _senses() -> dict[tuple[str, ...], list[Sense]]:
    found: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
    for part, roles in _ROLES.items():
        for line in load_toml("thesaurus.toml")[part]:
            runs = [">", *re.split(r"([>|!])", line)]
            names = frozenset(tuple(map(meaning, re.split("[_-]", name))) for name in runs[1].split())
            for mark, phrases in zip(runs[::2], runs[1::2], strict=True):
                for phrase in phrases.split():
                    found[tuple(map(stem, re.split("[_-]", phrase)))].append(Sense(roles[mark], names, phrase))
    return dict(found)
