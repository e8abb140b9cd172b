"""Starlight, the docs theme of Astro."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import dedent
from typing import Any, Self

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_CODE
from quoth.sources.files import Unreadable, read_text, settings_file
from quoth.sources.generator import Generator
from quoth.sources.javascript_config import literal, read_config, script_file, setting
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import Anchors, Dialect, github_slug, outside_code, typeset
from quoth.sources.markdown.inline import plain
from quoth.sources.markdown.jsx import Tag, value_of
from quoth.sources.markdown.mdx import Mdx, card, hyperlink
from quoth.sources.outline import Document
from quoth.sources.page_reader import PageReader
from quoth.sources.site import EXCLUDED, MARKDOWN, NOT_A_PAGE, Overrides
from quoth.sources.unpublished import DRAFT, UNSEARCHED, Withheld
from quoth.sources.yaml_values import UNKNOWN, flag, front_matter, listed, string, strings, table

_PAGES = (*MARKDOWN, ".mdwn", ".mdx", ".mdoc")
_HEADING = re.compile(r"\{/\*(?:(?!\{/\*).)*?\*/\}|^([ \t]*+#{1,6} ++)([^\n]++)", re.M | re.S)
_IN_HEADING = re.compile(r"""(`[^`]*`|\\.)|</?[A-Za-z](?:"[^"]*"|[^<>"])*+>|\{/\*.*?\*/\}|\{([^{}]*)\}""")
_MARKDOC_TAG = re.compile(r"(`[^`\n]*`)|\{%\s*+(/?)([\w$#.-]++)((?:[^%]|%(?!\})){0,2000}?)(/?)%\}")
_MARKDOC_NAMES = {"tabitem": "TabItem", "linkcard": "LinkCard", "linkbutton": "LinkButton"}


@dataclass(frozen=True, kw_only=True)
class Starlight(Generator):
    name = "starlight"
    config = "astro.config.mjs"
    has_drafts = False

    locales: dict[str, str]
    """The language of each folder of translations."""
    aliases: dict[str, str]
    """The folder, relative to the project's, that the start of an import stands for."""
    smart_punctuation: bool
    heading_ids: bool
    is_legacy: bool
    """Whether the pages are a collection with no loader, which also leaves out folders that start with _."""
    slugs: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        file = script_file(folder, "astro.config")
        if not file or "@astrojs/starlight" not in (text := read_text(file)):
            return None
        config = read_config(text)
        source = string(config.get("srcDir"), "src")
        theme = next((each for each in map(table, listed(config.get("integrations"))) if "title" in each), {})
        locales = dict(_locales(theme, table(config.get("i18n"))))
        content = script_file(folder / source, "content.config") or script_file(folder / source / "content", "config")
        collections = read_text(content) if content else ""
        layout, slash = table(config.get("build")).get("format"), config.get("trailingSlash")
        computed = [key for key in ("site", "base", "trailingSlash") if setting(config, key) is UNKNOWN]
        computed += ["locales"] if theme.get("locales") is UNKNOWN else []
        computed += ["addresses with generateId"] if "generateId" in collections else []
        has_loader = "docsLoader" in collections
        undecided = ["srcDir"] if config.get("srcDir") is UNKNOWN else []
        undecided += ["the docs collection's loader"] if "loader:" in collections and not has_loader else []
        host = re.match(r"https?://[^/]+", string(config.get("site")))
        return cls(
            root=(folder / source / "content/docs").resolve(),
            home=folder,
            base=overrides.base((host[0] if host else "") + "/" + string(config.get("base")).strip("./")),
            style=overrides.url_style or ("html" if layout == "file" else "clean" if slash == "never" else "directory"),
            lang=locales.pop("root", ""),
            notices=overrides.notices(file.name, computed),
            undecided=tuple(undecided),
            locales=locales,
            aliases={"/": ".", "~/": source, "@/": source, "src/": "src"} | dict(_aliases(folder)),
            smart_punctuation=flag(table(config.get("markdown")).get("smartypants"), True),
            heading_ids=bool(re.search(r"remark-[\w-]*head\w*-id|headingAttributes", text)),
            is_legacy=bool(content) and not has_loader,
        )

    def survey(self, paths: Sequence[str]) -> Self:
        return replace(self, slugs={path: self._slug(path) for path in sorted(paths) if path.endswith(_PAGES)})

    def _slug(self, path: str) -> str:
        try:
            own = string(front_matter(read_text(self.root / path))[0].get("slug"))
        except Unreadable:
            own = ""  # Reading the page will name the cause.
        slug = own or "/".join(map(github_slug, posixpath.splitext(path)[0].split("/")))
        return unicodedata.normalize("NFC", f"/{slug.strip('/')}".removesuffix("/index").lstrip("/"))

    def leaves_out(self, path: str) -> str:
        if not path.endswith(_PAGES):
            return NOT_A_PAGE
        if any(part.startswith("_") for part in path.split("/")[0 if self.is_legacy else -1 :]):
            return EXCLUDED
        return "an error page" if self.slugs.get(path) in ("404", *(f"{key}/404" for key in self.locales)) else ""

    def route(self, path: str) -> str:
        if path not in self.slugs or self.style == "source":
            return path
        return self.styled(self.slugs[path] or "index")

    def linked(self, source: str, target: str) -> str:
        # Astro leaves links as they are written, so the browser resolves them from the page's address.
        file = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        return self.url(file) if file in self.slugs else super().linked(self.route(source), target)

    def edition(self, path: str) -> tuple[str, str]:
        return self.locales.get(self.slugs.get(path, path).partition("/")[0], self.lang), ""

    def read(self, page: PageReader) -> Document:
        kind = {".mdx": _AstroMdx, ".mdoc": _Markdoc}.get(posixpath.splitext(page.path)[1], _AstroMarkdown)
        return read_markdown(kind(page, self))


def _locales(theme: dict[str, Any], i18n: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each locale's folder and language, from Starlight's settings or else Astro's. The folder "root" is the top."""
    for key, options in table(theme.get("locales")).items():
        yield key, string(table(options).get("lang"), key.removeprefix("root"))
    for entry in listed(i18n.get("locales")):
        key = string(entry) or string(table(entry).get("path"))
        lang = next(iter(strings(table(entry).get("codes"))), key)
        yield from ((folder, lang) for folder in ([key, "root"] if key == i18n.get("defaultLocale") else [key]))


def _aliases(home: Path) -> Iterator[tuple[str, str]]:
    file = settings_file(home, "tsconfig.json", "jsconfig.json")
    options = table(table(literal(read_text(file), {})).get("compilerOptions")) if file else {}
    for alias, targets in table(options.get("paths")).items():
        if alias.endswith("*") and strings(targets):
            yield alias[:-1], posixpath.join(string(options.get("baseUrl")), strings(targets)[0].removesuffix("*"))


class _AstroMarkdown(Dialect):
    def __init__(self, page: PageReader, site: Starlight) -> None:
        super().__init__(page)
        self.site = site
        self.smart_punctuation = site.smart_punctuation
        self.heading_ids = site.heading_ids or isinstance(self, Mdx)

    def admit(self, meta: dict[str, Any]) -> None:
        if flag(meta.get("draft")):
            raise Withheld(DRAFT)
        if not flag(meta.get("pagefind"), True):
            raise Withheld(UNSEARCHED)

    def lead(self, meta: dict[str, Any]) -> str:
        return string(table(meta.get("hero")).get("tagline"))

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        return explicit or self.anchors.unique(github_slug(text))


class _AstroMdx(_AstroMarkdown, Mdx):
    def expand_file(self, text: str, meta: dict[str, Any], props: Mapping[str, Any]) -> str:
        """Gives headings their ids first: Astro makes them file by file, before components and values are known."""
        anchors = Anchors()

        def word(match: re.Match[str]) -> str:
            return match[1] or string(value_of(match[2] or "''", {"frontmatter": meta}), match[2])

        def with_id(match: re.Match[str]) -> str:
            if not match[1] or re.search(r"\{(?:/\*)? *#", match[2]):
                return match[0]
            written = re.sub(r" #+$", "", match[2].rstrip())
            source = _IN_HEADING.sub(word, written[:2000])
            source = typeset(source, self.dashes) if self.smart_punctuation else source
            # The brackets keep the space before a trailing component, which counts.
            slug = github_slug(plain(f"({source})", {}))
            return f"{match[1]}{written} {{#{anchors.unique(slug)}}}" if slug else match[0]

        return super().expand_file(outside_code(text, lambda prose: _HEADING.sub(with_id, prose)), meta, props)

    def locate(self, path: str) -> tuple[str, Path]:
        alias = max((alias for alias in self.site.aliases if path.startswith(alias)), key=len, default="")
        return path.removeprefix(alias), self.site.home / self.site.aliases[alias] if alias else self.page.folder

    def component(self, tag: Tag) -> str | None:
        match tag.name:
            case "Aside" if not tag.is_closing:
                return md.bold(tag.text("title") or tag.text("type").capitalize() or "Note") + "\n"
            case "Card" | "LinkCard":
                return card(tag)
            case "LinkButton":
                return hyperlink(tag)
            case "Badge" | "Icon":
                return tag.text("text")
            case "Code" if not tag.is_closing:
                code = md.fence(dedent(string(tag.props.get("code"), MISSING_CODE)), tag.text("lang"))
                return f"{md.bold(md.escape(tag.text('title')))}\n\n{code}\n"
        return super().component(tag)


class _Markdoc(_AstroMdx):
    """Starlight's Markdoc tags are its components under other names."""

    def expand_file(self, text: str, meta: dict[str, Any], props: Mapping[str, Any]) -> str:
        def as_jsx(match: re.Match[str]) -> str:
            code, closing, name, attributes, empty = match.groups()
            if code:
                return code
            if name[0] in "$#":
                return f"{{{name.removeprefix('$')}}}"
            return f"<{closing}{_MARKDOC_NAMES.get(name, name.strip('.').capitalize())}{attributes}{empty}>"

        return super().expand_file(outside_code(text, lambda prose: _MARKDOC_TAG.sub(as_jsx, prose)), meta, props)

    def component(self, tag: Tag) -> str | None:
        return self.partial(tag.text("file"), {}) if tag.name == "Partial" else super().component(tag)
