"""A Markdown text that comes from no file and belongs to no site."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from quoth.core.errors import QuothError
from quoth.core.section import Page
from quoth.sources.files import MAX_BYTES, TOO_LARGE, Unreadable
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import Dialect
from quoth.sources.outline import cut
from quoth.sources.page_reader import PageReader
from quoth.sources.site import Site
from quoth.sources.unpublished import Withheld


class _OnePage(Site):
    """A site whose base is the address of its only page."""

    def url(self, path: str) -> str:
        return self.base

    def linked(self, source: str, target: str) -> str:
        return urljoin(self.base, quote(target, safe="/@+,="))


class _WithoutIncludes(Dialect):
    def expand(self, text: str, meta: dict[str, Any]) -> str:
        return text

    def fenced(self, code: str, language: str) -> str:
        return code


def read_text_page(name: str, text: str, url: str, title: str) -> Page:
    site, data = _OnePage(root=Path(), home=Path(), base=url.partition("#")[0]), text.encode(errors="replace")
    try:
        if len(data) > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        document = read_markdown(_WithoutIncludes(PageReader(site, site.root, name, data)))
    except Withheld:
        return Page(name, ())
    except Unreadable as error:
        raise QuothError(f"Can't read {name}: {error}.") from None
    sections = cut(replace(document, title=title or document.title), name, site.base, document.lang, "")
    return Page(name, tuple(section if url else replace(section, url="") for section in sections))
