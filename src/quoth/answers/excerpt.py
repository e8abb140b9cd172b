"""Which of a page's own words to quote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from quoth.core.section import Section
from quoth.language.terms import terms
from quoth.markup.blocks import Block, plain
from quoth.search.features import coverage
from quoth.search.index import Index
from quoth.search.passages import units
from quoth.search.searcher import SearchResult

BUDGET = 2600
COMFORTABLE = 1500
"""A span grows to about this size. A section within it is quoted whole."""
SECOND_SHARE = 0.15
"""The share of the best passage's chance that another passage of the page needs, to be quoted too."""
CLOSE_ROW = 0.75


@dataclass(frozen=True)
class Excerpt:
    """One span of a section, or a table's header and then a span of its rows."""

    section: Section
    spans: tuple[tuple[int, int], ...]

    @property
    def quotes(self) -> list[str]:
        return [self.section.text[start:end] for start, end in self.spans]

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.spans)


def choose_excerpts(found: SearchResult, index: Index) -> list[Excerpt]:
    """The best passage and at most one more from its page. Empty if the best is code that is too long to quote."""
    top = found.hits[0]
    chosen: list[Excerpt] = []
    for hit in found.hits:
        if len(chosen) == 2 or (hit is not top and (not chosen or hit.share < SECOND_SHARE * top.share)):
            break
        if hit.section.page != top.section.page:
            continue
        start, end = index.spans[hit.passage, 1:3].tolist()
        taken = [span for earlier in chosen if earlier.section == hit.section for span in earlier.spans]
        room = BUDGET - sum(earlier.size for earlier in chosen)
        if spans := choose_spans(hit.section.text, start, end, found.worth, room, taken):
            chosen.append(Excerpt(hit.section, spans))
    return sorted(chosen, key=lambda excerpt: (excerpt.section != top.section, excerpt.spans[-1]))


def choose_spans(
    text: str, start: int, end: int, worth: Mapping[str, float], room: int, taken: Sequence[tuple[int, int]] = ()
) -> tuple[tuple[int, int], ...]:
    """Whole units around `start` to `end`, of `room` characters at most, and clear of what is `taken`."""
    if not taken and len(text) <= min(room, COMFORTABLE):
        return ((0, len(text)),)
    every = list(units(text))
    low = max((after for _, after in taken if after < end), default=0)
    high = min((before for before, _ in taken if before >= low), default=len(text))
    free = [unit for unit in every if low <= unit.start and unit.end <= high]
    inside = [at for at, unit in enumerate(free) if unit.start < end and start < unit.end]
    if not inside:
        return ()
    matches = {at: coverage(worth, terms(plain(text[free[at].start : free[at].end]))) for at in inside}
    best = max(inside, key=matches.__getitem__)
    if free[best].kind == "row" and matches[best] > 0:
        close = [at for at in inside if free[at].kind == "row" and matches[at] >= CLOSE_ROW * matches[best]]
        return _under_header(every, free[close[0]], free[close[-1]], room)
    return _grown(text, every, free, inside, best, room)


def _grown(
    text: str, every: Sequence[Block], free: Sequence[Block], inside: Sequence[int], best: int, room: int
) -> tuple[tuple[int, int], ...]:
    first, last = inside[0], inside[-1]

    def size(first: int, last: int) -> int:
        return free[last].end - free[first].start

    while first < last and size(first, last) > room:
        first, last = (first, last - 1) if last > best else (first + 1, last)
    # What leads up to the passage helps to read it, but what follows more often holds the rest of the answer.
    if first and size(first - 1, last) <= min(room, COMFORTABLE):
        first -= 1
    while last + 1 < len(free):
        leads_on = free[last].kind == "header" or text[free[last].end - 1] == ":"
        if size(first, last + 1) > (room if leads_on else min(room, COMFORTABLE)):
            break
        last += 1
    while first and size(first - 1, last) <= min(room, COMFORTABLE):
        first -= 1
    while first < inside[0] and free[first].kind == "row":
        first += 1
    if first < last and free[last].kind == "header":
        last -= 1
    return _under_header(every, free[first], free[last], room)


def _under_header(every: Sequence[Block], first: Block, last: Block, room: int) -> tuple[tuple[int, int], ...]:
    """The spans from `first` to `last`, rows under their table's header. Empty if they take more than `room`."""
    spans = [(first.start, last.end)]
    if first.kind == "row":
        header = next(unit for unit in reversed(every) if unit.kind == "header" and unit.start < first.start)
        spans = [(header.start, last.end)] if header.end + 1 == first.start else [(header.start, header.end), *spans]
    return tuple(spans) if sum(end - start for start, end in spans) <= room else ()
