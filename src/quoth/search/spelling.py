"""Corrects typos against the words that the docs use."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable

from quoth.language.terms import STOPWORDS, stem
from quoth.search.bm25 import Lexicon
from quoth.search.storage import FolderReader, FolderWriter

WORD = re.compile(r"[a-z]{4,24}")
_ALONE = re.compile(r"(?<![\w`./:@-])[A-Za-z][a-z]{3,23}(?![\w`/:@-]|\.\w)")
MOST_CORRECTIONS = 8


def write_words(writer: FolderWriter, counts: Counter[str]) -> None:
    writer.lines("words", (f"{word} {counts[word]}" for word in sorted(counts)))


class Speller:
    def __init__(self, reader: FolderReader, lexicon: Lexicon) -> None:
        self._words, self._lexicon = reader.lines("words"), lexicon

    def correct(self, question: str, is_word: Callable[[str], bool]) -> str:
        """The question with typos corrected. Real words, names and identifiers stay: the docs may not cover them."""
        tried = 0

        def corrected(match: re.Match[str]) -> str:
            nonlocal tried
            word = match[0].lower()
            is_name = match[0] != word and match.start() > 0
            if is_name or word in STOPWORDS or self._lexicon.holders(stem(word)) or is_word(word):
                return match[0]
            tried += 1
            return (tried <= MOST_CORRECTIONS and self._nearest(word)) or match[0]

        return _ALONE.sub(corrected, question)

    def _nearest(self, word: str) -> str | None:
        """The commonest of the closest words that start with the same letter."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        first, last = (bisect_left(self._words, chr(ord(word[0]) + step)) for step in (0, 1))
        counts = dict(map(str.split, self._words[first:last]))
        found = process.extract(word, list(counts), scorer=OSA.distance, score_cutoff=1 + (len(word) > 7), limit=None)
        # One letter changed in a short word more often makes another word than a slip.
        slips = [
            (distance, -int(counts[other]), other)
            for other, distance, _ in found
            if len(word) > 5 or len(other) > len(word) or sorted(other) == sorted(word)
        ]
        return min(slips)[2] if slips else None
