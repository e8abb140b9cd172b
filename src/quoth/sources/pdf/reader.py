"""A PDF as a document, whose sections link to its pages."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby

from quoth.sources.files import Unreadable
from quoth.sources.outline import Document, Heading, Item
from quoth.sources.pdf.headings import Part, anchor, with_headings
from quoth.sources.pdf.layout import BROKEN, Printed, PrintedLine, body_size, without_listings, without_running_text
from quoth.sources.pdf.paragraphs import Paragraphs
from quoth.sources.unpublished import Withheld

FIGURE = "in PDF, but only a figure"
NO_TEXT = "it has no text, as a scan has none; add it with OCR, or leave the file out with --exclude"
SCANNED = "PDF pages that are pictures with no text were left out"

_FIGURE_WORDS = 40
_LONG_SECTION = 1500
"""Characters after which a section is cut at the next page, so that its link leads near the quoted text."""
_CONTINUED = 1000
"""A level below every heading's."""


def can_read_pdf() -> bool:
    return find_spec("pypdfium2") is not None


def read_pdf(data: bytes, notice: Callable[[str, str], None]) -> Document:
    from quoth.sources.pdf.lines import read_printed

    printed = read_printed(data)
    if not printed.lines and (printed.scanned or printed.pages > 1):
        raise Unreadable(NO_TEXT)
    if _is_figure(printed):
        raise Withheld(FIGURE)
    if printed.scanned:
        notice(SCANNED, f"{len(printed.scanned):,} of {printed.pages:,}, the first on page {printed.scanned[0]}")
    lines = without_listings(without_running_text(printed.lines, printed.pages), printed.pages)
    if not lines:
        raise Unreadable(NO_TEXT)
    if sum(line.is_code for line in lines) > 0.95 * len(lines):  # Typed throughout, so its type tells nothing.
        lines = [replace(line, is_code=False) for line in lines]
    return Document(list(_items(with_headings(lines, printed.bookmarks), Paragraphs(lines))), _title(printed))


def _is_figure(printed: Printed) -> bool:
    """Whether it is one page with a few labels and no sentence."""
    if printed.pages > 1:
        return False
    text = "\n".join(line.text for line in printed.lines)
    return len(re.findall(r"[^\W\d_]{2,}", text)) < _FIGURE_WORDS and not re.search(r"\w \w+[.!?](?:\s|$)|。", text)


def _title(printed: Printed) -> str:
    """The title that the file states, unless that is a file's name, or else the largest type on its first page."""
    if printed.title and not re.search(r"\.[a-z]{2,4}$|^untitled|^about:", printed.title, re.I):
        return printed.title
    first = [line for line in printed.lines if line.page == printed.lines[0].page]
    size = max(line.size for line in first)
    text = " ".join(line.text for line in first if line.size == size).replace(BROKEN, "-")
    return text if size > 1.25 * body_size(printed.lines) and len(text) < 100 else ""


def _items(parts: Sequence[Part], paragraphs: Paragraphs) -> Iterator[Item]:
    linked, length, last = "", 0, ""
    for _, group in groupby(parts, type):
        run = list(group)
        for heading in (part for part in run if isinstance(part, Heading)):
            linked, length = heading.anchor, 0
            yield heading
        for page, block in paragraphs.of([part for part in run if isinstance(part, PrintedLine)]):
            may_cut = length > _LONG_SECTION and not last.endswith(":") and not block.startswith(("```", "- "))
            if anchor(page) != linked and (may_cut or not length):
                linked, length = anchor(page), 0
                yield Heading(_CONTINUED, "", linked)
            length, last = length + len(block), block
            yield block
