"""Which rows of a table a claim is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

from quoth.checks.figures.claims import FigureClaim, Near
from quoth.checks.figures.mentions import Mention
from quoth.checks.figures.periods import Period
from quoth.checks.figures.tables import Column, Dimension, FactTable, Rows
from quoth.checks.figures.words import has, key_words, stem, stems

_MAX_READINGS = 24
_ROOT = 6  # Letters enough to tie "assigned" to "assignee".
_AND = re.compile(r"(?:,|,? ?(?:and|or|&|\+|plus)(?: the| in)?)")
_THROUGH = re.compile(r"to|through|until|[-–]")


@dataclass(frozen=True)
class Pick:
    """The rows that some words select along one dimension."""

    dimension: Dimension
    rows: Rows
    text: str
    near: Near = Near.CONTEXT
    period: Period | None = None
    members: tuple["Pick", ...] = ()  # Where it is a list of names.


@dataclass(frozen=True)
class Scope:
    table: FactTable
    picks: tuple[Pick, ...]

    @cached_property
    def rows(self) -> Rows:
        first, *others = sorted((pick.rows for pick in self.picks), key=len) or [self.table.rows]
        return first.intersection(*others) if others else first

    @property
    def text(self) -> str:
        return ", ".join(dict.fromkeys(pick.text for pick in self.picks if pick.text))

    def along(self, dimension: Dimension) -> Pick | None:
        return next((pick for pick in self.picks if pick.dimension is dimension), None)

    def without(self, dimension: Dimension) -> "Scope":
        return Scope(self.table, tuple(pick for pick in self.picks if pick.dimension is not dimension))

    def reading(self, column: Column) -> "Scope":
        """The scope without picks that only name the column, as "6 forks" does where rows have a flag called fork."""
        named = [
            pick for pick in self.picks if not pick.period and column.terms and set(stems(pick.text)) <= column.terms
        ]
        return Scope(self.table, tuple(pick for pick in self.picks if pick not in named)) if named else self

    def moved(self, pick: Pick) -> "Scope":
        return Scope(self.table, (*self.without(pick.dimension).picks, pick))


def knows(dimension: Dimension, mention: Mention) -> bool:
    if mention.period and dimension.periods:
        return mention.period.compare(next(iter(dimension.periods))) is not None
    return mention.key in dimension.index


def pick_of(table: FactTable, dimension: Dimension, mention: Mention, near: Near) -> Pick:
    period = mention.period
    rows = dimension.during(period, period) if period else dimension.rows(mention.key)
    if period and not (period.day or period.weekday) and mention.before != "of":
        finer = any(d.periods and next(iter(d.periods)).grain >= period.grain for d in table.dimensions)
        # A quarter's figure is not that of a month in it.
        rows = rows if finer else frozenset()
    if period and not period.year:  # Q4 may come before Q1.
        years = [year.year for year, _, members in dimension.steps(1) if not rows.isdisjoint(members)]
        period = period._replace(year=years[0]) if len(years) == 1 else period
    if mention.negated:
        return Pick(dimension, table.rows - rows, f"not {mention.text}", near)
    return Pick(dimension, rows, mention.text, near, period)


def _size(like: Period | None) -> int:
    return like.grain + 1 if like and not like.weekday else len(Period._fields)


def steps(dimension: Dimension, like: Period | None = None) -> list[Pick]:
    """A dimension's periods in order, gathered to the grain of `like`."""
    return [Pick(dimension, rows, label, period=period) for period, label, rows in dimension.steps(_size(like))]


def ends(line: Dimension, rows: Rows) -> list[Pick]:
    """The first period that has any of the rows, and the last two."""
    series = line.steps(_size(None))
    first = islice((step for step in series if not rows.isdisjoint(step[2])), 1)
    last = islice((step for step in reversed(series) if not rows.isdisjoint(step[2])), 2)
    return [Pick(line, members, label, period=period) for period, label, members in sorted({*first, *last})]


def earlier(pick: Pick) -> list[Pick]:
    """What a period is compared with when nothing is named: the one before, and the same one a year before."""
    if not pick.period:
        return []
    period = pick.period
    before = [step for step in pick.dimension.steps(_size(period)) if step[0].compare(period) == -1]
    year_ago = period._replace(year=period.year - 1, weekday=0)
    found = before[-1:] + [step for step in before[:-1] if step[0].compare(year_ago) == 0][-1:]
    return [Pick(pick.dimension, rows, label, period=step) for step, label, rows in found]


