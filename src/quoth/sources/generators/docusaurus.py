"""Docusaurus: its docs plugins, with their versions and translations, and its Markdown pages."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from quoth.core.section import Standing
from quoth.sources.files import Unreadable, read_text
from quoth.sources.generator import Generator
from quoth.sources.javascript_config import SPREAD, exported, read_config, script_file, setting
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import github_slug
from quoth.sources.markdown.mdx import Mdx
from quoth.sources.outline import Document
from quoth.sources.page_reader import PageReader
from quoth.sources.site import BLOG_POST, EXCLUDED, NOT_A_PAGE, Overrides, anchored, matches
from quoth.sources.unpublished import DRAFT, withheld_by
from quoth.sources.yaml_values import UNKNOWN, flag, front_matter, is_computed, listed, string, strings, table

_NUMBERED = re.compile(r"(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_PARTIALS = ("**/_*", "**/*.test.*")
_ROUTING = ("path", "routeBasePath", "lastVersion")
_SELECTORS = ("exclude", "include", "onlyIncludeVersions", "includeCurrentVersion", "disableVersioning")


@dataclass(frozen=True)
class Mount:
    """A folder of pages, and the route that it is published under."""

    folder: str
    route: str
    lang: str
    version: str = ""
    globs: tuple[tuple[str, ...], tuple[str, ...]] = ((), _PARTIALS)
    """To include and to exclude."""
    numbered: bool = True
    is_docs: bool = True
    standing: Standing = field(default_factory=Standing)


@dataclass(frozen=True, kw_only=True)
class Docusaurus(Generator):
    name = "docusaurus"
    config = "docusaurus.config.js"

    mounts: tuple[Mount, ...]
    routes: dict[str, str] = field(default_factory=dict)
    hidden: frozenset[str] = field(default=frozenset(), repr=False)
    listed: tuple[str, ...] = field(default=(), repr=False)
    """The ids in the sidebars."""

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        if not (file := script_file(folder, "docusaurus.config")):
            return None
        config = read_config(read_text(file))
        i18n = table(config.get("i18n"))
        lang = string(i18n.get("defaultLocale"))
        plugins = list(_content_plugins(config, "docs"))
        pages = list(_content_plugins(config, "pages"))
        mounts = [
            mount for options in plugins for mount in _mounts(folder, options, lang, strings(i18n.get("locales")))
        ]
        mounts += [
            Mount(string(o.get("path"), "src/pages"), string(o.get("routeBasePath")), lang, "", _globs(o), False, False)
            for o in pages
        ]
        places = [os.path.normpath(folder / mount.folder) for mount in mounts]
        root = Path(os.path.commonpath([folder, *places]))
        slash = config.get("trailingSlash")
        computed = [key for key in ("url", "baseUrl") if setting(config, key) is UNKNOWN]
        computed += ["trailingSlash"] if slash is UNKNOWN else []
        computed += [key for key in _ROUTING if any(options.get(key) is UNKNOWN for options in plugins)]
        return cls(
            root=root,
            home=folder,
            base=overrides.base(string(config.get("url")).rstrip("/") + "/" + string(config.get("baseUrl")).strip("/")),
            style=overrides.url_style or ("directory" if slash is True else "clean" if slash is False else ""),
            notices=overrides.notices(file.name, computed),
            undecided=tuple(key for key in _SELECTORS if any(is_computed(setting(p, key)) for p in (*plugins, *pages))),
            mounts=tuple(
                replace(m, folder=Path(p).relative_to(root).as_posix()) for m, p in zip(mounts, places, strict=True)
            ),
            listed=tuple(_sidebar_ids(folder)),
        )

    def _mount(self, path: str) -> tuple[Mount | None, str]:
        around = [mount for mount in self.mounts if mount.folder == "." or path.startswith(mount.folder + "/")]
        mount = max(around, key=lambda mount: len(mount.folder), default=None)
        return mount, path.removeprefix(mount.folder + "/") if mount else path

    def survey(self, paths: Sequence[str]) -> Self:
        routes, hidden = {}, set()
        ids: dict[str, str] = {}
        for path in sorted(path for path in paths if not self.leaves_out(path)):
            mount, inner = self._mount(path)
            try:
                meta = front_matter(read_text(self.root / path))[0]
            except Unreadable:
                meta = {}  # Reading the page will name the cause.
            if withheld_by(meta) == DRAFT:
                hidden.add(path)
            if mount:
                identity, slug = _identity(mount, inner, meta)
                routes[path] = re.sub("/+", "/", f"{mount.route}/{slug}").lstrip("/")
                ids.setdefault(identity, path)
        first = self.mounts[0].folder if self.mounts else "docs"
        nav = tuple(ids.get(name, f"{first}/{name}") for name in self.listed)
        return replace(self, routes=routes, hidden=frozenset(hidden), nav=nav)

    def leaves_out(self, path: str) -> str:
        mount, inner = self._mount(path)
        if not path.endswith((".md", ".mdx")):
            return NOT_A_PAGE
        if not mount:
            return BLOG_POST if "/blog/" in f"/{path}" else "outside the docs folders"
        include, exclude = mount.globs
        if matches(exclude, inner) or (include and not matches(include, inner)):
            return EXCLUDED
        return DRAFT if path in self.hidden else ""

    def route(self, path: str) -> str:
        route = self.routes.get(path, path)
        if path not in self.routes or not route or self.style == "":
            return route
        endings = {"directory": "/", "html": "/" if route.endswith("/") else ".html"}
        return route.rstrip("/") + endings.get(self.style, "")

    def linked(self, source: str, target: str) -> str:
        if not target.endswith((".md", ".mdx")):
            return super().linked(self.route(source), target)
        mount, _ = self._mount(source)
        folders = (posixpath.dirname(source), mount.folder if mount else "", "")
        paths = (posixpath.normpath(posixpath.join(folder, target.removeprefix("@site/"))) for folder in folders)
        return next((self.url(path) for path in paths if path in self.routes), super().linked(source, target))

    def rooted(self, path: str) -> str:
        for mount in self.mounts:
            if (file := posixpath.normpath(mount.folder + path)) in self.routes:
                return self.url(file)
        plain = super().rooted(path)
        return plain if plain.startswith(self.base) else self.url(path.lstrip("/"))

    def edition(self, path: str) -> tuple[str, str]:
        mount, _ = self._mount(path)
        return (mount.lang, mount.version) if mount else ("", "")

    def standing(self, path: str) -> Standing:
        mount, _ = self._mount(path)
        return mount.standing if mount else Standing()

    def read(self, page: PageReader) -> Document:
        return read_markdown(_DocusaurusMarkdown(page))


class _DocusaurusMarkdown(Mdx):
    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        anchor = explicit or self.anchors.unique(github_slug(text))
        return anchor if level > 1 else ""  # The theme gives a top heading no id.


def _identity(mount: Mount, path: str, meta: dict[str, Any]) -> tuple[str, str]:
    """A page's id and its slug."""
    *folders, name = posixpath.splitext(path)[0].split("/")
    is_index = (
        name.lower() in ("index", "readme", *(f.lower() for f in folders[-1:])) if mount.is_docs else name == "index"
    )
    if mount.numbered and flag(meta.get("parse_number_prefixes"), True):
        *folders, name = (
            part[match.end() :] if (match := _NUMBERED.match(part)) else part for part in (*folders, name)
        )
    folder, name = "".join(f"{part}/" for part in folders), string(meta.get("id")) or name
    slug = string(meta.get("slug")) or ("./" if is_index else name)
    route = posixpath.normpath(posixpath.join("/", folder, slug))
    return folder + name, f"{route}/" if slug.endswith("/") else route


