"""Differences and growth, between periods, entities or columns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from quoth.checks.figures.aggregates import Value, describe, factors, total
from quoth.checks.figures.claims import FigureClaim, Near
from quoth.checks.figures.fields import score, weights
from quoth.checks.figures.numbers import PERCENT, TIMES
from quoth.checks.figures.scope import Scope, pairs, steps, timeline
from quoth.checks.figures.tables import Column, FactTable
from quoth.checks.figures.words import SYNONYMS, has, stem


def _age(column: Column) -> tuple[int, ...] | None:
    if column.period:
        return tuple(column.period)
    old = SYNONYMS[stem("previous")] | SYNONYMS["budget"] | {"start", "open"}
    return (-1,) if old.intersection(map(stem, column.words)) else None


def _column_pairs(claim: FigureClaim, table: FactTable, column: Column) -> Iterator[tuple[Column, Column]]:
    said = weights(claim)
    order = {word.stem: word.start for word in reversed(claim.passage.words)}
    others = [other for other in table.columns if other is not column and not other.counts][:40]
    for other in others if not column.counts else ():
        ages = _age(column), _age(other)
        if ages[0] != ages[1] and (column.terms & other.terms or len(others) < 4 or score(claim, other, said) > 0):
            if not any(c.period and _unsaid(claim, c) for c in (column, other)):
                yield (column, other) if (ages[0] or (0,)) > (ages[1] or (0,)) else (other, column)
        elif not other.ratio and (theirs := (other.terms - column.terms) & order.keys()):
            mine = min((order[term] for term in (column.terms - other.terms) & order.keys()), default=-1)
            yield (column, other) if mine < min(order[term] for term in theirs) else (other, column)


def _unsaid(claim: FigureClaim, column: Column) -> bool:
    periods = {m.period for near, m in claim.mentions if m.period and near <= Near.LATER and near != Near.TITLE}
    return len(periods) > 1 and not any(column.period and p.compare(column.period) == 0 for p in periods)


def comparisons(claim: FigureClaim, scope: Scope, column: Column) -> Iterator[tuple[float, float, str]]:
    """Pairs of values that a change may be between, the new one first."""
    for new, old in pairs(claim, scope):
        values: Sequence[float | None] = total(column, new.rows), total(column, old.rows)
        if claim.says("mean") and all(found := (column.cells(new.rows), column.cells(old.rows))):
            values = [fmean(side) for side in found]
        if values[0] is not None and values[1] is not None:
            yield values[0], values[1], f"{describe(column, new)} against {old.text}"
    rows = scope.rows
    for first, second in _column_pairs(claim, scope.table, column):
        a, b = total(first, rows), total(second, rows)
        if a is not None and b is not None:
            yield a, b, f"{describe(first, scope)} against {second.name}"
    cells = [] if column.counts else column.cells(rows)
    extremes = claim.says("most", within=Near.EARLIER) and claim.says("least", within=Near.EARLIER)
    if len(cells) > 1 and (extremes or claim.says("span")):
        yield max(cells), min(cells), f"the range of {column.name}"
    if cells and has(claim.trail + tuple(claim.said(Near.LATER)), "mean") and scope.picks:
        yield fmean(cells), fmean(column.cells(scope.table.rows)), f"{describe(column, scope)} against the mean"


def changes(claim: FigureClaim, scope: Scope, column: Column, direction: int) -> Iterator[Value]:
    unit = claim.number.unit
    found = list(comparisons(claim, scope, column))
    for new, old, how in found:
        amounts = []
        if unit == TIMES:
            amounts = [new / old, *([old / new] if new and direction < 0 else [])] if old else []
            yield from (Value(amount, how) for amount in amounts)
            continue
        if unit == PERCENT and old:
            amounts.append((new - old) / abs(old) * 100)
        if not claim.relative or column.ratio:
            points = column.ratio and has(claim.trail[:1], "points")
            amounts += [
                (new - old) * factor for factor in ([1, 100] if points else factors(claim, scope.table, column))
            ]
        for amount in amounts:
            signed = amount * direction if direction else amount if claim.number.signed else abs(amount)
            yield Value(signed, f"the {'fall' if direction < 0 else 'change'} in {how}")


def tallies(claim: FigureClaim, scope: Scope, column: Column) -> Iterator[Value]:
    """How many rows are over their target, or how many periods rose."""
    said = claim.said(Near.LATER)
    sign = has(said, "more", "up") - has(said, "less", "down")
    if not sign or claim.number.unit or column.counts:
        return
    rows, table = scope.rows, scope.table
    for a, b in _column_pairs(claim, table, column):
        both = ((a.values[row], b.values[row]) for row in rows)
        count = sum(x is not None and y is not None and (x - y) * sign > 0 for x, y in both)
        yield Value(count, f"the rows with {a.name} {'over' if sign > 0 else 'under'} {b.name}", bool(table.partial))
    if has(said, "up", "down") and (line := timeline(table)):
        series = [value for step in steps(line) if (value := total(column, step.rows & rows)) is not None]
        yield Value(
            sum((y - x) * sign > 0 for x, y in pairwise(series)), f"the periods in which {column.name} moved so"
        )
