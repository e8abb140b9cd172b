"""Tying a claim to a field and to rows. A reading must account for each word that bears on the figure."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise, product

from quoth.checks.figures.claims import Clause, FigureClaim
from quoth.checks.figures.flatten import KEY
from quoth.checks.figures.incidental import is_incidental
from quoth.checks.figures.mentions import Mention
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS, TIMES
from quoth.checks.figures.periods import Period
from quoth.checks.figures.tables import Column, Dimension, Facts, FactTable, Rows
from quoth.checks.figures.words import (
    ACTIVITY,
    CUES,
    QUANTITIES,
    SYNONYMS,
    LocatedWord,
    has,
    is_neutral,
    is_plain_noun,
    key_stems,
    key_words,
    likeness,
    stem,
)

_MAX_SCOPES = 16
_JOINT = re.compile(r",? ?(?:and|or|&|plus|to|through|[-–,]) ?(?:the |in )?")
_POSSESSIVE = re.compile(r"(?:['’]s|\bits|\btheir) (?:\w+ )?$", re.IGNORECASE)
_SIDES = {"since": (0, 1), "after": (1,), "before": (-1,), "through": (0, -1), "until": (0, -1)}


@dataclass(frozen=True)
class Pick:
    """The rows that some words select along one dimension."""

    dimension: Dimension
    rows: Rows
    text: str
    period: Period | None = None
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class FigureReading:
    table: FactTable
    column: Column
    picks: tuple[Pick, ...] = ()
    distinct: Dimension | None = None  # Its labels are counted, and not the rows.
    named: bool = False  # The figure's own clause names the field.

    @cached_property
    def rows(self) -> Rows:
        first, *others = sorted((pick.rows for pick in self.picks), key=len) or [self.table.rows]
        return first.intersection(*others) if others else first

    @property
    def text(self) -> str:
        names = ", ".join(dict.fromkeys(pick.text for pick in self.picks))
        return f"{(self.distinct or self.column).name} ({names})".removesuffix(" ()")

    def without(self, dimension: Dimension) -> "FigureReading":
        return replace(self, picks=tuple(pick for pick in self.picks if pick.dimension is not dimension))

    def moved(self, pick: Pick) -> "FigureReading":
        return replace(self, picks=(*self.without(pick.dimension).picks, pick))


def knows(dimension: Dimension, mention: Mention) -> bool:
    if mention.period and dimension.periods:
        return mention.period.compare(next(iter(dimension.periods))) is not None
    return mention.key in dimension.index


def pick_of(table: FactTable, dimension: Dimension, *mentions: Mention) -> Pick:
    rows: Rows = frozenset()
    first, last = mentions[0], mentions[-1]
    for mention in mentions:
        if not (period := mention.period):
            rows |= dimension.rows(mention.key)
        elif len(mentions) == 1 and mention.before in _SIDES:
            sides = _SIDES[mention.before]
            rows = rows.union(*(found for at, found in dimension.periods.items() if at.compare(period) in sides))
        # A quarter's figure is not that of a month in it.
        elif period.weekday or any(next(iter(d.periods)).grain >= period.grain for d in table.dimensions if d.periods):
            rows |= dimension.during(period, period)
    if (
        first.period
        and last.period
        and first is not last
        and (first.before == "between" or last.before in ("to", "through"))
    ):
        rows = dimension.during(first.period._replace(year=first.period.year or last.period.year), last.period)
    text = " and ".join(mention.text for mention in mentions)
    if first.negated:
        return Pick(dimension, table.rows - rows, f"not {text}", None, mentions)
    return Pick(dimension, rows, text, first.period if first is last else None, mentions)


def _homes(claim: FigureClaim, table: FactTable, mention: Mention) -> list[Dimension]:
    """The dimensions that a name is looked up in: the one that the text names, or else the row's own."""
    known = [dimension for dimension in table.dimensions if knows(dimension, mention)]
    own = [d for d in known if not d.asked] or known
    said = [word for word in claim.own.words if word.lower not in CUES["stop"]]
    named = [d for d in own if any(likeness(word, key_stems(d.name)[:1]) for word in said)]
    if mention.period:
        dated = sorted(named or own, key=lambda d: ("^" in d.name, has(key_words(d.name), "incidental")))
        return ([d for d in dated if d.periods and next(iter(d.periods)).grain >= mention.period.grain] or dated)[:1]
    return named or [d for d in own if "." not in d.name] or own[:1]


