"""References to results, such as {{1}}, {{2.3.name}} and {{share(1, 2)}}: the value of each, and what it is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from quoth.api.agent.datasets import FOR, Dataset, QueryRun
from quoth.api.query.model import Aggregate
from quoth.api.query.rows import KEYS, NAMES, Row, as_text
from quoth.api.query.tables import ResultRenderer
from quoth.api.query.values import number_of
from quoth.api.query.wording import describe, word_figure
from quoth.core.strings import Strings
from quoth.markup.html import escape

VALUE_CHARS = 500
UNITS = (7, 24, 60, 100, 1000, 1024, 3600, 86_400, 1_000_000, 1_048_576)
"""What a figure may be divided by to change its unit. Any other constant would let the model make up a figure."""
_ARITHMETIC: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "difference": lambda first, second: first - second,
    "ratio": lambda first, second: first / second,
    "divide": lambda first, second: first / second,
    "share": lambda part, whole: 100 * part / whole,
    "change": lambda old, new: 100 * (new - old) / abs(old),
}
_CALL = re.compile(r"(\w+)\((.*)\)")
_PLACE = re.compile(r"(\d{1,4})(?:\.(\d{1,6})(?=\.))?(?:\.(.+))?")


class BadReference(Exception):
    """A reference that can't be filled in. The message is for the model."""


@dataclass(frozen=True)
class ReferenceValue:
    """What a reference stands for."""

    text: str
    meaning: str
    """What it is, in code's words."""
    number: Decimal | None = None
    dataset: Dataset | None = None
    run: QueryRun | None = None
    row: Row | None = None
    cell: str = ""
    """Its row and field, if the reader needs those beside its query."""
    operands: tuple["ReferenceValue", ...] = ()
    is_table: bool = False
    """If so, `text` is Markdown. Otherwise it is plain."""

    @property
    def sources(self) -> list["ReferenceValue"]:
        return [source for each in self.operands for source in each.sources] or [self]


def labels_of(dataset: Dataset, row: Row) -> dict[str, str]:
    """The values that tell a row from the others of its dataset, by field."""
    tags = dataset.runs[0].tags
    names = [*([FOR] if FOR in tags else tags), *dataset.query.group_by]
    if not dataset.column:
        names += [name for name in (*NAMES, *KEYS) if row.get(name)][:1]
    return {name: as_text(row.get(name))[:80] for name in names}


