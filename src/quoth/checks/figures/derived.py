"""Figures that two fields of the same rows give: a rate, a stock's worth, and the gap to a limit."""

from collections.abc import Iterator
from dataclasses import replace

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.numbers import MONEY, PERCENT
from quoth.checks.figures.readings import FigureReading, read
from quoth.checks.figures.tables import Column, Facts
from quoth.checks.figures.values import Value, level
from quoth.checks.figures.words import CUES, has, is_neutral, likeness, stem


def _partners(reading: FigureReading) -> Iterator[tuple[Column, float, float]]:
    """Each other amount of the same object and rows, with the reading's level and its own."""
    column, own = reading.column, level(reading)
    for other in reading.table.columns if own is not None and not column.ratio else ():
        beside = other is not column and other.name.rpartition(".")[0] == column.name.rpartition(".")[0]
        if beside and not (other.counts or other.ratio) and (theirs := level(replace(reading, column=other))):
            yield other, own or 0, theirs


def _is_alike(one: Column, other: Column) -> bool:
    return one.unit == other.unit and one.scale == other.scale


def derived(claim: FigureClaim, reading: FigureReading) -> Iterator[Value]:
    """The rate or the worth that the reading's field gives with another, where the words ask for one."""
    column, unit = reading.column, claim.number.unit
    if claim.direction is not None or claim.says("mean", "median", "loss"):
        return
    named = any(likeness(word, column.terms) for clause in claim.clauses for word in clause.all_words)
    named = named and not any(likeness(word, column.terms) for word in claim.noun.words)  # Not "5% of orders".
    rated = any(other.ratio and other.terms & column.terms for other in reading.table.columns)
    priced = unit and unit.family == MONEY.family and "price" in column.words and claim.sentence_says("worth")
    for other, own, theirs in _partners(reading):
        if unit == PERCENT and named and not rated and _is_alike(column, other) and 0 <= own <= theirs:
            yield Value(own / theirs * 100, f"{reading.text} as a share of {other.name}")
        elif priced and (has(other.words, "counted") or other.terms & column.terms) and "price" not in other.words:
            worth = sum((column.values[row] or 0) * (other.values[row] or 0) for row in reading.rows)
            yield Value(worth * column.factor(unit), f"{reading.text} times {other.name}")


def rate(reading: FigureReading) -> float | None:
    """The reading's field as a share of the one field that is no smaller in any row."""
    column = reading.column
    wholes = [
        own / theirs
        for other, own, theirs in _partners(reading)
        if _is_alike(column, other)
        and all((a or 0) <= (b or 0) for a, b in zip(column.values, other.values, strict=True))
    ]
    return wholes[0] if len(wholes) == 1 else None


def gaps(claim: FigureClaim, facts: Facts) -> Iterator[tuple[FigureReading, Value]]:
    """How far a field is over its limit, or how much of the limit is left, if the figure is said to be that."""
    after = [word.lower for word in claim.own.words if word.start >= claim.number.end][:1]
    bare = all(map(is_neutral, claim.own.words))  # It goes by the words in front: "$9 over budget (3%)".
    front = [word.lower for clause in claim.beside if clause.binds and bare for word in clause.words]
    after = after if claim.words else [word for word in front if has([word], "more", "less")][:1]
    said = [word for word in (*claim.words, *front) if has([word], "excess", "remainder")]
    if any(stem(word) in facts.terms for word in said) or claim.says("mean", "median", "loss", "up", "down"):
        return
    compared = has(after, "more", "less") and "than" not in claim.words
    if not (compared or said):
        return
    side = 1 if (has(after, "more") if compared else said[0] in CUES["excess"]) else -1
    rest = replace(claim.own, words=tuple(word for word in claim.own.words if word.lower not in said))
    unit = claim.number.unit
    for reading in read(replace(claim, own=rest), facts, lambda r: has(r.column.words, "limit"), loosely=True)[0]:
        facts.spend(len(reading.rows) * len(reading.table.columns))
        # With several fields beside the limit, one that says it is the amount in use is the one.
        partners = [each for each in _partners(reading) if _is_alike(reading.column, each[0])]
        for other, limit, used in [each for each in partners if has(each[0].words, "using")] or partners:
            if limit and (gap := (used - limit) * side) >= 0:
                amount = gap / limit * 100 if unit == PERCENT else gap * other.factor(unit)
                yield reading, Value(amount, f"the gap between {reading.text} and {other.name}")