def _run(mention: Mention, peers: list[Mention]) -> list[Mention]:
    """The list that a mention is part of, as in "North, South and West"."""
    runs: list[list[Mention]] = []
    for peer in sorted(peers, key=lambda peer: peer.start):
        adjacent = runs and peer.start - runs[-1][-1].end <= len(peer.joint) + 4
        if adjacent and (_AND.fullmatch(peer.joint) or (peer.period and _THROUGH.fullmatch(peer.joint))):
            runs[-1].append(peer)
        else:
            runs.append([peer])
    run = next(run for run in runs if mention in run)
    return run if run[-1].joint != "," else [mention]


def _open_ended(pick: Pick, mention: Mention) -> list[Pick]:
    sides = {"since": (0, 1), "after": (1,), "before": (-1,), "through": (0, -1), "until": (0, -1), "by": (0, -1)}
    if not mention.period or mention.before not in sides:
        return []
    periods = pick.dimension.periods.items()
    rows = (rows for period, rows in periods if period.compare(mention.period) in sides[mention.before])
    return [replace(pick, rows=frozenset[int]().union(*rows), text=f"{mention.before} {mention.text}", period=None)]


def _named(claim: FigureClaim, table: FactTable, dimension: Dimension, found: list[tuple[Near, Mention]]) -> list[Pick]:
    near, mention = found[0]
    inside = sorted((m for _, m in found if m in claim.passage.mentions), key=lambda m: m.start)
    if claim.position is not None and len(inside) == len(claim.passage.numbers):
        return [pick_of(table, dimension, inside[claim.position], Near.CLAUSE)]
    run = _run(mention, [m for at, m in found if at == near or max(at, near) <= Near.SEGMENT])
    each = [pick_of(table, dimension, member, near) for member in run]
    if len(run) == 1:
        picks = each + _open_ended(each[0], mention)
        # "March" takes its year from elsewhere in the text.
        years = [m.period.year for _, m in found if m.period and m.period.year]
        if mention.period and not mention.period.year and years:
            dated = replace(mention, period=mention.period._replace(year=years[0]))
            picks.insert(0, pick_of(table, dimension, dated, near))
    else:
        rows = frozenset[int]().union(*(pick.rows for pick in each))
        first, last = run[0].period, run[-1].period
        if first and last and (run[0].before == "between" or _THROUGH.fullmatch(run[-1].joint)):
            rows = dimension.during(first._replace(year=first.year or last.year), last)
        picks = [Pick(dimension, rows, " and ".join(pick.text for pick in each), near, members=tuple(each))]
        if first and any(number.start != claim.number.start for number in claim.passage.numbers):
            picks += each[:1] if claim.baseline else each[-1:]
    if near == Near.EARLIER and inside[0] not in run:
        picks.append(pick_of(table, dimension, inside[0], near))
    return picks


def _choices(
    claim: FigureClaim, table: FactTable, dimension: Dimension, found: list[tuple[Near, Mention]]
) -> list[Pick | None]:
    """The ways to read one dimension. None leaves it open."""
    near = found[0][0]
    picks = _named(claim, table, dimension, found)
    if near > Near.SEGMENT and dimension.periods and not picks[0].members and (claim.baseline or claim.says("recent")):
        shifted = [step for pick in picks for step in earlier(pick)]
        picks = shifted if shifted and claim.baseline and near != Near.LATER else picks + shifted
    if claim.says("rest"):
        named = frozenset[int]().union(*(pick_of(table, dimension, m, at).rows for at, m in found))
        picks.append(Pick(dimension, table.rows - named, "the rest", near))
    several = len({(m.key, m.period) for at, m in found if at == near}) > 1
    summary = claim.says("mean", "most", "least") or "total" in claim.said() or (several and claim.says("total"))
    outside = claim.whole or claim.says("whole") or summary
    if near == Near.TITLE:
        outside = claim.whole or claim.says("whole") or several
    elif near <= Near.SEGMENT:
        # "Of the 12 tickets, Ann has 5" and "the 4 regions, led by North" count the whole.
        beyond = found[0][1].start > claim.number.end
        outside = beyond and (claim.whole or (near == Near.SEGMENT and "(" not in claim.passage.text))
    stamp = has(key_words(dimension.name), "incidental") and not picks[0].rows and len(table.dimensions) > 1
    stamp = stamp and (table.kind == "record" or found[0][1].before == "of")
    loose = near >= Near.LATER or outside or stamp
    return [*picks, None] if loose else [*picks]


