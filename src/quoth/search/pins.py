"""Questions whose section is known beforehand: pinned by the owner, rehearsed, or naming an operation."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from quoth.config.search import Pin
from quoth.core.section import Section
from quoth.language.terms import stem, terms, words
from quoth.search.index import Index
from quoth.search.searcher import Hit, SearchResult

_TASK = re.compile(
    r"(?:how (?:to|(?:do|can) (?:i|we|you))|(?:which|what) (?:endpoint|operation)) (.+?)"
    r"(?: (?:with|via|through|using|in) (?:the )?(?:rest )?api)?"
)


def pin_key(question: str) -> tuple[str, ...]:
    """The question's stems, without case or punctuation. Their order is kept: "A to B" isn't "B to A"."""
    return tuple(map(stem, words(question)))


class Pins:
    def __init__(self, index: Index, pins: Sequence[Pin]) -> None:
        self._index = index
        self._sections = {pin_key(pin.question): index.find(pin.section) for pin in pins}

    def section_for(self, question: str, pages: NDArray[np.bool_] | None) -> int | None:
        number = self._sections.get(pin_key(question))
        if number is None or pages is None:
            return number
        return number if pages[self._index.page_of[self._index.section_passages(number)[0]]] else None


def rehearsed_passages(index: Index, question: str) -> list[int]:
    """A passage of each section that has this very question. It must hold all the terms too: C++ isn't C#."""
    if not (rehearsal := index.rehearsal) or not (wanted := set(terms(question))):
        return []
    holders = sorted((rehearsal.lexicon.postings(term)[0] for term in wanted), key=len)
    alike = reduce(lambda some, others: np.intersect1d(some, others, assume_unique=True), holders)
    key, by_section = pin_key(question), dict[int, int]()
    for at in alike.tolist():
        if pin_key(rehearsal.text(at)) == key:
            by_section.setdefault(int(rehearsal.section_of[at]), int(rehearsal.passage_of[at]))
    return list(by_section.values())


def only_passage(index: Index, passages: Sequence[int], pages: NDArray[np.bool_] | None) -> int | None:
    """The one of the passages that lies on the pages. None if several do."""
    inside = [passage for passage in passages if pages is None or pages[index.page_of[passage]]]
    return inside[0] if len(inside) == 1 else None


class OperationTitles:
    """Finds the operation whose title a how-to question spells out. They are too alike for the gate to pick one."""

    def __init__(self, sections: Iterable[Section]) -> None:
        self._sections: dict[tuple[str, ...], list[Section]] = {}
        for section in sections:
            self._sections.setdefault(_title_key(section.title), []).append(section)

    def section_for(self, question: str, pages: Container[str]) -> Section | None:
        task = _TASK.fullmatch(" ".join(words(question)))
        named = [each for each in self._sections.get(_title_key(task[1]), ()) if each.page in pages] if task else []
        return named[0] if len(named) == 1 else None


def _title_key(title: str) -> tuple[str, ...]:
    return tuple(word for word in pin_key(title) if word not in ("a", "an", "the"))


def put_first(found: SearchResult, index: Index, number: int, passage: int | None = None) -> SearchResult:
    """The result with a section as its sure best, at its start unless one of its passages is named."""
    score = found.hits[0].score if found.hits else 0.0
    passage = index.section_passages(number)[0] if passage is None else passage
    first = Hit(passage, number, index.section(number), {}, score, 1.0)
    return replace(found, hits=[first, *(replace(hit, share=0.0) for hit in found.hits if hit.number != number)])
