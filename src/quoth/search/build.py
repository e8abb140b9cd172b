"""Docs to an index: the library's `build_index`, and what `quoth index` runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from quoth.config import Settings, load_settings
from quoth.config.api import ApiSettings
from quoth.config.docs import SourceSettings, site_address
from quoth.core.errors import QuothError, UsageError
from quoth.core.section import Page
from quoth.search.incremental import StoredPages, write_memos
from quoth.search.index_writer import Progress, write_index
from quoth.search.storage import FolderWriter
from quoth.sources import Corpus
from quoth.sources.corpus import read_all


@dataclass(frozen=True)
class IndexReport:
    pages: int
    sections: int
    passages: int
    embedded: int
    """How many passages were new to the index."""
    skipped: dict[str, str]
    """Why each page that could not be read was left out."""
    notices: list[str]
    generators: list[str]
    rehearsed: int = 0
    """How many sections have rehearsed questions."""


def build_index(
    docs: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    base_url: str | None = None,
    languages: Sequence[str] | None = None,
    vectors: bool | None = None,
    apis: Sequence[str | os.PathLike[str]] = (),
    questions: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
) -> IndexReport:
    """Builds or updates an index of a folder, a file or a site. What is left out comes from the settings."""
    settings = load_settings(
        config, index=out and os.fspath(out), languages=languages, vectors=vectors, questions=questions
    )
    settings = with_apis(settings, [Path(api) for api in apis])
    return refresh(with_sources(settings, [docs] if docs else [], base_url=base_url))


def with_sources(settings: Settings, docs: Sequence[str | os.PathLike[str]], **options: object) -> Settings:
    """The settings with these paths or addresses as sources. One that quoth.toml lists keeps its table."""
    listed = {_identity(place): source for source in settings.sources if (place := source.url or source.path)}
    given = {key: value for key, value in options.items() if value}
    try:
        sources = [listed.get(_identity(each)) or _source(each) for each in docs] or settings.sources
        changed = tuple(SourceSettings.model_validate(source.model_dump() | given) for source in sources)
    except ValidationError as error:
        fault = error.errors()[0]
        wrong = "The site's address" if fault["loc"] == ("url",) else f"--{str(fault['loc'][0]).replace('_', '-')}"
        why = fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{wrong} is wrong. {why[0].upper()}{why[1:]}.") from None
    return settings.model_copy(update={"sources": changed})


def _identity(docs: str | os.PathLike[str]) -> str | Path:
    return site_address(docs).rstrip("/") or Path(docs).resolve()


def _source(docs: str | os.PathLike[str]) -> SourceSettings:
    return SourceSettings(url=address) if (address := site_address(docs)) else SourceSettings(path=Path(docs))


def with_apis(settings: Settings, paths: Sequence[Path]) -> Settings:
    """Adds the descriptions that quoth.toml does not list already."""
    listed = {api.path.resolve() for api in settings.apis}
    added = {path.resolve(): ApiSettings(path=path) for path in paths if path.resolve() not in listed}
    return settings.model_copy(update={"apis": (*settings.apis, *added.values())})


def refresh(settings: Settings, progress: Progress = lambda *_: None, *, strict: bool = False) -> IndexReport:
    if not settings.sources and not settings.apis:
        raise UsageError(
            "No docs were named. Pass their folder, address or --api FILE, or list [[sources]] in quoth.toml."
        )
    corpora: list[Corpus] = []

    def read(previous: Mapping[str, Page]) -> Sequence[Page]:
        memos = previous.memos() if isinstance(previous, StoredPages) else {}
        corpus = read_all(settings, previous, partial(progress, "Reading"), memos)
        if strict and corpus.skipped:
            unread = "; ".join(f"{skip.page} ({skip.why})" for skip in corpus.skipped)
            raise QuothError(f"Can't read {unread}. The index is unchanged: mend or exclude, or drop --strict.")
        corpora.append(corpus)
        return corpus.pages

    def write_more(writer: FolderWriter) -> None:
        write_memos(writer, corpora[0].memos)
        if descriptions := corpora[0].descriptions:
            from quoth.sources.api.stored import ROLE, stored_lines

            writer.lines(ROLE, stored_lines(descriptions))

    built = write_index(read, Path(settings.index), settings, progress, write_more=write_more)
    corpus = corpora[0]
    skipped = {skip.page: skip.why for skip in corpus.skipped}
    built = replace(built, notices=[*corpus.notices, *built.notices])
    return IndexReport(**vars(built), skipped=skipped, generators=[*corpus.generators])
