"""An answer's Markdown as statements: sentences and table cells, each with the text that it depends on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from quoth.checks.figures.numbers import find_numbers
from quoth.checks.figures.periods import period_of
from quoth.checks.figures.words import CUES, key_words
from quoth.markup.statements import Line, prose, read


@dataclass(frozen=True)
class FigureStatement:
    text: str
    under: tuple[str, ...] = ()  # As `Line.under`.
    after: tuple[str, ...] = ()  # The sentences before it, nearest first; for a cell, the other columns' headers.
    row: str = ""
    header: str = ""


def _cells(line: Line) -> Iterator[FigureStatement]:
    headers, row = list(map(prose, line.header)), list(map(prose, line.cells))
    naming = [_names_row(header, cell, n) for n, (header, cell) in enumerate(zip(headers, row, strict=True))]
    names = [
        f"#{cell}" if cell.isdigit() and not period_of(cell) else cell
        for header, cell, names_row in zip(headers, row, naming, strict=True)
        if names_row and len(cell.split()) <= 8 and not (cell.isdigit() and header.lower() in ("#", "rank"))
        if cell.lower() not in CUES["blank"]
    ]
    for header, cell, names_row in zip(headers, row, naming, strict=True):
        if not names_row:
            yield FigureStatement(cell, line.under, (" and ".join(headers[1:]),), " | ".join(names), header)


def _names_row(header: str, cell: str, position: int) -> bool:
    if header == "#" or CUES["id"].intersection(key_words(header)[-1:]) or (period_of(cell) and position == 0):
        return True
    if not cell.isdigit() and period_of(cell):
        return True
    first = next((number for number in find_numbers(cell) if not number.vague), None)
    numbered = position == 0 and (header.lower() in CUES["numbered"] or bool(re.search(r"[^\W\d]{3}", cell)))
    return first is None or numbered or bool(re.match(r"[^\W\d]{2,} \d+$", cell) and cell[0].isupper())


def read_statements(answer: str) -> Iterator[FigureStatement]:
    for line in read(answer):
        if line.kind == "heading":
            yield FigureStatement(prose(line.cells[0]), line.under)
        elif line.kind == "paragraph":
            before = line.after
            for sentence in line.sentences:
                yield FigureStatement(sentence, line.under, before)
                before = (sentence, *before[:3])
        elif line.kind == "row":
            yield from _cells(line)
        elif line.kind != "header":
            yield from (FigureStatement(code, line.under) for code in line.markdown.splitlines())
