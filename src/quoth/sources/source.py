"""The seam between the index and whatever gives it pages: a folder, a site, API descriptions or another package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from quoth.core.section import Page

if TYPE_CHECKING:
    from quoth.sources.api import Description

ReadProgress = Callable[[int, int], None]
"""Called with the number of pages that are read, and of all pages."""


@dataclass(frozen=True)
class Skipped:
    """A page that could not be read. It is among the pages too, if its earlier text is kept."""

    page: str
    why: str


@dataclass(frozen=True)
class Corpus:
    """Pages, with an account of what is not among them."""

    pages: Sequence[Page]
    skipped: Sequence[Skipped] = ()
    notices: Sequence[str] = ()
    generators: Sequence[str] = ()
    """The kinds of docs that were read, such as mkdocs."""
    descriptions: "Sequence[Description]" = ()
    """The APIs that were read."""
    memos: Mapping[str, str] = field(default_factory=dict)
    """What the crawl of each site leaves for the next one, which the index keeps."""


class Source(Protocol):
    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        """All of the source's pages. One of the last build may be given again if its stamp shows no change."""


def markdown_page(name: str, text: str, url: str = "", *, title: str = "") -> Page:
    """Cuts a Markdown text into sections, with GitHub's anchors and with links that are resolved against `url`.

    A draft has no sections. No include is followed. Raises QuothError for a text that is beyond the limits.
    """
    from quoth.sources.markdown.text import read_text_page

    return read_text_page(name, text, url, title)
