"""A Markdown page as headings and CommonMark blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from markdown_it.token import Token

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_TEXT
from quoth.sources.files import TOO_DEEP, Unreadable, decode
from quoth.sources.markdown.code import shown_code
from quoth.sources.markdown.dialect import Dialect, typeset
from quoth.sources.markdown.inline import attribute, clean, plain
from quoth.sources.markdown.syntax import parser
from quoth.sources.markdown.unpublished import has_noindex_tag, is_search_excluded, without_excluded_elements
from quoth.sources.outline import Document, Heading, Item, flatten
from quoth.sources.page_reader import GENERATED
from quoth.sources.unpublished import asks_noindex, withhold
from quoth.sources.yaml_values import front_matter, merged, string

_MAX_REPARSES = 30
_LEAD_IN = re.compile(r"^ *\*\*([^*\n]++)\*\*(?!\*)(.?)", re.M)
_HEADING_ID = re.compile(r"(?:\\?\{:? *+((?:[#.]|[\w-]+=)[^{}]*?)\\?\}|\{/\* *(#\S+) *\*/\}|<!-- *(#\S+) *-->)$")
_ALERT = re.compile(r"\\?\[!(\w+)\\?\][-+]? *(.*)\n?")
_CELL = re.compile(r"(?:\\.|``(?:[^`]|`(?!`)){1,500}+``|`[^`]{0,500}+`|<code>(?:(?!</?code>).){0,500}+</code>|[^|])*+")
_STRUCTURE = re.compile(r"<(?:table|pre|[uod]l|h[1-6]|blockquote)[\s>]", re.I)
_INVISIBLE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|svg|iframe|video|audio)\b.*?(?:</\1>|\Z)|^<[?!][^>]*>", re.S | re.I
)
_WRAPPER = re.compile(r"</?(?:div|p|details|section|figure|figcaption|center|aside|article|li|td|tr)\b[^<>]*>", re.I)
_CODE_TAG = re.compile(r"(<pre\b(?:(?!<pre\b).)*?</pre>)|<(code|kbd|tt|samp)\b(?:(?!<\2\b).)*?</\2>", re.S | re.I)
_SUMMARY = re.compile(r"<summary\b[^<>]*>((?:(?!<summary).)*?)</summary>", re.S | re.I)
_PICTURE = re.compile(r"!\[|<(?:img|svg|iframe|video)\b", re.I)
_TITLE_TAG = re.compile(r"</?(?:code|su[bp]|em|strong|kbd)>")


def read_markdown(dialect: Dialect, inherited: dict[str, Any] | None = None) -> Document:
    """Reads a Markdown page, which has the `inherited` settings unless its front matter says otherwise."""
    meta, text = front_matter(decode(dialect.page.data))
    settings = merged(inherited or {}, meta)
    withhold(settings, dialect.page.site.has_drafts)
    dialect.admit(settings)
    dialect.page.obey_noindex(asks_noindex(settings) or has_noindex_tag(text))
    text = without_excluded_elements(dialect.expand(text, meta))
    items = Converter(dialect).parse(f"{lead}\n\n{text}" if (lead := dialect.lead(meta)) else text)
    return Document(items, " ".join(string(meta.get("title")).split()), string(meta.get("lang")))


class Converter:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._references: dict[str, Any] = {}
        self._depth = 0

    def parse(self, text: str, with_html: bool = True) -> list[Item]:
        self._depth += 1
        if self._depth > _MAX_REPARSES:
            raise Unreadable(TOO_DEEP)
        dialect = self._dialect
        reader = parser(dialect.indented_code and with_html, dialect.tight_headings, dialect.myst, with_html)
        tokens = reader.parse(md.CONTROLS.sub("", text), {"references": self._references})
        for place, token in enumerate(tokens):
            if token.type == "heading_open" and (explicit := _split_id(tokens[place + 1].content)[1]):
                dialect.reserve(explicit)
        items = self._until_close(iter(tokens))
        self._depth -= 1
        return items

    def _until_close(self, tokens: Iterator[Token]) -> list[Item]:
        items: list[Item] = []
        for token in tokens:
            if token.nesting < 0:
                break
            items += filter(None, self._container(token, tokens) if token.nesting else self._leaf(token))
        return items

    def _container(self, token: Token, tokens: Iterator[Token]) -> list[Item]:
        if token.type == "heading_open":
            source, _ = next(tokens).content, next(tokens)
            return [self._heading(int(token.tag[1]), source)]
        if token.type.endswith("list_open"):
            return [self._list(token, tokens)]
        items = self._until_close(tokens)
        if token.type == "dt_open":
            return [md.bold(" ".join(flatten(items)))]
        if token.type != "blockquote_open":
            return items
        blocks = flatten(items)
        if blocks and (alert := _ALERT.match(blocks[0])):
            return [md.bold(alert[2] or alert[1].capitalize()), blocks[0][alert.end() :], *blocks[1:]]
        return [md.quotation(blocks)]

    def _list(self, opening: Token, tokens: Iterator[Token]) -> str:
        entries: list[tuple[str, list[str]]] = []
        for token in tokens:
            if token.nesting < 0:
                break
            number = int(opening.attrs.get("start", 1)) + len(entries)
            marker = f"{number}{token.markup}" if opening.tag == "ol" else token.markup
            entries.append((marker, flatten(self._until_close(tokens))))
        return md.listing(entries)

    def _leaf(self, token: Token) -> list[Item]:
        match token.type:
            case "inline":
                return [self._paragraph(token.content)]
            case "label":
                return [md.bold(self._line(token.content))]
            case "code_block":
                return [md.fence(token.content)]
            case "fence" | "colon_fence":
                return self._fence(token)
            case "table":
                return [_table([list(map(self._line, _cells(row))) for row in token.content.split("\n")])]
            case "html_block":
                return self._html(token.content)
            case "myst_target":
                self._dialect.target(token.content)
            case "generated":
                self._dialect.page.notice(GENERATED, token.content)
                return [MISSING_TEXT]
        return []

    def _clean(self, text: str) -> str:
        return "" if is_search_excluded(text) else clean(text, self._dialect, self._references)

    def _line(self, text: str) -> str:
        return self._clean(text).strip()

    def _paragraph(self, source: str) -> str:
        text = self._clean(source)
        text = _LEAD_IN.sub(_tighten, text) if "**" in text else text
        if re.fullmatch(r"\s*+(?:\{\{[^{}]*\}\}\s*+|\*{4}\s*+)*+", text):
            return MISSING_TEXT if "{{" in text or _PICTURE.search(source) else ""
        lines = [line.lstrip() for line in text.strip().split("\n") if line.strip()]
        return "\n".join(map(md.paragraph, lines))

    def _heading(self, level: int, source: str) -> Heading:
        if is_search_excluded(source):
            # Its anchor is taken all the same, which a later heading of that name must know.
            name = plain(source.rpartition("{")[0].rstrip(), self._references)
            self._dialect.anchor(name, level, _split_id(source)[1], "")
            return Heading(level, "", excluded=True)
        source, explicit = _split_id(source) if self._dialect.heading_ids else (source, "")
        tag = re.search(r"<(?:a|span)\s[^<>]*>", source)
        named = (attribute(tag[0], "name") or attribute(tag[0], "id")) if tag else ""
        shown = plain(self._clean(source), self._references)
        source = typeset(source, self._dialect.dashes) if self._dialect.smart_punctuation else source
        for_slug = plain(
            re.sub(r":(material|fontawesome|octicons|simple)-[\w-]+:(\{[^{}]*\})?", "", source), self._references
        )
        anchor = self._dialect.anchor(shown if self._dialect.myst else for_slug, level, explicit, named)
        return Heading(level, " ".join(shown.split()), anchor)

    def _fence(self, token: Token) -> list[Item]:
        info = token.info.strip()
        if directive := re.match(r"\{([\w:-]+)\}(.*)", info):
            return self._dialect.directive(directive[1], directive[2].strip(), token.content, self.parse)
        if token.type == "colon_fence":
            return self.parse(token.content)
        language = re.match(r"[{ .]*+([\w+#-]*+)(?!=)", info)
        name = language[1] if language else ""
        body = shown_code(self._dialect.visible_code(self._dialect.fenced(token.content, name), info), name)
        caption = _TITLE_TAG.sub("", self._dialect.fence_title(info)) if body.strip() else ""
        return [md.bold(md.escape(caption)), md.fence(body, name)]

    def _html(self, source: str) -> list[Item]:
        whole, source = source, _INVISIBLE.sub("", source)
        if not source.strip():
            return [MISSING_TEXT] if _PICTURE.match(whole.lstrip()) else []
        if _STRUCTURE.search(source):
            from quoth.sources.html.page import read_fragment

            holds_markdown = "\n\n" in source.strip() or re.search(r"\smarkdown[=>]", source)
            if holds_markdown or self._dialect.components:
                source = _CODE_TAG.sub(_without_escapes, source)
            items = read_fragment(source, self._dialect.page.link, self._clean if holds_markdown else None)
            return [self._html_heading(item) if isinstance(item, Heading) else item for item in items]
        # What is left only wraps text, which most dialects read as Markdown.
        source = _SUMMARY.sub(lambda match: f"\n\n<b>{' '.join(match[1].split())}</b>\n\n", source)
        return self.parse(_WRAPPER.sub("\n\n", source), with_html=False)

    def _html_heading(self, heading: Heading) -> Heading:
        is_github = type(self._dialect) is Dialect and heading.level <= 6
        return (
            replace(heading, anchor=self._dialect.anchor(heading.text, 0, heading.anchor, "")) if is_github else heading
        )


def _split_id(source: str) -> tuple[str, str]:
    start = max(len(source) - 300, 0)
    match = _HEADING_ID.search(source, start)
    if not match or source[match.start() - 1 : match.start()] in (")", ":"):
        return source, ""
    attributes = match[1] or match[2] or match[3]
    explicit = re.search(r"(?:^|\s)#(\S+)", attributes)
    return re.sub(r" #{1,6}$", "", source[: match.start()].rstrip()), explicit[1] if explicit else attribute(
        attributes, "id"
    )


def _without_escapes(match: re.Match[str]) -> str:
    """An HTML code element with entities for its Markdown escapes. Preformatted text has no escapes."""
    return match[0] if match[1] else re.sub(r"\\([!-/:-@\[-`{-~])", lambda sign: f"&#{ord(sign[1])};", match[0])


def _tighten(match: re.Match[str]) -> str:
    """Mends "** Name **" and "**Name:**text", which older renderers took as bold and CommonMark doesn't."""
    return md.finish(md.mark(match[1], md.STRONG) + match[2]) if match[2] else md.bold(match[1])


def _table(rows: list[list[str]]) -> str:
    """A pipe table, or a list if its code has a bare pipe, which a table can't hold unchanged."""
    if len(rows) < 2 or not any(re.search(r"`[^`]*(?<!\\)\|", cell) for row in rows for cell in row):
        return md.pipe_table(rows)
    rows = [[cell.replace("\\|", "|") for cell in row] for row in rows]  # Only a table needs the escape.
    labelled = (zip_longest(map(md.bold, rows[0]), row, fillvalue="") for row in rows[1:])
    lines = ("; ".join(f"{name}: {cell}" if name else cell for name, cell in row if cell) for row in labelled)
    return md.listing([("-", [md.paragraph(line)]) for line in lines if line])


def _cells(row: str) -> list[str]:
    cells, place = [], int(row.startswith("|"))
    while place < len(row) and (cell := _CELL.match(row, place)):
        cells.append(cell[0])
        place = cell.end() + 1
    return cells
