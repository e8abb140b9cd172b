"""The values that a claim could rightly state: cells, aggregates, shares and changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import log10
from statistics import fmean, median

from quoth.checks.figures.claims import Claim, Near
from quoth.checks.figures.fields import score, weights
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS, TIMES
from quoth.checks.figures.scope import Scope, pairs, steps, timeline
from quoth.checks.figures.tables import Column, Rows, Table
from quoth.checks.figures.words import SYNONYMS, has, key_words, stem

_TOP = re.compile(r"\b(top|bottom|first|last|past|largest|biggest) (\d{1,4}|two|three|four|five|six)\b", re.IGNORECASE)
_SPELLED = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


@dataclass(frozen=True)
class Value:
    amount: float
    how: str
    partial: bool = False  # Taken over a list that was not fetched to its end.


def cells(column: Column, rows: Rows) -> list[float]:
    return [value for row in rows if (value := column.values[row]) is not None]


def total(column: Column, rows: Rows) -> float | None:
    found = cells(column, rows)
    if not found:
        return 0 if column.counts else None
    return fmean(found) if column.ratio else sum(found)


def factors(claim: Claim, table: Table, column: Column) -> list[float]:
    """What turns the column's numbers into the unit that the figure is written in."""
    written, stored = claim.number.unit, column.unit
    if written in (PERCENT, POINTS):
        small = all(abs(value) <= 1 for value in cells(column, table.rows))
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


def _name(column: Column, scope: Scope, operation: str = "") -> str:
    name = f"the {operation} of {column.name}" if operation and not column.counts else column.name
    return f"{'the count' if column.counts else name}{f' ({scope.text})' if scope.text else ''}"


def groups(scope: Scope, column: Column) -> Iterator[tuple[str, list[float]]]:
    """The column's totals along each dimension that has several rows to a label."""
    rows = scope.rows
    for dimension in scope.table.dimensions:
        if 1 < len(dimension.labels) < len(scope.table.rows):
            found = (
                total(column, part) for members in dimension.labels.values() if (part := rows.intersection(members))
            )
            yield dimension.name, [value for value in found if value is not None]


def _ranked(claim: Claim, scope: Scope, found: list[float], column: Column) -> list[float] | None:
    """The values of "the top 3" or "the last 2 months"."""
    match = _TOP.search(claim.passage.text)
    if not match:
        return None
    word, size = match[1].lower(), _SPELLED.get(match[2].lower()) or int(match[2])
    if word in ("top", "bottom", "largest", "biggest"):
        return sorted(found, reverse=word != "bottom")[:size]
    line, rows = timeline(scope.table), scope.rows
    found = [v for step in steps(line) for v in cells(column, step.rows & rows)] if line else found
    return found[:size] if word == "first" else found[-size:]


def _summaries(claim: Claim, scope: Scope, column: Column, found: list[float]) -> Iterator[tuple[float, str]]:
    said = claim.said()
    inherited = claim.said(Near.TITLE) if not claim.says("total", "most", "least", "median") else []
    spanning = claim.says("span", within=Near.EARLIER)
    lists = [] if column.counts else [found]
    if claim.says("mean", "most", "least") or "per" in said:
        terms = {word.stem for _, word in claim.words}
        lists += [v for name, v in groups(scope, column) if v and terms.intersection(map(stem, key_words(name)))]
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


def _unnamed(claim: Claim, scope: Scope, column: Column) -> Iterator[Value]:
    """Cells of rows that the text points to without naming them."""
    rows, line = scope.rows, timeline(scope.table)
    series = [step for step in steps(line) if step.rows & rows] if line else []
    chosen = []
    if claim.baseline or claim.says("early"):
        chosen += series[:1] + series[-2:-1]
    if claim.says("recent") or claim.lead[:1] == ("to",) or claim.says("up", "down", within=Near.LATER):
        chosen += series[-2:] if claim.says("recent") else series[-1:]
    for step in chosen:
        if (value := total(column, step.rows & rows)) is not None:
            yield Value(value, _name(column, scope.moved(step)))
    if column.counts:
        return
    # Codes such as "DE" can't be told from the names that an answer gives them.
    named = [d for d in scope.table.dimensions if len(d.labels) > 1 and not scope.along(d)]
    coded = any(all(len(label) <= 5 and label.isupper() for label in d.labels) for d in named) and claim.stranger
    if coded or not named or claim.says("some") or (not line and claim.says("recent", "early")):
        if not claim.says("total", "mean", "most", "least"):
            yield from (Value(value, _name(column, scope)) for value in cells(column, rows))


