"""The passages' sentences, indexed for comparison with claims."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from math import log

from quoth.checks.statements import Statement
from quoth.core.deadlines import checkpoint
from quoth.language.words import Word, units

_SUPPLIERS = 4
_REACH = 20
_ELSEWHERE = 3
"""How much farther a neighbour counts in a passage that is not the claim's source."""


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


class EvidenceIndex:
    """Finds the sentences of the passages that a claim draws on, and the values that they give."""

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
        """How much these words say about where a claim comes from. Those in few sentences say most."""
        return sum(1 / (1 + log(len(self.places.get(key, "?")))) for key in sorted(keys))

    def fit(self, keys: frozenset[str], own: frozenset[str], topic: Statement | None) -> float:
        """The weight of the words that a sentence shares. Those of its heading count half."""
        return self.weight(keys & own) + (self.weight(keys & topic.keys - own) / 2 if topic else 0)

    def closest(self, keys: frozenset[str], count: int) -> list[int]:
        checkpoint()
        places = {place for key in keys for place in self.places.get(key, ())}
        return sorted(places, key=lambda place: (-self._fit_at(keys, place), place))[:count]

    def _fit_at(self, keys: frozenset[str], place: int) -> float:
        return self.fit(keys, self.sentences[place].keys, self.sentences[place].topic)

    def source(self, keys: frozenset[str]) -> int:
        """The closest sentence, or the first if none shares a word."""
        return next(iter(self.closest(keys, 1)), 0)

    def context(self, keys: frozenset[str], longest: int) -> str:
        """The sentences that a claim draws on, with their headings and as many of their neighbours as fit."""
        seeds, passages = self._seeds(keys), [sentence.passage for sentence in self.sentences]
        around = sorted(
            (abs(place - seed) * (1 if passages[seed] == passages[seeds[0]] else _ELSEWHERE), rank, place)
            for rank, seed in enumerate(seeds)
            for place in range(max(0, seed - _REACH), min(len(passages), seed + _REACH + 1))
            if passages[place] == passages[seed]
        )
        places = list(dict.fromkeys(place for *_, place in around))
        sizes = accumulate(len(self.sentences[place].prose) + 1 for place in places)
        chosen = sorted(place for place, size in zip(places, sizes, strict=True) if size <= longest) or seeds[:1]
        texts = (one.prose for place in chosen for one in (self.sentences[place].topic, self.sentences[place]) if one)
        return " ".join(text if text.endswith((".", "?", "!", ":")) else f"{text}." for text in dict.fromkeys(texts))

    def _seeds(self, keys: frozenset[str]) -> list[int]:
        """The closest sentences, and those that supply the other words. One word is too little in another passage."""
        source = self.source(keys)
        home, close = self.sentences[source].passage, 0.8 * self._fit_at(keys, source)
        rivals = self.closest(keys, 3)[1:]
        seeds = [
            source,
            *(at for at in rivals if self.sentences[at].passage == home or self._fit_at(keys, at) >= close),
        ]
        missing = keys - self.sentences[source].keys
        for _ in range(_SUPPLIERS):
            for place in self.closest(missing, 1):
                if self.sentences[place].passage == home or len(missing & self.sentences[place].keys) > 1:
                    seeds.append(place)
                missing -= self.sentences[place].keys
        return seeds

    def has(self, word: Word) -> bool:
        return word.key in self.known or (word.kind != "word" and self._spells(word))

    def _spells(self, word: Word) -> bool:
        """Whether the passages spell the word, even within a longer one, as `limit` stands in `page.limit`."""
        return bool(re.search(rf"(?<![\w-])(?<!\d[.,]){re.escape(word.text.lower())}s?(?![\w-]|[.,]\d)", self.spelling))
