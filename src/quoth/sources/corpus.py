"""All the sources as one corpus."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TYPE_CHECKING

from quoth.core.errors import UsageError
from quoth.core.section import Page, Standing
from quoth.markup.examples import reworded
from quoth.sources.source import Corpus, ReadProgress, Source

if TYPE_CHECKING:
    from quoth.config import Settings
    from quoth.config.docs import SourceSettings

_BASE_URL = re.compile(r"(https?://[^/\s\[\]?#]+|https?://\[[\da-fA-F:]+\](:\d+)?)?(/[^?#]*)?")


def read_docs(
    sources: "Sequence[SourceSettings]",
    previous: Mapping[str, Page] = MappingProxyType({}),
    progress: ReadProgress = lambda *_: None,
) -> Corpus:
    """Reads [[sources]]. The pages are sorted by name, and each has a section."""
    return _merged(_opened(sources, {}), previous, progress)


def read_all(
    settings: "Settings",
    previous: Mapping[str, Page],
    progress: ReadProgress = lambda *_: None,
    memos: Mapping[str, str] = MappingProxyType({}),
) -> Corpus:
    """Reads [[sources]] and [[apis]]. `memos` are those of the corpus that `previous` came from."""
    sources = _opened(settings.sources, memos)
    if settings.apis:
        from quoth.sources.api.sections import ApiSource

        sources.append(("[[apis]]", ApiSource(settings)))
    corpus = _merged(sources, previous, progress)
    label = settings.strings.get("example", {}).get("on_page")
    return replace(corpus, pages=[_reworded(page, label) for page in corpus.pages]) if label else corpus


def _reworded(page: Page, label: str) -> Page:
    """The page with the owner's words in its marks. It loses its stamp, which knows nothing of the wording."""
    sections = tuple(replace(section, text=reworded(section.text, label)) for section in page.sections)
    return page if sections == page.sections else replace(page, sections=sections, stamp="")


def _opened(sources: "Sequence[SourceSettings]", memos: Mapping[str, str]) -> list[tuple[str, Source]]:
    """Each source with what a message calls it."""
    from quoth.sources.extension import ExtensionSource
    from quoth.sources.folder import FolderSource

    for source in sources:
        if not _BASE_URL.fullmatch(source.base_url):
            raise UsageError(
                f"--base-url {source.base_url} is not a site's address. Write it as https://example.com/docs/."
            )
    opened: list[tuple[str, Source]] = []
    for each in sources:
        reader: Source
        if each.type:
            label, reader = f"the source {each.type}", ExtensionSource(each)
        elif each.url:
            from quoth.sources.web.source import WebSource

            label, reader = each.url, WebSource(each, memos)
        else:
            label, reader = str(each.path), FolderSource(each)
        opened.append((label, _Versioned(reader, each.current) if each.version else reader))
    return opened


@dataclass(frozen=True)
class _Versioned:
    """A source whose settings give its version, which outranks what its site tells."""

    source: Source
    current: bool

    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        corpus = self.source.read(previous, progress)
        return replace(corpus, pages=[replace(page, standing=Standing(current=self.current)) for page in corpus.pages])


def _merged(sources: Sequence[tuple[str, Source]], previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
    owners: dict[str, str] = {}
    parts: list[Corpus] = []
    for label, source in sources:
        part = source.read(previous, lambda done, total: progress(len(owners) + done, len(owners) + total))
        names = [page.name for page in part.pages]
        for name in (*names, *sorted({skip.page for skip in part.skipped}.difference(names))):
            if name in owners:
                raise UsageError(
                    f"There are two pages named {name}, from {owners[name]} and from {label}. "
                    "Give each source its own prefix (--prefix, or prefix under [[sources]] in quoth.toml)."
                )
            owners[name] = label
        parts.append(part)
    return Corpus(
        pages=sorted((page for part in parts for page in part.pages), key=lambda page: page.name),
        skipped=sorted((skip for part in parts for skip in part.skipped), key=lambda skip: skip.page),
        notices=list(dict.fromkeys(notice for part in parts for notice in part.notices)),
        generators=list(dict.fromkeys(name for part in parts for name in part.generators)),
        descriptions=[each for part in parts for each in part.descriptions],
        memos={site: memo for part in parts for site, memo in part.memos.items()},
    )
