"""Matching each figure of a statement with a value that the evidence gives it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from quoth.checks.figures.aggregates import Value, factors
from quoth.checks.figures.claims import FigureClaim, Near
from quoth.checks.figures.derive import between_figures, values_of
from quoth.checks.figures.fields import NAMED, fields_of
from quoth.checks.figures.numbers import PERCENT
from quoth.checks.figures.scope import Pick, Scope, scopes
from quoth.checks.figures.tables import Dimension, Facts, FactTable
from quoth.checks.figures.words import WHY

_APPOSITION = re.compile(r"(?: \w+){0,2}(?:, | \()(?:or )?(?:about |roughly )?")


@dataclass(frozen=True)
class Figure:
    text: str
    supported: bool
    why: str


def _conditions(condition: FigureClaim, table: FactTable, facts: Facts) -> Iterator[Pick]:
    """The rows that pass a test such as "more than 100 stars"."""
    number = condition.number
    for column in (f.column for f in fields_of(condition, facts) if f.table is table and not f.column.counts):
        facts.spend(len(table.rows) * 5)
        factor = factors(condition, table, column)[0]
        rows = (n for n, v in enumerate(column.values) if v is not None and number.admits(v * factor, number.value))
        yield Pick(Dimension(column.name, {}, {}, {}), frozenset(rows), f"{column.name} {number.hedge} {number.text}")


def _values(claim: FigureClaim, facts: Facts, conditions: Sequence[FigureClaim] = ()) -> Iterator[Value]:
    readings: dict[FactTable, list[Scope]] = {}
    fields = fields_of(claim, facts)
    for field in fields:
        table = field.table
        if table.kind == "failed":
            continue
        if table not in readings:
            readings[table] = scopes(claim, table)
            for condition in conditions:
                picks = list(_conditions(condition, table, facts))
                readings[table] = [scope.moved(pick) for scope in readings[table] for pick in picks]
        for scope in readings[table]:
            facts.spend(len(scope.rows) + len(claim.words) * 10)
            found = values_of(claim, scope.reading(field.column), field.column, named=field.score >= NAMED)
            # One order's lines are all there on a page of orders, but the lines of all orders are not.
            cut = table.under_partial and not scope.picks
            yield from (replace(value, partial=True) if cut else value for value in found)


def _judge(claim: FigureClaim, values: Iterator[Value]) -> Figure | None:
    number = claim.number
    of_page = claim.says("page", within=Near.LATER) or number.hedge in ("least", "over")
    first, cut = None, False
    for value in values:
        if value.partial and not of_page:
            cut = True
        elif number.fits(value.amount):
            return Figure(number.text, True, WHY["supported"].format(how=value.how))
        else:
            first = first or value
    if first:
        amount = f"{round(first.amount, 4):,.12g}{'%' if number.text.endswith('%') else ''}"
        return Figure(number.text, False, WHY["differs"].format(value=amount, how=first.how))
    return Figure(number.text, False, WHY["partial"]) if cut else None


def _is_meant(claim: FigureClaim, facts: Facts, judged: Figure | None) -> bool:
    """Whether a word such as "no" or "half" states something about the data."""
    if claim.number.unit:
        return judged is not None
    if claim.says("unknown", within=Near.LATER):
        return False
    known = facts.terms.union(*(mention.key for _, mention in claim.mentions))
    bare = claim.lead[:1] in (("are",), ("were",), ("have",), ("has",), ("had",)) and bool(claim.noun)
    return bare or any(word.stem in known for word in claim.noun)


def _tests(claim: FigureClaim, others: Sequence[FigureClaim]) -> list[tuple[FigureClaim, ...]]:
    """The other figures that may pick the rows for this one: "over 100", "no forks", "between 5 and 9"."""
    if claim.number.bound:
        return []
    found: list[tuple[FigureClaim, ...]] = [
        (other,)
        for other in others
        if other.number.bound or (other.number.value == 0 and not claim.number.unit and not _parted(claim, other))
    ]
    for low, high in pairwise(others):
        if low.lead[:1] == ("between",):
            ends = (low, "least"), (high, "most")
            found.append(tuple(replace(end, number=replace(end.number, hedge=hedge)) for end, hedge in ends))
    return found[:3]


def _check(
    claim: FigureClaim, others: Sequence[FigureClaim], facts: Facts
) -> tuple[Figure | None, Sequence[FigureClaim]]:
    """The verdict, and the other figures that served as its conditions."""
    judged = None
    for test in _tests(claim, others):
        found = _judge(claim, _values(claim, facts, test))
        if found and found.supported:
            return found, test
        if test[0].number.bound and not (claim.number.unit or claim.whole or _parted(claim, test[0])):
            judged = judged or found
    judged = judged or _judge(claim, _values(claim, facts))
    if not (judged and judged.supported):
        if (share := _judge(claim, between_figures(claim, others))) and share.supported:
            return share, ()
        if (share := _judge(claim, _restated(claim, others, facts))) and share.supported:
            return share, ()
        if _is_id(claim, facts) or (
            claim.whole and claim.number.value in (5, 10, 100) and claim.says("scored", within=Near.LATER)
        ):
            return None, ()
    if claim.number.vague and not _is_meant(claim, facts, judged):
        return None, ()
    failed = any(table.kind == "failed" for table in facts.tables)
    return judged or Figure(claim.number.text, False, WHY["failed" if failed else "absent"]), ()


def _restated(claim: FigureClaim, others: Sequence[FigureClaim], facts: Facts) -> Iterator[Value]:
    """The shares that restate the figure in front of them, as in "5,508 votes, 45% of those cast"."""
    for other in others if claim.number.unit == PERCENT and claim.direction is None else ():
        beside = _APPOSITION.fullmatch(claim.passage.text, other.number.end, claim.number.start)
        if beside and not other.relative and claim.trail[:1] == ("of",) and not claim.nouns & other.nouns:
            yield from _values(replace(other, number=claim.number), facts)


def _is_id(claim: FigureClaim, facts: Facts) -> bool:
    """Whether bare digits are the id of the row that the sentence is about, as in "the oldest ticket is 4471"."""
    text, said = claim.number.text, {word.stem for near, word in claim.words if near <= Near.CLAUSE}
    if not text.isdigit() or len(text) < 3 or claim.noun or claim.says("total", "mean", within=Near.CLAUSE):
        return False
    return any(
        table.about & said and not any(column.terms & said for column in table.columns)
        for table in facts.tables
        if any(text in dimension.labels for dimension in table.dimensions)
    )


def _parted(claim: FigureClaim, test: FigureClaim) -> bool:
    between = claim.passage.text[claim.number.end : test.number.start]
    return not between or any(mark in between for mark in (",", ";", " and ", "("))


def judge_claims(claims: Sequence[FigureClaim], facts: Facts) -> Iterator[tuple[int, Figure]]:
    """Each figure with its place in the statement."""
    checked = [_check(claim, [other for other in claims if other is not claim], facts) for claim in claims]
    conditions = {test.number.start for _, tests in checked for test in tests}
    for claim, (figure, _) in zip(claims, checked, strict=True):
        if claim.number.start in conditions:
            yield claim.number.start, Figure(claim.number.text, True, WHY["condition"])
        elif figure:
            yield claim.number.start, figure
