"""Cleaning a run of Markdown text in one pass. What needs no change stays as it was typed."""

import html
import re
from collections.abc import Mapping
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.common.utils import normalizeReference, unescapeAll

from quoth.markup import commonmark as md
from quoth.sources.markdown.dialect import Dialect

_SPACED = frozenset({*block_names, "br", "pre"})
_TAGS = _SPACED | {
    "a", "abbr", "acronym", "audio", "b", "bdi", "big", "button", "cite", "code", "del", "dfn", "em", "font", "i",
    "img", "input", "ins", "kbd", "label", "mark", "nobr", "picture", "q", "s", "samp", "small", "span", "strike",
    "strong", "sub", "sup", "svg", "tt", "u", "var", "video", "wbr",
}  # fmt: skip
# With no attributes and no end tag, these are placeholders, as in "git checkout <base>".
_ALSO_WORDS = {
    "address", "base", "body", "col", "dir", "form", "frame", "head", "header", "html", "label", "link", "main", "menu",
    "option", "param", "search", "section", "source", "summary", "table", "title", "track", "input", "code",
}  # fmt: skip
_STRESS = {"b": md.STRONG, "strong": md.STRONG, "i": md.EMPHASIS, "em": md.EMPHASIS}
_TOKEN = re.compile(
    r"""(?=[\\`<\[\]!&{:])(?:
      (?P<escape>\\[!-/:-@\[-`{-~])
    | (?P<code>(?:\{(?P<role>[\w:+-]{1,40})\})?(?P<ticks>`++))
    | (?P<drop><!--(?:(?!<!--).)*?-->|\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}|\{:[^{}]*\}
        |(?<=[`*])\{[ ]?[.\#][a-z][\w-]*+(?:[ ][^{}]*)?\}
        |:(?:material|fontawesome|octicons|simple)-[\w-]++:(?:\{[^{}]*\})?
        |<(?P<hidden>script|style|svg)\b(?:(?!<(?P=hidden)\b).)*?</(?P=hidden)>)
    | (?P<literal><(?P<literal_tag>code|kbd|tt|samp)(?:\s[^<>]*)?>
        (?P<inside>(?:(?!<(?P=literal_tag)\b).)*?)</(?P=literal_tag)>)
    | (?P<autolink><(?:[a-z][\w+.-]{1,30}://[^\s<>]*|[\w.+-]+@[\w.-]+)>)
    | (?P<tag><(?P<closing>/?)(?P<name>[a-z][\w.:-]*+)(?P<attributes>(?:\s(?:"[^"<]*"|[^<>])*+|/)?)>)
    | (?P<angle><(?=[a-z/!?\\]))
    | (?P<note>\[\^[^\]\[\s]+\])
    | (?P<open>!?\[) | (?P<close>\])
    | (?P<entity>&\#?\w{1,32};)
    )""",
    re.X | re.S | re.I,
)
_TARGET = re.compile(
    r"""\(\s*+(?:<([^<>\n]*)>|((?:[^\s()\\]|\\.|\((?:[^\s()\\]|\\.)*+\))*+))"""
    r"""(?:\s++(?:"[^"]{0,999}"|'[^']{0,999}'|=\d*x\d*))?\s*+\)""",
    re.ASCII,
)
_REFERENCE = re.compile(r"\[([^\[\]]{0,999})\]")
_ATTRIBUTES = re.compile(r"\{:? *+(?:[.#][\w-]|[\w-]+=)[^{}]*\}")
_IN_LITERAL = re.compile(r"\\([!-/:-@\[-`{-~])|^`([^`]+)`$|&#?\w{1,32};")
_NEEDLESS = frozenset(".,-+()!/:;?'\"=%@")
_LINE_START = re.compile(r"(?:^|\n)[ \t]*\d*$")


def attribute(attributes: str, name: str) -> str:
    match = re.search(
        rf"""(?<![\w-]){name}\s*=\s*\{{?(?:"([^"]*)"|'([^']*)'|([^\s"'>{{}}]+)(?![^\s>]))""", attributes, re.I
    )
    return html.unescape(match[1] or match[2] or match[3] or "") if match else ""


def clean(text: str, dialect: Dialect, references: Mapping[str, Mapping[str, str]]) -> str:
    return _Cleaner(text, dialect, references).run() if _TOKEN.search(text) else text


def plain(text: str, references: Mapping[str, Mapping[str, str]]) -> str:
    """The text that a browser would show, with its spaces as they are."""
    if not re.search(r"[\\`*_\[<&~]", text):
        return text
    tokens = _inline_parser().parseInline(text[:2000], {"references": references})[0].children or []
    shown = ("text", "code_inline", "text_special")
    return "".join(t.content if t.type in shown else " " if t.type.endswith("break") else "" for t in tokens)


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")


