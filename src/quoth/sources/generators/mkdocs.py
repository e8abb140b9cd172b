"""MkDocs, and Material for MkDocs."""

import fnmatch
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from textwrap import dedent
from typing import Any, Self
from urllib.parse import quote

from quoth.core.errors import QuothError
from quoth.sources.files import NOTEBOOK, Unreadable, decode, project_of, read_inside, read_text, settings_file
from quoth.sources.generator import Generator
from quoth.sources.generators.notebooks import FILTERED, PAIRED, JupyterPlugin, MkDocsJupyter
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import EMOJI, Dialect, indent, outside_code
from quoth.sources.markdown.inline import attribute
from quoth.sources.outline import Document
from quoth.sources.page_reader import BAD_INCLUDE, PageReader, placeholder
from quoth.sources.site import BLOG_POST, EXCLUDED, MARKDOWN, NOT_A_PAGE, OWN_SLUGS, Overrides, matches
from quoth.sources.yaml_values import (
    UNKNOWN,
    flag,
    front_matter,
    is_computed,
    load_yaml,
    merged,
    string,
    strings,
    table,
)

_SELECTORS = ("exclude_docs", "draft_docs")
_SELECTING_PLUGINS = ("file-filter", "exclude-search", "encryptcontent", "pub-meta")
"""They withhold pages by rules of their own."""
_SNIPPET = re.compile(r"""([ \t]*)(;*)-+8<-+(?:[ \t]+(["'])(.+)\3)?[ \t]*""")
_MARK = re.compile(r"(?<![;-])-+8<-+[ \t]+\[ *(start|end) *: *([\w-]+) *\]")
_SELECTION = re.compile(r"(.*?)(?::([-\d:,]*)|:([A-Za-z][\w-]*))?")
_PLUGIN_INCLUDE = re.compile(r"""^([ \t]*)\{%-?\s*include(?:-markdown)?\s+["']([^"'\n]+)["']([^%]*)%\}""", re.M)