def _scopes(claim: FigureClaim, table: FactTable, column: Column) -> Iterator[tuple[Pick, ...]]:
    """The rows that the names select. Along each dimension the nearest name counts."""
    options: dict[Dimension, list[Pick | None]] = {}
    asked = {(m.key, m.period) for m in claim.above[-1].mentions}
    for clause in claim.clauses:
        found: dict[tuple[Dimension, ...], list[Mention]] = {}
        for mention in clause.mentions:
            if (table.kind != "map" and _names_column(mention, column)) or (
                mention.period and mention.before == "as of"
            ):
                continue
            if homes := _homes(claim, table, mention):
                found.setdefault(tuple(homes), []).append(mention)
            elif _must_bind(claim, clause, mention) and not _is_given(mention, table, asked):
                return
        for (home, *others), mentions in found.items():
            if home not in options:
                total = (
                    claim.says("whole") or claim.whole or (claim.says("total", "mean") and clause not in claim.above)
                )
                loose = not _must_bind(claim, clause, mentions[0]) and (not clause.binds or total)
                mentions = _listed(claim, mentions)
                picks: list[Pick | None] = [pick_of(table, d, *mentions) for d in (home, *others)]
                options[home] = [*picks, None] if loose else picks
    for chosen in islice(product(*options.values()), _MAX_SCOPES):
        yield tuple(pick for pick in chosen if pick)


def _listed(claim: FigureClaim, mentions: list[Mention]) -> list[Mention]:
    """All the names if they form a list or a span, and otherwise the one nearest to the figure."""
    gaps = [claim.passage.text[a.end : b.start] for a, b in pairwise(mentions)]
    if all(_JOINT.fullmatch(gap) for gap in gaps) or not set(mentions) <= set(claim.passage.mentions):
        return mentions
    return [min(mentions, key=lambda mention: abs(mention.start - claim.number.start))]


def _must_bind(claim: FigureClaim, clause: Clause, mention: Mention) -> bool:
    """Whether a name is in the figure's clause, or in front of it with no other figure between."""
    if clause is claim.own or clause not in claim.beside or not clause.binds:
        return clause is claim.own
    return not any(n.start < claim.number.start for n in claim.passage.numbers) and mention.start < claim.number.start


def _is_given(mention: Mention, table: FactTable, asked: set[tuple[tuple[str, ...], Period | None]]) -> bool:
    """Whether a name needs no row: it says what the rows are, or is the period that was asked about."""
    if mention.period:
        return (mention.key, mention.period) in asked and not any(d.periods for d in table.dimensions)
    keys = [*(d.name for d in table.dimensions), *(column.name for column in table.columns)]
    names = {stem for key in keys if key_stems(key) == tuple(w.stem for w in mention.words) for stem in key_stems(key)}
    return all(likeness(word, table.about | names) for word in mention.words)


def _names_column(mention: Mention, column: Column) -> bool:
    if mention.period:
        return column.period is not None and mention.period.compare(column.period) is not None
    return not mention.negated and all(word.stem in key_stems(column.name) for word in mention.words)


def terms_of(table: FactTable, column: Column, distinct: Dimension | None = None) -> frozenset[str]:
    """The stems that name a field. A count, or a value with no name of its own, goes by what its rows are."""
    if distinct:
        return frozenset(key_stems(distinct.name))
    if column.counts:
        return table.about.union(["count"], *(key_stems(d.name)[:1] for d in table.dimensions if _is_key(table, d)))
    if table.kind == "map":
        return column.terms.union(*(key_stems(key) for d in table.dimensions if d.name == KEY for key in d.labels))
    if column.terms:
        return column.terms
    asked = (key_stems(label) for d in table.dimensions if d.asked and not d.periods for label in d.labels)
    return table.about.union(() if "count" in column.words else key_stems(column.name), *asked)


def _is_key(table: FactTable, dimension: Dimension) -> bool:
    return len(dimension.labels) == len(table.rows) and not dimension.asked and "^" not in dimension.name


