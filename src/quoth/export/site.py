"""Exports a built site into a folder inside it, for the plugins and `quoth export --site`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import MappingProxyType

from quoth.config import Settings
from quoth.config.docs import SourceSettings
from quoth.core.section import Page
from quoth.export.build import export_files, public_settings
from quoth.export.folder import write_folder
from quoth.export.site_questions import confirmed_by_sources
from quoth.search.index import Index
from quoth.search.index_writer import write_index
from quoth.sources import read_docs

_ROOT = "/quoth-site-root/"
"""Reading needs a base path. This one tells the site's relative links from those that start with a slash."""


@dataclass(frozen=True)
class Exported:
    pages: int
    files: int
    size: int
    skipped: Sequence[str] = ()
    notices: Sequence[str] = ()


def export_index(index: Index, settings: Settings, out: Path, site_root: str = "../") -> Exported:
    files = export_files(index, settings, site_root=site_root)
    write_folder(files, out)
    return Exported(len(index.pages), len(files), sum(map(len, files.values())))


def export_site(site: Path, out: Path, settings: Settings, names: Mapping[str, str] = MappingProxyType({})) -> Exported:
    """Indexes the HTML into `settings.index`. Addresses are relative, so the site works wherever it is published.

    `names` gives built files their sources' names, by which pins, scopes and cases know them.
    """
    public_settings(settings)
    site, out = site.resolve(), out.resolve()
    inside = out.is_relative_to(site)
    own = (f"/{out.relative_to(site).as_posix()}/index.html",) if inside else ()
    exclude, keep_noindex = (*own, *settings.export.exclude), settings.export.keep_noindex
    source = SourceSettings(path=site, base_url=_ROOT, generator="html", exclude=exclude, keep_noindex=keep_noindex)
    corpus = read_docs([source])
    pages = sorted(
        (_with_relative_links(page, names.get(page.name, page.name)) for page in corpus.pages), key=lambda p: p.name
    )
    review = partial(
        confirmed_by_sources, sections=[each for page in pages for each in page.sections], settings=settings
    )
    lexical = settings.model_copy(update={"vectors": False})
    built = write_index(lambda _: pages, Path(settings.index), lexical, lambda *_: None, review)
    root = Path(os.path.relpath(site, out)).as_posix() + "/" if inside else "../"
    exported = export_index(Index(Path(settings.index)), settings, out, root)
    return replace(exported, skipped=[f"{skip.page}: {skip.why}" for skip in corpus.skipped], notices=built.notices)


def _with_relative_links(page: Page, name: str) -> Page:
    sections = (
        replace(section, page=name, url=section.url.replace(_ROOT, "./"), text=section.text.replace(_ROOT, "./"))
        for section in page.sections
    )
    return Page(name, tuple(sections), standing=page.standing)
