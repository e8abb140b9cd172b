"""The passages' sentences, indexed for comparison with claims."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import log

from quoth.checks.statements import Statement
from quoth.text.wording import Word, units


def quantities(words: Sequence[Word]) -> Iterator[tuple[Word, Word | None]]:
    """Each number with its unit. "A week" is one week."""
    for place, word in enumerate(words):
        after = words[place + 1] if place + 1 < len(words) and words[place + 1].key in units() else None
        before = words[place - 1] if place and words[place - 1].text in ("$", "€", "£") else None
        if word.kind == "number":
            yield word, before or after
        elif after and word.key in ("a", "an"):
            yield Word(word.text, "1", "function"), after


def amount(number: Word, unit: Word) -> tuple[str, Decimal]:
    measure, size = units()[unit.key]
    return measure, Decimal(number.key) * size


class Evidence:
    def __init__(self, sentences: Sequence[Statement], question: str) -> None:
        self.sentences = sentences
        self.asked = Statement(question)
        self.places: dict[str, list[int]] = {}
        for place, sentence in enumerate(sentences):
            for key in sentence.keys:
                self.places.setdefault(key, []).append(place)
        said = [*sentences, self.asked]
        self.known = {word.key for sentence in said for word in sentence.words}
        self.spelling = " ".join(sentence.prose.lower() for sentence in said)
        given = [found for sentence in said for found in quantities(sentence.words)]
        self.amounts = {amount(number, unit) for number, unit in given if unit}
        self.bare_numbers = {number.key for number, unit in given if not unit}

    def weight(self, keys: frozenset[str]) -> float:
        """Words that stand in few sentences say most about where a claim comes from."""
        return sum(1 / (1 + log(len(self.places.get(key, "?")))) for key in sorted(keys))

    def fit(self, keys: frozenset[str], own: frozenset[str], topic: Statement | None) -> float:
        """A word of the sentence's heading counts half as much as one of its own."""
        return self.weight(keys & own) + (self.weight(keys & topic.keys - own) / 2 if topic else 0)

    def closest(self, keys: frozenset[str], count: int) -> list[int]:
        places = {place for key in keys for place in self.places.get(key, ())}
        fits = {place: self.fit(keys, self.sentences[place].keys, self.sentences[place].topic) for place in places}
        return sorted(places, key=lambda place: (-fits[place], place))[:count]

    def has(self, word: Word) -> bool:
        return word.key in self.known or (word.kind != "word" and self._spells(word))

    def _spells(self, word: Word) -> bool:
        """Also as part of something longer, as `limit` stands in `page.limit`."""
        return bool(re.search(rf"(?<![\w-])(?<!\d[.,]){re.escape(word.text.lower())}s?(?![\w-]|[.,]\d)", self.spelling))