class _Cleaner:
    def __init__(self, text: str, dialect: Dialect, references: Mapping[str, Mapping[str, str]]) -> None:
        self.text, self.dialect, self.references = text, dialect, references
        self.place = 0
        self.out: list[str] = []
        self.brackets: list[tuple[int, int]] = []
        self.anchor: tuple[int, str] | None = None
        self.unclosed: set[str] = set()
        self.closed = {name.lower() for name in re.findall(r"</([\w-]+)", text)}

    def run(self) -> str:
        while match := _TOKEN.search(self.text, self.place):
            self.out.append(self.text[self.place : match.start()])
            self.place = match.end()
            piece = getattr(self, f"_{match.lastgroup}")(match)
            self.out.append(piece)
        return md.finish("".join(self.out) + self.text[self.place :])

    def _escape(self, match: re.Match[str]) -> str:
        sign, after = match[0][1], self.text[self.place : self.place + 1]
        before = self.text[max(match.start() - 12, 0) : match.start()]
        if sign == "_":
            return sign if before[-1:].isalnum() and after.isalnum() else match[0]
        starts_block = sign in ".)-+=" and _LINE_START.search(before) and not after.isalnum()
        makes_link = (sign in "(:" and before.endswith("]")) or (sign == "!" and after == "[")
        return sign if sign in _NEEDLESS and not starts_block and not makes_link else match[0]

    def _code(self, match: re.Match[str]) -> str:
        ticks = match["ticks"]
        end = None if ticks in self.unclosed else re.compile(f"(?<!`){ticks}(?!`)").search(self.text, self.place)
        if not end:
            self.unclosed.add(ticks)
            return match[0]
        content, self.place = self.text[match.end() : end.start()], end.end()
        if match["role"] and self.dialect.myst:
            return self.dialect.role(match["role"], content)
        return match[0] + re.sub(r"^#![a-z][\w+#-]* ", "", content) + ticks

    def _drop(self, match: re.Match[str]) -> str:
        if self.text.startswith(" ", self.place) and self.text[match.start() - 1 : match.start()] in " *[":
            self.place += 1
        return ""

    def _literal(self, match: re.Match[str]) -> str:
        inside = re.sub(r"(?<!\\)</?(?:a|b|i|em|strong|span|var|wbr|br|kbd)(?:\s[^<>]*|/)?>", "", match["inside"])
        # Between HTML tags the text is still Markdown, so its escapes count, as they would not between backticks.
        inside = _IN_LITERAL.sub(lambda m: m[1] or m[2] or html.unescape(m[0]), " ".join(inside.split()))
        return md.mark(md.CONTROLS.sub("", inside), md.CODE)

    def _autolink(self, match: re.Match[str]) -> str:
        return match[0]

    def _angle(self, match: re.Match[str]) -> str:
        return "\\<"

    def _note(self, match: re.Match[str]) -> str:
        is_pattern = re.search(r"[^\w-]|^\w-\w", match[0][2:-1])
        return match[0] if is_pattern else f"\\[{match[0][2:]}"

    def _entity(self, match: re.Match[str]) -> str:
        shown = unescapeAll(match[0])
        if shown == "&" and self.text.startswith(" ", self.place):
            return shown
        if shown == "\xa0":
            return " "
        return match[0] if shown.isascii() and shown not in "\"'" else md.CONTROLS.sub("", shown)

    def _tag(self, match: re.Match[str]) -> str:
        name, closing = match["name"].lower(), bool(match["closing"])
        is_used = closing or name in self.closed or "=" in match["attributes"] or match["attributes"].endswith("/")
        if name not in _TAGS or name in _ALSO_WORDS:
            is_component = self.dialect.components and (match["name"][0].isupper() or is_used)
            if not is_component and not (is_used and (name in _TAGS or "-" in name or match["name"][0].isupper())):
                self.place = match.start() + 1
                return "\\<"
        if name in _STRESS:
            return _STRESS[name][closing]
        if name == "a":
            return self._anchor(match)
        if name == "sup" and re.compile(r"-?\d+</").match(self.text, self.place) and not closing:
            return "^"
        return " " if name in _SPACED and not self.text[self.place : self.place + 1].isspace() else ""

    def _anchor(self, match: re.Match[str]) -> str:
        if not match["closing"]:
            self.anchor = len(self.out), attribute(match["attributes"], "href")
        elif self.anchor:
            start, href = self.anchor
            return self.dialect.link(self._take(start), href)
        return ""

    def _open(self, match: re.Match[str]) -> str:
        self.brackets.append((len(self.out), self.place))
        return match[0]

    def _close(self, match: re.Match[str]) -> str:
        if not self.brackets:
            return "]"
        start, source = self.brackets.pop()
        href = self._target(self.text[source : min(match.start(), source + 1000)])
        if href is None:
            return "]"
        if attributes := _ATTRIBUTES.match(self.text, self.place):
            self.place = attributes.end()
        text = self._take(start)
        if not text.startswith("!"):
            self.brackets = [bracket for bracket in self.brackets[-2:] if self.out[bracket[0]] == "!["]
            return self.dialect.link(text[1:], href)
        # Alt text is kept where the image stands for a word in a sentence.
        before = self.text[max(source - 4, 0) : source - 2]
        in_sentence = re.fullmatch(r"\w ", before) and len(text) <= 40 and not re.search(r"\.\w{3,4}$|\[.*\[", text)
        return text[2:] if in_sentence else ""

    def _target(self, label: str) -> str | None:
        if inline := _TARGET.match(self.text, self.place):
            self.place = inline.end()
            return unescapeAll(inline[1] or inline[2] or "")
        named = _REFERENCE.match(self.text, self.place)
        found = self.references.get(normalizeReference((named and named[1]) or label)) if self.references else None
        # A name that no definition gives is a cross-reference that only a build resolves.
        is_crossref = named and label[:1] == "`" and re.fullmatch(r"[\w.]*", named[1])
        if named and (found or is_crossref):
            self.place = named.end()
        return found["href"] if found else "" if is_crossref else None

    def _take(self, start: int) -> str:
        text = "".join(self.out[start:])
        del self.out[start:]
        while self.brackets and self.brackets[-1][0] >= start:
            self.brackets.pop()
        if self.anchor and self.anchor[0] >= start:
            self.anchor = None
        return text