@dataclass(frozen=True, kw_only=True)
class MkDocs(Generator):
    name = "mkdocs"
    config = "mkdocs.yml"
    has_drafts = False
    index_names = ("index", "README")

    extensions: tuple[str, ...]
    slugify: tuple[str, str, str, bool]
    """The function's name, the separator, and pymdownx's case and percent_encode."""
    snippet_folders: tuple[str, ...]
    appended: tuple[str, ...]
    dedent_snippets: bool
    locales: tuple[str, ...]
    """Of the i18n plugin, the default first."""
    blog: str
    excluded: tuple[str, ...] = field(repr=False)
    excluded_by_plugin: tuple[re.Pattern[str], ...] = field(repr=False)
    jupyter: JupyterPlugin | None
    meta_file: str
    """The name of the meta plugin's files; empty without it."""
    folder_settings: tuple[tuple[str, dict[str, Any]], ...] = ()
    """What those files give the pages below them, outermost first."""
    paths: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        file = settings_file(folder, "mkdocs.yml", "mkdocs.yaml")
        if not file:
            return None
        config = _inherited(file, _settings(read_text(file)), project_of(folder))
        if config.get("docs_dir") is UNKNOWN:
            raise Unreadable("its docs_dir is computed and has no default")
        extensions, plugins = _named(config.get("markdown_extensions")), _named(config.get("plugins"))
        snippets, toc = extensions.get("pymdownx.snippets", {}), extensions.get("toc", {})
        function = toc.get("slugify")
        options = table(table(function).get("kwds"))
        slugify = string(function) or string(table(function).get("!"))
        languages = sorted(
            map(table, _list(plugins.get("i18n", {}).get("languages"))), key=lambda x: not flag(x.get("default"))
        )
        locales = tuple(string(language.get("locale")) for language in languages)
        theme, blog = table(config.get("theme")), string(plugins.get("blog", {}).get("blog_dir"), "blog")
        jupyter = JupyterPlugin.of(plugins["mkdocs-jupyter"]) if "mkdocs-jupyter" in plugins else None
        return cls(
            root=(folder / string(config.get("docs_dir"), "docs")).resolve(),
            home=folder,
            base=overrides.base(string(config.get("site_url"))),
            style=overrides.url_style or ("directory" if flag(config.get("use_directory_urls"), True) else "html"),
            lang=next(iter(locales), "") or string(theme.get("language")) or string(theme.get("locale")),
            nav=tuple(_nav(config.get("nav"), (*MARKDOWN, NOTEBOOK) if jupyter else MARKDOWN)),
            notices=tuple(_notices(config, plugins, slugify, overrides)),
            extensions=tuple(sorted({*extensions, *plugins})),
            slugify=(
                slugify,
                string(toc.get("separator"), "-"),
                string(options.get("case")),
                flag(options.get("percent_encode")),
            ),
            snippet_folders=strings(snippets.get("base_path")) or (".", string(config.get("docs_dir"), "docs")),
            appended=strings(snippets.get("auto_append")),
            dedent_snippets=flag(snippets.get("dedent_subsections")),
            locales=locales,
            blog=posixpath.normpath(f"{blog}/posts") + "/" if "blog" in plugins else "",
            excluded=(
                "/templates/",
                *(line for key in _SELECTORS for text in strings(config.get(key)) for line in text.split("\n")),
            ),
            excluded_by_plugin=_exclude_plugin(plugins.get("exclude", {})),
            jupyter=jupyter,
            meta_file=string(plugins["meta"].get("meta_file"), ".meta.yml") if "meta" in plugins else "",
            undecided=tuple(_undecided(config, plugins)),
        )

    def survey(self, paths: Sequence[str]) -> Self:
        folders = {folder for path in paths for folder in PurePosixPath(path).parents} if self.meta_file else set()
        found = []
        for folder in sorted(folders):
            if (file := self.root / folder / self.meta_file).is_file():
                try:
                    found.append((f"{folder}/".removeprefix("./"), _settings(read_text(file))))
                except Unreadable as error:
                    raise QuothError(f"{file} can't be read: {error}. Fix it, or index the built site.") from error
        return replace(self, paths=frozenset(paths), folder_settings=tuple(found))

    def leaves_out(self, path: str) -> str:
        if not (path.endswith(MARKDOWN) or self._is_notebook(path)):
            return (
                "not a page to MkDocs, which wants a lower-case .md" if path.lower().endswith(MARKDOWN) else NOT_A_PAGE
            )
        if matches(self.excluded, path) or any(pattern.match(path) for pattern in self.excluded_by_plugin):
            return EXCLUDED
        if self.blog and path.startswith(self.blog):
            return BLOG_POST
        if self.jupyter and path.endswith(NOTEBOOK):
            is_paired = f"{path.removesuffix(NOTEBOOK)}.md" in self.paths
            return PAIRED if is_paired else FILTERED if self.jupyter.filters else ""
        is_shadowed = (
            posixpath.basename(path) == "README.md" and path.removesuffix("README.md") + "index.md" in self.paths
        )
        return "a README beside an index page" if is_shadowed else ""

    def _is_notebook(self, path: str) -> bool:
        return bool(self.jupyter and self.jupyter.publishes(self.root / path))

    def route(self, path: str) -> str:
        is_converted = self.style != "source" and self._is_notebook(path)
        return self.styled(path.removesuffix(NOTEBOOK)) if is_converted else super().route(path)

    def _locale(self, stem: str) -> tuple[str, str]:
        for locale in self.locales:
            if stem.startswith(f"{locale}/") or stem.endswith(f".{locale}"):
                return locale, stem.removeprefix(f"{locale}/").removesuffix(f".{locale}")
        return self.lang, stem

    def styled(self, stem: str) -> str:
        locale, stem = self._locale(stem)
        route = super().styled(stem)
        if self.style == "html" and not route.endswith(".html"):
            route += "index.html"
        return route if locale == self.lang else f"{locale}/{route}"

    def linked(self, source: str, target: str) -> str:
        # MkDocs rewrites a link only if it names a file; any other is left for the browser to resolve.
        return super().linked(source if posixpath.splitext(target)[1] else self.route(source), target)

    def edition(self, path: str) -> tuple[str, str]:
        return self._locale(posixpath.splitext(path)[0])[0], ""

    def read(self, page: PageReader) -> Document:
        if page.path.endswith(NOTEBOOK):
            from quoth.sources.notebook import read_notebook

            return read_notebook(MkDocsJupyter(page))
        inherited: dict[str, Any] = {}
        for folder, settings in self.folder_settings:
            if page.path.startswith(folder):
                inherited = merged(inherited, settings)
        return read_markdown(_PythonMarkdown(page, self), inherited)


