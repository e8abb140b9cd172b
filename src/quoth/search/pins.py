"""Questions whose section is known beforehand: those the owner pinned, and those Quoth itself suggested."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from quoth.config.search import Pin
from quoth.language.terms import stem, words
from quoth.search.index import Index
from quoth.search.searcher import Hit, SearchResult


def pin_key(question: str) -> tuple[str, ...]:
    """Letter case, punctuation and word endings don't matter. Order does: "A to B" isn't "B to A"."""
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


def suggested_title(question: str, template: str) -> str | None:
    """The title in a question that was made from `template`."""
    before, _, after = template.partition("{title}")
    fits = (before or after) and question.startswith(before) and question.endswith(after)
    return (question[len(before) : len(question) - len(after)] or None) if fits else None


def titled_section(found: SearchResult, title: str) -> int | None:
    """The best section that has this heading, or else the best on a page of this title."""
    by_heading = (hit.number for hit in found.hits if (hit.section.heading or hit.section.title) == title)
    return next(by_heading, next((hit.number for hit in found.hits if hit.section.title == title), None))


def put_first(found: SearchResult, index: Index, number: int) -> SearchResult:
    score = found.hits[0].score if found.hits else 0.0
    first = Hit(index.section_passages(number)[0], number, index.section(number), {}, score, 1.0)
    return replace(found, hits=[first, *(replace(hit, share=0.0) for hit in found.hits if hit.number != number)])