@dataclass(frozen=True)
class Resolver:
    """Looks up references in the datasets of one draft."""

    datasets: Sequence[Dataset]
    renderer: ResultRenderer
    strings: Strings

    def value(self, reference: str) -> ReferenceValue:
        """The value of the text between a reference's braces. Raises BadReference."""
        if call := _CALL.fullmatch(reference := reference.strip()):
            return self._computed(call[1], _arguments(call[2]))
        if not (place := _PLACE.fullmatch(reference)):
            raise self._bad("form")
        dataset = self._dataset(int(place[1]))
        name = place[3] or dataset.column
        if not place[2] and name == "table":
            return self.table(dataset)
        if not place[2] and name == "count" and not dataset.column and not dataset.runs[0].result.is_record:
            return self._count(dataset)
        if not name or not (place[2] or len(dataset.rows) <= 1):
            raise self._bad("form")
        return self._cell(dataset, int(place[2] or 1), name)

    def table(self, dataset: Dataset) -> ReferenceValue:
        if not dataset.rows:
            raise self._bad("row", count=0)
        most, column = self.renderer.most_rows, dataset.column
        rows = [row | {column: self._figure(row[column])} if column else row for row in dataset.rows[:most]]
        text = self.renderer.table(rows, fields=dataset.fields)
        text += f"\n\n{escape(self.strings('live.first_rows', count=most))}" if len(dataset.rows) > most else ""
        return ReferenceValue(text, dataset.worded, dataset=dataset, is_table=True)

    def _dataset(self, number: int) -> Dataset:
        if not (dataset := next((each for each in self.datasets if each.number == number), None)):
            raise self._bad("result")
        return dataset

    def _total(self, dataset: Dataset) -> ReferenceValue:
        """The sum of a result's counts or sums, such as those of a query that was run for each of some rows."""
        if not dataset.column or (dataset.query.aggregate or Aggregate()).function not in ("count", "sum"):
            raise self._bad("total")
        if not all(run.result.is_known for run in dataset.runs):
            raise self._bad("incomplete")
        total = sum((number_of(row[dataset.column]) or Decimal() for row in dataset.rows), Decimal())
        return ReferenceValue(_worded(total), self.strings("live.total_of", query=dataset.worded), total, dataset)

    def _figure(self, figure: Any) -> str:
        return self.strings("live.unknown") if figure is None else word_figure(figure)

    def _count(self, dataset: Dataset) -> ReferenceValue:
        run, *others = dataset.runs
        if others:
            raise self._bad("count")
        if run.result.count is None:
            raise self._bad("incomplete")
        query = run.result.query.model_copy(update={"aggregate": Aggregate(), "order": None, "limit": None})
        counted = replace(run, result=replace(run.result, query=query, figure=run.result.count, tied=0, blank=0))
        meaning = describe(query, self.strings, run.result.defaults)
        return ReferenceValue(word_figure(run.result.count), meaning, Decimal(run.result.count), dataset, counted)

    def _cell(self, dataset: Dataset, number: int, name: str) -> ReferenceValue:
        if not 0 < number <= len(dataset.entries):
            is_known = all(run.result.is_known for run in dataset.runs)
            raise self._bad("row", count=len(dataset.entries)) if is_known else self._bad("incomplete")
        run, at, row = dataset.entries[number - 1]
        if name not in row:
            raise self._bad("field", known=" ".join(list(row)[:40]))
        value, query, meaning = row[name], run.result.query, run.described(self.strings)
        if name == dataset.column and value is None:
            raise self._bad("incomplete")
        # An id or a year takes no thousands mark, and a coordinate is not rounded.
        is_figure = name == dataset.column or (isinstance(value, float) and value == round(value, 2))
        text = word_figure(value) if is_figure else as_text(value) or self.strings("query.nothing")
        text = text if len(text) <= VALUE_CHARS else f"{text[:VALUE_CHARS]}…"
        cell = ""
        if query.group_by or name != dataset.column:
            which = [self.strings("live.place", number=at)] if query.order or (query.group_by and query.limit) else []
            which += [f"{key} {label}" for key, label in labels_of(dataset, row).items() if key not in (name, FOR)]
            cell = self.strings("live.cell", field=name, row=", ".join(which)) if which else name
            meaning = self.strings("live.cell_of", cell=cell, query=meaning)
            cell = cell if which or name not in labels_of(dataset, row) else ""
        return ReferenceValue(text, meaning, number_of(value), dataset, run, row, cell)

    def _computed(self, function: str, arguments: Sequence[str]) -> ReferenceValue:
        if function == "sum" and re.fullmatch(r"\d{1,4}", ",".join(arguments)):
            return self._total(self._dataset(int(arguments[0])))
        if function != "sum" and (function not in _ARITHMETIC or len(arguments) != 2):
            raise self._bad("function", known=", ".join(["sum", *_ARITHMETIC]))
        if function == "divide" and arguments[1] not in map(str, UNITS):
            raise self._bad("unit", known=", ".join(map(str, UNITS)))
        operands = tuple(map(self.value, arguments[:1] if function == "divide" else arguments))
        numbers = [each.number for each in operands if each.number is not None]
        if len(numbers) < len(operands):
            raise self._bad("number")
        shown = [self.strings("live.operand", figure=each.text, meaning=each.meaning) for each in operands]
        if function == "divide":
            numbers, shown = [*numbers, Decimal(arguments[1])], [*shown, arguments[1]]
        try:
            number = sum(numbers, Decimal()) if function == "sum" else _ARITHMETIC[function](*numbers)
        except ArithmeticError:
            raise self._bad("zero") from None
        text = _worded(number)
        if function in ("share", "change"):
            digits = text if abs(number) < 1 else f"{number:,.1f}".removesuffix(".0")
            text = f"{'+' if function == 'change' and number > 0 else ''}{digits}%"
        meaning = self.strings(f"live.{function}_of", first=shown[0], second=shown[-1], all=" + ".join(shown))
        return ReferenceValue(text, meaning, number, operands=operands)

    def _bad(self, fault: str, **values: object) -> BadReference:
        return BadReference(self.strings(f"live.bad_{fault}", **values))


def _worded(number: Decimal) -> str:
    return word_figure(int(number) if number == number.to_integral_value() else float(number))


def _arguments(text: str) -> list[str]:
    """Splits at the commas that stand outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]
