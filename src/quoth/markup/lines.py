"""What a reader will see of some Markdown, by the parser's tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from quoth.markup.html import parser
from quoth.markup.rebuild import ADDRESS, CITATION

if TYPE_CHECKING:
    from markdown_it.token import Token

Place = Literal["body", "heading", "quotation"]


@dataclass(frozen=True)
class Line:
    """A paragraph, heading or table row."""

    markdown: str
    text: str
    """Without markup and citations."""
    code: tuple[str, ...]
    place: Place


def lines(markdown: str) -> Iterator[Line]:
    quoted, heading = 0, False
    row: list[Token] | None = None
    for token in parser().parse(markdown):
        quoted += token.nesting if token.tag == "blockquote" else 0
        heading = token.nesting > 0 if token.type.startswith(("heading", "thead")) else heading
        place: Place = "quotation" if quoted else "heading" if heading else "body"
        if token.type == "tr_open":
            row = []
        elif token.type == "tr_close":
            yield _line(row or [], place)
            row = None
        elif token.type == "inline" and row is not None:
            row.append(token)
        elif token.type == "inline":
            yield _line([token], place)


def _line(cells: list["Token"], place: Place) -> Line:
    text = ", ".join("".join(map(_shown, cell.children or [])) for cell in cells)
    code = tuple(token.content for cell in cells for token in cell.children or [] if token.type == "code_inline")
    return Line(", ".join(cell.content for cell in cells), text, code, place)


def _shown(token: "Token") -> str:
    if token.type == "text":
        return CITATION.sub(" ", token.content)
    return " " if token.type.endswith("break") else token.content


def code_blocks(markdown: str) -> list[str]:
    return [token.content for token in parser().parse(markdown) if token.type in ("fence", "code_block")]


def addresses(markdown: str) -> set[str]:
    """Those that are linked, and those that are spelled out."""
    inline = (child for token in parser().parse(markdown) for child in token.children or [])
    linked = {str(token.attrs["href"]) for token in inline if token.type == "link_open"}
    shown = [*(line.text for line in lines(markdown)), *code_blocks(markdown)]
    return linked | {parser().normalizeLink(found) for text in shown for found in ADDRESS.findall(text)}
