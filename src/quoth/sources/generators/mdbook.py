"""mdBook."""

import posixpath
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

from markdown_it import MarkdownIt

from quoth.markup import commonmark as md
from quoth.sources.files import Unreadable, read_text, settings_file
from quoth.sources.generator import Generator
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import Dialect, Parse
from quoth.sources.markdown.inline import attribute
from quoth.sources.outline import Document, Heading, Item
from quoth.sources.page_reader import BAD_INCLUDE, GENERATED, PageReader, placeholder
from quoth.sources.site import MARKDOWN, NOT_A_PAGE, Overrides
from quoth.sources.unpublished import DRAFT, UNSEARCHED
from quoth.sources.yaml_values import flag, string, table

_SUMMARY = "SUMMARY.md"
_HELPER = re.compile(r"(\\)?\{\{\s*+#(\w++)\s++([^{}]++)\}\}")
_ANCHOR = re.compile(r"ANCHOR(_END)?:\s*+([\w-]+)")
_ADMONISH = re.compile(r"^([ \t]*+(?:`{3,}+|~{3,}+))admonish\b", re.M)


@dataclass(frozen=True, kw_only=True)
class MdBook(Generator):
    name = "mdbook"
    config = "book.toml"
    has_drafts = False

    chapters: dict[str, str]
    """The title of each file that SUMMARY.md lists."""
    hidden_prefixes: dict[str, str]
    """What starts a hidden line of code, by language."""
    smart_punctuation: bool
    searched: dict[str, bool] = field(repr=False)
    """The files and folders that have a search setting of their own."""

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        if not (file := settings_file(folder, "book.toml")):
            return None
        config = tomllib.loads(read_text(file))
        book, output = table(config.get("book")), table(table(config.get("output")).get("html"))
        root = (folder / string(book.get("src"), "src")).resolve()
        chapters = dict(_chapters(root)) if root.is_dir() else {}
        path, host = string(output.get("site-url"), "/"), string(output.get("cname"))
        searches = table(table(output.get("search")).get("chapter"))
        return cls(
            root=root,
            home=folder,
            base=overrides.base(path if "://" in path else (host and f"https://{host}") + "/" + path.strip("./")),
            style=overrides.url_style or "html",
            lang=string(book.get("language")),
            nav=tuple(chapters),
            chapters=chapters,
            hidden_prefixes={
                language: string(prefix)
                for language, prefix in table(table(output.get("code")).get("hidelines")).items()
            },
            smart_punctuation=flag(output.get("smart-punctuation", output.get("curly-quotes")), True),
            searched={
                posixpath.normpath(name): flag(options["enable"])
                for name, options in searches.items()
                if "enable" in table(options)
            },
        )

    def leaves_out(self, path: str) -> str:
        if path not in self.chapters:
            return DRAFT if path.lower().endswith(MARKDOWN) and path.lower() != _SUMMARY.lower() else NOT_A_PAGE
        around = [name for name in self.searched if f"{path}/".startswith(f"{name}/")]
        return UNSEARCHED if around and not self.searched[max(around, key=len)] else ""

    def route(self, path: str) -> str:
        stem, suffix = posixpath.splitext(path)
        if self.style == "source" or (path not in self.chapters and suffix != ".md"):
            return path
        stem = re.sub(r"(?i)(?<![^/])readme$", "index", stem)
        return f"{stem}.html" if self.style == "html" else self.styled(stem)

    def rooted(self, path: str) -> str:
        return super().rooted(re.sub(r"\.md$", ".html", path))

    def read(self, page: PageReader) -> Document:
        document = read_markdown(_BookMarkdown(page, self))
        first = next((item for item in document.items if isinstance(item, Heading)), None)
        has_title = document.title or (first and first.level == 1)
        return document if has_title else replace(document, title=self.chapters[page.path])


