"""One page being read: what it includes, where its links lead, and what there is to say about it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urljoin

from quoth.markup.examples import MISSING_CODE, MISSING_TEXT
from quoth.sources.files import MAX_BYTES, Unreadable, decode, read_inside
from quoth.sources.site import Site
from quoth.sources.unpublished import NOINDEX, Withheld

MAX_INCLUDES = 2000
MAX_INCLUDE_DEPTH = 20
INCLUDE_LOOP = "its includes form a loop or a long chain at {}; break it"
BAD_INCLUDE = "Includes that were left out"
GENERATED = "Content that only a build makes was left out; index the built HTML to get it"

_LINK = re.compile(r"([^?#]*)(.*)", re.S)
_PROSE_FILE = re.compile(r"\.(?:mdx?|markdown|rst|txt|inc|html?)(?![\w./-])", re.I)


def placeholder(name: str) -> str:
    """What stands for an included file that can't be read."""
    return MISSING_TEXT if _PROSE_FILE.search(name) else MISSING_CODE


class PageReader:
    def __init__(self, site: Site, project: Path, path: str, data: bytes, keep_noindex: bool = False) -> None:
        self.site, self.project, self.path, self.data = site, project, path, data
        self.file = self.site.root / path
        self.url = self.site.url(path)
        self.notices: list[tuple[str, str]] = []
        self.included: list[str] = []
        self._open = [Path(os.path.normpath(self.file))]
        self._size = len(self.data)
        self._keep_noindex = keep_noindex

    @property
    def folder(self) -> Path:
        """The folder of the file being read: the page, or what it includes."""
        return self._open[-1].parent

    def notice(self, kind: str, detail: str) -> None:
        if (kind, detail[:200]) not in self.notices[-50:]:
            self.notices.append((kind, detail[:200]))

    def obey_noindex(self, is_marked: bool) -> None:
        if is_marked and not self._keep_noindex:
            raise Withheld(NOINDEX)

    def link(self, href: str) -> str:
        """The published address that a link leads to; empty if it is not one to follow."""
        href = href.strip()
        if scheme := re.match(r"([A-Za-z][\w+.-]*):", href):
            return href if scheme[1].lower() in ("http", "https", "mailto", "ftp", "tel") else ""
        if href.startswith("//"):
            return "https:" + href
        match = _LINK.match(href)
        if not match or not href:
            return ""
        path, rest = unquote(match[1]), match[2]
        if not path:
            return self.url + rest
        url = self.site.rooted(path) if path.startswith("/") else self.site.linked(self.path, path)
        if "/../" in url and self.site.base:
            url = urljoin(self.site.base, url.removeprefix(self.site.base))
        return url + rest

    @contextmanager
    def including(self, name: str, folders: Iterable[Path]) -> Iterator[str]:
        """The text of the first of the folders' files of that name. Empty, with a notice, if none can be read."""
        why = "there is no such file"
        for folder in folders:
            file = Path(os.path.normpath(folder / name))
            self._admit(file, name)
            try:
                text = decode(read_inside(file, self.project))
            except Unreadable as error:
                why = str(error)
                continue
            self._size += len(text)
            self._open.append(file)
            try:
                yield text
            finally:
                self._open.pop()
            return
        self.notice(BAD_INCLUDE, f"{name} ({why})")
        yield ""

    def include(self, name: str, folders: Iterable[Path], expand: Callable[[str], str] = str) -> str:
        with self.including(name, folders) as text:
            return expand(text) if text else ""

    def _admit(self, file: Path, name: str) -> None:
        # A page may include a marked part of itself, so only a second return is a loop.
        if self._open.count(file) > 1 or len(self._open) > MAX_INCLUDE_DEPTH:
            raise Unreadable(INCLUDE_LOOP.format(name))
        if len(self.included) >= MAX_INCLUDES or self._size > MAX_BYTES:
            raise Unreadable(f"it includes more than {MAX_INCLUDES:,} files or 10 MB; split it")
        # What lies outside is never read, and its name would tell where the project is.
        self.included.append(file.relative_to(self.project).as_posix() if file.is_relative_to(self.project) else "")