class _PythonMarkdown(Dialect):
    def __init__(self, page: PageReader, site: MkDocs) -> None:
        super().__init__(page)
        self.site = site
        self.tight_headings = "pymdownx.saneheaders" not in site.extensions
        self.heading_ids = bool({"attr_list", "extra", "pymdownx.extra"}.intersection(site.extensions))
        self._used: set[str] = set()
        self._latest: dict[str, str] = {}

    def reserve(self, anchor: str) -> None:
        self._used.add(anchor)

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        from markdown.extensions.toc import unique

        if explicit:
            return explicit
        slug = self._slug(EMOJI.sub("", text) if "pymdownx.emoji" in self.site.extensions else text)
        self._latest[slug] = unique(self._latest.get(slug, slug), self._used)
        return self._latest[slug]

    def _slug(self, text: str) -> str:
        from markdown.extensions.toc import slugify

        function, separator, case, encoded = self.site.slugify
        if not function.startswith("pymdownx."):
            return slugify(text, separator, function.endswith("_unicode"))
        bare = re.sub("<[^<>]*>", "", unicodedata.normalize("NFC", text)).strip()
        slug = re.sub(r"[^\w\- ]", "", bare).replace(" ", separator)
        if case == "lower-ascii":
            slug = re.sub("[A-Z]", lambda match: match[0].lower(), slug)
        slug = (
            slug.casefold() if case == "fold" else slug.lower() if case == "lower" or "uslugify" in function else slug
        )
        return quote(slug) if encoded else slug

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        if {"include-markdown", "macros"}.intersection(self.site.extensions):
            text = _PLUGIN_INCLUDE.sub(self._plugin_include, text)
        if "pymdownx.snippets" in self.site.extensions:
            text = "\n\n".join([self._snippets(text), *map(self._snippet, self.site.appended)])
        if "pymdownx.keys" in self.site.extensions:
            keys = re.compile(r"(`[^`\n]*`)|(?<![\w+])\+\+([\w-]++(?:\+[\w-]++)*+)\+\+")
            text = outside_code(text, lambda prose: keys.sub(lambda m: m[1] or f"`{m[2].title()}`", prose))
        return super().expand(text, meta)

    def _plugin_include(self, match: re.Match[str]) -> str:
        folders = [self.page.folder] if match[2].startswith(".") else [self.site.root, self.page.folder]
        with self.page.including(match[2], folders) as text:
            start, end = attribute(match[3], "start"), attribute(match[3], "end")
            text = text.partition(start)[2] if start else front_matter(text)[1]
            text = _PLUGIN_INCLUDE.sub(self._plugin_include, text.partition(end)[0] if end else text)
            return indent(text or placeholder(match[2]), match[1])

    def _snippets(self, text: str) -> str:
        lines, in_block = [], False
        for line in text.split("\n"):
            match = _SNIPPET.fullmatch(line) if "8<" in line else None
            if match and match[2]:
                lines.append(line.replace(";", "", 1))
            elif match and not match[4]:
                in_block = not in_block
            elif match or (in_block and line.strip()):
                lines.append(indent(self._snippet(match[4] if match else line.strip()), line[: -len(line.lstrip())]))
            elif "8<" not in line or not _MARK.search(line):
                lines.append(line)
        return "\n".join(lines)

    def _snippet_folders(self, name: str) -> Iterator[Path]:
        """Where to look for a snippet. A `base_path` that is a file offers only that file, from its own folder."""
        for base in (self.site.home / entry for entry in self.site.snippet_folders):
            if not os.path.isfile(base):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
                yield base
            elif os.path.normpath(base.parent / name) == os.path.normpath(base):
                yield base.parent

    def _snippet(self, reference: str) -> str:
        if reference.startswith(("http://", "https://")):
            self.page.notice(BAD_INCLUDE, f"{reference} (it is on the web)")
            return placeholder(reference)
        match = _SELECTION.fullmatch(reference[:1000])
        if not match or reference.startswith(";"):
            return ""
        with self.page.including(match[1], self._snippet_folders(match[1])) as text:
            lines = text.rstrip("\n").split("\n")
            if match[3] and text:
                marks = [n for n, line in enumerate(lines) if (mark := _MARK.search(line)) and mark[2] == match[3]]
                if not marks:
                    self.page.notice(BAD_INCLUDE, f"{reference} (there is no such section)")
                lines = lines[marks[0] + 1 : marks[1] if marks[1:] else None] if marks else []
            elif match[2]:
                lines = [line for span in match[2].split(",")[:20] for line in lines[_span(span)]]
            text = "\n".join(lines) or placeholder(match[1])
            return self._snippets(dedent(text) if self.site.dedent_snippets else text)


