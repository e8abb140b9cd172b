"""What a reading comes to: the level, aggregate, share or change that the claim's words ask for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log
from statistics import fmean, median

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.numbers import PERCENT, POINTS, TIMES
from quoth.checks.figures.periods import Period
from quoth.checks.figures.readings import FigureReading, Pick, knows, pick_of
from quoth.checks.figures.tables import Column, Dimension
from quoth.checks.figures.words import CUES, has, key_words, likeness
from quoth.language.units import NUMBER_WORDS

_SEVERAL = re.compile(r"\b(top|bottom) (\d{1,4}|two|three|four|five|ten)\b", re.IGNORECASE)
_THROUGHOUT = re.compile(r"\b(?:over|during) (?:the|these|those|this) (?:\w+ )?(?:period|days|weeks|months|years)\b")


@dataclass(frozen=True)
class Value:
    amount: float
    how: str


def level(reading: FigureReading, mean: bool = False) -> float | None:
    """The rows' one value, their count or their sum. Rates have a mean but no sum."""
    if reading.distinct:
        return sum(not reading.rows.isdisjoint(rows) for rows in reading.distinct.labels.values())
    cells = reading.column.cells(reading.rows)
    if reading.column.counts:
        return None if any(pick.dimension.periods and not pick.rows for pick in reading.picks) else len(cells)
    if not cells or (reading.column.ratio and len(cells) > 1 and not mean):
        return None
    return fmean(cells) if mean else sum(cells)


def steps(reading: FigureReading, like: Period | None = None) -> list[Pick]:
    """The periods of the reading's time line in order, at the grain of `like`."""
    dated = [pick.dimension for pick in reading.picks if len(pick.dimension.periods) > 1]
    dated += [dimension for dimension in reading.table.dimensions if len(dimension.periods) > 1]
    size = like.grain + 1 if like and not like.weekday else len(Period._fields)
    return [Pick(line, rows, label, period) for line in dated[:1] for period, label, rows in line.steps(size)]


def groups(reading: FigureReading, dimension: Dimension, like: Period | None = None) -> list[FigureReading]:
    """The reading once for each label or period of a dimension."""
    picks = [Pick(dimension, frozenset(rows), label) for label, rows in dimension.labels.items()]
    return [reading.moved(pick) for pick in (steps(reading, like) if dimension.periods else picks)]


def _named_columns(claim: FigureClaim, reading: FigureReading) -> list[Column]:
    """The other columns that the clause names."""
    words = [word for word in claim.own.words if word.lower not in CUES["stop"]]
    own = reading.column.terms
    others = (column for column in reading.table.columns if column is not reading.column and not column.counts)
    return [c for c in others if any(likeness(word, c.terms - own) and likeness(word, own) < 1 for word in words)]


def _place(claim: FigureClaim, column: Column) -> int:
    return min((word.start for word in claim.own.words if likeness(word, column.terms)), default=-1)


def _has_own_subject(claim: FigureClaim) -> bool:
    """Whether a comparison follows a name in its own clause, as in "..., although Birch had more"."""
    places = [word.start for word in claim.own.words if has([word.lower], "more", "less")]
    return bool(places and claim.own.mentions) and all(m.end <= places[0] for m in claim.own.mentions)


def pairs(claim: FigureClaim, reading: FigureReading) -> Iterator[tuple[FigureReading, FigureReading]]:
    """What a change or comparison is between: the subject, or the later period, first."""
    table, column = reading.table, reading.column
    comparing = claim.says("more", "less") or claim.number.unit == TIMES
    for dimension in table.dimensions:
        for clauses in ([claim.own], [claim.own, *claim.beside]):
            named = sorted((m for c in clauses for m in c.mentions if knows(dimension, m)), key=lambda m: m.start)
            picks = list({pick.rows: pick for pick in (pick_of(table, dimension, m) for m in named)}.values())
            joined = len(clauses) == 1 or not set(named) & set(claim.own.mentions)
            joined = joined or any(has([m.before], "baseline", "more", "less") for m in named) or not dimension.periods
            if len(picks) == 2 and joined and (dimension.periods or comparing or claim.says("difference")):
                if dimension.periods and not comparing:
                    picks.sort(key=_latest, reverse=True)
                elif _has_own_subject(claim):
                    picks.sort(key=lambda pick: pick.mentions[0] not in claim.own.mentions)
                yield reading.moved(picks[0]), reading.moved(picks[1])
                return
    twins = [c for c in table.columns if c is not column and _is_earlier(c, column)]
    named_columns = [c for c in _named_columns(claim, reading) if _place(claim, c) > _place(claim, column)]
    if others := (named_columns if comparing else []) or twins[-1:]:
        yield from ((reading, replace(reading, column=other)) for other in others)
        if comparing or not steps(reading):
            return
    now = next((pick for pick in reading.picks if pick.period and len(pick.dimension.periods) > 1), None)
    series = [
        step for step in steps(reading, now.period if now else None) if reading.without(step.dimension).rows & step.rows
    ]
    if now and now.mentions and now.mentions[0].before in ("since", "from", "on", "than") and series:
        yield reading.moved(series[-1]), reading.moved(next((s for s in series if s.rows & now.rows), now))
    elif now:
        at = next((n for n, step in enumerate(series) if step.rows & now.rows), 0)
        yield from ((reading, reading.moved(step)) for step in series[:at][-1:])
    elif len(series) > 1:
        yield from ((reading.moved(series[-1]), reading.moved(step)) for step in (series[0], *series[1:-1][-1:]))


