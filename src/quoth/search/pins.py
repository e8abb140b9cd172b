"""Questions whose section is known beforehand: pinned by the owner, or naming an operation."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from quoth.config.search import Pin
from quoth.core.section import Section
from quoth.language.terms import stem, words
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


def put_first(found: SearchResult, index: Index, number: int) -> SearchResult:
    score = found.hits[0].score if found.hits else 0.0
    first = Hit(index.section_passages(number)[0], number, index.section(number), {}, score, 1.0)
    return replace(found, hits=[first, *(replace(hit, share=0.0) for hit in found.hits if hit.number != number)])
