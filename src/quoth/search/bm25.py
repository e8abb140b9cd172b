"""BM25 over passages, and over whole pages from the same postings."""

import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import count

import numpy as np
from numpy.typing import NDArray

from quoth.search.storage import FolderReader, FolderWriter, MemoryWriter

K1 = 1.2
B = 0.6
MOST_REPEATS = 255


def idf(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def saturation(repeats: NDArray[np.number], relative_length: NDArray[np.floating]) -> NDArray[np.float64]:
    """BM25's term frequency: from 0 towards 1 as a term is repeated, and more slowly in a long text."""
    return np.asarray(repeats / (repeats + K1 * (1 - B + B * relative_length)))


def places_between(ordered: NDArray[np.int32], start: int, stop: int) -> range:
    """Where the numbers from `start` up to `stop` are. Unlike `searchsorted`, it copies nothing and keeps the GIL."""
    numbers = ordered.data
    return range(bisect_left(numbers, int(start)), bisect_left(numbers, int(stop)))


class PostingsBuilder:
    def __init__(self) -> None:
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._terms, self._repeats, self._distinct, self._lengths = (array("i") for _ in range(4))

    def add(self, terms: list[str], extras: Sequence[str] = ()) -> None:
        """Adds the next passage. `extras` find it too, but don't make it longer."""
        counts = Counter([*terms, *extras])
        self._terms.extend(map(self._ids.__getitem__, counts))
        self._repeats.extend(counts.values())
        self._distinct.append(len(counts))
        self._lengths.append(len(terms))

    def write(self, writer: FolderWriter | MemoryWriter, prefix: str = "") -> None:
        vocabulary = sorted(self._ids)
        place = np.empty(len(vocabulary), np.int32)
        place[[self._ids[term] for term in vocabulary]] = np.arange(len(vocabulary))
        terms = place[np.asarray(self._terms)]
        order = np.argsort(terms, kind="stable")
        writer.lines(f"{prefix}terms", vocabulary)
        writer.array(f"{prefix}posting_starts", np.searchsorted(terms[order], np.arange(len(vocabulary) + 1)))
        holders = np.repeat(np.arange(len(self._lengths), dtype=np.int32), self._distinct)
        writer.array(f"{prefix}postings", holders[order])
        writer.array(f"{prefix}repeats", np.minimum(self._repeats, MOST_REPEATS).astype(np.uint8)[order])
        writer.array(f"{prefix}lengths", np.asarray(self._lengths, np.int32))


@dataclass(frozen=True)
class LexicalScores:
    """BM25 as a share of the most that the question could score, which makes corpora and questions comparable."""

    passages: NDArray[np.float64]
    pages: NDArray[np.float64]


@dataclass(frozen=True)
class PassageGroups:
    """Passages that are scored together, as a page's are."""

    of: NDArray[np.integer]
    """Each passage's group."""
    relative_lengths: NDArray[np.float64]


def _find(
    terms: Sequence[str], starts: NDArray[np.int64], postings: NDArray[np.int32], repeats: NDArray[np.uint8], term: str
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    at = bisect_left(terms, term)
    known = at < len(terms) and terms[at] == term
    span = slice(starts[at], starts[at + 1]) if known else slice(0)
    return postings[span], repeats[span]


class Lexicon:
    def __init__(self, reader: FolderReader, page_of: NDArray[np.int32], page_count: int, prefix: str = "") -> None:
        self.terms = reader.lines(f"{prefix}terms")
        self.lengths: NDArray[np.int32] = reader.array(f"{prefix}lengths")
        starts, postings, repeats = (reader.array(prefix + role) for role in ("posting_starts", "postings", "repeats"))
        self._pages = self.grouped(page_of, page_count)
        self._relative = self.lengths / (self.lengths.mean() or 1)
        self.postings = lru_cache(maxsize=1024)(partial(_find, self.terms, starts, postings, repeats))
        """The passages that hold a term, in order, and how often each does."""

    def grouped(self, group_of: NDArray[np.integer], groups: int) -> PassageGroups:
        lengths = np.bincount(group_of, self.lengths, groups)
        return PassageGroups(group_of, lengths / (lengths.mean() or 1))

    def holders(self, term: str) -> int:
        return len(self.postings(term)[0])

    def held(self, terms: Iterable[str], passages: range) -> set[str]:
        """Those of the terms that some of the passages hold."""
        return {term for term in terms if places_between(self.postings(term)[0], passages.start, passages.stop)}

    def together(self, terms: Sequence[str], *, on_page: bool = False) -> int:
        """How many passages, or pages, hold all the terms."""
        holders = [self.postings(term)[0] for term in terms]
        places = [self._pages.of[found] for found in holders] if on_page else holders
        return len(np.unique(reduce(np.intersect1d, places))) if places else 0

    def idf(self, term: str) -> float:
        return idf(self.holders(term), len(self.lengths))

    def score(self, weights: Mapping[str, float], groups: PassageGroups | None = None) -> LexicalScores:
        """`groups` are scored in place of the pages."""
        groups = groups or self._pages
        passages, pages = np.zeros(len(self.lengths)), np.zeros(len(groups.relative_lengths))
        most = most_for_page = 0.0
        for term, weight in weights.items():
            holders, repeats = self.postings(term)
            worth = weight * idf(len(holders), len(passages))
            passages[holders] += worth * saturation(repeats, self._relative[holders])
            on_page = np.bincount(groups.of[holders], repeats, len(pages))
            page_worth = weight * idf(int(np.count_nonzero(on_page)), len(pages))
            pages += page_worth * saturation(on_page, groups.relative_lengths)
            most, most_for_page = most + worth, most_for_page + page_worth
        return LexicalScores(passages / (most or 1), pages / (most_for_page or 1))