def _content_plugins(config: dict[str, Any], kind: str) -> Iterator[dict[str, Any]]:
    """The options of each plugin for "docs" or for "pages"."""
    found = False
    for key in ("presets", "plugins"):
        for entry in listed(config.get(key)):
            name, options = [*entry, None, None][:2] if isinstance(entry, list) else (entry, None)
            if key == "presets" or string(name).endswith(f"content-{kind}"):
                found = True
                if key == "presets":
                    options = UNKNOWN if UNKNOWN in (entry, options) else setting(table(options), kind)
                unknown = {"path": UNKNOWN, SPREAD: UNKNOWN}
                yield from [] if options is False else [unknown if options is UNKNOWN else table(options)]
    if not found:
        is_computed_whole = UNKNOWN in (setting(config, "presets"), setting(config, "plugins"))
        yield {"path": UNKNOWN} | ({SPREAD: UNKNOWN} if is_computed_whole else {})


def _globs(options: dict[str, Any]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    excluded = anchored(strings(options.get("exclude")))
    # A computed list most often spreads the defaults.
    defaults = _PARTIALS if not excluded or is_computed(options.get("exclude")) else ()
    return anchored(strings(options.get("include"))), (*excluded, *defaults)


def _mounts(home: Path, options: dict[str, Any], lang: str, locales: Sequence[str]) -> Iterator[Mount]:
    plugin = string(options.get("id")).removeprefix("default")
    own, suffix = (f"{plugin}_", f"-{plugin}") if plugin else ("", "")
    listing = home / f"{own}versions.json"
    released = (
        re.findall(r'"([^"/\\]+)"', read_text(listing))
        if listing.is_file() and not options.get("disableVersioning")
        else []
    )
    names = ["current", *released] if flag(options.get("includeCurrentVersion"), True) else released
    names = [name for name in names if name in (strings(options.get("onlyIncludeVersions")) or names)]
    latest = string(options.get("lastVersion")) or next((name for name in names if name != "current"), "current")
    globs, numbered = _globs(options), options.get("numberPrefixParser") is not False
    for name in names:
        default = "" if name == latest else "next" if name == "current" else name
        path = string(table(table(options.get("versions")).get(name)).get("path"), default)
        route = f"{string(options.get('routeBasePath'), 'docs')}/{path}"
        inner = name if name == "current" else f"version-{name}"
        folder = string(options.get("path"), "docs") if name == "current" else f"{own}versioned_docs/{inner}"
        standing = Standing(f"docs-{plugin or 'default'}", name == latest, (path,) if path else ())
        mount = Mount(folder, route, lang, name if released else "", globs, numbered, standing=standing)
        yield mount
        for locale in (locale for locale in locales if locale != lang):
            translated = f"i18n/{locale}/docusaurus-plugin-content-docs{suffix}/{inner}"
            yield replace(mount, folder=translated, route=f"{locale}/{route}", lang=locale)


def _sidebar_ids(home: Path) -> Iterator[str]:
    for file in sorted(home.glob("sidebars.*s"))[:1]:
        pending: list[Any] = list((exported(read_text(file)) or {}).values())
        seen: set[int] = set()
        while pending:
            entry = pending.pop(0)
            if isinstance(entry, str):
                yield entry
            elif isinstance(entry, list | dict) and id(entry) not in seen:
                seen.add(id(entry))
                if isinstance(entry, dict) and "type" in entry:
                    pending += map(entry.get, ("id", "link", "items"))
                else:
                    pending += entry.values() if isinstance(entry, dict) else entry
