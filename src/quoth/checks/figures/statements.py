"""An answer's Markdown as statements: sentences and table cells, each with the text that it depends on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from quoth.checks.figures.numbers import find_numbers
from quoth.checks.figures.periods import period_of
from quoth.checks.figures.words import CUES, key_words

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bvs\.)(?<!approx\.)(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bSt\.) +(?=[^a-z]|\w+ (?:ha|is|wa))|\n"
)


@dataclass(frozen=True)
class FigureStatement:
    text: str
    under: tuple[str, ...] = ()  # Lead-ins and headings, nearest first.
    after: tuple[str, ...] = ()  # The sentences before it, nearest first; for a cell, the other columns' headers.
    row: str = ""
    header: str = ""


def _text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "code_inline":
        return f"`{node.content}`"
    text = "".join(map(_text, node.children)) if node.children or node.type != "text" else node.content
    return "" if node.type == "link" and text.isdigit() else text


def _cells(table: SyntaxTreeNode, under: tuple[str, ...]) -> Iterator[FigureStatement]:
    headers, *rows = [[_text(cell) for cell in row.children] for part in table.children for row in part.children]
    for row in rows:
        naming = [_names_row(header, cell, n) for n, (header, cell) in enumerate(zip(headers, row, strict=True))]
        names = [
            f"#{cell}" if cell.isdigit() and not period_of(cell) else cell
            for header, cell, names_row in zip(headers, row, naming, strict=True)
            if names_row and len(cell.split()) <= 8 and not (cell.isdigit() and header.lower() in ("#", "rank"))
        ]
        for header, cell, names_row in zip(headers, row, naming, strict=True):
            if not names_row:
                yield FigureStatement(cell, under, (" and ".join(headers[1:]),), " | ".join(names), header)


def _names_row(header: str, cell: str, position: int) -> bool:
    if header == "#" or CUES["id"].intersection(key_words(header)[-1:]) or (period_of(cell) and position == 0):
        return True
    if not cell.isdigit() and period_of(cell):
        return True
    first = next((number for number in find_numbers(cell) if not number.vague), None)
    numbered = position == 0 and (header.lower() in CUES["numbered"] or bool(re.search(r"[^\W\d]{3}", cell)))
    return first is None or numbered or bool(re.match(r"[^\W\d]{2,} \d+$", cell) and cell[0].isupper())


def _blocks(parent: SyntaxTreeNode, outer: tuple[str, ...]) -> Iterator[FigureStatement]:
    headings: dict[str, str] = {}
    before: tuple[str, ...] = ()
    for node in parent.children:
        under = (*reversed(headings.values()), *outer)
        # A sentence with figures of its own is a finding, not the title of what follows.
        titled = before and (before[0].endswith(":") or not before[0].endswith((".", "!")))
        lead = (*before[:1], *under) if titled else under
        if node.type == "heading":
            headings = {tag: text for tag, text in headings.items() if tag < node.tag} | {node.tag: _text(node)}
            before = ()
            yield FigureStatement(_text(node), outer)
        elif node.type == "paragraph":
            for sentence in filter(None, map(str.strip, _SENTENCE_END.split(_text(node)))):
                yield FigureStatement(sentence, under, before)
                before = (sentence, *before[:3])
        elif node.type == "table":
            yield from _cells(node, lead if titled else (*under, "", *before[:1]))
        elif node.type in ("fence", "code_block"):
            yield from (FigureStatement(line, lead) for line in node.content.splitlines())
        elif node.type == "ordered_list" and not node.children[0].children:  # A bare "30." is an answer.
            yield FigureStatement(node.children[0].info, under, before)
        elif node.type.endswith("_list"):
            for item in node.children:
                yield from _blocks(item, lead if titled else (*under, "", *before[:1]))
        else:
            yield from _blocks(node, under)


def read_statements(answer: str) -> list[FigureStatement]:
    """An empty string in `under` parts the text that binds a statement from the text that only may."""
    return list(_blocks(SyntaxTreeNode(_MARKDOWN.parse(answer.lstrip("\ufeff"))), ()))
