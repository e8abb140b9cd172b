"""The facts that a figure may state. Each has its value, and the signs by which the fitted model ranks it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import islice, pairwise
from math import log

from quoth.checks.figures.claims import FigureClaim
from quoth.checks.figures.flatten import KEY
from quoth.checks.figures.leftovers import Leftover, leftover_signs, leftovers
from quoth.checks.figures.measures import FRACTIONS, Measure, Measures, terms_of
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS, TIMES
from quoth.checks.figures.periods import Period
from quoth.checks.figures.scopes import Pick, RowScope, Scopes, earlier, groups, steps
from quoth.checks.figures.tables import Facts, FactTable
from quoth.checks.figures.weights import SignWeights
from quoth.checks.figures.words import ASKING, UNITS, denominations, has, key_stems, key_words, likeness

KEPT_SCOPES = 6
KEPT_FIELDS = 8
KEPT_MEASURES = 14
_AROUND = re.compile(r"(field|rows):(own|lead|title|question|referred)|as before")
_PARTING = re.compile(r"[,;(]| and | but ")


@dataclass(frozen=True)
class Fact:
    """A measure of some rows, or how it stands to that of others."""

    scope: RowScope
    measure: Measure
    relation: str  # level, share, difference, change, times or place
    values: tuple[float, ...]  # As the figure would have to be written. For a word, above 0 if it holds.
    other: RowScope | None = None
    signs: list[str] = field(default_factory=list)
    unexplained: list[Leftover] = field(default_factory=list)
    is_partial: bool = False
    """Its rows were not all fetched, or only those of one state, and the text doesn't say so."""

    @property
    def grip(self) -> str:
        """Where the field or the rows are named: in the figure's clause, around it, or nowhere."""
        if not {"field:own", "rows:noun", "pair:named", "map|False|True"}.isdisjoint(self.signs):
            return "rows" if self.measure.columns[0].counts else "own"
        return "around" if any(map(_AROUND.match, self.signs)) else "none"

    @property
    def text(self) -> str:
        own = f"{self.measure.text} ({self.scope.text})".removesuffix(" ()")
        return f"{own} against {self.other.text or 'all'}" if self.other else own


def _suits(claim: FigureClaim, measure: Measure) -> bool:
    """Whether the figure's unit can be the field's."""
    unit, column = claim.number.unit, measure.columns[0]
    if unit is None or unit in (PERCENT, POINTS, TIMES):
        return True
    if column.counts:
        return not column.values or claim.number.text.endswith((" days", " weeks"))
    if column.unit:
        return column.unit.family == unit.family
    return not (unit.family == MONEY.family and has(column.words, "percent"))


def _levels(claim: FigureClaim, measure: Measure, value: float) -> tuple[float, ...]:
    """A value in the figure's unit, with the sign that the words leave to the figure."""
    unit, column = claim.number.unit, measure.columns[0]
    value *= (100 if unit == PERCENT else 1) if measure.kind in FRACTIONS else column.factor(unit)
    value /= 100 / measure.columns[1].factor(PERCENT) if measure.kind == "product" and measure.columns[1].ratio else 1
    if measure.kind == "per" and claim.divisors:
        value /= measure.columns[1].factor(UNITS.get(claim.divisors[0].lower))
    own = {word.lower for word in claim.own.words if not likeness(word, column.terms) or measure.kind == "gap"}
    if has(own, "loss"):
        return (-abs(value) if claim.number.signed else -value,) if value < 0 else ()
    if claim.direction and has(own, "up", "down", "more", "less"):
        value *= claim.direction
    elif value < 0 <= claim.number.value:
        unsigned = claim.says("negative", "owing", "spending", "loss") or has(column.words, "outlay")
        unsigned = unsigned or (measure.is_change and claim.direction == 0 and not claim.number.signed)
        value = -value if unsigned else value
    elif (
        value > 0
        and not claim.number.signed
        and (claim.says("negative") or (claim.says("spending") and column.is_signed))
    ):
        return ()
    if unit and column.unit and unit.family == column.unit.family == "bytes":  # A GB may be 1,024 MB.
        return value, value / 1.024 ** round(log(unit.size / column.unit.size, 1000))
    return (value,)