def _latest(pick: Pick) -> Period:
    return max((at for at, rows in pick.dimension.periods.items() if pick.rows.issuperset(rows)), default=Period())


def _is_earlier(other: Column, column: Column) -> bool:
    if other.period and column.period:
        return other.terms == column.terms and other.period < column.period
    filler = CUES["before"] | CUES["latest"] | CUES["recent"] | CUES["calendar"] | CUES["nameless"]
    bare, own = set(other.words) - filler, set(column.words) - filler
    return has(other.words, "before") and bare in (own, set())


def _changes(claim: FigureClaim, reading: FigureReading) -> Iterator[Value]:
    unit, column, factor = claim.number.unit, reading.column, reading.column.factor(claim.number.unit)
    factor = column.factor(POINTS) if column.ratio and "points" in claim.words else factor
    found: list[Value] = []
    states = has(column.words, "difference", "up", "down") and (unit != PERCENT or column.ratio or not column.unit)
    if states and (stated := level(reading)) is not None:
        found.append(Value(-stated * factor if has(column.words, "down") else stated * factor, reading.text))
    for later, earlier in pairs(claim, reading) if not found else ():
        new, old = level(later, claim.says("mean")), level(earlier, claim.says("mean"))
        how = f"{later.text} against {earlier.text}"
        if new is None or old is None or (unit in (PERCENT, TIMES) and not old):
            continue
        if unit == TIMES:
            yield Value(new / old, how)
        else:
            found.append(Value((new - old) / abs(old) * 100 if unit == PERCENT else (new - old) * factor, how))
    for value in found:
        sign = claim.direction or (-1 if value.amount < 0 and not claim.number.signed else 1)
        yield replace(value, amount=value.amount * sign)


def _shares(claim: FigureClaim, reading: FigureReading) -> Iterator[Value]:
    """A part of the rows over all of them, or a column over the one that it is a part of."""
    kept = tuple(p for p in reading.picks if p.dimension.asked or set(p.mentions) & set(claim.noun.mentions))
    free = [pick for pick in reading.picks if pick not in kept]
    wholes = [reading.without(p.dimension) for p in free if not p.dimension.periods or len(free) == 1]
    wholes += [replace(reading, picks=kept)] if len(free) > 1 else []
    ceilings = [c for c in reading.table.columns if c is not reading.column and has(c.words[-1:], "ceiling")]
    if not reading.column.counts:
        wholes += [replace(reading, column=c) for c in _named_columns(claim, reading) or ceilings]
    parts = [(reading, whole) for whole in wholes if whole.rows != reading.rows or whole.column is not reading.column]
    if any(likeness(word, reading.column.terms) for word in claim.noun.words):
        parts += [(replace(reading, column=c), reading) for c in _named_columns(claim, reading)]
    for part, whole in parts:
        if (top := level(part)) is not None and (bottom := level(whole)):
            yield Value(top / bottom * 100, f"{part.text} as a share of {whole.text}")


def _aggregates(claim: FigureClaim, reading: FigureReading) -> Iterator[Value]:
    column = reading.column
    per = [] if "per" in column.words else claim.divisors
    divisors = [c for c in reading.table.columns if per and c is not column and likeness(per[0], c.terms)]
    total, cells = level(reading), column.cells(reading.rows)
    if divisors:
        if total is not None and (divisor := level(replace(reading, column=divisors[0]))):
            yield Value(total / divisor, f"{reading.text} per {divisors[0].name}")
    elif column.counts:
        if total is not None and not (per or claim.says("mean", "median")):
            yield Value(total, reading.text)
    elif len(cells) > 1:
        yield from _summaries(claim, reading, cells)
    elif cells:
        yield Value(cells[0], reading.text)


