"""What code can know of a claim in any language: that it is the passages' own, or has a value that they lack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from quoth.checks.code import is_placeholder, names_in
from quoth.checks.evidence import EvidenceIndex, amount, quantities
from quoth.checks.literals import Literals
from quoth.checks.parts import AnswerPart, parts_of
from quoth.checks.statements import Statement, evidence_in, is_pleasantry
from quoth.core.deadlines import checkpoint
from quoth.core.resources import load_json
from quoth.language.detection import is_english
from quoth.language.words import expand_contractions
from quoth.markup.statements import lines

_WORD = re.compile(r"-{0,2}\w+(?:[-./:']\w+)*|[^\w\s`\"“”,.;:!]")
_ARTICLES = frozenset({"a", "an", "the"})
_POINTING = frozenset(load_json("claims.json")["pointing_words"].split())
_EXAMPLE = re.compile(r"(?i)\b(?:for example|for instance|e\.g\b|such as|say|like|if|suppose)\b")
_PRODUCT_NAME = re.compile(r"--[A-Za-z][\w-]*|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[a-z][a-z\d]*(?:_[a-z\d]+)+|X-[\w-]+")
_FIGURE = re.compile(r"v?-?\d[\d.,]*")
_LABELS = frozenset(load_json("claims.json")["label_words"].split())


@dataclass(frozen=True)
class LocalVerdict:
    """What code alone makes of one claim."""

    text: str
    """The claim, with the lead-in, column names or code that it needs to be read alone."""
    kind: Literal["prose", "code"]
    status: Literal["close", "wrong", "open"]
    """The passages' own words; a name or figure that they lack; or neither, so that a model must read it."""
    why: str
    """What is wrong. Empty unless the status is "wrong"."""
    passage: int | None
    """The index of the passage that comes closest, if any shares a word with it."""


def _wording(text: str) -> tuple[str, ...]:
    """The words in order, without articles and punctuation. Only a capital that opens a word is ignored."""
    found = (
        word.lower() if word.istitle() and word.isalpha() else word for word in _WORD.findall(expand_contractions(text))
    )
    return tuple(word for word in found if word not in _ARTICLES)


class Sources:
    """The passages and the question that one answer may draw on."""

    def __init__(self, answer: str, passages: Sequence[str], question: str) -> None:
        self.parts = [part for part in parts_of(answer) if _wording(part.text) or part.code]
        self.passages = passages
        self.evidence = EvidenceIndex(evidence_in(passages), question)
        self.names = names_in("\n".join([question, *passages]).replace("\\_", "_"))
        # What the answer's own code introduces is checked there, and its prose may speak of it.
        code = [part.text for part in self.parts if part.role == "code"]
        self.own = {word.key for block in code for word in Statement(block).words}
        self._literals = Literals([question, *passages, *code])
        self._said = set(_wording(f"{question} {answer}"))
        self._originals: dict[tuple[str, ...], list[tuple[int, AnswerPart]]] = {}
        for number, passage in enumerate(passages):
            for part in parts_of(passage):
                self._originals.setdefault(_wording(part.text), []).append((number, part))

    def verdicts(self) -> Iterator[tuple[AnswerPart, LocalVerdict]]:
        """Each part that claims something, with its verdict."""
        for part in self.parts:
            checkpoint()
            kind: Literal["prose", "code"] = "code" if part.role == "code" else "prose"
            if (origin := self._origin(part)) is not None:
                yield part, LocalVerdict(part.in_context, kind, "close", "", origin)
                continue
            why = next((f'"{name}" is not in the passages' for name in self._invented(part)), "")
            if why or kind == "code" or not (self._is_label(part) or is_pleasantry(part.text)):
                near = self.evidence.closest(Statement(part.text).keys, 1)
                passage = self.evidence.sentences[near[0]].passage if near else None
                yield part, LocalVerdict(part.in_context, kind, "wrong" if why else "open", why, passage)

    def is_technical(self, part: AnswerPart) -> bool:
        """Whether a claim is a fragment, or it or the passages have code."""
        return part.role != "sentence" or any("`" in text for text in (part.text, *self.passages))

    def is_english(self, passage: int | None) -> bool:
        """Whether the prose of a passage is English."""
        return passage is None or is_english(" ".join(line.text for line in lines(self.passages[passage])))

    def absent(self, part: AnswerPart) -> list[str]:
        """The figures and names of some prose that stand nowhere. An amount may change its unit."""
        converted = {
            number.text
            for number, unit in quantities(Statement(part.text).words)
            if unit and amount(number, unit) in self.evidence.amounts
        }
        text = part.cells or part.text
        return [name for name in self._literals.absent(text) if name not in converted and not is_placeholder(name)]

    def _is_label(self, part: AnswerPart) -> bool:
        """Whether a heading or lead-in only names what follows: in stock words, or as a heading of the passages."""
        wording = _wording(part.text)
        is_theirs = any(original.role == "heading" for _, original in self._originals.get(wording, []))
        return part.role in ("heading", "lead-in") and (set(wording) <= _LABELS or (is_theirs and not part.code))

    def _invented(self, part: AnswerPart) -> list[str]:
        """What is absent and can't be the reader's own value, which an example's may be."""
        if part.role == "code" and part.code:
            return part.code.invented(self.names)
        example = _EXAMPLE.search(part.text)
        return [
            name
            for name in self.absent(part)
            if name.startswith("--") or (not example and (_PRODUCT_NAME.fullmatch(name) or _FIGURE.fullmatch(name)))
        ]

    def _origin(self, part: AnswerPart) -> int | None:
        """The passage that says this in the same words and the same setting."""
        if part.role == "code" and part.code:
            return part.code.copied_from(self.passages)
        originals = self._originals.get(_wording(part.text), [])
        return next((number for number, original in originals if self._is_set_alike(part, original)), None)

    def _is_set_alike(self, part: AnswerPart, original: AnswerPart) -> bool:
        """Whether the same words mean the same here: a lead-in, a pronoun or a version's heading can change that."""
        if _wording(part.lead) != _wording(original.lead):
            return False
        if part.code and not (original.code and part.code.copied_from([f"````\n{original.code.text}\n````"]) == 0):
            return False
        if _POINTING & set(_wording(part.text)) and _wording(part.before) != _wording(original.before):
            return False
        ours, theirs = (set(_wording(" ".join(one.headings))) for one in (part, original))
        versions = {word for word in theirs if not word.isalpha() and any(map(str.isalnum, word))}
        return ours <= theirs | _LABELS and versions <= self._said