class _TableFacts:
    """The facts of one table that one claim may state."""

    def __init__(self, claim: FigureClaim, table: FactTable, facts: Facts, tied: Sequence[Measure]) -> None:
        self.claim, self.table, self.facts = claim, table, facts
        self.scopes, self.measures = Scopes(claim, table, facts), Measures(claim, table, tied)

    def _order(self, pick: Pick) -> tuple[int, int]:
        """Sorts the subject of a comparison before what it is set against."""
        claim, mention = self.claim, pick.mentions[0]
        if has([mention.before], "baseline") or (
            mention in claim.passage.mentions and mention.start > claim.number.end
        ):
            return 2, 0
        return (0, mention.start) if mention in claim.own.mentions else (1, 0)

    def _comparisons(self, scope: RowScope) -> Iterator[tuple[RowScope, RowScope, str]]:
        """What a change or comparison may be between: the subject, or the later period, first."""
        comparing, line = self.claim.says("more", "less") or self.claim.number.unit == TIMES, self.scopes.line
        for pick in (pick for pick in scope.picks if pick.dimension and pick.mentions):
            for other in self.scopes.options.get(pick.dimension, ()):  # type: ignore[arg-type]
                if pick.rows and other.rows and other.rows.isdisjoint(pick.rows):
                    if pick.period and other.period and not comparing:
                        is_first = pick.period.compare(other.period) == 1
                    else:
                        is_first = self._order(pick) <= self._order(other)
                    yield from [(scope, scope.moved(other), f"against:{other.signs[0]}")] if is_first else []
        if not line:
            return
        now = next((pick for pick in scope.picks if pick.dimension is line), None)
        series = [step for step in steps(line, now.period if now else None) if step.rows & scope.without(line).rows]
        if now and now.mentions and now.mentions[0].before in ("since", "from", "on", "than") and series:
            start = next((step for step in series if step.rows & now.rows), now)
            yield (
                scope.moved(series[-1]),
                scope.moved(Pick(line, start.rows, now.text, (), None, now.mentions)),
                "since",
            )
        elif now and now.period and now.mentions:
            yield from ((scope, scope.moved(step), "against:previous") for step in earlier(line, now))
        elif len(series := [step for step in series if step.rows & scope.rows]) > 1:
            steady = self.claim.trend and self.claim.says("steady")
            ends = pairwise(series) if steady else ((step, series[-1]) for step in (series[0], *series[1:-1][-1:]))
            named = now.mentions if now else ()
            for old, new in ends:
                yield scope.moved(Pick(line, new.rows, new.text, (), None, named)), scope.moved(old), "against:series"

    def _changes(self, scope: RowScope, measure: Measure) -> Iterator[Fact]:
        """The difference, percentage change or ratio between the rows and each thing they may be set against."""
        claim, unit, column = self.claim, self.claim.number.unit, measure.columns[0]
        found = []
        for later, before, sign in self._comparisons(scope):
            new, old = measure.of(later.rows), measure.of(before.rows)
            if new is None or old is None or (unit in (PERCENT, TIMES) and not old):
                continue
            factor = column.factor(POINTS if column.ratio and not claim.is_word else unit)
            relation = "times" if unit == TIMES else "change" if unit == PERCENT else "difference"
            value = new / old if unit == TIMES else (new - old) * (100 / abs(old) if unit == PERCENT else factor)
            way = -1 if claim.says("loss") else claim.direction
            value *= 1 if unit == TIMES else way or (-1 if value < 0 and not claim.number.signed else 1)
            found.append(Fact(later, measure, relation, (value,), before, [sign]))
        yield from sorted(found, key=lambda fact: fact.values)[:1] if claim.trend and claim.says("steady") else found

    def _places(self, scope: RowScope, measure: Measure) -> Iterator[Fact]:
        """Whether a named row or group has the place that a word such as "highest" gives it."""
        claim, column = self.claim, measure.columns[0]

        def ranked(each: RowScope) -> float | None:
            if claim.direction is None or measure.is_change:
                value = measure.of(each.rows) if each.rows else None
                return value and value * (claim.direction or 1)
            return next((fact.values[0] for fact in self._changes(each, measure)), None)

        for pick in (pick for pick in scope.picks if pick.dimension and len(pick.mentions) == 1):
            self.facts.spend(len(self.table.rows) * 100)
            rivals = [scope.moved(group) for group in groups(pick.dimension, pick.period)]  # type: ignore[arg-type]
            scores = [(value, rival) for rival in rivals if (value := ranked(rival)) is not None]
            if len({value for value, _ in scores}) < 2 or (mine := ranked(scope)) is None:
                continue
            # Whether the best is the most or the least depends on the field.
            word = [claim.number.text.lower()]
            either = has(word, "judged") and (has(column.words, "bad") or has(word, "speed"))
            at = min(abs(claim.place), len(scores)) - 1
            ends = [sorted(scores, key=lambda each: each[0] * -way)[at] for way in (claim.place, -claim.place)]
            holds = any(value == mine for value, _ in ends[: 1 + either])
            whole = scope.without(pick.dimension)
            partial = not pick.dimension.asked and self._is_partial(whole, measure)  # type: ignore[union-attr]
            yield Fact(scope, measure, "place", (holds,), ends[0][1], is_partial=partial)

    def _stated(self, scope: RowScope, measure: Measure) -> Iterator[Fact]:
        """The facts of one measure over some rows: its place, its changes, its level and its shares."""
        claim, unit, column = self.claim, self.claim.number.unit, measure.columns[0]
        if claim.place:
            yield from self._places(scope, measure)
            return
        if any(pick.dimension and pick.dimension.periods and not pick.rows for pick in scope.picks):
            return
        compared = claim.direction is not None or unit in (TIMES, POINTS) or claim.says("loss")
        if compared and (measure.kind in ("sum", "mean") or (claim.trend and measure.kind in ("rate", "per"))):
            yield from self._changes(scope, measure)
        value = None if measure.kind in ("median", "max", "min") and len(scope.rows) == 1 else measure.of(scope.rows)
        if value is None or (claim.trend and not measure.is_change) or (unit == TIMES and measure.kind != "per"):
            return
        may_be_percent = not (column.counts or column.unit) and self.measures.is_named(column) and 0 <= value <= 100
        if unit != PERCENT or measure.kind in FRACTIONS or column.ratio or may_be_percent:
            yield Fact(scope, measure, "level", _levels(claim, measure, value))
        if unit == PERCENT and measure.kind in ("sum", "top") and not column.ratio:
            free = [pick for pick in scope.picks if not (pick.dimension and pick.dimension.asked)]
            wholes = [scope.without(pick.dimension) for pick in free] + [RowScope(self.table)] * (len(free) != 1)
            for whole in wholes:
                total = Measure("sum", measure.columns).of(whole.rows)
                if total and (whole.rows != scope.rows or measure.size):
                    kept = {mention for pick in whole.picks for mention in pick.mentions}
                    signs = [f"whole|{mention in kept}" for mention in claim.noun.mentions]
                    yield Fact(scope, measure, "share", (value / total * 100,), whole, signs)

    def _is_partial(self, scope: RowScope, measure: Measure, relation: str = "") -> bool:
        """Whether a fact rests on some of the rows only, by paging or by a filter, and the text is silent on it."""
        claim, table, counts = self.claim, self.table, measure.columns[0].counts
        if len(scope.rows) != 1 or counts or table.kind != "list":
            said = {("all",), ("any",), *(mention.key for clause in claim.clauses for mention in clause.mentions)}
            filters = (d for d in table.dimensions if d.asked and has(key_words(d.name), "filter"))
            if any(len(dimension.index) == 1 and said.isdisjoint(dimension.index) for dimension in filters):
                return True
        is_floor = claim.number.hedge in ("least", "over") and not claim.is_word
        if is_floor or claim.zone_of("page") not in ("", "question"):
            return False
        # One order's lines are all there on a page of orders, but the lines of all orders are not.
        if table.under_partial and not scope.picks:
            return True
        single = any(len(pick.rows) == 1 and pick.dimension and not pick.dimension.asked for pick in scope.picks)
        one = single and not counts and relation != "share"
        return bool(table.partial) and not one and not (scope.rows and table.partial.isdisjoint(scope.rows))

    def _wording(self, fact: Fact) -> Iterator[str]:
        """How the fact's arithmetic suits the words that ask for some."""
        claim, measure, scope = self.claim, fact.measure, fact.scope
        column, kind = measure.columns[0], "word" if claim.is_word else "figure"
        size = "count" if column.counts else "one" if len(scope.rows) == 1 else "many"
        is_change = fact.relation in ("difference", "change") or measure.is_change
        if claim.direction and fact.relation == "level":  # A return may be down, and "gained" may name a field.
            named = [word.lower for word in claim.own.words if likeness(word, column.terms)]
            is_change |= column.is_signed or has(named, "up", "down")
        yield from (kind, f"{fact.relation}:{kind}", f"{fact.relation}|{size}")
        yield from [] if claim.place else [f"direction:{claim.direction is not None}|{is_change}"]
        if self.table.kind == "map":
            keys = [pick for pick in scope.picks if pick.dimension and pick.dimension.name == KEY]
            yield f"map|{column.counts}|{bool(keys)}"
        yield from [f"mean of one|{bool(claim.divisors)}"] if measure.kind == "mean" and size == "one" else []
        if column.counts and any(len(pick.rows) == 1 and pick.mentions for pick in scope.picks):
            yield f"count of one|{len(scope.picks) > 1}"
        yield from ["all names, and no count"] if not column.counts and "pick:all" in fact.signs else []
        yield from ["no rows"] if not scope.rows and self.table.rows else []
        if size == "many" and measure.kind == "sum":
            yield f"summed|{'total' if claim.zone_of('total') else 'picked' if scope.picks else ''}"
            yield from ["summed in time"] if self.scopes.line and self.scopes.line not in self.scopes.options else []
        tests = [pick for pick in scope.picks if not pick.dimension and pick.terms and not column.counts]
        yield from (f"tested, and no count|{bool(pick.bounds)}" for pick in tests)
        if claim.is_word:
            yield f"{'trend' if claim.trend else 'place'}|{size == 'count'}|{self.measures.is_named(column)}"
        yield from self.measures.ignored(measure, size)
        if written := denominations(claim.marks):
            stated = denominations(column.words) or denominations(self.table.marks(scope.rows))
            clash = any(kind == other and name != there for kind, name in written for other, there in stated)
            yield from ["contrary:denomination"] if clash else []

    def _explain(self, fact: Fact, left: Sequence[Leftover]) -> None:
        """Notes the words that a fact doesn't account for."""
        (column, *_), table = (columns := fact.measure.columns), self.table
        terms = frozenset[str]().union(*(terms_of(table, each) | each.quantity for each in columns))
        known = terms.union(table.about, *(key_stems(each.name) for each in columns))
        for pick in fact.scope.picks:
            known = known.union(pick.terms, key_stems(pick.dimension.name if pick.dimension else ""))
        grip = self.measures.grip(fact.measure)
        if column.counts or (column.is_nameless and "count" in column.words):
            grip = "count" if table.about else "bare count"
            # A stated total counts what the list's rows are named by.
            lists = () if table.about else self.facts.tables[:5]
            known = known.union(*(terms_of(each, last) for each in lists for last in each.columns[-1:] if last.counts))
        grip = "word" if self.claim.is_word else grip if table.rows else "empty"
        asking = [*ASKING.get(fact.measure.kind, ()), *(["net"] if column.is_signed else [])]
        asking += ["spending"] if column.is_signed and max(column.cells(fact.scope.rows), default=0) < 0 else []
        # "Not sold" is the rest of what `sold` is a part of, and no other fact.
        if (denial := self.claim.denial) and denial[0].stem not in self.facts.vocabulary:
            is_rest = fact.measure.kind in ("left", "rest") and likeness(denial[-1], column.terms)
            left = [each for each in left if not (is_rest and each.word in denial)]
            fact.signs.append("the rest" if is_rest else "contrary:denied")
        known |= {stem for stem, rows in table.states.items() if fact.scope.rows <= rows}
        # "A week" and "annual" must be the step of the data's periods. Other words of the calendar only need periods.
        periods = [*(at for d in table.dimensions for at in islice(d.periods, 1)), *(c.period for c in table.columns)]
        grains = {"day" if at.day or at.weekday else Period._fields[at.grain] for at in periods if at}
        is_timed = grains or any(word.lower in map(str, self.facts.spans) for word in self.claim.own.words)
        for each in left:
            word, is_divisor = [each.word.lower], each.word in self.claim.divisors
            if has(word, "calendar") and each.role != "rival":
                is_asked = each.word.stem in grains if is_divisor or has(word, "recurring") else is_timed
            else:
                is_asked = (is_divisor and fact.measure.kind in ("per", "mean")) or (
                    each.role != "rival" and has(word, *asking)
                )
            if not (is_asked or likeness(each.word, known)):
                fact.unexplained.append(each)
        fact.signs.extend({sign: 0 for each in fact.unexplained for sign in leftover_signs(each, grip)})

    def all(self, bounds: Sequence[Sequence[FigureClaim]], weights: SignWeights) -> Iterator[Fact]:
        """The facts of the likeliest rows and measures, each with its signs."""
        claim, left = self.claim, list(leftovers(self.claim, self.facts))
        after = (claim.passage.text[claim.number.end : tests[0].number.start] for tests in bounds)
        is_tested = not (claim.number.unit or claim.whole) and any(x and not _PARTING.search(x) for x in after)

        def promise(scope: RowScope) -> float:
            # A name that is passed over may be what the rows are set against.
            signs = set(self.scopes.signs(scope, self.table.columns[:50]))
            return weights.score(sign for sign in signs if claim.direction is None or "passed" not in sign)

        scopes = nlargest(KEPT_SCOPES, self.scopes.all(bounds), promise)
        scopes += [] if any(not scope.picks for scope in scopes) else [RowScope(self.table)]
        fitting = (m for m in self.measures.all(weights.score) if _suits(claim, m))
        signs = {measure: list(self.measures.signs(measure)) for measure in fitting}
        ranked = sorted(signs, key=lambda measure: -weights.score(signs[measure]))
        plain = [measure for measure in ranked if measure.kind == "sum"][:KEPT_FIELDS]
        kept = dict.fromkeys([*ranked[:KEPT_MEASURES], *plain])
        for measure in kept if claim.is_word or claim.number.bound else ranked:
            if measure in kept or len(self.table.rows) > 1000:
                self.facts.spend(sum(len(scope.rows) for scope in scopes) // 20)
            for scope in scopes if measure in kept else scopes[:2]:
                for fact in self._stated(scope, measure):
                    if measure not in kept and not any(map(claim.number.fits, fact.values)):
                        continue  # Too unlikely to be a rival.
                    against = None if claim.place else fact.other
                    fact.signs.extend(dict.fromkeys(self.scopes.signs(fact.scope, measure.columns, against)))
                    fact.signs.extend([*signs[measure], *self._wording(fact)])
                    fact.signs.extend(["untested"] if is_tested and not any(p.bounds for p in scope.picks) else [])
                    self._explain(fact, left)
                    if self._is_partial(scope, measure, fact.relation):
                        fact = replace(fact, is_partial=True, signs=[*fact.signs, "partial"])
                    yield fact


def candidates(
    claim: FigureClaim,
    facts: Facts,
    bounds: Sequence[Sequence[FigureClaim]],
    tied: Sequence[Measure],
    weights: SignWeights,
) -> Iterator[Fact]:
    """The likelier facts of each table. `bounds` may pick rows, and `tied` has the measures of earlier figures."""
    for table in facts.tables:
        if table.kind != "failed":
            facts.spend(1000 + 10 * len(claim.passage.words) * (len(table.columns) + len(table.dimensions)))
            yield from _TableFacts(claim, table, facts, tied).all(bounds, weights)