def _summaries(claim: FigureClaim, reading: FigureReading, cells: list[float]) -> Iterator[Value]:
    """What several values come to: their sum, unless the words ask for another aggregate."""
    # The clause in front may ask for it: "on average, ...", or "the average is 5 here, and 6 there".
    first = all(number.start >= claim.number.start for number in claim.passage.numbers)
    front = (
        []
        if reading.named and not first
        else [word.lower for clause in claim.beside[:1] if clause.binds for word in clause.words]
    )
    ranging = claim.sentence_says("span") and claim.lead[:1] in (["from"], ["between"], ["to"], ["and"])
    if claim.says("median"):
        yield Value(median(cells), f"the median of {reading.text}")
    elif (
        claim.says("mean")
        or (has(front, "mean") and not ranging)
        or (claim.divisors and "per" not in reading.column.words)
    ):
        yield Value(fmean(cells), f"the mean of {reading.text}")
    elif several := _SEVERAL.search(claim.passage.text, 0, claim.number.start):
        size = int(NUMBER_WORDS.get(several[2].lower()) or several[2])
        yield Value(sum(sorted(cells, reverse=several[1].lower() == "top")[:size]), f"{several[0]} of {reading.text}")
    elif claim.says("most", "least") and not claim.number.bound:
        yield Value(max(cells) if claim.says("most") else min(cells), f"the extreme of {reading.text}")
        if any(not pick.dimension.asked for pick in reading.picks):  # "West sold the most, $9" is West's sum.
            yield Value(sum(cells), reading.text)
    elif ranging:
        yield Value(min(cells) if claim.lead[0] in ("from", "between") else max(cells), f"the range of {reading.text}")
    elif claim.says("each") and not claim.says("total"):
        yield from (Value(cell, reading.text) for cell in cells[:1] if len(set(cells)) == 1)
    elif not reading.column.ratio and (_is_summed(claim) or not _is_series(reading)):
        yield Value(sum(cells), reading.text)


def _is_summed(claim: FigureClaim) -> bool:
    return claim.sentence_says("total") or bool(_THROUGHOUT.search(claim.passage.text))


def _is_series(reading: FigureReading) -> bool:
    """Whether the rows are one field at unnamed times, which may be a level and have no sum."""
    if any(pick.dimension.periods for pick in reading.picks) or not reading.column.terms:
        return False
    lines = (dimension for dimension in reading.table.dimensions if len(dimension.periods) > 1)
    return any(has(key_words(line.name), "calendar") for line in lines)


def _moments(claim: FigureClaim, reading: FigureReading) -> list[FigureReading]:
    """The reading at the time that the words point to, where they name none."""
    if any(mention.period for mention in claim.own.mentions) or claim.sentence_says("span"):
        return [reading]
    baseline = has(claim.lead[:1], "baseline") or claim.lead[:2] == ["with", "compared"]
    named = any(m.start > claim.number.start for m in claim.own.mentions) or has(reading.column.words, "before")
    if baseline and not named and (not claim.noun.words or claim.sentence_says("up", "down")):
        return [earlier for _, earlier in pairs(claim, reading)]
    if any(pick.period and len(pick.dimension.periods) > 1 for pick in reading.picks) or claim.says("mean", "total"):
        return [reading]
    moved = claim.lead[:1] == ["to"] and claim.sentence_says("up", "down")
    dated = (claim.says("recent") and claim.says("calendar")) or (claim.says("latest") and not reading.column.counts)
    series = [step for step in steps(reading) if step.rows & reading.rows] if moved or dated else []
    return [reading.moved(step) for step in series[-1:]] or [reading]


def values(claim: FigureClaim, reading: FigureReading) -> Iterator[Value]:
    unit, column = claim.number.unit, reading.column
    named = any(word.lower in column.words for word in claim.own.words if has([word.lower], "up", "down", "loss"))
    is_amount = column.unit or has(column.words, "counted")
    is_change = claim.direction is not None and (not named or has(column.words, "difference"))
    if claim.says("loss") and not named:
        if (amount := level(reading)) is not None and amount < 0:
            yield Value(abs(amount) * column.factor(claim.number.unit), reading.text)
        elif column.terms and reading.named and claim.noun.words:  # "Lost 20 members" is a fall.
            for later, earlier in pairs(claim, reading):
                if (new := level(later)) is not None and (old := level(earlier)) is not None and new < old:
                    yield Value(old - new, f"the fall from {earlier.text} to {later.text}")
    elif is_change or unit == TIMES or (unit == PERCENT and claim.number.signed and not column.ratio):
        yield from _changes(claim, reading)
    elif unit == PERCENT and not column.ratio and (shares := list(_shares(claim, reading))):
        yield from shares
    elif unit != PERCENT or column.ratio or (reading.named and len(reading.rows) == 1 and not is_amount):
        for moment in _moments(claim, reading):
            for value in _aggregates(claim, moment):
                amount = value.amount * column.factor(claim.number.unit)
                unsigned = (has(column.words, "outlay") and not claim.number.signed) or claim.says("negative")
                unsigned = unsigned or (claim.says("owing") and "balance" in column.words)
                yield replace(value, amount=abs(amount) if unsigned and amount < 0 < claim.number.value else amount)
                if unit and column.unit and unit.family == column.unit.family == "bytes":  # A GB may be 1,024 MB.
                    yield replace(value, amount=amount / 1.024 ** round(log(unit.size / column.unit.size, 1000)))
