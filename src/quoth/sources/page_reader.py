"""One page being read: what it includes, where its links lead, and what there is to say about it."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin

from quoth.core.section import Page, Section
from quoth.sources.files import EXPANDS, MAX_BYTES, TOO_DEEP, Unreadable, decode, read_inside
from quoth.sources.outline import cut
from quoth.sources.site import Site
from quoth.sources.unpublished import NOINDEX, Withheld

MAX_INCLUDES = 2000
MAX_INCLUDE_DEPTH = 20
MAX_MEMORY = 1 << 30
TOO_HUNGRY = f"it takes more than {MAX_MEMORY >> 30} GB of memory to read; split it, or leave it out with --exclude"
BAD_INCLUDE = "Includes that were left out"
GENERATED = "Content that only a build makes was left out; index the built HTML to get it"
WITHHELD = "Withheld"
"""The kind of notice that says why a page is not for readers."""

_LINK = re.compile(r"([^?#]*)(.*)", re.S)


@dataclass(frozen=True)
class SourceContext:
    """What the pages of one source share."""

    site: Site
    project: Path
    lang: str
    version: str
    fingerprint: str
    keep_noindex: bool = False


@dataclass(frozen=True)
class PageJob:
    name: str
    path: str
    """Relative to the site's root."""


class PageReader:
    def __init__(self, batch: SourceContext, path: str) -> None:
        self.site, self.project, self.path = batch.site, batch.project, path
        self.file = self.site.root / path
        self.data = read_inside(self.file, self.project)
        self.url = self.site.url(path)
        self.notices: list[tuple[str, str]] = []
        self.included: list[str] = []
        self._open = [Path(os.path.normpath(self.file))]
        self._size = len(self.data)
        self._keep_noindex = batch.keep_noindex

    @property
    def folder(self) -> Path:
        """Of the file being read: the page, or what it includes."""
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
            raise Unreadable(f"its includes form a loop or a long chain at {name}; break it")
        if len(self.included) >= MAX_INCLUDES or self._size > MAX_BYTES:
            raise Unreadable(f"it includes more than {MAX_INCLUDES:,} files or 10 MB; split it")
        # What lies outside is never read, and its name would tell where the project is.
        self.included.append(file.relative_to(self.project).as_posix() if file.is_relative_to(self.project) else "")


def read_page(batch: SourceContext, job: PageJob) -> Page | str:
    """The page, or why it can't be read."""
    try:
        page = PageReader(batch, job.path)
        document = batch.site.read(page)
        lang, version = batch.site.edition(job.path)
        sections = cut(document, job.name, page.url, batch.lang or document.lang or lang, batch.version or version)
        _refuse_swollen(sections)
    except Withheld as why:
        sections, page.notices = (), [(WITHHELD, str(why))]
    except Unreadable as error:
        return str(error)
    except RecursionError:
        return TOO_DEEP
    except MemoryError:
        return TOO_HUNGRY
    except Exception as error:  # noqa: BLE001 - A parser's fault on one page must not stop the build.
        return f"its parser failed ({type(error).__name__}); leave it out with --exclude, and report this"
    included = sorted(set(page.included))
    stamp = [_digest(batch, job, page.data, included), included, page.notices]
    return Page(job.name, sections, json.dumps(stamp, separators=(",", ":")))


def _refuse_swollen(sections: Iterable[Section]) -> None:
    size = 0
    for section in sections:
        above = "".join([*section.path, section.url, section.lang, section.version])
        # The index repeats a section's headings in each of its passages.
        size += len(section.text.encode()) + len(above.encode()) * (1 + len(section.text) // 1000)
        if size > 3 * MAX_BYTES:
            raise Unreadable(EXPANDS)


def is_current(batch: SourceContext, job: PageJob, page: Page) -> bool:
    try:
        digest, included, _ = json.loads(page.stamp)
        return bool(digest == _digest(batch, job, read_inside(batch.site.root / job.path, batch.project), included))
    except (Unreadable, ValueError, TypeError):
        return False


def notices_of(page: Page) -> list[tuple[str, str]]:
    return [(kind, detail) for kind, detail in json.loads(page.stamp)[2]]


def _digest(batch: SourceContext, job: PageJob, data: bytes, included: Iterable[str]) -> str:
    digest = hashlib.sha256(f"{batch.fingerprint}{job}".encode() + data)
    for name in included:
        digest.update(os.fsencode(os.path.relpath(batch.site.root, batch.project)))  # The names are relative to it.
        try:
            digest.update(hashlib.sha256(read_inside(batch.project / name, batch.project)).digest())
        except Unreadable as error:
            digest.update(str(error).encode())
    return digest.hexdigest()[:24]
