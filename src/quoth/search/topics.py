"""Topics: what the ranking and the gate take for pages, so that a manual in one file is judged like one in many."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quoth.search.index import Index
from quoth.search.traits import is_changelog, traits

TOPIC_CHARS = 30_000
"""A longer page is cut at its highest headings, and so is each part that is still longer. Few pages are."""


class _SectionSize(NamedTuple):
    number: int
    path: tuple[str, ...]
    chars: int


def _cut(sections: Sequence[_SectionSize], level: int = 0) -> Iterator[tuple[int, int]]:
    """Each topic's first section, and how many names of its path lie above the topic's own."""
    for name, group in groupby(sections, lambda section: section.path[level : level + 1]):
        run = list(group)
        if len(run) == 1 or sum(section.chars for section in run) <= TOPIC_CHARS:
            yield run[0].number, max(0, min(level, len(run[0].path) - 1))
        elif name:
            yield from _cut(run, level + 1)
        else:  # No lower heading tells these sections apart.
            yield from ((section.number, max(0, level - 1)) for section in run)


class Topics:
    """An index's topics, in order. Each is a whole page, or a run of a long page's sections under one heading."""

    def __init__(self, index: Index) -> None:
        self._index = index
        sections, sizes = index.spans[:, 0], index.spans[:, 2] - index.spans[:, 1]
        chars = np.bincount(sections, sizes, int(index.page_starts[-1]))
        self._levels: dict[int, int] = {}
        for page in np.flatnonzero(np.bincount(index.page_of, sizes) > TOPIC_CHARS):
            numbers = range(*index.page_starts[page : page + 2].tolist())
            self._levels.update(_cut([_SectionSize(at, index.section(at).path, int(chars[at])) for at in numbers]))
        self.starts: NDArray[np.int32] = np.union1d(index.page_starts, np.array(list(self._levels), np.int32))
        """Each topic's first section, and last the number of sections."""
        self.groups = index.lexicon.grouped(self.starts.searchsorted(sections, "right") - 1, len(self.starts) - 1)
        self._bounds: list[int] = sections.searchsorted(self.starts).tolist()

    def passages(self, passage: int) -> range:
        """The passages of a passage's topic."""
        topic = self.groups.of[passage]
        return range(self._bounds[topic], self._bounds[topic + 1])

    def traits(self, passage: int) -> dict[str, float]:
        """A passage's traits, with its depth and place counted from the top of its topic."""
        (first, level), number = self._opening(passage), int(self._index.spans[passage, 0])
        depth = min(len(self._index.section(number).path) - level, 5)
        return traits(self._index, passage) | {"depth": float(depth), "place": round(math.log(1 + number - first), 3)}

    def is_changelog(self, passage: int) -> bool:
        """Whether a passage's page is a changelog, or a chapter that was cut from it."""
        section = self._index.section(int(self._index.spans[passage, 0]))
        above = section.path[: self._opening(passage)[1] + 1]
        return is_changelog(replace(section, title=" ".join(above)) if above[1:] else section)

    def _opening(self, passage: int) -> tuple[int, int]:
        """The first section of a passage's topic, and the topic's level."""
        first = int(self.starts[self.groups.of[passage]])
        return first, self._levels.get(first, 0)
