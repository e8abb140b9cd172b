"""Values of one column: a cell, a count, a sum, a mean or an extreme."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import log10
from statistics import fmean, median

from quoth.checks.figures.claims import FigureClaim, Near
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS
from quoth.checks.figures.scope import Scope, ends, steps, timeline
from quoth.checks.figures.tables import Column, FactTable, Rows
from quoth.checks.figures.words import has, key_words, stem

_TOP = re.compile(r"\b(top|bottom|first|last|past|largest|biggest) (\d{1,4}|two|three|four|five|six)\b", re.IGNORECASE)
_SPELLED = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


@dataclass(frozen=True)
class Value:
    amount: float
    how: str
    partial: bool = False  # Taken over a list that was not fetched to its end.


def total(column: Column, rows: Rows) -> float | None:
    found = column.cells(rows)
    if not found:
        return 0 if column.counts else None
    return fmean(found) if column.ratio else sum(found)


def factors(claim: FigureClaim, table: FactTable, column: Column) -> list[float]:
    """What turns the column's numbers into the unit that the figure is written in."""
    written, stored = claim.number.unit, column.unit
    if written in (PERCENT, POINTS):
        small = column.small
        return [1] if stored == PERCENT else [100] if small else [1, 100]
    if written and stored and written.family == stored.family:
        factor = stored.size / written.size
        return [factor * column.scale] + ([1024 ** (log10(factor) / 3)] if stored.family == "bytes" else [])
    if written and written.family == "bytes":
        return [1, *(base ** -(log10(written.size) / 3 - n) for base in (1000, 1024) for n in (0, 1))]
    if written and written.family == "time" and not column.counts:
        return [1, 1e3 / written.size, 1 / written.size, 6e4 / written.size]
    # Payment APIs give whole cents beside a lower-case currency code.
    codes = [label for d in table.dimensions if d.name.endswith("currency") for label in d.labels]
    if (written == MONEY and codes and codes[0].islower()) or (
        stored and stored.family == "money" and stored.size == 1
    ):
        return [1, 0.01]
    return [column.scale, 1] if column.scale != 1 and not written else [column.scale]


def describe(column: Column, scope: Scope, operation: str = "") -> str:
    name = f"the {operation} of {column.name}" if operation and not column.counts else column.name
    return f"{'the count' if column.counts else name}{f' ({scope.text})' if scope.text else ''}"


def _groups(scope: Scope, column: Column, terms: set[str]) -> Iterator[list[float]]:
    """The column's totals along each named dimension that has several rows to a label."""
    rows = scope.rows
    for dimension in scope.table.dimensions:
        if 1 < len(dimension.labels) < len(scope.table.rows) and terms.intersection(
            map(stem, key_words(dimension.name))
        ):
            found = (
                total(column, part) for members in dimension.labels.values() if (part := rows.intersection(members))
            )
            yield [value for value in found if value is not None]


def ranked_values(claim: FigureClaim, scope: Scope, found: list[float], column: Column) -> list[float] | None:
    """The values of "the top 3" or "the last 2 months"."""
    match = _TOP.search(claim.passage.text)
    if not match:
        return None
    word, size = match[1].lower(), _SPELLED.get(match[2].lower()) or int(match[2])
    if word in ("top", "bottom", "largest", "biggest"):
        return sorted(found, reverse=word != "bottom")[:size]
    line, rows = timeline(scope.table), scope.rows
    found = [v for step in steps(line) for v in column.cells(step.rows & rows)] if line else found
    return found[:size] if word == "first" else found[-size:]


def _summaries(claim: FigureClaim, scope: Scope, column: Column, found: list[float]) -> Iterator[tuple[float, str]]:
    said = claim.said()
    inherited = claim.said(Near.TITLE) if not claim.says("total", "most", "least", "median") else []
    spanning = claim.says("span", within=Near.EARLIER)
    lists = [] if column.counts else [found]
    if claim.says("mean", "most", "least") or "per" in said:
        terms = {word.stem for _, word in claim.words}
        lists += filter(None, _groups(scope, column, terms))
    for values in lists:
        if has(said, "mean") or has(inherited, "mean") or "per" in said:
            yield fmean(values), "mean"
        if has(said, "median") or has(inherited, "median"):
            yield median(values), "median"
        judged = has(said, "judged")
        if has(said, "most") or judged or spanning or (has(inherited, "most") and not has(said, "least")):
            yield max(values), "maximum"
        if has(said, "least") or judged or spanning or (has(inherited, "least") and not has(said, "most")):
            yield min(values), "minimum"
        if has(said, "ordinal"):
            yield from ((value, "next") for value in sorted(values)[1:3] + sorted(values)[-3:-1])


