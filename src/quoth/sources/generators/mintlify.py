"""Mintlify."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from quoth.core.section import Standing
from quoth.sources.files import Unreadable, decode, read_inside, read_text, settings_file
from quoth.sources.generator import Generator
from quoth.sources.generators.mintlify_mdx import MintlifyMdx
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.jsx import imports_of, split_modules
from quoth.sources.outline import Document
from quoth.sources.page_reader import PageReader
from quoth.sources.site import EXCLUDED, NOT_A_PAGE, Overrides, matches
from quoth.sources.unpublished import DRAFT, is_noindex
from quoth.sources.yaml_values import flag, listed, string, table

_PAGES = (".mdx", ".md")
_NEVER_PAGES = ("README.md", "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md", "/skill.md", "/snippets/", "/_snippets/")
_DIVISIONS = ("languages", "versions", "products", "tabs", "dropdowns", "anchors", "menu", "groups")
_MAX_REFERENCES = 1000


@dataclass(frozen=True)
class _Listing:
    """What the navigation says of a page."""

    lang: str = ""
    version: str = ""
    is_current: bool = False
    is_hidden: bool = False


@dataclass(frozen=True, kw_only=True)
class Mintlify(Generator):
    name = "mintlify"
    config = "docs.json"
    has_drafts = False

    listings: dict[str, _Listing]
    """By the page's path without its extension."""
    indexes_hidden: bool
    is_noindex: bool
    variables: dict[str, Any]
    ignored: tuple[str, ...] = field(repr=False)
    snippets: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        if (config := _settings(folder)) is None:
            return None
        seo = table(config.get("seo"))
        tags = table(seo.get("metatags"))
        listings: dict[str, _Listing] = {}
        for page, listing in _listed(config.get("navigation"), _Listing()):
            listings[page] = _joined(listings.get(page, listing), listing)
        ignore = settings_file(folder, ".mintignore")
        return cls(
            root=folder,
            home=folder,
            base=overrides.base(string(tags.get("canonical"))),
            style=overrides.url_style or "clean",
            listings=listings,
            indexes_hidden=seo.get("indexing") == "all" or flag(seo.get("indexHiddenPages")),
            is_noindex=is_noindex(string(tags.get("robots"))),
            variables=table(config.get("variables")),
            ignored=(*_NEVER_PAGES, *map(str.strip, read_text(ignore).split("\n") if ignore else ())),
        )

    def survey(self, paths: Sequence[str]) -> Self:
        files = {posixpath.splitext(path)[0]: path for path in sorted(paths) if path.endswith(_PAGES)}
        nav = tuple(files.get(page, f"{page}.mdx") for page, listing in self.listings.items() if not listing.is_hidden)
        imported = (name for path in files.values() for name in self._imported(path)) if self.indexes_hidden else ()
        return replace(self, nav=nav, snippets=frozenset(imported).difference(nav))

    def _imported(self, path: str) -> Iterator[str]:
        try:
            imports = imports_of(split_modules(read_text(self.root / path))[0])
        except Unreadable:
            return  # Reading the page will name the cause.
        for each in imports.values():
            yield posixpath.normpath(posixpath.join(posixpath.dirname(path), each.path)).lstrip("/")

    def _listing(self, path: str) -> _Listing:
        stem = posixpath.splitext(path)[0]
        return self.listings.get(stem) or self.listings.get(stem.removesuffix("/index"), _Listing(is_hidden=True))

    def leaves_out(self, path: str) -> str:
        if not path.endswith(_PAGES):
            return NOT_A_PAGE
        if matches(self.ignored, path) or path in self.snippets:
            return EXCLUDED
        return DRAFT if self._listing(path).is_hidden and not self.indexes_hidden else ""

    def route(self, path: str) -> str:
        route = super().route(path)
        return route.removesuffix("/") if self.style == "clean" else route

    def rooted(self, path: str) -> str:
        return self.url(path.lstrip("/"))

    def edition(self, path: str) -> tuple[str, str]:
        return self._listing(path).lang, self._listing(path).version

    def standing(self, path: str) -> Standing:
        listing = self._listing(path)
        return Standing(self.name, listing.is_current) if listing.version else Standing()

    def read(self, page: PageReader) -> Document:
        page.obey_noindex(self.is_noindex)
        return read_markdown(MintlifyMdx(page, self.variables, self.indexes_hidden))


def _settings(folder: Path) -> dict[str, Any] | None:
    """The settings in docs.json or the older mint.json. Other tools write files of these names too."""
    for file in filter(None, (settings_file(folder, name) for name in ("docs.json", "mint.json"))):
        with file.open("rb") as stream:
            start = stream.read(1_000_000).replace(b"\0", b"")
        if not re.search(rb'mintlify\.com/[\w/]+\.json|"navigation"\s*:', start):
            continue
        config = table(json.loads(read_text(file)))
        if "navigation" in config or "$ref" in config:
            return table(_resolved(config, folder, folder, []))
    return None


def _resolved(value: Any, folder: Path, home: Path, followed: list[str]) -> Any:
    """The settings, with the content of another file in place of each $ref."""
    if isinstance(value, list):
        return [_resolved(item, folder, home, followed) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: _resolved(item, folder, home, followed) for key, item in value.items() if key != "$ref"}
    if not (name := string(value.get("$ref"))):
        return own
    followed.append(name)
    if len(followed) > _MAX_REFERENCES:
        raise Unreadable(f"it follows $ref more than {_MAX_REFERENCES:,} times")
    try:
        content = json.loads(decode(read_inside(folder / name, home)))
    except (Unreadable, ValueError) as error:
        raise Unreadable(f"it refers to {name}, and {error}") from error
    content = _resolved(content, (folder / name).parent, home, followed)
    return content | own if isinstance(content, dict) else content


def _listed(entry: Any, around: _Listing) -> Iterator[tuple[str, _Listing]]:
    """Each page below an entry of the navigation."""
    if isinstance(entry, str) and not re.match(r"[A-Za-z]+://|(?:\S+ )?[A-Z]+ /", entry):  # A link, or an endpoint.
        yield re.sub(r"\.mdx?$", "", posixpath.normpath(entry).lstrip("/")), around
    elif isinstance(entry, list):
        versions = [each for each in entry if "version" in table(each)]
        current: dict[str, Any] = next(
            (each for each in versions if flag(each.get("default"))), table(versions and versions[0])
        )
        for each in entry:
            is_current = table(each).get("version") == current.get("version")
            yield from _listed(each, replace(around, is_current=is_current) if "version" in table(each) else around)
    elif isinstance(entry, dict):
        is_hidden = not flag(entry.get("searchable")) if flag(entry.get("hidden")) else around.is_hidden
        lang, version = string(entry.get("language"), around.lang), string(entry.get("version"), around.version)
        inner = _Listing({"cn": "zh", "jp": "ja"}.get(lang, lang), version, around.is_current, is_hidden)
        yield from _listed(string(entry.get("root")) or None, inner)
        for key in (*_DIVISIONS, "pages"):
            yield from _listed(listed(entry.get(key)), inner)


def _joined(one: _Listing, other: _Listing) -> _Listing:
    """A page that is listed twice belongs to no version or language that the two don't share."""
    if one.is_hidden != other.is_hidden:
        return other if one.is_hidden else one
    return replace(
        one,
        lang=one.lang if one.lang == other.lang else "",
        version=one.version if one.version == other.version else "",
    )
