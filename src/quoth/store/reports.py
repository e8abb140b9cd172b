"""Reading the log."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, or_, select

from quoth.core.answer import Outcome
from quoth.store.log_writer import BANDS_PER_E
from quoth.store.tables import SILENT, cases, feedback, storable, turns

ANSWERS = (Outcome.QUOTED, Outcome.WRITTEN, Outcome.FETCHED)
LoggedTurn = dict[str, Any]
"""A turn's columns, with its `helpful` and `comment`, and its case's `expect`, `kind` and `pages`."""


@dataclass
class _Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    bands: Counter[int] = field(default_factory=Counter)
    without_model: int = 0
    tokens: int = 0

    def add(self, outcome: str, no_model: bool, band: int, count: int, tokens: int) -> None:
        self.outcomes[outcome] += count
        self.tokens += int(tokens)
        self.without_model += count if no_model and outcome in ANSWERS else 0
        if outcome not in (Outcome.GREETED, Outcome.BLOCKED):  # They take no time, and would flatter the rest.
            self.bands[band] += count

    def percentile(self, share: float) -> float | None:
        bands = sorted(self.bands)
        reached = zip(bands, accumulate(self.bands[band] for band in bands), strict=True)
        rank = share * self.bands.total()
        return next((round(math.expm1(band / BANDS_PER_E), 1) for band, below in reached if below >= rank), None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "turns": self.outcomes.total(),
            "outcomes": {outcome.value: self.outcomes[outcome] for outcome in Outcome},
            "answered": sum(self.outcomes[outcome] for outcome in ANSWERS),
            "without_model": self.without_model,
            "tokens": self.tokens,
            "median_ms": self.percentile(0.5),
            "p95_ms": self.percentile(0.95),
        }


def overview(connection: Connection, since: int, step: int, steps: int) -> dict[str, Any]:
    """Totals, and the same for each step of time from `since`."""
    within = turns.c.at.between(since, since + step * steps - 1)
    slot, no_model = ((turns.c.at - since) // step).label("slot"), (turns.c.model_calls == 0).label("no_model")
    counted = select(slot, turns.c.outcome, no_model, turns.c.ms_band, func.count(), func.sum(turns.c.tokens))
    total, series = _Tally(), [_Tally() for _ in range(steps)]
    for row in connection.execute(counted.where(within).group_by("slot", "outcome", "no_model", "ms_band")):
        total.add(*row[1:])
        series[int(row[0])].add(*row[1:])
    voted = select(feedback.c.helpful, func.count()).join_from(feedback, turns, feedback.c.id == turns.c.id)
    votes = dict(connection.execute(voted.where(within).group_by(feedback.c.helpful)).all())
    last = connection.scalar(
        select(turns.c.calibrated).where(within, turns.c.top_score.is_not(None)).order_by(turns.c.at.desc()).limit(1)
    )
    return {
        "total": total.to_dict() | {"helpful": votes.get(True, 0), "unhelpful": votes.get(False, 0)},
        "series": [{"at": since + n * step} | tally.to_dict() for n, tally in enumerate(series)],
        "calibrated": last,
    }


def _newest(since: int, *conditions: ColumnElement[bool]) -> Select[Any]:
    columns = select(turns, feedback.c.helpful, feedback.c.comment, cases.c.expect, cases.c.kind, cases.c.pages)
    joined = turns.outerjoin(feedback, feedback.c.id == turns.c.id).outerjoin(cases, cases.c.id == turns.c.id)
    return columns.select_from(joined).where(turns.c.at >= since, *conditions).order_by(turns.c.at.desc(), turns.c.id)


@dataclass(frozen=True)
class Filter:
    since: int = 0
    outcome: Outcome | None = None
    helpful: bool | None = None
    text: str = ""
    after: tuple[int, str] | None = None
    """The time and id of the last turn of the page before."""


def logged_turns(connection: Connection, wanted: Filter, limit: int) -> list[LoggedTurn]:
    conditions: list[ColumnElement[bool]] = []
    if wanted.outcome:
        conditions.append(turns.c.outcome == wanted.outcome.value)
    if wanted.helpful is not None:
        conditions.append(feedback.c.helpful == wanted.helpful)
    if text := storable(wanted.text):
        columns = (turns.c.question, feedback.c.comment)
        conditions.append(or_(*(column.icontains(text, autoescape=True) for column in columns)))
    if wanted.after:
        at, last = wanted.after
        conditions += [turns.c.at <= at, (turns.c.at < at) | (turns.c.id > storable(last))]
    return [dict(row) for row in connection.execute(_newest(wanted.since, *conditions).limit(limit)).mappings()]


def unanswered_turns(connection: Connection, since: int, limit: int) -> list[LoggedTurn]:
    """The turns that were declined or thumbed down, newest first, except those labelled as off topic."""
    failed = turns.c.outcome.in_([Outcome.DECLINED.value, SILENT]) | feedback.c.helpful.is_(False)
    wanted = _newest(since, failed, turns.c.question.is_not(None), cases.c.kind.is_distinct_from("off-topic"))
    return [dict(row) for row in connection.execute(wanted.limit(limit)).mappings()]