def _suits(claim: FigureClaim, table: FactTable, column: Column) -> bool:
    """Whether the figure's unit, and the period and qualifiers in the column's name, allow the tie."""
    said = [word for clause in claim.clauses if clause.binds for word in clause.all_words]
    needed = [*CUES["qualifier"].intersection(column.words)]
    if column.owner and len(table.rows) > 1 and not has(column.words[:1], "wrapper"):  # An issue's milestone, say.
        needed += [word for word in column.words[:1] if stem(word) not in table.about]
    if not all(any(likeness(word, key_stems(qualifier)) for word in said) for qualifier in needed):
        return False
    if has(column.words, "before") and (claim.direction is not None or not claim.says("before")):
        return False
    periods = next(filter(None, ([m.period for m in c.mentions if m.period] for c in claim.clauses)), [])
    if column.period and periods and max(periods).compare(column.period):
        return False
    if has(column.words, "difference") and claim.direction is None and not claim.sentence_says("difference"):
        return False
    if column.counts and table.nested and not any(likeness(word, table.about) for word in said):
        return False
    unit = claim.number.unit
    counts, value = column.counts or "count" in column.words, claim.number.value
    if counts and not unit and (value % 1 or value < 0) and claim.direction is None:
        return claim.says("mean", "median", "per")
    if unit is None or unit in (PERCENT, POINTS, TIMES):
        return True
    if column.unit:
        return column.unit.family == unit.family
    if has(column.words, "percent") or _is_counted(claim, column):
        return False
    if counts:
        return claim.number.text.endswith(" days") and any(d.periods and _is_key(table, d) for d in table.dimensions)
    return not (unit.family == MONEY.family and (column.ratio or has(column.words[-1:], "counted")))


def _is_counted(claim: FigureClaim, column: Column) -> bool:
    """Whether the sentence counts in the field, as "18 bottles" does, which makes it no money or measure."""
    ends = {number.end + 1 for number in claim.passage.numbers if not number.unit}
    return any(word.start in ends and column.terms == {word.stem} for word in claim.passage.words)


def _rank(claim: FigureClaim, field: FigureReading) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """How well each clause names a field, nearest first; and what decides between equals in one table."""
    column, unit = field.column, claim.number.unit
    terms = terms_of(field.table, column, field.distinct)
    # "Per hectare" names a divisor, and "this month" a time.
    times = [word for word in claim.own.words if word.lower in CUES["calendar"] and word not in claim.noun.words]
    idle = ([] if "per" in column.words else claim.divisors) + (times if column.counts else [])
    found = []
    for clause in (claim.noun, *claim.clauses):
        said = [word for word in clause.all_words if word.lower not in CUES["stop"] and word not in idle]
        found.append([max((likeness(word, (term,)) for word in said), default=0) for term in terms])
    aliases = terms != column.terms
    noun, own, *others = (max(each, default=0) if aliases else sum(each) for each in found)
    rate = unit in (PERCENT, POINTS) and column.ratio
    change = claim.direction is not None and has(column.words, "difference") and (unit == PERCENT) == column.ratio
    own += noun / 2 + (rate and own > 0) + (change and any((own, *others))) * 1.5
    if column.unit and (family := column.unit.family) != MONEY.family:
        spoken = any(word.stem in QUANTITIES.get(family, ()) for word in claim.own.words)
        own += 0.5 if spoken or (unit and unit.family == family) else 0
    own += bool(claim.whole and column.terms and has(column.words, "ceiling")) / 2
    unsaid = 0 if aliases else sum(not any(each) for each in zip(*found, strict=True))
    # "12 orders" counts rows unless a column does, and "$12 of orders" sums one.
    counting = "count" in column.words or (column.counts and not has(claim.words, "mean", "median", "most", "least"))
    plain = counting + ("count" in column.words) if unit in (None, PERCENT) else 0
    exact = sum(word in column.words for word in claim.words) if column.terms or not claim.says("count") else 0
    tie = (rate + change, -unsaid, exact, not field.distinct, plain, *(column.period or Period()))
    return (own, plain if noun else 0, *others), tie


