"""A PDF's headings: those that its bookmarks name, and the lines that are set in large type."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from quoth.sources.outline import Heading
from quoth.sources.pdf.layout import BROKEN, Bookmark, PrintedLine, body_size, by_page

_MOST_LINES = 3
_MOST_CHARS = 150
_LABEL_CHARS = 12
"""What a printed heading may have before its bookmark's title, such as "Appendix A"."""
_UNDER_BOOKMARKS = 20

Part = Heading | PrintedLine


def anchor(page: int) -> str:
    return f"page={page}"


def with_headings(lines: Sequence[PrintedLine], bookmarks: Sequence[Bookmark]) -> list[Part]:
    """The lines, with a heading in place of each run of them that is one."""
    body = body_size(lines)
    pages = {page[0].page: page for page in by_page(lines)}
    marks: defaultdict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        marks[bookmark.page].append(bookmark)
    parts = [part for page in sorted({*pages, *marks}) for part in _bookmarked(pages.get(page, []), marks[page])]

    def style(part: Part) -> tuple[int, float] | None:
        if isinstance(part, Heading) or part.size < body * (1.05 if part.is_bold else 1.25):
            return None
        return part.page, part.size

    sizes = sorted({found[1] for part in parts if (found := style(part))}, reverse=True)
    result: list[Part] = []
    for found, group in groupby(parts, style):
        run = list(group)
        if found and (text := _heading_text([line for line in run if isinstance(line, PrintedLine)])):
            result.append(Heading(_UNDER_BOOKMARKS + sizes.index(found[1]), text, anchor(found[0])))
        else:
            result += run
    return result


def _heading_text(run: Sequence[PrintedLine]) -> str:
    text = " ".join(line.text for line in run).replace(f"{BROKEN} ", "").replace(BROKEN, "-")
    is_short = len(run) <= _MOST_LINES and len(text) <= _MOST_CHARS
    return text if is_short and re.search(r"[^\W\d_]{2}", text) and not text.endswith((".", ",", ";")) else ""


def _bookmarked(lines: Sequence[PrintedLine], bookmarks: Sequence[Bookmark]) -> Iterator[Part]:
    """One page's lines, with its bookmarks where their titles are printed, or else at the height that they lead to."""
    headings: defaultdict[int, list[Heading]] = defaultdict(list)
    taken: set[int] = set()
    letters = [_letters(line.text) for line in lines] if bookmarks else []
    for mark in bookmarks:
        below = [n for n, line in enumerate(lines) if mark.top is None or line.baseline <= mark.top + line.size]
        spans = [span for n in below if n not in taken and (span := _printed_at(letters, n, _letters(mark.title)))]
        span = max(spans, key=lambda span: (lines[span[0]].size, -len(span)), default=range(0))
        taken.update(span)
        headings[next(iter(span or below), len(lines))].append(Heading(mark.level, mark.title, anchor(mark.page)))
    for place, line in enumerate(lines):
        yield from headings[place]
        if place not in taken:
            yield line
    yield from headings[len(lines)]


def _printed_at(letters: Sequence[str], start: int, title: str) -> range | None:
    for end in range(start + 1, min(start + _MOST_LINES, len(letters)) + 1):
        printed = "".join(letters[start:end])
        label = printed.removesuffix(title)
        if title and printed.endswith(title) and len(label) <= _LABEL_CHARS and _is_label(label):
            return range(start, end)
    return None


def _is_label(letters: str) -> bool:
    return len(letters) < 2 or letters[-1].isdigit() or letters.startswith(("appendix", "part"))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
