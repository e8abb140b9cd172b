"""The sets of rows that a figure may be about, each with the signs for and against it."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise, permutations, product

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.mentions import Mention
from quoth.checks.figures.numbers import Number
from quoth.checks.figures.periods import Period
from quoth.checks.figures.tables import Column, Dimension, Facts, FactTable, Rows
from quoth.checks.figures.words import has, key_stems, key_words, likeness

MAX_SCOPES = 150
_JOINT = re.compile(r",? ?(?:and|or|&|plus|to|through|[-–,]) ?(?:the |in )?")
_SIDES = {"since": (0, 1), "after": (1,), "before": (-1,), "through": (0, -1), "until": (0, -1)}


@dataclass(frozen=True)
class Pick:
    """The rows that some words select: along one dimension, or by a test of their numbers."""

    dimension: Dimension | None
    rows: Rows
    text: str
    signs: tuple[str, ...] = ()
    period: Period | None = None
    mentions: tuple[Mention, ...] = ()
    terms: frozenset[str] = frozenset()  # Of the fields that it tests.
    bounds: tuple[Number, ...] = ()  # The figures that it tests them against.


@dataclass(frozen=True)
class RowScope:
    table: FactTable
    picks: tuple[Pick, ...] = ()

    @cached_property
    def rows(self) -> Rows:
        first, *others = sorted((pick.rows for pick in self.picks), key=len) or [self.table.rows]
        return first.intersection(*others) if others else first

    @property
    def text(self) -> str:
        return ", ".join(dict.fromkeys(pick.text for pick in self.picks))

    def without(self, dimension: Dimension | None) -> "RowScope":
        return RowScope(self.table, tuple(pick for pick in self.picks if pick.dimension is not dimension))

    def moved(self, pick: Pick) -> "RowScope":
        return RowScope(self.table, (*self.without(pick.dimension).picks, pick))


def knows(dimension: Dimension, mention: Mention) -> bool:
    if mention.period and dimension.periods:
        return mention.period.compare(next(iter(dimension.periods))) is not None
    return mention.key in dimension.index


def steps(line: Dimension, like: Period | None = None) -> list[Pick]:
    """The periods of a time line in order, at the grain of `like`."""
    size = like.grain + 1 if like and not like.weekday else len(Period._fields)
    return [Pick(line, rows, label, period=period) for period, label, rows in line.steps(size)]


def groups(dimension: Dimension, like: Period | None = None) -> list[Pick]:
    if dimension.periods:
        return steps(dimension, like)
    return [Pick(dimension, frozenset(rows), label) for label, rows in dimension.labels.items()]


def _pick(table: FactTable, dimension: Dimension, mentions: Sequence[Mention], sign: str) -> Pick:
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
    spans = first is not last and (first.before == "between" or last.before in ("to", "through") or _is_dash(mentions))
    if spans and first.period and last.period:
        rows = _between(dimension, first.period, last.period)
    text = " and ".join(mention.text for mention in mentions)
    if first.negated:
        return Pick(dimension, table.rows - rows, f"not {text}", (sign,), None, tuple(mentions))
    return Pick(dimension, rows, text, (sign,), first.period if first is last else None, tuple(mentions))


def _between(line: Dimension, first: Period, last: Period) -> Rows:
    """The rows of a span, whose ends may leave out their years and still cross into a new one."""
    start = next((at for at in line.periods if at.compare(first) == 0), first._replace(year=first.year or last.year))
    return line.during(start, next((at for at in reversed(line.periods) if at.compare(last) == 0), last))


def _is_dash(mentions: Sequence[Mention]) -> bool:
    return len(mentions) == 2 and mentions[1].start - mentions[0].end == 1


def _homes(claim: FigureClaim, table: FactTable, mention: Mention) -> list[Dimension]:
    """The dimensions that a name is looked up in: the one that the text names, or else the row's own."""
    known = [dimension for dimension in table.dimensions if knows(dimension, mention)]
    own = [d for d in known if not d.asked] or known
    named = [d for d in own if any(likeness(word, key_stems(d.name)[:1]) for word in claim.own.content)]
    if mention.period:
        dated = sorted(named or own, key=lambda d: ("^" in d.name, has(key_words(d.name), "incidental")))
        return ([d for d in dated if d.periods and next(iter(d.periods)).grain >= mention.period.grain] or dated)[:1]
    return named or [d for d in own if "." not in d.name] or own[:1]