def _accounted(claim: FigureClaim, reading: FigureReading) -> frozenset[str]:
    """The stems that a reading explains."""
    table, column = reading.table, reading.column
    found = {*key_stems(column.name), *table.about, *terms_of(table, column, reading.distinct)}
    found.update(QUANTITIES.get(column.unit.family, ()) if column.unit else ())
    found.update(stem for pick in reading.picks for stem in key_stems(pick.text))
    found.update(["net"] if min(column.cells(reading.rows), default=0) < 0 else [])
    picked = [pick.dimension for pick in reading.picks]
    grouping = claim.says("per", "each", "most", "least", "whole", "total", "mean")
    for dimension in table.dimensions:
        found.update(key_stems(dimension.name.rpartition("^")[0]))  # The list that this one is inside.
        constant = len(dimension.labels) == 1 or _is_key(table, dimension)
        if dimension in picked or (not dimension.periods and (constant or grouping)):
            found.update(key_stems(dimension.name))
    relative = claim.direction is not None or claim.number.unit in (PERCENT, TIMES)
    if (relative or claim.divisors or claim.says("per", "most", "least")) and not column.counts:
        found.update(term for other in table.columns for term in other.terms)
    if any(d.periods for d in table.dimensions) or any(c.period or has(c.words, "before") for c in table.columns):
        found.update(map(stem, CUES["calendar"]))
    if not column.counts and CUES["nameless"].issuperset(column.words[-1:]) and not column.terms - {"actual"}:
        found.update(map(stem, CUES["measure"]))
    return frozenset(found.union(word.stem for word in claim.above[-1].words if word.lower in CUES["calendar"]))


def unexplained(words: Iterable[LocatedWord], stems: frozenset[str]) -> list[LocatedWord]:
    return [word for word in words if not is_neutral(word) and not likeness(word, stems)]


def _left_over(claim: FigureClaim, reading: FigureReading, facts: Facts) -> list[LocatedWord]:
    """The words of the figure's clause that a reading doesn't explain."""
    table, column, number = reading.table, reading.column, claim.number
    if not table.rows and (not table.about or any(likeness(word, table.about) for word in claim.own.all_words)):
        return []  # Any part of an empty list is empty.
    left = unexplained(claim.own.words, _accounted(claim, reading))
    if column.counts:  # No row is known to be of "today", unless that is what was asked for.
        unasked = CUES["relative"] - {word.lower for word in claim.above[-1].words}
        left += [word for word in claim.own.words if word.lower in unasked]
    # "Served 40 meals" reports a field, but "40 orders were served" picks rows, and "served $40" names nothing.
    reports = reading.named and bool(column.terms or table.kind == "map")
    measured = claim.noun.all_words or (number.unit and (column.unit or not column.terms))
    left = [word for word in left if not (word.stem in ACTIVITY and (reports or (measured and word.end < number.end)))]
    # A noun may say what the data doesn't: what is counted, as in "solved 3 tickets", and whose, as in "the shop has".
    nouns = [word for word in left if is_plain_noun(word) and not likeness(word, facts.terms)]
    verb = any(word.stem in column.terms and word.lower.endswith("ed") for word in claim.own.words)
    counted = [word for word in nouns if word in claim.noun.words[-1:] and (verb or not (column.terms or table.about))]
    tied = reports or counted or (reading.named and (column.counts or "count" in column.words or not table.about))
    subject = [word for word in nouns if tied and claim.passage.is_subject(word)]
    return [word for word in left if word not in counted + subject[:1]]


def _bearing(claim: FigureClaim, reading: FigureReading, left: list[LocatedWord], facts: Facts) -> list[LocatedWord]:
    """Those of the unexplained words that may make the figure one of something else. Beside a count, any may."""
    column = reading.column
    if column.counts or "count" in column.words:
        return left
    chosen = any(not pick.dimension.asked for pick in reading.picks)
    if not (reading.named or chosen or claim.says("mean", "total", "worth")):
        return left
    said = claim.own.all_words
    in_full = all(any(likeness(word, (term,)) for word in said) for term in column.terms)
    unit = claim.number.unit
    fitting = [other for other in reading.table.columns if unit and other.unit and other.unit.family == unit.family]
    in_full = in_full or (reading.named and fitting == [column])
    nameless = CUES["nameless"].issuperset(key_words(column.name)[-1:]) and len(column.terms) < 2

    def is_other_measure(word: LocatedWord) -> bool:
        measure = word.stem in SYNONYMS or has([word.lower], "outflow", "outlay", "money")
        counted = word in claim.noun.words and not unit
        between = claim.passage.text[word.end : claim.number.start] if word.end < claim.number.start else None
        # The verb of "squandered $5" or "ballooned to 5" may be a loss or a change.
        governs = between in (" to ", " by ") or (between == " " and (unit == MONEY or not reading.named))
        possessed = _POSSESSIVE.search(claim.passage.text, max(0, word.start - 40), word.start)
        if not nameless and (governs or (not reading.named and (possessed or not unit))):
            return True
        return (counted and not (reading.named and in_full)) or (measure and not (in_full or nameless))

    return [word for word in left if is_other_measure(word) or not is_incidental(word, claim.passage, facts)]


