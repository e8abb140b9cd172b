"""What differs between kinds of Markdown. The base class is GitHub's, with the common extensions tolerated."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_CODE
from quoth.sources.outline import Item
from quoth.sources.page_reader import GENERATED, PageReader, placeholder

Parse = Callable[[str], list[Item]]

_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_SNIPPET = re.compile(r'^([ \t]*)(?:-+8<-+ +"([^"\n]+)"|\{([*!])[>+-]* *([^\s*!]+)[^\n]*\3\})[ \t]*$', re.M)
_LOOP = re.compile(r"^(\{%-? *for [^%\n]*%\})(?:(?!^\{%-? *for ).)*?\{%-? *endfor *-?%\}", re.M | re.S)
_FENCE_TITLE = re.compile(r"""title=["']([^"']*)["']|\[([^\[\]]*[^\[\]\d, :-][^\[\]]*)\]""")
_TYPESET = re.compile(r"""(\\.|`[^`]*`|<[^<>]*>|\]\([^()]*\))|-{2,3}|\.{3}|(?<![^\s(\[])(["'])|["']""")
_SIGNS = {"...": "\u2026", "'": "\u2019", '"': "\u201d"}
_OPENING_QUOTES = {"'": "\u2018", '"': "\u201c"}
EMOJI = re.compile(r"(?<![\w:]):[a-z][a-z0-9_+-]{0,40}:(?![\w:])")
_SLUG_KINDS = frozenset({"Nd", "Nl", "Mn", "Mc", "Me", "Pc"})


def github_slug(text: str) -> str:
    kept = (c for c in text.lower() if c in " -_" or c.isalpha() or unicodedata.category(c) in _SLUG_KINDS)
    return "".join(kept).replace(" ", "-")


def typeset(source: str, dashes: tuple[str, str]) -> str:
    """A line of Markdown with curly quotes, long dashes and ellipses outside its code."""
    signs = _SIGNS | {"--": dashes[0], "---": dashes[1]}
    return _TYPESET.sub(lambda match: match[1] or (_OPENING_QUOTES if match[2] else signs)[match[0]], source)


class Anchors:
    """Numbers repeats: usage, usage-1, usage-2."""

    def __init__(self, second: int = 1) -> None:
        self._seen: dict[str, int] = {}
        self._second = second

    def unique(self, slug: str) -> str:
        result = slug
        while result in self._seen:
            self._seen[slug] += 1
            result = f"{slug}-{self._seen[slug]}"
        self._seen[result] = self._second - 1
        return result


class Dialect:
    """The includes, anchors and links of one kind of Markdown. It is made anew for each page."""

    indented_code = True
    components = False
    """Whether a tag that HTML doesn't know is a component, and not a placeholder such as <name>."""
    tight_headings = False
    """Whether #Title needs no space."""
    heading_ids = True
    """Whether {#id} after a heading sets its anchor."""
    myst = False
    smart_punctuation = False
    """Whether quotes, dashes and dots are typeset before a heading's anchor is made."""
    dashes = ("\u2013", "\u2014")
    """What two and three hyphens then become."""

    def __init__(self, page: PageReader) -> None:
        self.page = page
        self.anchors = Anchors()

    def admit(self, meta: dict[str, Any]) -> None:
        """Raises Withheld if front matter that only this dialect knows keeps the page from readers."""

    def lead(self, meta: dict[str, Any]) -> str:
        """The Markdown that the site makes of front matter, and shows above the page's own."""
        return ""

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        """The text with its includes in place."""

        def include(match: re.Match[str]) -> str:
            name = match[2] or match[4]
            body = self.page.include(name, self._folders(), lambda inner: self.expand(inner, meta))
            if match[3] == "*":
                return indent(md.fence(body or MISSING_CODE, name.rpartition(".")[2]), match[1])
            return indent(body or placeholder(name), match[1])

        def loop(match: re.Match[str]) -> str:
            self.page.notice(GENERATED, match[1])
            return ""

        if "endfor" in text:
            text = outside_code(text, lambda prose: _LOOP.sub(loop, prose))
        # An include in a fence is as likely to show the syntax as to use it.
        return outside_code(text, lambda prose: _SNIPPET.sub(include, prose)) if _SNIPPET.search(text) else text

    def fenced(self, code: str, language: str) -> str:
        """A fence's code. An include that is all of it is followed, unless the fence may be showing that syntax."""
        match = _SNIPPET.fullmatch(code.strip())
        if not match or match[3] != "!" or language.lower() in ("", "md", "markdown", "text", "txt"):
            return code
        return self.page.include(match[4], self._folders()) or MISSING_CODE

    def visible_code(self, code: str, info: str) -> str:
        """A fence's code without the lines that the site hides. `info` is the rest of the fence's first line."""
        return code

    def fence_title(self, info: str) -> str:
        title = _FENCE_TITLE.search(info[:300])
        return title[1] or title[2] or "" if title else ""

    def _folders(self) -> list[Path]:
        return [*dict.fromkeys([self.page.folder, self.page.site.root, self.page.site.home, self.page.project])]

    def reserve(self, anchor: str) -> None:
        """Hears of each explicit id before any anchor is made."""

    def target(self, name: str) -> None:
        """Hears of each (name)= line."""

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        """A heading's anchor. `explicit` is from {#id}, and `named` from an HTML anchor in the heading."""
        slug = self.anchors.unique(github_slug(text))
        return explicit or named or slug

    def directive(self, name: str, argument: str, body: str, parse: Parse) -> list[Item]:
        """Reads a fence that opens with {name}."""
        if name in ("note", "tip", "hint", "important", "warning", "caution", "danger", "attention", "seealso"):
            return [md.bold(name.capitalize()), *parse(f"{argument}\n{body}")]
        return [md.fence(body, argument if name.startswith("code") else name)]

    def role(self, name: str, content: str) -> str:
        """Reads a code span with {name} before it."""
        return md.escape(f"{{{name}}}") + md.code(content)

    def link(self, text: str, href: str) -> str:
        return md.link(text, self.page.link(href))


def indent(text: str, margin: str) -> str:
    return "\n".join(margin + line if line else line for line in text.rstrip("\n").split("\n"))


def outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if is_code else change(part) for is_code, part in _parts(text))


def blank_code(text: str) -> str:
    """The text with spaces in place of its fences and code spans, so that all else keeps its place."""
    prose = "".join(re.sub(r"[^\n]", " ", part) if is_code else part for is_code, part in _parts(text))
    return re.sub(r"(?<!`)(`++)[^\n]{1,500}?(?<!`)\1(?!`)", lambda span: " " * len(span[0]), prose)


def _parts(text: str) -> Iterator[tuple[bool, str]]:
    opener, start, place = "", 0, 0
    for line in text.split("\n"):
        end = place + len(line) + 1
        if match := _FENCE.match(line):
            if not opener:
                yield False, text[start:place]
                opener, start = match[1], place
            elif match[1].startswith(opener) and not match[2].strip():
                yield True, text[start:end]
                opener, start = "", end
        place = end
    yield bool(opener), text[start:]
