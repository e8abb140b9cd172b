"""Cuts an answer into the sentences that claim something, and passages into the sentences that may back them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from quoth.resources import load_json
from quoth.text.blocks import blocks, plain, sentences
from quoth.text.terms import words
from quoth.text.wording import Phrases, Word, expand_contractions, key_set, keys_of, read, substitute

_DATA = load_json("claims.json")
_ASIDE = re.compile("|".join(_DATA["asides"]))
_CITATION = re.compile(r"(`[^`\n]*`)| ?\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\](?:\([^()\s]*\))?")
_LINE_MARK = re.compile(r"^[ >]*(?:#{1,6} |\d{1,3}[.)] |[-*+] )", re.MULTILINE)
_CODE = re.compile(r"(`[^`\n]+`)")
_TURN = re.compile(r"[,;] (?:but|however|though|although|and)\b,?|; ")
_CLAUSE_WORDS = frozenset({"and", "but", "while", "whereas", "so", "because"})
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
    text: str
    """Without markup, except the backticks of inline code."""
    passage: int = 0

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
    """`plain`, but inline code keeps its backticks, which mark it as something to match exactly."""
    return plain(_CODE.sub(lambda match: f"`\0{match[1][1:-1]}\0`", markdown)).replace("\0", "`")


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split("\n")[0].strip(" |").split("|")]


def _sentences(markdown: str, *, evidence: bool) -> Iterator[str]:
    markdown = markdown.replace("\r\n", "\n").removeprefix("\ufeff")
    header: list[str] = []
    for kind, start, end in blocks(markdown):
        text = markdown[start:end]
        if kind == "header":
            header = _cells(text)
        elif kind == "row":
            # A cell of the evidence means little without its column's name; an answer names columns as it likes.
            named = (f"{name}: {cell}" for name, cell in zip(header, _cells(text), strict=False))
            yield ", ".join(named if evidence else _cells(text))
        elif kind == "code":
            yield from text.split("\n")[1:] if evidence else ()
        else:
            if not evidence:
                text = re.sub(r"^ *#{1,6} \D*?$", "", text, flags=re.MULTILINE)
            yield from sentences(_LINE_MARK.sub("", text))


def evidence_in(passages: Sequence[str]) -> list[Statement]:
    return [
        Statement(piece, number)
        for number, passage in enumerate(passages)
        for sentence in _sentences(passage, evidence=True)
        for piece in _PIECE.findall(_clean(sentence))
    ]


def claims_in(answer: str) -> list[Statement]:
    uncited = _CITATION.sub(lambda match: match[1] or "", answer)
    found = (
        Statement(piece)
        for sentence in _sentences(uncited, evidence=False)
        for piece in _PIECE.findall(_without_asides(_clean(sentence)))
    )
    return [claim for claim in found if claim.keys and not _leads_in(claim)]


def _is_aside(text: str) -> bool:
    return bool(_ASIDE.search(" ".join(words(expand_contractions(text)))))


def _without_asides(sentence: str) -> str:
    """A hedge or a pleasantry claims nothing, but what follows its "but" does."""
    while True:
        first, *rest = _TURN.split(sentence, maxsplit=1)
        if not _is_aside(first):
            return "" if not rest and _is_aside(sentence) else sentence
        sentence = "".join(rest).strip()


def _leads_in(claim: Statement) -> bool:
    """A question to the reader, or a few words before a list or code, with no value or negation in them."""
    bare = not any(word.kind in ("number", "identifier", "negator") for word in claim.words)
    return bare and (claim.text.endswith("?") or (claim.text.endswith(":") and len(claim.keys) <= 6))
