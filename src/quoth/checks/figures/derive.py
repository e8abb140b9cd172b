"""Every value that a claim could rightly state, those made of several columns included."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from quoth.checks.figures.aggregates import Value, describe, factors, levels, ranked_values, total
from quoth.checks.figures.changes import changes, tallies
from quoth.checks.figures.claims import FigureClaim, Near
from quoth.checks.figures.fields import score, weights
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS, TIMES
from quoth.checks.figures.scope import Scope
from quoth.checks.figures.tables import Column, FactTable
from quoth.checks.figures.words import SYNONYMS, has, key_words


def _partners(claim: FigureClaim, table: FactTable, column: Column) -> list[Column]:
    """Other columns that the sentence names, or any if it names none."""
    said = weights(claim)
    others = [other for other in table.columns if other is not column and not other.counts and not other.ratio]
    return ([other for other in others if score(claim, other, said) > 1] or others)[:12]


def combinations(claim: FigureClaim, scope: Scope, column: Column, *, named: bool) -> Iterator[Value]:
    """Values made of two columns: a sum, what is left, a price times a quantity, one per the other."""
    rows, said = scope.rows, weights(claim)
    own = total(column, rows)
    partial = len(rows) > 1 and bool(rows & scope.table.partial)
    if own is None or column.counts or column.ratio:
        return
    partners = _partners(claim, scope.table, column)
    both = [other for other in partners if any(said.get(term, 0) >= 4 for term in other.terms - column.terms)]
    if both and (claim.says("total") or "and" in claim.said()):
        yield Value(own + sum(total(other, rows) or 0 for other in both), f"{column.name} with {both[0].name}", partial)
    for other in partners:
        if not (theirs := total(other, rows)):
            continue
        if "per" in claim.said() or claim.says("mean", "each"):
            yield Value(own / theirs, f"{column.name} per {other.name}", partial)
        if has(other.words, "counted") and not has(column.words, "counted") and claim.number.unit == MONEY:
            if "price" in column.words or "unit" in column.words:
                amount = sum((column.values[row] or 0) * (other.values[row] or 0) for row in rows)
                yield Value(amount, f"{column.name} times {other.name}", partial)
        elif claim.says("total") and not named:
            yield Value(own + theirs, f"{column.name} with {other.name}", partial)


def remainders(claim: FigureClaim, scope: Scope, column: Column) -> Iterator[Value]:
    """The values that a profit, or what is left, may have where no column states it."""
    rows, table = scope.rows, scope.table
    own = total(column, rows)
    found = (word.stem for near, word in claim.words if near <= Near.SEGMENT and has([word.lower], "remainder"))
    said = {other for term in found for other in SYNONYMS.get(term, (term,))}
    if own is None or column.counts or not said or any(said & other.terms for other in table.columns):
        return
    sign = -1 if claim.says("loss") or "lost" in claim.said() else 1
    for other in (other for other in table.columns[:40] if other is not column and not other.counts):
        for a, b in ((column, other), (other, column)):
            x, y = total(a, rows), total(b, rows)
            first, second = (key_words(c.name.rpartition(".")[2]) for c in (a, b))
            backwards = has(second, "income") or (has(first, "bad") and not has(first, "income"))
            if x is None or y is None or backwards:
                continue
            yield Value(
                (x - abs(y)) * sign, f"{describe(a, scope)} less {b.name}", len(rows) > 1 and bool(table.partial)
            )


def shares(claim: FigureClaim, scope: Scope, column: Column) -> Iterator[Value]:
    """The shares and ratios that a claim may state, as fractions."""
    rows, table = scope.rows, scope.table
    part = total(column, rows)
    if part is None:
        return
    wholes = [scope.without(pick.dimension) for pick in scope.picks] + [Scope(table, ())]
    for whole in (whole for whole in wholes if whole.rows != rows):
        if amount := total(column, whole.rows):
            yield Value(part / amount, f"the share of {describe(column, scope)}", bool(table.partial))
    found = column.cells(rows)
    ranked = ranked_values(claim, scope, found, column) or ([max(found)] if found and claim.says("most") else None)
    if ranked and part:
        yield Value(sum(ranked) / part, f"the share of the top {column.name}", bool(table.partial))
    for other in _partners(claim, table, column) if not column.counts else ():
        if theirs := total(other, rows):
            how = f"{describe(column, scope)} against {other.name}"
            yield Value(part / theirs, how)
            if part + theirs and not has((*column.words, *other.words), "total"):
                yield Value(part / (part + theirs), how)
            if abs(theirs) < abs(part):
                yield Value(theirs / part, how)
            if not score(claim, column, weights(claim)) >= 4 or claim.says("rest") or "margin" in claim.said():
                yield Value(1 - min(part, theirs) / (max(part, theirs) or 1), how)


def values_of(claim: FigureClaim, scope: Scope, column: Column, *, named: bool) -> Iterator[Value]:
    """The values that a claim may state, in its figure's unit and with the sign that its wording gives it."""
    direction, unit = claim.direction, claim.number.unit
    if direction is not None or unit in (TIMES, POINTS) or claim.number.signed:
        yield from changes(claim, scope, column, direction or 0)
    if not claim.relative:
        for factor in factors(claim, scope.table, column):
            yield from (replace(value, amount=value.amount * factor) for value in remainders(claim, scope, column))
        if direction is None and not claim.whole and (claim.noun or claim.trail[:1] in (("of",), ("out",))):
            yield from tallies(claim, scope, column)
    stored_change = has(column.words, "difference", "up", "down", "signed") or (
        not column.terms and scope.table.kind != "list"
    )
    loose = has((*claim.lead[:1], *claim.trail[:2]), "loose") or claim.number.signed
    if direction is not None and not (stored_change or loose or (column.ratio and not named)):
        return
    if claim.relative and not column.ratio and unit != TIMES and not (claim.number.signed and stored_change):
        if claim.number.signed and claim.number.value > 0:
            return
        yield from (replace(value, amount=value.amount * 100) for value in shares(claim, scope, column))
        summed = len(scope.rows) > 1 and not claim.says("mean", "most", "least")
        if column.counts or summed or (column.terms and not stored_change and (column.unit or not named)):
            return
    yield from _as_written(claim, scope, column, named=named, stored_change=stored_change)


def _as_written(
    claim: FigureClaim, scope: Scope, column: Column, *, named: bool, stored_change: bool
) -> Iterator[Value]:
    """Levels and combinations, with the sign that the words carry: -4 is "down 4" or "a loss of 4"."""
    plain = [*levels(claim, scope, column), *combinations(claim, scope, column, named=named)]
    for factor in factors(claim, scope.table, column):
        for value in plain:
            amount = value.amount * factor
            if stored_change and claim.number.value > 0 and not has(column.words, "down"):
                amount *= -1 if claim.direction == -1 or (claim.says("loss") and "loss" not in column.words) else 1
            elif (claim.says("negative") or has(column.words, "bad")) and claim.number.value > 0:
                amount = abs(amount)
            yield replace(value, amount=amount)


def between_figures(claim: FigureClaim, others: Sequence[FigureClaim]) -> Iterator[Value]:
    """A share of two counts that the same sentence states, as in "3 of 12 (25%)"."""
    plain = [other.number for other in others if not other.relative and other.direction is None]
    for part, whole in permutations(plain[:6], 2) if claim.number.unit == PERCENT and claim.direction is None else ():
        if whole.value and re.search(r"\bof\b|∕|/", claim.passage.text[part.end : whole.start]):
            yield Value(part.value / whole.value * 100, f"{part.text} of {whole.text}")