def _states_filters(claim: FigureClaim, reading: FigureReading) -> bool:
    """Whether the text gives each state that the request narrowed the list to."""
    if len(reading.rows) == 1 and reading.table.kind == "list" and not reading.column.counts:
        return True
    said = {("all",), ("any",), *(mention.key for clause in claim.clauses for mention in clause.mentions)}
    filters = (d for d in reading.table.dimensions if d.asked and has(key_words(d.name), "filter"))
    return all(len(d.index) != 1 or not said.isdisjoint(d.index) for d in filters)


def _fields(claim: FigureClaim, table: FactTable) -> Iterator[FigureReading]:
    for column in table.columns if table.kind != "failed" else ():
        if _suits(claim, table, column):
            yield FigureReading(table, column)
        for dimension in table.dimensions if column.counts and not claim.number.unit else ():
            if (
                not dimension.asked
                and "^" not in dimension.name
                and any(likeness(w, key_stems(dimension.name)[:1]) for w in claim.noun.words[-1:])
            ):
                yield FigureReading(table, column, distinct=dimension)


def read(
    claim: FigureClaim, facts: Facts, allows: Callable[[FigureReading], bool] = lambda _: True, *, loosely: bool = False
) -> tuple[list[FigureReading], list[LocatedWord]]:
    """The readings of the field that a claim names best. With none, the words that stood in the way.

    Read `loosely`, incidental words are passed over and fields named equally well all stand, for the value to decide.
    """
    found: list[tuple[tuple[float, ...], tuple[float, ...], FigureReading]] = []
    obstacles: list[list[LocatedWord]] = []
    for field in (field for table in facts.tables for field in _fields(claim, table)):
        facts.spend(len(claim.passage.words) * 5)
        rank, tie = _rank(claim, field)
        for picks in _scopes(claim, field.table, field.column):
            reading = replace(field, picks=picks, named=rank[0] > 0)
            if not allows(reading) or not (reading.rows or field.column.counts):
                continue
            keyed = any(pick.dimension.name == KEY for pick in picks) or claim.says("total", "mean", "most", "least")
            if field.table.kind == "map" and not (keyed or field.column.counts or field.column.terms):
                continue
            left = _left_over(claim, reading, facts)
            if left := _bearing(claim, reading, left, facts) if loosely else left:
                obstacles.append(left)
            elif _states_filters(claim, reading):
                found.append((rank, tie, reading))
    top = max((rank for rank, _, _ in found), default=())
    tables: dict[FactTable, list[tuple[tuple[float, ...], FigureReading]]] = {}
    for rank, tie, reading in found:
        if rank[:1] == top[:1] and (top[0] or rank == top):
            tables.setdefault(reading.table, []).append(((*rank, *tie), reading))
    best: list[FigureReading] = []
    for ranked in tables.values():
        highest = max(rank for rank, _ in ranked)
        own = [reading for rank, reading in ranked if rank == highest] if any(top) else _unnamed(claim, ranked)
        # Two fields that are named equally well can't be told apart, unless the figure relates them.
        related = claim.direction is not None or claim.says("per") or claim.number.unit in (PERCENT, TIMES)
        placed = loosely and (top[0] or claim.sentence_says("mean", "total", "worth") or all(r.picks for r in own))
        best += own if len({reading.column for reading in own}) == 1 or (related and top[0]) or placed else []
    return best, [] if found else min(obstacles, key=len, default=[])


def _unnamed(claim: FigureClaim, ranked: list[tuple[tuple[float, ...], FigureReading]]) -> list[FigureReading]:
    """What a figure can be of where no field is named: a count, as in "3 are open", or else any measure."""
    counts = [reading for _, reading in ranked if reading.column.counts]
    measures = [reading for _, reading in ranked if not reading.column.counts]
    follows = any(mention.start > claim.number.start and not mention.period for mention in claim.own.mentions)
    noun = any(not is_neutral(word) for word in claim.noun.words)
    if claim.direction is None and (follows or noun or claim.says("count")):
        return (
            [reading for reading in measures if not reading.column.terms and "count" in reading.column.words]
            or counts
            or measures
        )
    if claim.direction is not None and (changes := [r for r in measures if has(r.column.words, "difference")]):
        return changes
    if claim.number.unit and claim.number.unit.family == MONEY.family:
        measures = [r for r in measures if r.column.unit or has(r.column.words, "money", "outlay")] or measures
        measures = [r for r in measures if r.column.words == ("total",)] or measures
    return measures or counts