def levels(claim: Claim, scope: Scope, column: Column) -> Iterator[Value]:
    rows, table = scope.rows, scope.table
    found = cells(column, rows)
    partial = bool(rows & table.partial if rows else table.partial)
    if not found:
        if table.kind == "list" and (column.counts or not rows):
            yield Value(0, _name(column, scope), partial)
        return
    if len(rows) == 1 and not column.counts:
        yield Value(found[0], _name(column, scope))
        return
    summaries = list(_summaries(claim, scope, column, found))
    yield from (Value(value, _name(column, scope, name), partial) for value, name in summaries)
    ranked = _ranked(claim, scope, found, column)
    if ranked:
        yield Value(fmean(ranked) if claim.says("mean") else sum(ranked), _name(column, scope, "sum"), partial)
    named = any(pick.near <= Near.SEGMENT and len(pick.rows) < len(table.rows) for pick in scope.picks)
    summed = column.counts or claim.says("total") or (named and not claim.says("mean", "median"))
    if summed or not claim.says("mean", "median", "most", "least"):
        yield Value(total(column, rows) or 0, _name(column, scope, "mean" if column.ratio else "sum"), partial)
    if column.counts:
        yield from _distinct(claim, scope, partial)
    elif len(set(found)) == 1:
        yield Value(found[0], _name(column, scope))
    yield from _unnamed(claim, scope, column)


def _distinct(claim: Claim, scope: Scope, partial: bool) -> Iterator[Value]:
    nouns, rows = {other for word in claim.noun for other in SYNONYMS.get(word.stem, (word.stem,))}, scope.rows
    for dimension in scope.table.dimensions:
        if nouns.intersection(map(stem, key_words(dimension.name))):
            count = sum(not rows.isdisjoint(members) for members in dimension.labels.values())
            yield Value(count, f"the number of different {dimension.name}", partial)


def _partners(claim: Claim, table: Table, column: Column) -> list[Column]:
    """Other columns that the sentence names, or any if it names none."""
    said = weights(claim)
    others = [other for other in table.columns if other is not column and not other.counts and not other.ratio]
    return ([other for other in others if score(claim, other, said) > 1] or others)[:12]


def combinations(claim: Claim, scope: Scope, column: Column, *, named: bool) -> Iterator[Value]:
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
        elif not named:
            yield Value(own - theirs, f"{column.name} less {other.name}", partial)
            if claim.says("total"):
                yield Value(own + theirs, f"{column.name} with {other.name}", partial)


def shares(claim: Claim, scope: Scope, column: Column) -> Iterator[Value]:
    """As fractions."""
    rows, table = scope.rows, scope.table
    part = total(column, rows)
    if part is None:
        return
    wholes = [scope.without(pick.dimension) for pick in scope.picks] + [Scope(table, ())]
    for whole in (whole for whole in wholes if whole.rows != rows):
        if amount := total(column, whole.rows):
            yield Value(part / amount, f"the share of {_name(column, scope)}", bool(table.partial))
    found = cells(column, rows)
    ranked = _ranked(claim, scope, found, column) or ([max(found)] if found and claim.says("most") else None)
    if ranked and part:
        yield Value(sum(ranked) / part, f"the share of the top {column.name}", bool(table.partial))
    for other in _partners(claim, table, column) if not column.counts else ():
        if theirs := total(other, rows):
            how = f"{_name(column, scope)} against {other.name}"
            yield Value(part / theirs, how)
            if part + theirs and not has((*column.words, *other.words), "total"):
                yield Value(part / (part + theirs), how)
            if abs(theirs) < abs(part):
                yield Value(theirs / part, how)
            if not score(claim, column, weights(claim)) >= 4 or claim.says("rest") or "margin" in claim.said():
                yield Value(1 - min(part, theirs) / (max(part, theirs) or 1), how)