class Scopes:
    """What the names around one claim select in one table."""

    def __init__(self, claim: FigureClaim, table: FactTable, facts: Facts) -> None:
        self._claim, self._table, self._facts = claim, table, facts
        self.options: dict[Dimension, list[Pick]] = {}
        """By the first dimension that the names are in. The nearest comes first."""
        self._named: list[tuple[Mention, str, Dimension | None]] = []
        for clause in claim.clauses:
            found: dict[tuple[Dimension, ...], list[Mention]] = {}
            for mention in sorted(clause.mentions, key=lambda mention: abs(mention.start - claim.number.start)):
                if mention.before != "as of" and not any(_is_same(mention, each) for each, _, _ in self._named):
                    homes = _homes(claim, table, mention)
                    self._named.append((mention, clause.zone, next(iter(homes), None)))
                    found.setdefault(tuple(homes), []).append(mention)
            for homes_, mentions in found.items():
                for dimension in homes_:
                    self.options.setdefault(homes_[0], []).extend(self._picks(dimension, mentions, clause.zone))
        for home, picks in self.options.items():
            said = [m for m, _, other in self._named if other is home and m in claim.passage.mentions]
            if set(said).isdisjoint(claim.own.mentions) and len(said) > max(len(pick.mentions) for pick in picks):
                picks.append(_pick(table, home, sorted(said, key=lambda mention: mention.start), "pick:all"))
        self.line = next((d for d in (*self.options, *table.dimensions) if len(d.periods) > 1), None)

    def _picks(self, dimension: Dimension, mentions: list[Mention], zone: str) -> Iterator[Pick]:
        ordered = sorted(mentions, key=lambda mention: mention.start)
        gaps = [self._claim.passage.text[a.end : b.start] for a, b in pairwise(ordered)]
        listed = gaps and (all(map(_JOINT.fullmatch, gaps)) or not set(mentions) <= set(self._claim.passage.mentions))
        if listed:
            yield _pick(self._table, dimension, ordered, f"pick:{zone}")
        for mention in mentions[:4]:
            shared = zone == "later" and has([mention.before], "preposition")  # As in "5 and 6 in May".
            sign = "one of a list" if listed else "shared" if shared else zone
            yield _pick(self._table, dimension, [mention], f"pick:{sign}")

    def _moments(self, line: Dimension) -> Iterator[Pick]:
        """The times that words such as "latest" and "up from" point to."""
        claim, series = self._claim, steps(line)
        cue = "to" if claim.lead[:1] == ["to"] else "latest" if claim.zone_of("latest", "recent") else ""
        cue = "from" if has(claim.lead[:2], "baseline") else "before" if claim.says("before") else cue
        is_level = has(key_words(line.name), "calendar", "time") and not claim.says("most", "least", "mean", "total")
        found = [("last", series[-1])] if cue or is_level else []
        found += [("first", series[0])] if cue == "from" or claim.says("start") else []
        if cue in ("from", "before"):
            named = [pick for pick in self.options.get(line, ()) if pick.period]
            found += [("previous", each) for now in named[:1] or series[-1:] for each in earlier(line, now)]
        for name, pick in found:
            yield replace(pick, signs=(f"moment:{name}|{'start' if claim.says('start') else cue}",))

    def _tests(self, bounds: Sequence[Sequence[FigureClaim]]) -> Iterator[Pick]:
        """The rows that pass a test: "more than 100 stars", "late" for a delay above 0, or "over budget"."""
        claim, columns = self._claim, [column for column in self._table.columns if not column.counts][:20]
        for tests in () if claim.whole else bounds:
            numbers = tuple(test.number for test in tests)
            for column in columns:
                factor, zone = column.factor(numbers[-1].unit), _naming(tests[-1], column) or _naming(claim, column)
                cells = ((n, value * factor) for n, value in enumerate(column.values) if value is not None)
                rows = frozenset(n for n, value in cells if all(each.admits(value, each.value) for each in numbers))
                text = f"{column.name} {' and '.join(f'{each.hedge} {each.text}'.strip() for each in numbers)}"
                yield Pick(None, rows, text, (f"test:bound|{zone}",), terms=column.terms, bounds=numbers)
        if bounds or claim.is_word:
            return
        below = claim.says("less", "loss", "negative", "down")
        named = [column for column in columns if _naming(claim, column) == "own" and not column.owner]
        for column in named or (columns if below else ()):
            name = "zero" if claim.says("lacking") else "negative" if below else "positive"
            test = {"zero": operator.eq, "negative": operator.lt, "positive": operator.gt}[name]
            rows = frozenset(n for n, value in enumerate(column.values) if value is not None and test(value, 0))
            if rows != self._table.rows:
                terms = column.terms | column.quantity
                yield Pick(None, rows, f"{column.name} {name}", (f"test:{name}|{bool(named)}",), terms=terms)
        for column in (column for column in columns if column.is_signed and claim.says("spending")):
            rows = frozenset(n for n, value in enumerate(column.values) if value and value < 0)
            yield Pick(None, rows, f"{column.name} negative", ("test:spending",))
        for a, b in permutations(columns[:8], 2) if claim.says("more", "less", "full") else ():
            if is_baseline(b) and not is_baseline(a) and a.unit == b.unit:
                test = operator.ge if claim.says("full") else operator.lt if below else operator.gt
                pairs = enumerate(zip(a.values, b.values, strict=True))
                rows = frozenset(n for n, (x, y) in pairs if x is not None and y is not None and test(x, y))
                yield Pick(None, rows, f"{a.name} against {b.name}", ("test:fields",), terms=a.terms | b.terms)

    def all(self, bounds: Sequence[Sequence[FigureClaim]]) -> Iterator[RowScope]:
        options: dict[Dimension | None, list[Pick | None]] = {None: [None, *self._tests(bounds)]}
        options |= {home: [picks[0], None, *picks[1:]] for home, picks in reversed(self.options.items())}
        if self.line:
            options[self.line] = [*options.get(self.line, [None]), *self._moments(self.line)]
        self._facts.spend(len(options[None]) * len(self._table.rows) // 10)
        for chosen in islice(product(*reversed(options.values())), MAX_SCOPES):
            yield RowScope(self._table, tuple(filter(None, chosen)))

    def signs(self, scope: RowScope, columns: Sequence[Column] = (), other: RowScope | None = None) -> Iterator[str]:
        """How the rows were picked, and each name that they don't bear out. `other` is what they are set against."""
        picks = [*scope.picks, *(other.picks if other else ())]
        yield from (sign for pick in scope.picks for sign in pick.signs)
        total = self._claim.whole or self._claim.zone_of("total", "mean", "whole", "each") in ("own", "lead")
        used = {mention for pick in picks for mention in pick.mentions}
        for at, (mention, zone, home) in enumerate(self._named):
            if mention in used or any(_names_column(mention, column) for column in columns):
                continue
            if home is None:
                if all(word.stem in self._table.about for word in mention.words):
                    continue
                yield f"foreign:{zone}|{self._foreign(mention)}"
                continue
            own = next((pick for pick in self.options[home] if pick.mentions == (mention,)), None)
            if own and scope.rows and scope.rows <= own.rows:
                continue
            if not any(pick.dimension is home for pick in scope.picks):
                yield from (f"dropped:{zone}", f"dropped:{zone}|{'total' if total else 'plain'}")
            elif any(each in used and there is home for each, _, there in self._named[:at]):
                yield f"farther:{zone}"
            else:
                yield f"passed over:{zone}"

    def _foreign(self, mention: Mention) -> str:
        """What a name is that no row of the table has."""
        if mention.period:
            asked = any(_is_same(mention, each) for each in self._claim.others[-1].mentions)
            stated = mention.text.isdigit() and any(int(mention.text) in c.values for c in self._table.columns)
            return "asked" if asked or stated else "period"
        names = [*(each.name for each in self._table.dimensions), *(each.name for each in self._table.columns)]
        keys = {stem for name in names for stem in key_stems(name)}
        return "field" if all(likeness(word, self._table.about | keys) for word in mention.words) else "name"


def earlier(line: Dimension, now: Pick) -> list[Pick]:
    """The period before one, and the same period of the year before."""
    series = steps(line, now.period)
    at = next((n for n, step in enumerate(series) if step.rows & now.rows), 0)
    this = series[at].period or Period()
    return series[:at][-1:] + [step for step in series[:at][:-1] if step.period == this._replace(year=this.year - 1)]


def is_baseline(column: Column) -> bool:
    """Whether a field is what others are measured against."""
    return has(column.words, "limit", "before")


def _naming(claim: FigureClaim, column: Column) -> str:
    terms = column.terms | column.quantity
    return next((c.zone for c in claim.clauses[:2] if any(likeness(word, terms) for word in c.content)), "")


def _is_same(one: Mention, other: Mention) -> bool:
    return (one.key, one.period, one.negated) == (other.key, other.period, other.negated)


def _names_column(mention: Mention, column: Column) -> bool:
    if mention.period:
        return column.period is not None and mention.period.compare(column.period) == 0
    return not mention.negated and all(word.stem in key_stems(column.name) for word in mention.words)
