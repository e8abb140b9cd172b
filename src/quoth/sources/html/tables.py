"""Tables that hold data, as against those that only lay a page out."""

import re

from selectolax.lexbor import LexborNode

from quoth.markup import commonmark as md
from quoth.sources.html.inline import Inline, children

_MAX_SPAN = 50


def data_table(table: LexborNode, inline: Inline) -> list[str] | None:
    """A table's caption and data as blocks, or None for a layout table."""
    rows = [row for part in table.iter() for row in part.iter() if row.tag == "tr"]
    cells = [found for row in rows if (found := [cell for cell in row.iter() if cell.tag in ("td", "th")])]
    if not cells or table.attributes.get("role") == "presentation":
        return None
    has_header = len(cells) > 1 and (
        all(cell.tag == "th" for cell in cells[0][1:] or cells[0]) or any(part.tag == "thead" for part in table.iter())
    )
    if table.css_first("h1, h2, h3, h4" if has_header else "td table, pre, h1, h2, h3, h4, td.content, td > ul"):
        return None
    if max(sum(bool(cell.text().strip()) for cell in row) for row in cells) < 2:
        return None
    caption = [md.bold(inline.line(children(part))) for part in table.iter() if part.tag == "caption"]
    if not has_header and all([cell.tag for cell in row] == ["th", "td"] for row in cells):
        fields = [f"{md.bold(inline.line(children(name)))} {inline.line(children(value))}" for name, value in cells]
        return [*caption, md.listing([("-", [md.paragraph(field.strip())]) for field in fields])]
    grid = _grid(cells, inline)
    return [*caption, md.pipe_table(grid if has_header else [[], *grid])]


def _grid(cells: list[list[LexborNode]], inline: Inline) -> list[list[str]]:
    """The cells' text in rows. One that spans rows is repeated in each, so that a row quoted alone is whole."""
    grid: list[list[str]] = []
    carried: dict[tuple[int, int], str] = {}
    for number, row in enumerate(cells):
        line: list[str] = []
        for cell in (*row, None):
            while (number, len(line)) in carried:
                line.append(carried.pop((number, len(line))))
            if cell:
                text = inline.line(children(cell))
                for below in range(1, _span(cell, "rowspan")):
                    carried[number + below, len(line)] = text
                line += [text, *[""] * (_span(cell, "colspan") - 1)]
        grid.append(line)
    return grid


def _span(cell: LexborNode, name: str) -> int:
    value = cell.attributes.get(name) or ""
    return min(int(value), _MAX_SPAN) if re.fullmatch("[0-9]{1,4}", value) else 1