def _age(column: Column) -> tuple[int, ...] | None:
    if column.period:
        return tuple(column.period)
    old = SYNONYMS[stem("previous")] | SYNONYMS["budget"] | {"start", "open"}
    return (-1,) if old.intersection(map(stem, column.words)) else None


def _column_pairs(claim: Claim, table: Table, column: Column) -> Iterator[tuple[Column, Column]]:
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


def _unsaid(claim: Claim, column: Column) -> bool:
    periods = {m.period for near, m in claim.mentions if m.period and near <= Near.LATER and near != Near.TITLE}
    return len(periods) > 1 and not any(column.period and p.compare(column.period) == 0 for p in periods)


def comparisons(claim: Claim, scope: Scope, column: Column) -> Iterator[tuple[float, float, str]]:
    """Pairs of values that a change may be between, the new one first."""
    for new, old in pairs(claim, scope):
        values: Sequence[float | None] = total(column, new.rows), total(column, old.rows)
        if claim.says("mean") and all(found := (cells(column, new.rows), cells(column, old.rows))):
            values = [fmean(side) for side in found]
        if values[0] is not None and values[1] is not None:
            yield values[0], values[1], f"{_name(column, new)} against {old.text}"
    rows = scope.rows
    for first, second in _column_pairs(claim, scope.table, column):
        a, b = total(first, rows), total(second, rows)
        if a is not None and b is not None:
            yield a, b, f"{_name(first, scope)} against {second.name}"
    found_ = cells(column, rows)
    if len(found_) > 1 and not column.counts and (claim.says("span") or (claim.says("most") and claim.says("least"))):
        yield max(found_), min(found_), f"the range of {column.name}"
    if found_ and not column.counts and has(claim.trail + tuple(claim.said(Near.LATER)), "mean") and scope.picks:
        yield fmean(found_), fmean(cells(column, scope.table.rows)), f"{_name(column, scope)} against the mean"


def _changes(claim: Claim, scope: Scope, column: Column, direction: int) -> Iterator[Value]:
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


def values_of(claim: Claim, scope: Scope, column: Column, *, named: bool) -> Iterator[Value]:
    """In the unit that the figure is written in, and with the sign that its wording gives it."""
    direction, unit = claim.direction, claim.number.unit
    if direction is not None or unit in (TIMES, POINTS) or claim.number.signed:
        yield from _changes(claim, scope, column, direction or 0)
    stored_change = has(column.words, "difference", "up", "down", "signed") or (
        not column.terms and scope.table.kind != "list"
    )
    loose = has((*claim.lead[:1], *claim.trail[:2]), "loose") or claim.number.signed
    if direction is not None and not (stored_change or loose or (column.ratio and not named)):
        return
    if claim.relative and not column.ratio and unit != TIMES:
        yield from (replace(value, amount=value.amount * 100) for value in shares(claim, scope, column))
        if column.counts or (column.terms and not stored_change and (column.unit or not named)):
            return
    plain = [*levels(claim, scope, column), *combinations(claim, scope, column, named=named)]
    for factor in factors(claim, scope.table, column):
        for value in plain:
            amount = value.amount * factor
            if stored_change and not claim.number.signed and not has(column.words, "down"):
                amount *= -1 if direction == -1 or (claim.says("loss") and "loss" not in column.words) else 1
            elif claim.says("negative") and not claim.number.signed:
                amount = abs(amount)
            yield replace(value, amount=amount)


def between_figures(claim: Claim, others: Sequence[Claim]) -> Iterator[Value]:
    """A share of two counts that the same sentence states, as in "3 of 12 (25%)"."""
    plain = [other.number for other in others if not other.relative and other.direction is None]
    for part, whole in permutations(plain[:6], 2) if claim.number.unit == PERCENT and claim.direction is None else ():
        if whole.value and re.search(r"\bof\b|∕|/", claim.passage.text[part.end : whole.start]):
            yield Value(part.value / whole.value * 100, f"{part.text} of {whole.text}")
