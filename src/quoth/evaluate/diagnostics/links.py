"""Checks that the index's links lead somewhere in the built site. It reads a folder, and fetches nothing."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from quoth.core.errors import QuothError
from quoth.core.section import Section
from quoth.markup.html import parser


def _segments(url: str) -> list[str]:
    return [part for part in unquote(urlsplit(url).path).split("/") if part not in ("", ".")]


class BuiltSite:
    def __init__(self, folder: Path, pages: Sequence[str]) -> None:
        """Lists the folder, and takes it to be served at the root under which most of `pages` are found."""
        if not folder.is_dir():
            raise QuothError(f"{folder} isn't a folder. Build the site, and pass the folder that holds its HTML.")
        self._folder = folder
        self._files = {
            (Path(top) / name).relative_to(folder).as_posix() for top, _, names in os.walk(folder) for name in names
        }
        self._anchors: dict[str, set[str]] = {}
        places = [(urlsplit(url).netloc, _segments(url)) for url in pages]
        found: dict[tuple[str, tuple[str, ...]], set[str]] = {}
        for host, parts in places:
            for cut in range(len(parts) + 1):
                if file := self._file(parts[cut:]):
                    found.setdefault((host, tuple(parts[:cut])), set()).add(file)
        self.host, self.base = max(found, key=lambda root: len(found[root]), default=(places[0][0], ()))

    @property
    def root(self) -> str:
        return "/".join([self.host, *self.base, ""])

    def holds(self, url: str) -> bool:
        """Whether the address lies under the site's root."""
        parts = urlsplit(url)
        on_host = parts.scheme in ("", "http", "https") and parts.netloc in ("", self.host)
        return on_host and tuple(_segments(url)[: len(self.base)]) == self.base

    def fault(self, url: str) -> str:
        file = self._file(_segments(url)[len(self.base) :])
        if file is None:
            return "no such page"
        anchor = urlsplit(url).fragment
        if anchor and file.endswith((".html", ".htm", ".xhtml")) and not {anchor, unquote(anchor)} & self._ids(file):
            return f"{file} has no such anchor"
        return ""

    def _file(self, parts: Sequence[str]) -> str | None:
        path = "/".join(parts)
        return next((f for f in (path, "/".join([*parts, "index.html"]), f"{path}.html") if f in self._files), None)

    def _ids(self, file: str) -> set[str]:
        if file not in self._anchors:
            page = LexborHTMLParser((self._folder / file).read_text(encoding="utf-8-sig", errors="replace"))
            ids = {node.attributes["id"] or "" for node in page.css("[id]")}
            self._anchors[file] = {"top", *ids, *(node.attributes["name"] or "" for node in page.css("a[name]"))}
        return self._anchors[file]


def links_in(section: Section) -> Iterator[str]:
    """The links that a quote of the section would show."""
    for block in parser().parse(section.text) if "](" in section.text else []:
        for token in block.children or []:
            if token.type == "link_open":
                url = str(token.attrs["href"])
                try:
                    urlsplit(url)
                except ValueError:
                    continue
                yield section.url.partition("#")[0] + url if url.startswith("#") else url
