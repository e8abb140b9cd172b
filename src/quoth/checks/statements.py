"""Sentences as words that can be compared, and the sentences of passages that may back a claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from quoth.core.resources import load_json
from quoth.language.sentences import sentences
from quoth.language.terms import words
from quoth.language.words import Phrases, Word, expand_contractions, key_set, keys_of, read, substitute
from quoth.markup.blocks import plain
from quoth.markup.statements import read as read_lines

_DATA = load_json("claims.json")
_ASIDE = re.compile("|".join(_DATA["asides"]))
_PLEASANTRY = re.compile("|".join(_DATA["pleasantries"]))
_CITATION = re.compile(r"(`[^`\n]*`)| ?\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\](?:\([^()\s]*\))?")
_LINE_MARK = re.compile(r"^[\s>]{0,40}(?:#{1,6}|\d{1,3}[.)]|[-*+•])\s", re.MULTILINE)
_ITEM_NUMBER = re.compile(r"(?<!\S)(\d{1,2})[.)]\s+(?=\D)")
_CODE = re.compile(r"(`[^`\n]+`)")
_TURN = re.compile(r"[,;] (?:but|however|though|although|and)\b,?|; ")
_CLAUSE_WORDS = frozenset({"and", "but", "while", "whereas", "so", "because"})
_TITLE = re.compile(r"#+ .*|\w[^|`]*[\w)]")
LONGEST_TITLE = 100
LONGEST_SENTENCE = 600
"""Text with no full stop in this many characters is cut at a space, so that the encoders see all of it."""
_PIECE = re.compile(rf"\S.{{0,{LONGEST_SENTENCE}}}(?=\s|$)|\S{{1,{LONGEST_SENTENCE}}}")


@cache
def _framing() -> Phrases:
    return {keys_of(phrase): "" for phrase in _DATA["framing"]}


@cache
def _light_words() -> frozenset[str]:
    return key_set(_DATA["light_words"])


def content(found: Sequence[Word]) -> frozenset[str]:
    """The keys of the words that carry meaning."""
    return frozenset(word.key for word in found if word.kind not in ("function", "mark", "negator")) - _light_words()


@dataclass(frozen=True)
class Statement:
    """One sentence of an answer or of a passage."""

    text: str
    """Without markup, except the backticks of inline code."""
    passage: int = 0
    topic: "Statement | None" = None
    """The heading that it stands under."""

    @cached_property
    def words(self) -> list[Word]:
        return substitute(read(self.text), _framing())

    @cached_property
    def keys(self) -> frozenset[str]:
        return content(self.words)

    @cached_property
    def clauses(self) -> list[list[Word]]:
        found: list[list[Word]] = [[]]
        for before, word in zip([None, *self.words], self.words, strict=False):
            if word.key == ";" or (before and before.key == "," and word.key in _CLAUSE_WORDS):
                found.append([])
            found[-1].append(word)
        return found

    @property
    def prose(self) -> str:
        return self.text.replace("`", "")


def _clean(markdown: str) -> str:
    """The text without markup. Inline code keeps its backticks, which mark it as something to match exactly."""
    return plain(_CODE.sub(lambda match: f"`\0{match[1][1:-1]}\0`", markdown)).replace("\0", "`")


def _sentences(markdown: str) -> Iterator[str]:
    for line in read_lines(markdown):
        if line.kind == "row":
            # A cell means little without its column's name.
            named = (f"{name.content}: {cell.content}" for name, cell in zip(line.header, line.cells, strict=True))
            yield ", ".join(named).removeprefix(": ")
        elif line.kind == "fence":
            yield from line.markdown.split("\n")
        elif line.kind != "header":
            yield from (sentence for item in _items(line.markdown) for sentence in sentences(item))


def _items(paragraph: str) -> list[str]:
    """The items of a paragraph that a list was run into, as in "1. this 2. that"."""
    numbers = set(map(int, _ITEM_NUMBER.findall(paragraph)))
    if {1, 2} <= numbers:
        paragraph = _ITEM_NUMBER.sub(lambda mark: "\n- " if int(mark[1]) - 1 in numbers | {0} else mark[0], paragraph)
    return [part for item in _LINE_MARK.split(paragraph) for part in re.split(r"(?<=:)\n|\n\s*\n", item)]


def pieces(markdown: str) -> Iterator[str]:
    """The sentences of a paragraph, without markup."""
    for item in _items(markdown):
        yield from (piece for sentence in sentences(item) for piece in _PIECE.findall(_clean(sentence)))


def without_citations(markdown: str) -> str:
    return _CITATION.sub(lambda match: match[1] or "", markdown)


def is_pleasantry(sentence: str) -> bool:
    """Whether the whole sentence is a stock phrase, such as "I hope this helps"."""
    return bool(_PLEASANTRY.fullmatch(" ".join(words(expand_contractions(sentence)))))


def evidence_in(passages: Sequence[str]) -> list[Statement]:
    found = []
    for number, passage in enumerate(passages):
        passage = passage.removeprefix("\ufeff").strip()
        first, _, rest = passage.partition("\n")
        titled = rest and len(first) <= LONGEST_TITLE and _TITLE.fullmatch(first.strip())
        topic = Statement(_clean(first.lstrip("# ")), number) if titled else None
        found += [topic] if topic else []
        for sentence in _sentences(rest if topic else passage):
            found += [Statement(piece, number, topic) for piece in _PIECE.findall(_clean(sentence))]
    return [sentence for sentence in found if sentence.words]


def _is_aside(text: str) -> bool:
    return bool(_ASIDE.search(" ".join(words(expand_contractions(text)))))


def without_asides(sentence: str) -> str:
    """Drops a hedge or a pleasantry, which claims nothing, and keeps what follows its "but"."""
    while True:
        first, *rest = _TURN.split(sentence, maxsplit=1)
        if not _is_aside(first):
            return "" if not rest and _is_aside(sentence) else sentence
        sentence = "".join(rest).strip()