def _span(text: str) -> slice:
    start, end = (int(n) if re.fullmatch(r"-?\d+", n) else 0 for n in f"{text}:".split(":")[:2])
    return slice(start - (start > 0), end or None)


def _settings(text: str) -> dict[str, Any]:
    values = load_yaml(text)
    if values is not None and not isinstance(values, dict):
        raise Unreadable("it is not a list of `key: value` settings")
    return table(values)


def _exclude_plugin(options: dict[str, Any]) -> tuple[re.Pattern[str], ...]:
    patterns = (*map(fnmatch.translate, strings(options.get("glob"))), *strings(options.get("regex")))
    try:
        return tuple(map(re.compile, patterns))
    except re.error as error:
        raise Unreadable(f"its exclude plugin has a bad regex ({error})") from error


def _undecided(config: dict[str, Any], plugins: dict[str, dict[str, Any]]) -> Iterator[str]:
    yield from (key for key in _SELECTORS if is_computed(config.get(key)) or isinstance(config.get(key), dict))
    if config.get("plugins") is UNKNOWN:
        yield "plugins"
    if any(is_computed(plugins.get("exclude", {}).get(key)) for key in ("glob", "regex")):
        yield "the exclude plugin"
    yield from (f"the {name} plugin" for name in _SELECTING_PLUGINS if name in plugins)


def _inherited(file: Path, config: dict[str, Any], project: Path, depth: int = 0) -> dict[str, Any]:
    if config.get("INHERIT") is UNKNOWN:
        raise Unreadable("its INHERIT is computed and has no default")
    if not (name := string(config.get("INHERIT"))):
        return config
    if depth > 10:
        raise Unreadable("its INHERIT keys form a loop")
    parent = Path(os.path.normpath(file.parent / name))
    try:
        inherited = _settings(decode(read_inside(parent, project)))
    except Unreadable as error:
        raise Unreadable(f"it inherits from {name}, and {error}") from error
    return merged(_inherited(parent, inherited, project, depth + 1), config)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _named(entries: Any) -> dict[str, dict[str, Any]]:
    """Extensions or plugins with their options, whether they are written as a list or as a mapping."""
    pairs = (
        pair for entry in _list(entries) for pair in ({entry: {}} if isinstance(entry, str) else table(entry)).items()
    )
    return {name.removeprefix("markdown.extensions.").removeprefix("material/"): table(value) for name, value in pairs}


def _nav(entry: Any, suffixes: tuple[str, ...]) -> Iterator[str]:
    if isinstance(entry, str) and entry.endswith(suffixes) and "://" not in entry:
        yield posixpath.normpath(entry.lstrip("/"))
    for inner in entry.values() if isinstance(entry, dict) else entry if isinstance(entry, list) else ():
        yield from _nav(inner, suffixes)


def _notices(config: dict[str, Any], plugins: dict[str, Any], slugify: str, overrides: Overrides) -> Iterator[str]:
    computed = [key for key in ("site_url", "use_directory_urls") if config.get(key) is UNKNOWN]
    if not overrides.base_url and "mike" in plugins and "site_url" not in computed:
        yield "mike publishes each version in its own folder. Pass --base-url with that folder, such as .../latest/."
    if slugify and not slugify.startswith(("pymdownx.slugs.", "markdown.extensions.toc.")):
        computed.append(OWN_SLUGS)
    yield from overrides.notices(MkDocs.config, computed)
