"""Cuts a piece out of a section so that it can be read alone."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from quoth.language.terms import terms
from quoth.markup.blocks import Block, plain
from quoth.search.features import coverage
from quoth.search.passages import units

Span = tuple[int, int]

COMFORTABLE = 1500
"""A piece grows to about this size, unless another is asked for."""
CLOSE_ROW = 0.75
"""How well a row must match, against the best row, to be shown with it."""

ITEM = re.compile(r" *(?:[-*+]|\d{1,9}[.)]) +")
_LEAD_IN = re.compile(r"(?:[:：…]|\.\.\.)[*_]*\Z|\A *(?:#{1,6} .*|\*\*[^*\n]*[^*\n.!?]\*\*)\Z")


def is_lead_in(text: str) -> bool:
    """Whether text only announces what follows: it ends in a colon or an ellipsis, or is a caption."""
    return bool(_LEAD_IN.search(text))


def size_of(spans: Sequence[Span]) -> int:
    return sum(end - start for start, end in spans)


@lru_cache(maxsize=256)
def units_of(text: str) -> tuple[Block, ...]:
    return tuple(units(text))


@lru_cache(maxsize=4096)
def terms_of(markdown: str) -> tuple[str, ...]:
    """The terms of a unit or a sentence of the docs."""
    return tuple(terms(plain(markdown)))


def choose_spans(
    text: str,
    start: int,
    end: int,
    worth: Mapping[str, float],
    room: int,
    taken: Sequence[Span] = (),
    aim: int = COMFORTABLE,
) -> tuple[Span, ...]:
    """The piece of about `aim` characters that best shows `start` to `end`, clear of what is `taken`.

    It takes up to `room` in order to be whole, and is empty if that is too little. Where it starts inside a table or
    a long list, the header or the list's opening comes first, as a span of its own.
    """
    cutter = Cutter(text, room, taken, end)
    every, aim = cutter.units, min(aim, room)
    inside = [at for at in cutter.free if every[at].start < end and start < every[at].end]
    if not inside:
        return ()
    matches = {at: coverage(worth, terms_of(text[every[at].start : every[at].end])) if worth else 0 for at in inside}
    best = max(inside, key=matches.__getitem__)
    first, last = inside[0], inside[-1]
    if every[best].kind == "row" and matches[best] > 0 and (taken or len(text) > aim):
        close = [at for at in inside if every[at].kind == "row" and matches[at] >= CLOSE_ROW * matches[best]]
        first, last, aim = close[0], close[-1], min(aim, cutter.size(close[0], close[-1]))
    while first < last and cutter.size(first, last) > aim:
        # What follows the best match more often holds the rest of the answer than what precedes it.
        first, last = (first + 1, last) if first < best else (first, last - 1)
    return cutter.spans(*cutter.grown(first, last, aim), best)


def widened(text: str, span: Span, more: int) -> tuple[Span, ...]:
    """A span with about `more` characters of what surrounds it."""
    aim = span[1] - span[0] + more
    cutter = Cutter(text, aim + more)
    inside = [at for at, unit in enumerate(cutter.units) if unit.start < span[1] and span[0] < unit.end]
    return cutter.spans(*cutter.grown(inside[0], inside[-1], aim), inside[-1])


class Cutter:
    """Finds where a run of a text's units may start and end. Units are known by their numbers."""

    def __init__(self, text: str, room: int, taken: Sequence[Span] = (), near: int = 0) -> None:
        self.text, self.room, self.units = text, room, units_of(text)
        low = max((after for _, after in taken if after < near), default=0)
        high = min((before for before, _ in taken if before >= low), default=len(text))
        clear = [at for at, unit in enumerate(self.units) if low <= unit.start and unit.end <= high]
        self.free = range(clear[0], clear[-1] + 1) if clear else range(0)
        """The units around `near` that aren't taken."""

    def size(self, first: int, last: int) -> int:
        return self.units[last].end - self.units[first].start

    def grown(self, first: int, last: int, aim: int) -> tuple[int, int]:
        """Adds one unit before the run, then what follows it, then more of what precedes it."""
        own = first
        if self._fits(first - 1, last, aim):
            first -= 1
        while self._fits(first, last + 1, aim):
            last += 1
        while self._fits(first - 1, last, aim):
            first -= 1
        while first < own and self._opening(first) < first:
            first += 1
        return first, last

    def spans(self, first: int, last: int, best: int) -> tuple[Span, ...]:
        """The run, made whole at both ends without losing `best`. Empty if there is no room for that."""
        end = last
        while self._fits(first, end + 1, self.room) and self._goes_on(end):
            end += 1
        last = last if self._goes_on(end) else end
        while self._leads_on(last) and self._fits(first, last + 1, self.room):
            last += 1
        opening = self._opening(first)
        if self.units[first].kind != "row":
            item = next((at for at in range(first, opening, -1) if self._is_item(at)), opening)
            first = next((start for start in (opening, item) if self._fits(start, last, self.room)), first)
        lead = self.units[opening]
        room = self.room - (lead.end - lead.start if opening < first else 0)
        while last > best and (self._leads_on(last) or self.size(first, last) > room):
            last -= 1
        span = (self.units[first].start, self.units[last].end)
        if self.size(first, last) > room:
            return ()
        return ((lead.start, span[1]),) if opening + 1 >= first else ((lead.start, lead.end), span)

    def _fits(self, first: int, last: int, limit: int) -> bool:
        return first in self.free and last in self.free and self.size(first, last) <= limit

    def _leads_on(self, at: int) -> bool:
        unit = self.units[at]
        return unit.kind == "header" or (unit.kind == "prose" and is_lead_in(self.text[unit.start : unit.end]))

    def _goes_on(self, at: int) -> bool:
        """Whether the next unit is an item of a list, or part of one."""
        return at + 1 < len(self.units) and (self._is_item(at + 1) or self._line(at + 1).startswith(" "))

    def _is_item(self, at: int) -> bool:
        return bool(ITEM.match(self._line(at))) and self._starts_line(at)

    def _starts_line(self, at: int) -> bool:
        start = self.units[at].start
        return start == 0 or self.text[start - 1] == "\n"

    def _line(self, at: int) -> str:
        return self.text[self.units[at].start : self.units[at].start + 40]

    def _opening(self, at: int) -> int:
        """The unit that opens what this one is part of: a table's header, or a list's or an example's lead-in."""
        if self.units[at].kind == "row":
            return next(above for above in range(at, -1, -1) if self.units[above].kind == "header")
        opening = at
        for above in range(at, -1, -1):
            if self._is_item(above):
                opening = above
            elif self._starts_line(above) and not self._line(above).startswith(" "):
                break
        led = opening > 0 and self.units[opening - 1].kind == "prose" and self._leads_on(opening - 1)
        return opening - 1 if led else opening