def _assignments(claim: FigureClaim, table: FactTable) -> Iterator[dict[Dimension, list[tuple[Near, Mention]]]]:
    """The ways to put names in dimensions, such as author or assignee. Those that the text names come first."""
    said = {word.stem[:_ROOT] for near, word in claim.words if near <= Near.EARLIER}
    homes: dict[tuple[Dimension, ...], list[tuple[Near, Mention]]] = {}
    for near, mention in claim.mentions:
        known = [dimension for dimension in table.dimensions if knows(dimension, mention)]
        if mention.key and mention.key[0].isdigit():  # "#4" is the row's own id, not its author's.
            known = [d for d in known if "." not in d.name or d.asked] or known
        named = [d for d in known if any(stem(word)[:_ROOT] in said for word in key_words(d.name)[:1]) and not d.asked]
        if mention.period and len(known) > 1 and not any(d.asked for d in known):
            # A year and a month may have a column each.
            grains = {next(iter(d.periods)).grain: d for d in known if d.periods}
            if len(grains) == len(known) and 0 in grains:
                for dimension in known:
                    homes.setdefault((dimension,), []).append((near, mention))
                continue
        if known:
            homes.setdefault(tuple(named or known), []).append((near, mention))
    for chosen in islice(product(*homes), _MAX_READINGS):
        assignment: dict[Dimension, list[tuple[Near, Mention]]] = {}
        for dimension, found in zip(chosen, homes.values(), strict=True):
            assignment[dimension] = sorted(assignment.get(dimension, []) + found, key=claim.mentions.index)
        yield assignment


def scopes(claim: FigureClaim, table: FactTable) -> list[Scope]:
    """Each plausible reading, the likeliest first."""
    found: dict[tuple[tuple[str, str, int], ...], Scope] = {}
    for assignment in _assignments(claim, table):
        options = [_choices(claim, table, dimension, mentions) for dimension, mentions in assignment.items()]
        for picks in islice(product(*options), _MAX_READINGS):
            scope = Scope(table, tuple(filter(None, picks)))
            found.setdefault(tuple((p.dimension.name, p.text, len(p.rows)) for p in scope.picks), scope)
    return list(found.values())[:_MAX_READINGS]


def timeline(table: FactTable) -> Dimension | None:
    """The dimension along which the rows form a series."""
    dated = [dimension for dimension in table.dimensions if len(dimension.periods) > 1]
    return max(dated, key=lambda dimension: len(dimension.periods), default=None)


def pairs(claim: FigureClaim, scope: Scope) -> Iterator[tuple[Scope, Scope]]:
    """What a change or comparison may be between: the subject or the later period first."""
    table, compared = scope.table, False
    for dimension in table.dimensions:
        named = [(near, m) for near, m in claim.mentions if knows(dimension, m)]
        inside = [item for item in named if item[0] in (Near.CLAUSE, Near.SEGMENT, Near.EARLIER, Near.LATER)]
        own = [item for item in inside if item[0] <= Near.SEGMENT]
        wider = named if dimension.periods or not own or claim.says("more", "less") else []
        enough = (group for group in (own, inside, wider) if len({(m.key, m.period) for _, m in group}) > 1)
        picks = {m: pick_of(table, dimension, m, near) for near, m in next(enough, [])}
        first = next(iter(picks), None)
        if first is None:
            continue
        for other in (other for other in picks if picks[other].rows != picks[first].rows):
            a, b = sorted((first, other), key=lambda m: (m in claim.passage.mentions, m.start))
            new, old = picks[a].period, picks[b].period
            if new and old and not claim.says("more", "less") and new.compare(old) == -1:
                a, b = b, a
            compared = compared or bool(dimension.periods and len(own) > 1)
            yield scope.moved(picks[a]), scope.moved(picks[b])
            if len(own) > 1:
                break
    if not compared and (line := timeline(table)):
        yield from _unnamed_pairs(scope, line)


def _unnamed_pairs(scope: Scope, line: Dimension) -> Iterator[tuple[Scope, Scope]]:
    pick, rows = scope.along(line), scope.rows
    if pick:
        yield from ((scope, scope.moved(step)) for step in earlier(pick))
    series = ends(line, rows)
    for step in series[:1] + series[1:-1][-1:] if len(series) > 1 else ():
        yield scope.moved(series[-1]), scope.moved(step)
