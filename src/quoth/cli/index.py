"""`quoth index` and `quoth sections`."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.cli.options import ConfigOption, HeaderEnvOption, IndexOption, NoVectorsOption, QuestionsOption
from quoth.cli.terminal import notice, printable, progress_bars
from quoth.config import Settings, load_settings
from quoth.search.build import refresh, with_apis, with_sources
from quoth.search.location import is_address, open_index
from quoth.search.storage import MANIFEST

Globs = list[str] | None


def run_index(
    docs: Annotated[
        list[str] | None, Argument(help="Folders, files or sites' addresses. By default quoth.toml's sources.")
    ] = None,
    out: Annotated[str | None, Option(metavar="DIR", help="Where the index goes. By default .quoth/index.")] = None,
    base_url: Annotated[str, Option(help="The published site's address, with its base path.")] = "",
    languages: Annotated[str, Option(help="The languages that readers ask in, such as en,ru.")] = "",
    api: Annotated[list[Path] | None, Option(metavar="FILE", help="An OpenAPI or Postman file to add.")] = None,
    questions: QuestionsOption = None,
    no_vectors: NoVectorsOption = False,
    include: Annotated[Globs, Option(metavar="GLOB", help="Read only these files.")] = None,
    exclude: Annotated[Globs, Option(metavar="GLOB", help="Leave these files out.")] = None,
    generator: Annotated[
        str, Option(help="mkdocs, docusaurus, vitepress, sphinx, starlight, mdbook, mintlify, html or plain.")
    ] = "",
    url_style: Annotated[str, Option(help="How a/b.md is published: source, html, directory or clean.")] = "",
    lang: Annotated[str, Option(help="The pages' language.")] = "",
    version: Annotated[str, Option(help="The version that the pages describe.")] = "",
    prefix: Annotated[str, Option(help="A folder name to put before each page's name.")] = "",
    keep_noindex: Annotated[bool, Option("--keep-noindex", help="Read pages marked noindex too.")] = False,
    header_env: HeaderEnvOption = "",
    max_pages: Annotated[int | None, Option(min=1, metavar="N", help="Of a site. By default 10,000.")] = None,
    strict: Annotated[bool, Option("--strict", help="Fail if a page can't be read.")] = False,
    config: ConfigOption = None,
) -> None:
    """Build or update an index."""
    asked_in = languages.split(",") if languages else None
    vectors = False if no_vectors else None
    settings = load_settings(config, index=out, languages=asked_in, vectors=vectors, questions=questions)
    options = {"base_url": base_url, "include": include, "exclude": exclude, "generator": generator}
    options |= {"url_style": url_style, "lang": lang, "version": version, "prefix": prefix}
    crawling = {"keep_noindex": keep_noindex, "header_env": header_env, "max_pages": max_pages}
    settings = with_sources(with_apis(settings, api or []), docs or [], **options, **crawling)
    index_docs(settings, strict=strict)


def index_docs(
    settings: Settings, docs: Sequence[str | Path] = (), *, strict: bool = False, quiet: bool = False
) -> None:
    """With `quiet`, standard output is left to the caller's own result."""
    started = time.perf_counter()
    with progress_bars() as progress:
        report = refresh(with_sources(settings, docs), progress, strict=strict)
    for page, why in report.skipped.items():
        notice(f"Skipped {page}: {why}")
    for line in report.notices:
        notice(line)
    embedded = f"{report.embedded:,} embedded" if settings.vectors else "no vectors"
    rehearsed = f" ({report.rehearsed:,} rehearsed)" if report.rehearsed else ""
    summary = (
        f"Indexed {report.pages:,} pages ({', '.join(report.generators)}) into {settings.index}: "
        f"{report.sections:,} sections{rehearsed}, {report.passages:,} passages, {embedded}, "
        f"{len(report.skipped):,} pages skipped, in {time.perf_counter() - started:.1f} s."
    )
    (notice if quiet else print)(printable(summary))


def index_if_due(settings: Settings, docs: Sequence[str]) -> None:
    """Indexes the docs that a command was given, or else the settings' sources if they have no index yet."""
    unbuilt = not is_address(settings.index) and not Path(settings.index, MANIFEST).exists()
    if docs or (unbuilt and settings.sources):
        index_docs(settings, docs, quiet=True)


def run_sections(index: IndexOption = None, config: ConfigOption = None) -> None:
    """Print each section of an index as a JSON line."""
    for section in open_index(load_settings(config, index=index).index).sections():
        print(json.dumps({key: value for key, value in vars(section).items() if key != "above"}))
