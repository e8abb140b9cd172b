"""What a reader will see of some Markdown: its statements, code and addresses. Every check reads an answer here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from quoth.language.sentences import sentences
from quoth.markup.html import parser
from quoth.markup.rebuild import ADDRESS, CITATION, table_rows

if TYPE_CHECKING:
    from markdown_it.token import Token

Place = Literal["body", "heading", "quotation"]
# A sentence may open with a name in lower case, as in "api-gateway has".
_BREAK = re.compile(r"\n|(?<=[.!?])(?<!\bvs\.) +(?=\w+ (?:ha|is|wa))")
_NESTING = re.compile(r"^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])+", re.MULTILINE)


@dataclass(frozen=True)
class Line:
    """A paragraph, heading, table row or block of code, with the text that it depends on."""

    kind: Literal["paragraph", "heading", "header", "row", "fence", "code_block"]
    cells: tuple["Token", ...]
    """One token, except in a table."""
    is_quoted: bool
    under: tuple[str, ...]
    """Lead-ins and headings, nearest first. An empty string parts those that bind it from those that only may."""
    after: tuple[str, ...] = ()
    """The sentences before a paragraph, nearest first."""
    header: tuple["Token", ...] = ()

    @property
    def place(self) -> Place:
        return "quotation" if self.is_quoted else "heading" if self.kind in ("heading", "header") else "body"

    @property
    def markdown(self) -> str:
        return ", ".join(cell.content for cell in self.cells)

    @cached_property
    def text(self) -> str:
        """On one line, without markup and citations."""
        return ", ".join("".join(map(_shown, cell.children or [])) for cell in self.cells)

    @property
    def code(self) -> list[str]:
        return [token.content for cell in self.cells for token in cell.children or [] if token.type == "code_inline"]

    @cached_property
    def sentences(self) -> list[str]:
        """Of a paragraph's `prose`. A line break ends one too."""
        return [sentence for part in _BREAK.split(prose(self.cells[0])) for sentence in sentences(part)]


def _shown(token: "Token") -> str:
    if token.type == "text":
        return CITATION.sub(" ", token.content)
    return " " if token.type.endswith("break") else token.content


def prose(cell: "Token") -> str:
    """The text with its line breaks and the backticks of inline code. A link that is only a number is a citation."""
    text, link_start = "", 0
    for token in cell.children or []:
        if token.type == "link_open":
            link_start = len(text)
        elif token.type == "link_close" and text[link_start:].isdigit():
            text = text[:link_start]
        elif token.type == "code_inline":
            text += f"`{token.content}`"
        else:
            text += "\n" if token.type.endswith("break") else token.content
    return text


def read(markdown: str) -> Iterator[Line]:
    """Every line, code included."""
    return _read(iter(_tokens(markdown)), (), False)


@lru_cache(maxsize=16)
def _tokens(markdown: str) -> tuple["Token", ...]:
    """The parsed text. Several checks read the same draft and passages, one after another."""
    tokens = parser().parse(markdown.removeprefix("\ufeff"))
    if any(token.level >= parser().options.maxNesting - 1 for token in tokens):
        # The parser skips what is nested deeper, which would then pass every check unread.
        tokens = parser().parse(_NESTING.sub("\n", markdown.removeprefix("\ufeff")))
    return tuple(tokens)


def _read(tokens: Iterator["Token"], outer: tuple[str, ...], is_quoted: bool) -> Iterator[Line]:
    """Reads up to the token that closes the present block."""
    headings: dict[str, str] = {}
    before: tuple[str, ...] = ()
    for token in tokens:
        if token.nesting < 0:
            return
        under = (*reversed(headings.values()), *outer)
        # A finished sentence is a finding, not the title of what follows.
        titled = before and not before[0].endswith((".", "!"))
        led = (before[0], *under) if titled else (*under, "", *before[:1])
        if token.type == "heading_open":
            inline, _ = next(tokens), next(tokens)
            headings = {tag: text for tag, text in headings.items() if tag < token.tag} | {token.tag: prose(inline)}
            before = ()
            yield Line("heading", (inline,), is_quoted, outer)
        elif token.type == "paragraph_open":
            inline, _ = next(tokens), next(tokens)
            yield (line := Line("paragraph", (inline,), is_quoted, under, before))
            before = (*reversed(line.sentences), *before)[:4]
        elif token.type == "table_open":
            header, *rows = table_rows(tokens)
            yield Line("header", header, is_quoted, led)
            yield from (Line("row", row, is_quoted, led, header=header) for row in rows)
        elif token.type in ("fence", "code_block"):
            yield Line(
                "fence" if token.type == "fence" else "code_block", (token,), is_quoted, led if titled else under
            )
        elif token.nesting > 0:
            is_list = token.type.endswith("list_open")
            inner = list(_read(tokens, led if is_list else under, is_quoted or token.tag == "blockquote"))
            # A bare "30." parses as an empty list item, but it is an answer.
            yield from inner or _read(iter(parser().parse(token.info)), under, is_quoted)


def lines(markdown: str) -> Iterator[Line]:
    """The paragraphs, headings and table rows."""
    return (line for line in read(markdown) if line.kind not in ("fence", "code_block"))


def code_blocks(markdown: str) -> list[str]:
    return [line.markdown for line in read(markdown) if line.kind in ("fence", "code_block")]


def addresses(markdown: str) -> set[str]:
    """The addresses that are linked, and those that are spelled out."""
    found = list(lines(markdown))
    inline = (token for line in found for cell in line.cells for token in cell.children or [])
    linked = {str(token.attrs["href"]) for token in inline if token.type == "link_open"}
    shown = [*(line.text for line in found), *code_blocks(markdown)]
    return linked | {parser().normalizeLink(address) for text in shown for address in ADDRESS.findall(text)}
