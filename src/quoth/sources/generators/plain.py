"""A folder with no generator's settings, read as GitHub shows it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from quoth.core.extras import how_to_add
from quoth.sources.files import NOTEBOOK, PDF
from quoth.sources.generator import Generator
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import Anchors, Dialect, github_slug
from quoth.sources.markdown.mdx import Mdx
from quoth.sources.outline import Document, Heading, Item
from quoth.sources.page_reader import PageReader
from quoth.sources.pdf.reader import can_read_pdf, read_pdf
from quoth.sources.site import HTML, MARKDOWN, NOT_A_PAGE, Overrides
from quoth.sources.unpublished import DRAFT, withhold
from quoth.sources.yaml_values import front_matter

_FOR_MACHINES = re.compile(
    r"(robots|llms|cmakelists|(.*[-_])?(requirements|constraints)([-_.].*)?"
    r"|[a-z_]+-[0-9a-f]{16})\.txt"  # The files of an index that is kept among its docs.
)
_SOURCE_LINE = re.compile(r"(?:source|url): *<?(https?://[^\s<>]+)>?(?:\n|$)", re.I)


@dataclass(frozen=True, kw_only=True)
class Plain(Generator):
    name = "plain"
    index_names = ("index", "README")
    marked_up: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self:
        base = overrides.base("") if overrides.base_url or overrides.url_style not in ("", "source") else ""
        return cls(root=folder, home=folder, base=base, style=overrides.url_style or "source")

    def survey(self, paths: Sequence[str]) -> Self:
        pages = (path for path in paths if path.lower().endswith((*MARKDOWN, *HTML)))
        return replace(self, marked_up=frozenset(posixpath.splitext(path)[0] for path in pages))

    def leaves_out(self, path: str) -> str:
        stem, suffix = posixpath.splitext(path)
        if "_drafts" in path.lower().split("/")[:-1]:
            return DRAFT
        if suffix.lower() == PDF:
            return "" if can_read_pdf() else f"in PDF, which needs {how_to_add('pdf')}"
        if suffix.lower() == NOTEBOOK:
            return "a notebook beside a page of the same name" if stem in self.marked_up else ""
        if suffix.lower() != ".txt":
            return "" if suffix.lower() in (*MARKDOWN, *HTML, ".mdx", ".rst") else NOT_A_PAGE
        if _FOR_MACHINES.fullmatch(posixpath.basename(path).lower()):
            return NOT_A_PAGE
        return "a text copy of another page" if stem in self.marked_up else ""

    def route(self, path: str) -> str:
        is_converted = self.style != "source" and path.lower().endswith(NOTEBOOK)
        return self.styled(posixpath.splitext(path)[0]) if is_converted else super().route(path)

    def read(self, page: PageReader) -> Document:
        name = posixpath.basename(page.path).lower()
        if name.endswith(HTML):
            from quoth.sources.html.page import has_noindex, parse, read_html

            withhold(front_matter(page.data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))[0])
            tree = parse(page.data)
            page.obey_noindex(has_noindex(tree))
            return read_html(tree, page.link, page.notice)
        if name.endswith(PDF):
            return read_pdf(page.data, page.notice)
        if name.endswith(NOTEBOOK):
            from quoth.sources.notebook import Jupyter, read_notebook

            return read_notebook(Jupyter(page))
        if name.endswith(".rst"):
            from quoth.sources.rst.reader import read_rst
            from quoth.sources.rst.references import CrossReferences

            document = read_rst(page, CrossReferences())
            return (
                replace(document, items=list(_github_anchors(document.items))) if self.style == "source" else document
            )
        document = read_markdown(Mdx(page) if name.endswith(".mdx") else Dialect(page))
        return replace(document, items=list(_text_file(document.items))) if name.endswith(".txt") else document


def _github_anchors(items: Sequence[Item]) -> Iterator[Item]:
    anchors = Anchors()
    for item in items:
        if isinstance(item, Heading):
            yield replace(item, anchor=anchors.unique(github_slug(item.text)) if item.level <= 6 else "")
        else:
            yield item


def _text_file(items: Sequence[Item]) -> Iterator[Item]:
    """A text file's items. They have anchors only where llms-full.txt gives a page's address under its title."""
    anchors, rest = None, list(items)
    for place, item in enumerate(rest):
        if not isinstance(item, Heading):
            yield item
            continue
        following = rest[place + 1] if place + 1 < len(rest) else None
        if isinstance(following, str) and item.level <= 2 and (source := _SOURCE_LINE.match(following)):
            anchors, rest[place + 1] = Anchors(), following[source.end() :]
            yield Heading(1, item.text, url=source[1].partition("#")[0])
        else:
            anchors = anchors if item.level > 1 else None
            yield replace(item, anchor=anchors.unique(github_slug(item.text)) if anchors else "")
