"""What can be measured over a table's rows, each with the signs that a claim's words ask for it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations
from statistics import fmean, median

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS, TIMES
from quoth.checks.figures.periods import Period
from quoth.checks.figures.scopes import is_baseline
from quoth.checks.figures.tables import Column, FactTable, Rows
from quoth.checks.figures.words import ASKING, CUES, UNITS, has, key_stems, key_words, likeness
from quoth.language.units import NUMBER_WORDS, Unit

PAIRED = 8
_SEVERAL = re.compile(
    r"\b(?:top|bottom) (\d{1,4}|two|three|four|five|ten)\b|\b(two|three|four|five|\d) \w+est\b", re.IGNORECASE
)
_SUMMARIES: dict[str, Callable[[list[float]], float]] = {"mean": fmean, "median": median, "max": max, "min": min}
_PAIRS: dict[str, Callable[[float, float], float]] = {
    "gap": lambda a, b: a - b,
    "left": lambda a, b: b - a,
    "plus": lambda a, b: a + b,
    "per": lambda a, b: a / b,
    "rate": lambda a, b: a / b,
    "part": lambda a, b: a / (a + b),
    "growth": lambda a, b: (a - b) / abs(b),
    "rest": lambda a, b: (b - a) / b,
}
_ARITHMETIC = {
    "mean",
    "median",
    "total",
    "most",
    "least",
    "per",
    "each",
    "remainder",
    "excess",
    "worth",
    "rate",
    "span",
}
FRACTIONS = frozenset({"rate", "part", "growth", "rest"})


@dataclass(frozen=True)
class Measure:
    """A number for any set of rows, from one field or two."""

    kind: str
    columns: tuple[Column, ...]
    size: int = 0  # How many of the largest are summed, or of the smallest if negative.

    def of(self, rows: Rows) -> float | None:
        if self.kind == "product":
            a, b = (column.values for column in self.columns)
            return sum((a[row] or 0) * (b[row] or 0) for row in rows) if rows else None
        if self.kind in _PAIRS:
            first, second = (Measure("sum", (column,)).of(rows) for column in self.columns)
            try:
                return None if first is None or second is None else _PAIRS[self.kind](first, second)
            except ZeroDivisionError:
                return None
        cells = self.columns[0].cells(rows)
        if self.columns[0].counts:
            return len(cells)
        if self.kind in _SUMMARIES:
            return _SUMMARIES[self.kind](cells) if cells else None
        if self.size:
            return sum(sorted(cells, reverse=self.size > 0)[: abs(self.size)])
        return sum(cells) if len(cells) == 1 or (cells and not self.columns[0].ratio) else None

    @property
    def is_change(self) -> bool:
        return self.kind in ("gap", "growth") or has(self.columns[0].words, "difference")

    @property
    def text(self) -> str:
        names = " and ".join(column.name for column in self.columns)
        return names if self.kind == "sum" else f"the {self.kind} of {names}"


def terms_of(table: FactTable, column: Column) -> frozenset[str]:
    """The stems that name a field. A count, or a value with no name of its own, goes by what its rows are."""
    if column.counts and not column.owner:
        keys = (d for d in table.dimensions if len(d.labels) == len(table.rows) and not d.asked and "^" not in d.name)
        return table.about.union(["count"], *(key_stems(dimension.name)[:1] for dimension in keys))
    if column.terms or table.kind == "map":
        return column.terms
    asked = (key_stems(label) for d in table.dimensions if d.asked and not d.periods for label in d.labels)
    return table.about.union(() if "count" in column.words else key_stems(column.name), *asked)


class Measures:
    """What the words around one claim may measure in one table."""

    def __init__(self, claim: FigureClaim, table: FactTable, tied: Sequence[Measure]) -> None:
        self._claim, self._table, self._tied = claim, table, tied
        said = [*claim.noun.words[-1:], *claim.divisors, *(w for w in claim.own.content if has([w.lower], "calendar"))]
        distinct = [
            Column(d.name, [1] * len(table.rows), key_words(d.name), terms, counts=True, owner=d)
            for d in table.dimensions
            if not d.asked and "^" not in d.name and table.kind == "list"
            if (terms := frozenset(key_stems(d.name)[:1] + (key_stems("day") if _is_daily(d.periods) else ())))
            if any(likeness(word, terms) for word in said)
        ]
        self.columns = [*table.columns, *distinct]
        self._terms = defaultdict[Unit | None, set[str]](set)
        for column in table.columns:
            self._terms[column.unit] |= column.terms
        self._signs = {column: list(self._naming(column)) for column in self.columns}

    def _naming(self, column: Column) -> Iterator[str]:
        """How well the words name a field, and what speaks against it."""
        claim, terms = self._claim, terms_of(self._table, column)
        kind = "rows" if column.counts or (not column.terms and "count" in column.words) else "field"
        for clause in claim.clauses:
            words = [
                word
                for word in clause.content
                if word not in claim.divisors or has(column.words, "per", "rate", "calendar")
            ]
            if best := max((likeness(word, terms) for word in words), default=0):
                yield f"{kind}:{clause.zone}"
                yield from ["named by a synonym"] if best < 0.9 else []
                break
            if clause is claim.own and any(word.stem in column.quantity for word in words):
                yield f"{kind}:near"
        else:
            yield f"{kind}:unnamed" if column.terms or kind == "rows" else "field:nameless"
        yield from [f"{kind}:noun"] if any(likeness(word, terms) for word in claim.noun.content) else []
        own = [term for term in column.terms if any(likeness(word, [term]) for word in claim.own.content)]
        if column.terms and not (column.counts or claim.whole):
            free = (w for w in claim.own.words if w in claim.own.content and not (claim.of and w in claim.of.words))
            fits = [(likeness(word, terms), likeness(word, self._terms[column.unit])) for word in free]
            is_taken = any(best for _, best in fits) and not any(mine >= best > 0 for mine, best in fits)
            yield from ["contrary:another is named"] if is_taken else []
        yield from ["another term"] * (len(own) - 1)
        said = [word for clause in claim.clauses for word in clause.content]
        unsaid = [word for word in column.words if not any(likeness(each, key_stems(word)) for each in said)]
        yield from ["unsaid term"] if own and column.terms.intersection(key_stems(" ".join(unsaid))) else []
        yield from ["unsaid qualifier"] if has(unsaid, "qualifier") else []
        shared = column.owner and len(column.owner.labels) < len(self._table.rows)
        yield from ["unsaid owner"] if shared and not column.counts and column.words[0] in unsaid else []
        yield from ["inner list"] if column.counts and self._table.nested else []
        yield from ["distinct"] if column.counts and column.owner else []
        yield from ["a whole"] if claim.whole and has(column.words, "ceiling", "limit") else []

    def _timing(self, column: Column) -> Iterator[str]:
        """Whether the words ask for the time that a field's name gives."""
        claim = self._claim
        if has(column.words, "before"):
            yield f"previous|{claim.says('before') or has(claim.lead[:2], 'baseline')}"
        if column.period:
            sides = ([column.period.compare(m.period) for m in c.mentions if m.period] for c in claim.clauses)
            named = next((found for found in sides if set(found) - {None}), [])
            latest = column.period == max(each.period for each in self.columns if each.period)
            yield f"dated|{0 in named if named else None}|{latest}|{has(claim.lead[:2], 'baseline')}"

    def is_named(self, column: Column) -> bool:
        return any(sign in ("field:own", "rows:own", "field:noun") for sign in self._signs[column])

    def grip(self, measure: Measure) -> str:
        """What ties the figure to a measure's field: its name, a part of that, or a unit that no other field has."""
        column, unit = measure.columns[0], self._claim.number.unit
        if any(map(self.is_named, measure.columns)):
            return "partly" if "unsaid term" in self._signs[column] else "named"
        if column.is_nameless or self._claim.whole:
            return "nameless"
        if not (unit and column.unit) or unit == PERCENT:
            return "unnamed"
        alike = [each for each in self.columns if each.unit and each.unit.family == unit.family]
        return "unit" if alike == [column] else "unnamed"

    def _place(self, column: Column) -> tuple[bool, tuple[int, ...], int]:
        """Sorts the subject of a comparison before the field that it is set against."""
        named = (word.start for word in self._claim.passage.words if likeness(word, column.terms) > 0.6)
        against = is_baseline(column) or has(column.words, "outlay", "outgoing")
        return against, tuple(-part for part in column.period or Period()), next(named, 10**9)

    def _pairs(self, columns: Sequence[Column]) -> Iterator[Measure]:
        claim, unit = self._claim, self._claim.number.unit
        for a, b in permutations(columns, 2):
            alike = a.unit == b.unit and a.scale == b.scale and not (a.counts or b.counts) and a.ratio == b.ratio
            once, kinds, twins = self.columns.index(a) < self.columns.index(b), [], _are_twins(a, b)
            is_free = not claim.direction and (once or not claim.number.signed)
            ordered = self._place(a) < self._place(b) or (self._place(a) == self._place(b) and is_free)
            apart = all("." in column.name for column in (a, b)) and a.name.split(".")[:-1] != b.name.split(".")[:-1]
            timed = any(column.period or has(column.words, "before") for column in (a, b))
            if not twins and (timed or (apart and not (self.is_named(a) and self.is_named(b)))):
                continue
            if claim.trend and not twins and (claim.says("up", "down") or not (self.is_named(b) or is_baseline(b))):
                ordered = False
            if unit == PERCENT or (claim.is_word and (claim.zone_of("rate") or twins)):
                kinds += (
                    ["rate", "part", "rest"][: 1 if claim.is_word else 3] if alike and not (a.ratio or twins) else []
                )
                kinds += ["growth"] if alike and ordered and not a.ratio else []
            if unit == TIMES or claim.zone_of(*ASKING["per"]) or claim.divisors:
                kinds += ["per"] if not (a.ratio or b.ratio or (b.counts and not b.owner) or unit == PERCENT) else []
            if alike and unit != TIMES and (unit != PERCENT or a.ratio):
                kinds += ["gap"] if ordered else []
                kinds += (
                    ["left"]
                    if (has(b.words, "limit", "ceiling") or _holds(b, a))
                    and not (claim.trend or has(b.words, "outlay"))
                    else []
                )
                kinds += ["plus"] if once and not claim.is_word else []
            if not (a.counts or b.counts or a.ratio or unit in (PERCENT, POINTS, TIMES)):
                kinds += ["product"] if b.ratio or (has(a.words, "price") and not has(b.words, "price")) else []
            yield from (Measure(kind, (a, b)) for kind in kinds)

    def all(self, score: Callable[[Sequence[str]], float]) -> Iterator[Measure]:
        claim = self._claim
        ranked = sorted(self.columns, key=lambda column: -score(self._signs[column]))
        several = _SEVERAL.search(claim.passage.text, 0, claim.number.start)
        for column in ranked[: 3 * PAIRED]:
            yield Measure("sum", (column,))
            for kind in () if column.counts else _SUMMARIES:
                asked = claim.zone_of(*ASKING[kind]) or (kind == "mean" and (claim.divisors or column.ratio))
                yield from [Measure(kind, (column,))] if asked else []
            if several and not column.counts:
                count = (several[1] or several[2]).lower()
                size = NUMBER_WORDS.get(count) or int(count)
                yield Measure("top", (column,), -size if claim.zone_of("least") else size)
        yield from self._pairs(ranked[:PAIRED])

    def signs(self, measure: Measure) -> Iterator[str]:
        claim, kind, (column, *second) = self._claim, measure.kind, measure.columns
        unit = claim.number.unit
        yield f"measure:{kind}"
        if second:
            twins = _are_twins(column, second[0])
            first, other = self._grip(column, second[0], twins), self._grip(second[0], column, twins)
            yield from (f"pair:{first}", f"pair:{other}", f"{kind}:first {first}", f"{kind}:second {other}")
            yield from [f"neither named|{claim.zone_of(*ASKING[kind])}"] if first == other == "unnamed" else []
            yield from [f"{kind}:against"] if is_baseline(second[0]) or has(second[0].words, "ceiling") else []
            yield from [f"{kind}:twins"] if twins else [f"{kind}:of a trend"] if claim.says("up", "down") else []
            if kind in ("rate", "left", "rest") and has(column.words, "remainder"):  # Not the usual amount in use.
                yield from ["the other side"] if (kind == "rate") != claim.says("remainder") else []
            if kind in ("rate", "rest", "left"):
                wholes = [each for each in self._table.columns[:30] if not each.counts and _holds(each, column)]
                largest = max(wholes, key=lambda each: sum(each.cells(self._table.rows)), default=None)
                yield f"part of|{'the largest' if second[0] is largest else second[0] in wholes}"
            if claim.zone_of(*ASKING[kind]) != "own" and unit != PERCENT and any(map(self.is_named, measure.columns)):
                yield "a field as it stands"
            if kind in FRACTIONS and any(likeness(word, column.terms - second[0].terms) for word in claim.noun.content):
                yield "its part as the whole" if " of " in claim.passage.text[claim.number.end :][:4] else "its part"
            yield from [f"{kind}:divisor"] if any(likeness(word, second[0].terms) for word in claim.divisors) else []
            yield from [f"{kind}:noun"] if any(likeness(word, second[0].terms) for word in claim.noun.content) else []
        else:
            yield from (*self._signs[column], *self._timing(column))
        if kind != "sum":
            zone = "own" if claim.divisors and kind in ("mean", "per") else claim.zone_of(*ASKING[kind])
            yield from (f"asked:{zone}", f"{kind}:{'asked' if zone else 'unasked'}")
        if self._tied:
            last = self._tied[-1]
            same = [each.name for each in last.columns] == [each.name for each in measure.columns]
            bare = not any(map(self.is_named, self.columns))
            yield from [f"as before|{bare}|{last.kind == kind}"] if same and not claim.whole else []
            yield from ["a whole as its part"] if same and claim.whole and not column.counts else []
        family = (
            ""
            if not unit
            else unit.family
            if unit in (PERCENT, POINTS, TIMES) or unit.family == MONEY.family
            else "measure"
        )
        holds = "unit" if column.unit else "ratio" if column.ratio and column.factor(PERCENT) > 1 else "plain"
        holds = "money" if holds == "plain" and has(column.words[-1:], "money", "outlay", "price") else holds
        holds = "count" if column.counts or has(column.words[-1:], "counted") else holds
        yield from [] if kind in FRACTIONS or claim.is_word else [f"unit:{family}|{holds}"]

    def ignored(self, measure: Measure, size: str) -> Iterator[str]:
        """The words that ask for other arithmetic than the measure's."""
        claim, column = self._claim, measure.columns[0]
        heeded = {*ASKING.get(measure.kind, ()), *(("most", "least") if claim.place else ())}
        heeded |= {"each", "per"} if any(likeness(word, column.terms) for word in claim.divisors) else set()
        heeded |= {"rate"} if column.ratio else set()
        limited = any(has(each.words, "limit", "ceiling") for each in self._table.columns)
        names = {stem for each in measure.columns for stem in key_stems(each.name)}
        for clause in (clause for clause in claim.clauses[:2] if clause.zone in ("own", "lead")):
            for cue in clause.cues & _ARITHMETIC - heeded:
                if not any(has([word.lower], cue) and likeness(word, names) for word in clause.words):
                    is_vague = cue == "remainder" and not limited
                    yield "left, of no limit" if is_vague else f"ignored:{cue}|{size}|{clause.zone}"

    def _grip(self, column: Column, other: Column, twins: bool) -> str:
        """How near the words are that name one field of a pair, and not the other as well."""
        terms = column.terms & other.terms if twins else (column.terms - other.terms or terms_of(self._table, column))
        zones = [c.zone for c in self._claim.clauses if any(likeness(word, terms) for word in c.content)]
        units = (UNITS.get(word.lower) for word in self._claim.divisors)
        zones += ["divisor" for unit in units if unit and column.unit and unit.family == column.unit.family]
        return "named" if "own" in zones else "beside" if zones or not terms else "unnamed"


def _holds(whole: Column, part: Column) -> bool:
    """Whether one field can be a part of another."""
    pairs = islice(zip(part.values, whole.values, strict=True), 100)
    return whole is not part and whole.unit == part.unit and all((a or 0) <= (b or 0) for a, b in pairs)


def _are_twins(one: Column, other: Column) -> bool:
    """Whether two fields are one measure at two times."""
    if one.period and other.period:
        return one.terms == other.terms
    filler = CUES["before"] | CUES["latest"] | CUES["recent"] | CUES["calendar"] | CUES["nameless"] | {"totals"}
    first, second = (set(column.words) - filler for column in (one, other))
    return has(one.words, "before") != has(other.words, "before") and (first == second or not (first and second))


def _is_daily(periods: dict[Period, list[int]]) -> bool:
    return any(period.day for period in list(periods)[:1])
