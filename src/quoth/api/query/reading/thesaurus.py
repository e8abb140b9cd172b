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

Role = Literal["thing", "verb", "field", "value", "opposite", "idle"]
_ROLES: dict[str, dict[str, Role]] = {
    "things": {">": "thing", "|": "verb"},
    "fields": {">": "field"},
    "values": {">": "value", "!": "opposite"},
    "idle": {">": "idle"},
}
"""In each part of the file, the role of the words after each mark. Those before any mark have that of `>`."""


@dataclass(frozen=True)
class Sense:
    """One thing that words may stand for."""

    role: Role
    names: frozenset[tuple[str, ...]]
    """The names that an API may have for it, each as the meanings of its words."""


def senses(text: str) -> Sequence[Sense]:
    return _senses().get(tuple(map(stem, name_words(text))), ())


@cache
def _senses() -> dict[tuple[str, ...], list[Sense]]:
    found: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
    for part, roles in _ROLES.items():
        for line in load_toml("thesaurus.toml")[part]:
            runs = [">", *re.split(r"([>|!])", line)]
            names = frozenset(tuple(map(meaning, re.split("[_-]", name))) for name in runs[1].split())
            for mark, phrases in zip(runs[::2], runs[1::2], strict=True):
                for phrase in phrases.split():
                    found[tuple(map(stem, re.split("[_-]", phrase)))].append(Sense(roles[mark], names))
    return dict(found)
