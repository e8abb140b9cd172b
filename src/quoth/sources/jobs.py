"""Reading one file into a page, and the stamp that tells whether it must be read again."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from quoth.core.section import Page
from quoth.sources.files import EXPANDS, TOO_DEEP, Unreadable, read_inside
from quoth.sources.generator import Generator
from quoth.sources.outline import cut, is_swollen
from quoth.sources.page_reader import PageReader
from quoth.sources.unpublished import Withheld

MAX_MEMORY = 1 << 30
TOO_HUNGRY = f"it takes more than {MAX_MEMORY >> 30} GB of memory to read; split it, or leave it out with --exclude"
WITHHELD = "Withheld"
"""The kind of notice that says why a page is not for readers."""


@dataclass(frozen=True)
class SourceContext:
    """What the pages of one source share."""

    site: Generator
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


def read_page(context: SourceContext, job: PageJob, data: bytes | None = None) -> Page | str:
    """The page, or why it can't be read. `data` stands in for its file."""
    standing = context.site.standing(job.path)
    try:
        if data is None:
            data = read_inside(context.site.root / job.path, context.project)
        page = PageReader(context.site, context.project, job.path, data, context.keep_noindex)
        document = context.site.read(page)
        lang, version = context.site.edition(job.path)
        version, standing = document.version or version, document.standing or standing
        sections = cut(document, job.name, page.url, context.lang or document.lang or lang, context.version or version)
        if is_swollen(sections):
            raise Unreadable(EXPANDS)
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
    stamp = [_digest(context, job, page.data, included), included, page.notices]
    return Page(job.name, sections, json.dumps(stamp, separators=(",", ":")), standing)


def is_current(context: SourceContext, job: PageJob, page: Page) -> bool:
    try:
        digest, included, _ = json.loads(page.stamp)
        return bool(
            digest == _digest(context, job, read_inside(context.site.root / job.path, context.project), included)
        )
    except (Unreadable, ValueError, TypeError):
        return False


def notices_of(page: Page) -> list[tuple[str, str]]:
    return [(kind, detail) for kind, detail in json.loads(page.stamp)[2]]


def _digest(context: SourceContext, job: PageJob, data: bytes, included: Iterable[str]) -> str:
    digest = hashlib.sha256(f"{context.fingerprint}{job}".encode() + data)
    for name in included:
        digest.update(os.fsencode(os.path.relpath(context.site.root, context.project)))  # The names are relative to it.
        try:
            digest.update(hashlib.sha256(read_inside(context.project / name, context.project)).digest())
        except Unreadable as error:
            digest.update(str(error).encode())
    return digest.hexdigest()[:24]
