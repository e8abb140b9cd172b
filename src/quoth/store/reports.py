"""Reading the log."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Select, func, select

from quoth.core.answer import Outcome
from quoth.language.wording import wording_key
from quoth.store.labels import current_labels
from quoth.store.summaries import ANSWERS, BANDS_PER_E, Cause, Tally
from quoth.store.tables import SILENT, feedback, misses, replies, storable, tallies, turns

OUTCOMES = (*(outcome.value for outcome in Outcome), SILENT)
COMMENTS_READ = 5000
SEARCHED_AT_ONCE = 50_000
"""Of turns. No index serves a search of their text, so it is done in stretches."""
LoggedTurn = dict[str, Any]
"""A turn's columns, with its `helpful` and `comment`."""


def _percentile(tally: Tally, share: float) -> float | None:
    bands = sorted(int(name) for name in tally if name.isdigit())
    counts = [tally[str(band)] for band in bands]
    rank, reached = share * sum(counts), zip(bands, accumulate(counts), strict=True)
    return next((round(math.expm1(band / BANDS_PER_E), 1) for band, below in reached if below >= rank), None)


def _figures(tally: Tally) -> dict[str, Any]:
    return {
        "turns": sum(tally[outcome] for outcome in OUTCOMES),
        "outcomes": {outcome: tally[outcome] for outcome in OUTCOMES},
        "answered": sum(tally[outcome] for outcome in ANSWERS),
        **{name: tally[name] for name in ("without_model", "tokens", "helpful", "unhelpful")},
        "median_ms": _percentile(tally, 0.5),
        "p95_ms": _percentile(tally, 0.95),
    }


