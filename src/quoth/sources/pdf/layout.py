"""What a PDF prints, and which of it is only there to find one's way."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

BROKEN = "\ufffe"
"""Stands for a hyphen at the end of a line, which may or may not belong to the word."""

_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_ENTRY = re.compile(r"(?:(?:[.·] ?){3}|[^\d\s],) ?(\d{1,4}|[ivxlc]{1,6})(?:, ?\d{1,4}){0,30}$")
_LEAST_ENTRIES = 5
_EDGE_ROWS = 2


@dataclass(frozen=True, slots=True)
class PrintedLine:
    """A line of text. Lengths are in points, from the page's lower left corner."""

    page: int
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    is_code: bool

    @property
    def letter_width(self) -> float:
        return max((self.right - self.left) / len(self.text), 1)


@dataclass(frozen=True)
class Bookmark:
    level: int
    title: str
    page: int
    top: float | None


@dataclass(frozen=True)
class Printed:
    title: str
    pages: int
    lines: Sequence[PrintedLine]
    bookmarks: Sequence[Bookmark]
    scanned: Sequence[int]
    """The pages that are one picture, with no text."""


def by_page(lines: Sequence[PrintedLine]) -> Iterator[list[PrintedLine]]:
    return (list(page) for _, page in groupby(lines, lambda line: line.page))


def body_size(lines: Sequence[PrintedLine]) -> float:
    """The size of type that most of the prose is set in."""
    sizes: Counter[float] = Counter()
    for line in [line for line in lines if not line.is_code] or lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def without_running_text(lines: Sequence[PrintedLine], pages: int) -> list[PrintedLine]:
    """Drops heads and feet: rows at the edge of many pages, apart from the text, that mostly repeat but for numbers."""
    body = body_size(lines)
    rows: defaultdict[int, list[PrintedLine]] = defaultdict(list)
    for page in by_page(lines):
        for line in _at_edges(page):
            rows[round(line.baseline)].append(line)
    everywhere = Counter(round(line.baseline) for line in lines)
    running: set[PrintedLine] = set()
    for height, row in rows.items():
        # Large type that differs by a number is a heading, such as "Step 2".
        wordings = Counter(line.text if line.size > 1.1 * body else _NUMBER.sub("0", line.text) for line in row)
        repeats = sum(count for count in wordings.values() if count > 1)
        if len({line.page for line in row}) >= max(2, pages / 4) and repeats > everywhere[height] / 2:
            running.update(row)
    return [line for line in lines if line not in running]


def _at_edges(page: Sequence[PrintedLine]) -> set[PrintedLine]:
    """The lines of the first and last rows, if a gap parts them from the rest."""
    body = body_size(page)
    gaps = {round(line.baseline): 1.7 * min(line.size, body) for line in page}
    heights = sorted(gaps)
    edges: set[int] = set()
    for inward in (heights, heights[::-1]):
        for count in range(1, min(_EDGE_ROWS, len(inward)) + 1):
            if count == len(inward) or abs(inward[count] - inward[count - 1]) > gaps[inward[count - 1]]:
                edges.update(inward[:count])
    return {line for line in page if round(line.baseline) in edges}


def without_listings(lines: Sequence[PrintedLine], pages: int) -> list[PrintedLine]:
    """Drops tables of contents and indexes: runs of lines that mostly end in the number of a page."""
    kept: list[PrintedLine] = []
    for page in by_page(lines):
        found = ((place, _ENTRY.search(line.text[-200:])) for place, line in enumerate(page))
        entries = [place for place, entry in found if entry and (entry[1].isalpha() or int(entry[1]) <= pages)]
        if len(entries) >= _LEAST_ENTRIES and len(entries) > 0.4 * (entries[-1] - entries[0]):
            start, end = entries[0], entries[-1] + 1
            while start and page[start - 1].text[-1].isdigit():  # A chapter's entry often has no dots.
                start -= 1
            while end < len(page) and page[end].text[-1].isdigit():
                end += 1
            if start and page[start - 1].text.lower() in ("contents", "table of contents"):
                start -= 1
            del page[start:end]
        kept += page
    return kept