def _chapters(root: Path) -> Iterator[tuple[str, str]]:
    """Each file that SUMMARY.md links to, with its title. A draft chapter links to none."""
    try:
        text = read_text(settings_file(root, _SUMMARY.lower()) or root / _SUMMARY)
    except Unreadable as error:
        raise Unreadable(f"{_SUMMARY} lists its chapters, and {error}") from error
    for block in MarkdownIt("commonmark").parse(text):
        target, title = "", ""
        for token in block.children or ():
            if token.type == "link_open":
                target, title = unquote(str(token.attrs["href"])), ""
            elif token.type != "link_close":
                title += "" if token.type == "html_inline" else token.content
            elif target and "://" not in target:
                yield posixpath.normpath(target.replace("\\", "/")), title


class _BookMarkdown(Dialect):
    def __init__(self, page: PageReader, site: MdBook) -> None:
        super().__init__(page)
        self.site = site
        self.smart_punctuation = site.smart_punctuation

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        kept = (c for c in re.sub(r"\s", "-", text.strip().lower()) if c.isalnum() or c in "-_" or _is_vowel_sign(c))
        return explicit or self.anchors.unique("".join(kept))

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        return _ADMONISH.sub(r"\1{admonish}", _HELPER.sub(self._helper, text))

    def _helper(self, match: re.Match[str]) -> str:
        """What a {{#name argument}} stands for. mdBook replaces them in code too."""
        escaped, kind, argument = match.groups()
        if escaped:
            return match[0][1:]
        if kind == "title":
            return ""
        if kind not in ("include", "rustdoc_include", "playground", "playpen"):
            self.page.notice(GENERATED, match[0])
            return match[0]
        name, _, part = argument.split()[0].partition(":")
        with self.page.including(name, [self.page.folder]) as text:
            if not text:
                return placeholder(name)
            lines = _selected(text.removesuffix("\n").split("\n"), part)
            if not lines:
                self.page.notice(BAD_INCLUDE, f"{name}:{part} (there is no such part)")
                return placeholder(name)
            text = self.expand("\n".join(lines), {})
        return f"\n{md.fence(text, 'rust')}\n" if kind.startswith("play") else text

    def fenced(self, code: str, language: str) -> str:
        return code

    def visible_code(self, code: str, info: str) -> str:
        language, *options = re.split(r"[\s,]+", info)
        own = (option.removeprefix("hidelines=") for option in options if option.startswith("hidelines="))
        if language == "rust":
            return re.sub(r"(?m)^[ \t]*+#(?: .*)?$\n?|^([ \t]*+)#(?=#)", r"\1", code)
        prefix = next(own, self.site.hidden_prefixes.get(language, ""))
        return re.sub(rf"(?m)^[ \t]*+{re.escape(prefix)}.*\n?", "", code) if prefix else code

    def directive(self, name: str, argument: str, body: str, parse: Parse) -> list[Item]:
        if name != "admonish":
            return super().directive(name, argument, body, parse)
        kind = re.match(r"\w++(?!=)", argument)
        return [md.bold(attribute(argument, "title") or (kind[0] if kind else "note").capitalize()), *parse(body)]


def _is_vowel_sign(character: str) -> bool:
    """Whether a mark is one that Rust counts as a letter, and Python doesn't."""
    return unicodedata.category(character) in ("Mn", "Mc") and "VOWEL" in unicodedata.name(character, "")


def _selected(lines: list[str], part: str) -> list[str]:
    """The lines that `2`, `2:`, `:5`, `2:5` or the name of an anchor selects."""
    if span := re.fullmatch(r"(\d{0,9})(:)?(\d{0,9})", part):
        last = span[3] if span[2] else span[1]
        return lines[max(int(span[1] or 1) - 1, 0) : int(last) if last else None]
    kept, is_inside = [], False
    for line in lines:
        mark = _ANCHOR.search(line)
        if mark and mark[2] == part:
            if mark[1] and is_inside:
                break
            is_inside = not mark[1]
        elif is_inside and not mark:
            kept.append(line)
    return kept
