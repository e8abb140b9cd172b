"""Telling a PDF that only repeats the pages beside it."""

import re
from collections.abc import Iterator, Sequence

from quoth.core.section import Page
from quoth.sources.files import PDF

COPY = "in PDF, and a copy of other pages"
_RUN = 5
_SHARE = 0.7


def printed_copies(pages: Sequence[Page]) -> set[str]:
    """The names of the PDFs most of whose runs of words are on pages of another format too."""
    printed = {page.name: set(_runs(page)) for page in pages if page.name.lower().endswith(PDF)}
    if not any(printed.values()):
        return set()
    own = set().union(*printed.values())
    for page in pages:
        if page.name not in printed:
            own.difference_update(_runs(page))
    return {name for name, runs in printed.items() if len(runs & own) < (1 - _SHARE) * len(runs)}


def _runs(page: Page) -> Iterator[int]:
    for section in page.sections:
        words = re.findall(r"[^\W_]+", re.sub(r"\]\([^()\s]*\)", "", section.text).lower())
        yield from map(hash, zip(*(words[start:] for start in range(_RUN)), strict=False))
