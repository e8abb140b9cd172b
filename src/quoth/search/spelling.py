"""Respells a question as the docs spell it: typos, and names that are joined or parted otherwise."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count, pairwise

from quoth.language.meanings import is_common
from quoth.language.terms import NUMBERED, STOPWORDS, fold, name_parts, stem, terms, whole_term, words
from quoth.search.bm25 import Lexicon
from quoth.search.pasted import QUOTED, is_pasted
from quoth.search.storage import FolderReader, FolderWriter, MemoryWriter

SHORTEST_WORD, LONGEST_WORD = 3, 24
MOST_CORRECTIONS = 8
SHORT_QUERY = 4
"""Up to this many words are keywords, where a capital doesn't mark a name."""
_WORD = re.compile(rf"[a-z]{{{SHORTEST_WORD},{LONGEST_WORD}}}")
_HUMP = re.compile(r"[A-Z][a-z]{2,23}")
_NAME = re.compile(r"(?<![\w./:@])(?<!\w-)[A-Za-z][A-Za-z0-9]*(?:[._-][A-Za-z0-9]+)*(?![\w/@+#]|[.:-]\w)")


def spelled_words(texts: Iterable[str]) -> set[str]:
    """The words that a typo can be corrected to, among them the parts of camelCase names."""
    text = " ".join(map(fold, set(" ".join(texts).split())))
    return {*_WORD.findall(text.lower()), *map(str.lower, _HUMP.findall(text))}


def write_words(writer: FolderWriter | MemoryWriter, counts: Counter[str]) -> None:
    writer.lines("words", (f"{word} {counts[word]}" for word in sorted(counts)))


def _is_slip(word: str, other: str, *, compound: bool) -> bool:
    """Whether one edit is likely a typo. In a short word, or at the start, it more often makes another word."""
    if sorted(other) == sorted(word):
        return True
    if other[0] != word[0] and (compound or len(word) <= 4):
        return False
    return len(word) > 5 or len(other) > len(word)


class Speller:
    def __init__(self, reader: FolderReader, lexicon: Lexicon) -> None:
        self._lines, self._lexicon = reader.lines("words"), lexicon

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """The docs' words by length, the commonest first."""
        found: dict[int, list[str]] = {}
        for word, _ in sorted(map(str.split, self._lines[:]), key=lambda line: -int(line[1])):
            found.setdefault(len(word), []).append(word)
        return found

    def correct(self, question: str, is_word: Callable[[str], bool]) -> str:
        """The question as the docs would spell it. Real words and unknown names stay: the docs may not cover them."""
        if is_pasted(question):
            return QUOTED.sub(self._without_own_value, question)
        short, tried = len(question.split()) <= SHORT_QUERY, count()

        def corrected(match: re.Match[str]) -> str:
            name: str = match[0]
            word = name.lower()
            if word in STOPWORDS or len(name) > 3 * LONGEST_WORD or self._holds(name):
                return name
            if not (name.isalpha() and len(name_parts(name)) == 1):
                return (next(tried) < MOST_CORRECTIONS and (self._parted(name) or self._mended(name))) or name
            is_name = question[match.start() - 1 : match.start()] in ("`", "-") or (name != word and match.start() > 0)
            if len(word) < 4 or (is_name and not short) or is_common(stem(word)) or is_word(word):
                return name
            return (next(tried) < MOST_CORRECTIONS and self._respelled(word)) or name

        question = _NAME.sub(corrected, question)
        return self._joined(question) if short else question

    def _holds(self, name: str) -> bool:
        return self._lexicon.holders(whole_term(name)) > 0

    def _together(self, text: str) -> int:
        return self._lexicon.together(terms(text))

    def _without_own_value(self, quoted: re.Match[str]) -> str:
        """A quoted value of a pasted error, blanked if it is the reader's own: no passage has its words."""
        value = quoted[0]
        return value if self._together(" ".join(words(value))) else f"{value[0]}_{value[-1]}"

    def _near(self, word: str, edits: int) -> list[str]:
        """The docs' words within so many edits: longer ones first, since letters are most often left out."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        lengths = (len(word) + step for step in (1, 0, -1, 2, -2)[: 1 + 2 * edits])
        known = [other for length in lengths for other in self.words.get(length, [])]
        found = process.extract(word, known, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return [known[at] for at in sorted(at for *_, at in found)]

    def _respelled(self, word: str) -> str | None:
        """The likeliest reading of an unknown word: one slip, two words run together, or two slips."""
        splits = [(word[:at], word[at:]) for at in range(SHORTEST_WORD, len(word) - SHORTEST_WORD + 1)]
        # Two English words make a real one, such as "payouts", more often than a bold correction is right.
        compound = any(all(is_common(stem(half)) or half in STOPWORDS for half in halves) for halves in splits)
        if slips := [other for other in self._near(word, 1) if _is_slip(word, other, compound=compound)]:
            return max(slips, key=lambda other: (other[0] == word[0], self._lexicon.holders(stem(other))))
        if phrase := next(filter(self._is_phrase, splits), None):
            return " ".join(phrase)
        if len(word) <= 7 or compound:
            return None
        return next((other for other in self._near(word, 2) if other[0] == word[0]), None)

    def _is_phrase(self, halves: tuple[str, str]) -> bool:
        """Whether both are words of the docs, and belong together there."""
        if not all(half in self.words.get(len(half), []) and half not in STOPWORDS for half in halves):
            return False
        return self._belong_together(list(map(stem, halves)))

    def _belong_together(self, found: list[str]) -> bool:
        """Whether the rarest of the terms mostly comes with the others."""
        return 2 * self._lexicon.together(found) > min(map(self._lexicon.holders, found))

    def _parted(self, name: str) -> str | None:
        """A name in the pieces that the docs have: `Session.mount`, `HTTP404`, or a stretch of a longer name."""
        if numbered := NUMBERED.fullmatch(name):
            pieces = f"{numbered[1]} {numbered[2]}".removeprefix("v ").removeprefix("V ")
            return pieces if self._together(pieces) else None
        if re.search(r"\.[0-9]", name):
            return None
        if "." in name:
            links = name.split(".")
            found = list(map(whole_term, links))
            # In lower case it may as well be a file or a host, whose words meet by chance.
            known = self._belong_together(found) if name.islower() else self._lexicon.together(found, on_page=True)
        else:
            links = [f"{first}_{second}" for first, second in pairwise(name_parts(name))]
            known = self._lexicon.together(list(map(whole_term, links)))
        return " ".join(links) if known else None

    def _mended(self, name: str) -> str | None:
        """The identifier of the docs that differs by a slip in one part."""
        parts = name_parts(name)
        for at, part in enumerate(parts):
            if (
                len(part) >= SHORTEST_WORD
                and part.isalpha()
                and part.lower() not in STOPWORDS
                and not self._holds(part)
            ):
                for other in self._near(part.lower(), 1):
                    if self._holds(mended := "_".join([*parts[:at], other, *parts[at + 1 :]])):
                        return mended
        return None

    def _joined(self, question: str) -> str:
        """Keywords that spell a name of the docs, with hyphens between, so that they match it whole too."""
        chunks = question.split()
        plain = all(len(chunk) > 1 and chunk.isascii() and chunk.isalnum() for chunk in chunks)
        name = "-".join(chunks)
        if len(chunks) < 2 or not plain or chunks[0].lower() in STOPWORDS or not self._holds(name):
            return question
        # Two words that the docs mostly write apart are a phrase, and the rare name would outweigh it.
        return (
            name if len(chunks) > 2 or self._lexicon.holders(whole_term(name)) > self._together(question) else question
        )