def _unnamed(claim: FigureClaim, scope: Scope, column: Column) -> Iterator[Value]:
    """Cells of rows that the text points to without naming them."""
    rows, line = scope.rows, timeline(scope.table)
    pointed = (
        claim.baseline or claim.lead[:1] == ("to",) or claim.says("early", "recent", "up", "down", within=Near.LATER)
    )
    series = ends(line, rows) if line and pointed else []
    chosen = []
    if claim.baseline or claim.says("early"):
        chosen += series[:1] + series[-2:-1]
    if claim.says("recent") or claim.lead[:1] == ("to",) or claim.says("up", "down", within=Near.LATER):
        chosen += series[-2:] if claim.says("recent") else series[-1:]
    for step in chosen:
        if (value := total(column, step.rows & rows)) is not None:
            yield Value(value, describe(column, scope.moved(step)))
    if column.counts:
        return
    # Codes such as "DE" can't be told from the names that an answer gives them.
    named = [d for d in scope.table.dimensions if len(d.labels) > 1 and not scope.along(d)]
    coded = any(all(len(label) <= 5 and label.isupper() for label in d.labels) for d in named) and claim.stranger
    anyone = coded or not named or claim.says("some") or (not line and claim.says("recent", "early"))
    if anyone and not claim.says("total", "mean", "most", "least"):
        yield from (Value(value, describe(column, scope)) for value in column.cells(rows))


def levels(claim: FigureClaim, scope: Scope, column: Column) -> Iterator[Value]:
    rows, table = scope.rows, scope.table
    found = column.cells(rows)
    partial = bool(rows & table.partial if rows else table.partial)
    listed = next((pick for pick in scope.picks if pick.members), None)
    if listed and claim.says("each") and not claim.says("total"):
        each = {total(column, scope.moved(member).rows) for member in listed.members}
        yield from (
            Value(value, describe(column, scope), partial) for value in each if len(each) == 1 and value is not None
        )
        if not claim.says("mean"):
            return
    if not found:
        # A period that the data lacks is unknown, not zero, unless the rows are events.
        unknown = any(pick.period and not pick.rows for pick in scope.picks) and not column.counts
        if table.kind == "list" and (column.counts or not rows) and not unknown:
            yield Value(0, describe(column, scope), partial)
        return
    if len(rows) == 1 and not column.counts:
        yield Value(found[0], describe(column, scope))
        return
    summaries = list(_summaries(claim, scope, column, found))
    yield from (Value(value, describe(column, scope, name), partial) for value, name in summaries)
    ranked = ranked_values(claim, scope, found, column)
    if ranked:
        yield Value(fmean(ranked) if claim.says("mean") else sum(ranked), describe(column, scope, "sum"), partial)
    named = any(pick.near <= Near.SEGMENT and len(pick.rows) < len(table.rows) for pick in scope.picks)
    summed = column.counts or claim.says("total") or (named and not claim.says("mean", "median"))
    if summed or not claim.says("mean", "median", "most", "least"):
        yield Value(total(column, rows) or 0, describe(column, scope, "mean" if column.ratio else "sum"), partial)
    if column.counts:
        yield from _distinct(claim, scope, partial)
    elif len(set(found)) == 1:
        yield Value(found[0], describe(column, scope))
    yield from _unnamed(claim, scope, column)


def _distinct(claim: FigureClaim, scope: Scope, partial: bool) -> Iterator[Value]:
    rows = scope.rows
    for dimension in scope.table.dimensions:
        if claim.nouns.intersection(map(stem, key_words(dimension.name))):
            count = sum(not rows.isdisjoint(members) for members in dimension.labels.values())
            yield Value(count, f"the number of different {dimension.name}", partial)