def overview(connection: Connection, since: int, step: int, steps: int) -> dict[str, Any]:
    """Totals, and the same for each step of time from `since`. Both are in whole quarters of an hour."""
    series: list[Tally] = [Counter() for _ in range(steps)]
    for at, counts in connection.execute(select(tallies).where(tallies.c.at.between(since, since + step * steps - 1))):
        series[(at - since) // step].update(counts)
    return {
        "total": _figures(sum(series, Counter())),
        "series": [{"at": since + n * step} | _figures(tally) for n, tally in enumerate(series)],
        "empty": connection.scalar(select(turns.c.id).limit(1)) is None,
    }


def _with_votes() -> Select[Any]:
    joined = turns.outerjoin(feedback, feedback.c.id == turns.c.id)
    return select(turns, feedback.c.helpful, feedback.c.comment).select_from(joined)


@dataclass(frozen=True)
class Filter:
    since: int = 0
    outcome: str | None = None
    helpful: bool | None = None
    text: str = ""
    after: tuple[int, str] | None = None
    """The time and id of the last turn of the page before."""


def _holds(connection: Connection, column: Column[str], text: str) -> ColumnElement[bool]:
    """Whether a column holds the text, in any case. Databases may fold only ASCII, so the other cases are spelled."""
    if text.isascii():
        return column.icontains(text, autoescape=True)
    letters = map(_every_case, text)
    if connection.dialect.name == "sqlite":
        glob = "".join(f"[{cases}]" if len(cases) > 1 or cases in "*?[" else cases for cases in letters)
        return column.bool_op("GLOB")(f"*{glob}*")
    return column.regexp_match("".join(f"[{cases}]" if len(cases) > 1 else re.escape(cases) for cases in letters))


def _every_case(letter: str) -> str:
    return "".join({form for form in (letter, letter.lower(), letter.upper(), letter.title()) if len(form) == 1})


def search_stretch(connection: Connection, wanted: Filter) -> Filter:
    """The filter with a later `since`, if it has a text and the period has more turns than are searched at once."""
    if not wanted.text:
        return wanted
    times = select(turns.c.at).where(turns.c.at > wanted.since).order_by(turns.c.at.desc())
    times = times.where(turns.c.at <= wanted.after[0]) if wanted.after else times
    oldest = connection.scalar(times.offset(SEARCHED_AT_ONCE).limit(1))
    return wanted if oldest is None else replace(wanted, since=oldest)


def logged_turns(connection: Connection, wanted: Filter, limit: int) -> list[LoggedTurn]:
    """The newest turns that pass the filter, each with its question's `label`."""
    conditions: list[ColumnElement[bool]] = [turns.c.at >= wanted.since]
    if wanted.outcome:
        conditions.append(turns.c.outcome == str(wanted.outcome))
    if wanted.helpful is not None:
        conditions.append(feedback.c.helpful == wanted.helpful)
    if text := unicodedata.normalize("NFC", storable(wanted.text)):
        conditions.append(_holds(connection, turns.c.question, text) | _holds(connection, feedback.c.comment, text))
    if wanted.after:
        at, last = wanted.after
        conditions += [turns.c.at <= at, (turns.c.at < at) | (turns.c.id > storable(last))]
    newest = _with_votes().where(*conditions).order_by(turns.c.at.desc(), turns.c.id).limit(limit)
    found = [dict(row) for row in connection.execute(newest).mappings()]
    wordings = [turn["question"] and wording_key(turn["question"]) for turn in found]
    labels = current_labels(connection, set(filter(None, wordings)))
    return [turn | {"label": labels.get(wording)} for turn, wording in zip(found, wordings, strict=True)]


def reply_to(connection: Connection, turn: str) -> dict[str, Any] | None:
    """What the reader was shown, if it was kept."""
    shown = select(replies.c.shown).join_from(turns, replies, replies.c.digest == turns.c.reply)
    found = connection.scalar(shown.where(turns.c.id == storable(turn)))
    return dict(found) if found else None


@dataclass(frozen=True)
class MissedWording:
    """The misses of one wording in a period."""

    key: str
    count: int
    declined: int
    unhelpful: int
    causes: Mapping[Cause, int]
    comments: Sequence[tuple[int, str]]
    """With their times, newest first."""
    turn: LoggedTurn
    """The latest."""


def missed_wordings(connection: Connection, since: int, limit: int) -> list[MissedWording]:
    """The wordings that were missed most often."""
    kinds = [misses.c.outcome == Outcome.DECLINED.value, misses.c.unhelpful]
    kinds += [misses.c.cause == "missing", misses.c.cause == "unsure"]
    count, last = func.count().label("n"), func.max(misses.c.at).label("last")
    grouped = select(misses.c.wording, count, last, *map(func.count().filter, kinds)).group_by(misses.c.wording)
    top = grouped.where(misses.c.at >= since).order_by(count.desc(), last.desc()).limit(limit).subquery()
    latest = select(func.max(misses.c.id)).where(misses.c.wording == top.c.wording, misses.c.at == top.c.last)
    ranked = select(top, latest.scalar_subquery()).order_by(top.c.n.desc(), top.c.last.desc(), top.c.wording)
    rows = connection.execute(ranked).all()
    read = connection.execute(_with_votes().where(turns.c.id.in_([row[-1] for row in rows]))).mappings()
    logged, comments, found = {turn["id"]: dict(turn) for turn in read}, _comments(connection, since), []
    for key, total, _, declined, unhelpful, missing, unsure, name in rows:
        causes: dict[Cause, int] = {"missing": missing, "unsure": unsure, "unhelpful": total - missing - unsure}
        if name in logged:
            found.append(MissedWording(key, total, declined, unhelpful, causes, comments.get(key, ()), logged[name]))
    return found


def _comments(connection: Connection, since: int) -> dict[str, list[tuple[int, str]]]:
    """The latest comments that came with a thumb down, by wording."""
    voted = select(feedback).where(feedback.c.at >= since, ~feedback.c.helpful, feedback.c.comment != "")
    latest = voted.order_by(feedback.c.at.desc()).limit(COMMENTS_READ).subquery()
    said = select(turns.c.question, latest.c.at, latest.c.comment).join(latest, latest.c.id == turns.c.id)
    found: dict[str, list[tuple[int, str]]] = {}
    for question, at, comment in connection.execute(said.order_by(latest.c.at.desc())):
        found.setdefault(wording_key(question or ""), []).append((at, comment))
    return found


def praised_turns(connection: Connection, since: int, limit: int) -> list[LoggedTurn]:
    """The latest turns whose written answer passed all its checks, and got a thumb up."""
    voted = select(turns, feedback.c.helpful, feedback.c.comment).join_from(
        feedback, turns, feedback.c.id == turns.c.id
    )
    praised = voted.where(feedback.c.at >= since, feedback.c.helpful, turns.c.checked, turns.c.question.is_not(None))
    return [dict(row) for row in connection.execute(praised.order_by(feedback.c.at.desc()).limit(limit)).mappings()]
