"""What is kept beside the log so that no report reads it whole: tallies by the quarter hour, and the misses.

Both are written in the transaction that writes their turns and votes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, select, update

from quoth.core.answer import Outcome
from quoth.language.wording import wording_key
from quoth.store.tables import QUARTER, SILENT, feedback, misses, tallies, turns, upsert

ANSWERS = (Outcome.QUOTED, Outcome.WRITTEN, Outcome.FETCHED)
UNANSWERED = (Outcome.POINTED, Outcome.DECLINED, SILENT)
BANDS_PER_E = 25
"""Bands of time are 4% wide."""
LIKELY_COVERED = 0.5
AT_ONCE = 5000

Cause = Literal["missing", "unsure", "unhelpful"]
"""Why a reader got no answer: the docs lack it, they have it and Quoth wasn't sure, or the answer didn't help."""
Tally = Counter[str]
"""Counts by name: each outcome, `without_model`, `tokens`, `helpful`, `unhelpful`, and each band of time's number."""
Fields = Mapping[Any, Any]

_COUNTED = [turns.c[name] for name in ("id", "at", "question", "outcome", "covered")]


def band(ms: float) -> int:
    return round(math.log1p(ms) * BANDS_PER_E)


def cause_of(outcome: str, covered: float | None) -> Cause:
    if outcome not in UNANSWERED:
        return "unhelpful"
    is_missing = outcome == Outcome.DECLINED or (covered is not None and covered < LIKELY_COVERED)
    return "missing" if is_missing else "unsure"


class Summaries:
    """Collects what new turns and votes change. `save` must follow, in the same transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._tallies: dict[int, Tally] = defaultdict(Counter)

    def count_turns(self, new: Sequence[Fields]) -> None:
        for turn in new:
            tally, outcome = self._tally_of(turn), turn["outcome"]
            tally[outcome] += 1
            tally["tokens"] += turn["tokens"]
            tally["without_model"] += outcome in ANSWERS and not turn["model_calls"]
            if outcome not in (Outcome.GREETED, Outcome.BLOCKED):  # They take no time, and would flatter the rest.
                tally[str(turn["ms_band"])] += 1
        self._add_misses((turn for turn in new if turn["outcome"] in UNANSWERED), unhelpful=False)

    def count_votes(self, ids: Sequence[str] | None = None) -> int:
        """Counts some new or changed votes whose turn has arrived, among `ids` if given. Returns how many."""
        due = select(*_COUNTED, feedback.c.helpful, feedback.c.counted).join(feedback, feedback.c.id == turns.c.id)
        due = due.where(feedback.c.counted.is_distinct_from(feedback.c.helpful)).limit(AT_ONCE)
        due = due if ids is None else due.where(feedback.c.id.in_(ids))
        # A vote that another replica holds is left to that one, or to the next round of pruning.
        votes = self._connection.execute(due.with_for_update(of=feedback, skip_locked=True)).mappings().all()
        for vote in votes:
            self._tally_of(vote)["helpful" if vote["helpful"] else "unhelpful"] += 1
            if vote["counted"] is not None:
                self._tally_of(vote)["helpful" if vote["counted"] else "unhelpful"] -= 1
        for vote in (vote for vote in votes if vote["counted"] is False and vote["question"] is not None):
            own = (misses.c.wording == wording_key(vote["question"]), misses.c.at == vote["at"])
            self._connection.execute(delete(misses).where(*own, misses.c.id == vote["id"]))
            self._add_misses([vote] if vote["outcome"] in UNANSWERED else [], unhelpful=False)
        self._add_misses((vote for vote in votes if not vote["helpful"]), unhelpful=True)
        if votes:
            settled = feedback.c.id.in_([vote["id"] for vote in votes])
            self._connection.execute(update(feedback).where(settled).values(counted=feedback.c.helpful))
        return len(votes)

    def save(self) -> None:
        # Replicas that lock rows in the same order can't deadlock.
        quarters, connection = sorted(self._tallies), self._connection
        for some in (quarters[start : start + AT_ONCE] for start in range(0, len(quarters), AT_ONCE)):
            connection.execute(upsert(connection, tallies), [{"at": at, "counts": {}} for at in some])
            held = select(tallies).where(tallies.c.at.in_(some)).order_by(tallies.c.at).with_for_update()
            for at, counts in connection.execute(held):
                self._tallies[at].update(counts)
            sums = [{"quarter": at, "counts": dict(+self._tallies.pop(at))} for at in some]
            connection.execute(update(tallies).where(tallies.c.at == bindparam("quarter")), sums)

    def _tally_of(self, turn: Fields) -> Tally:
        return self._tallies[turn["at"] - turn["at"] % QUARTER]

    def _add_misses(self, missed: Iterable[Fields], *, unhelpful: bool) -> None:
        rows = [
            {"wording": wording_key(turn["question"]), "cause": cause_of(turn["outcome"], turn["covered"])}
            | {"at": turn["at"], "id": turn["id"], "outcome": turn["outcome"], "unhelpful": unhelpful}
            for turn in missed
            if turn["question"] is not None
        ]
        if rows:
            self._connection.execute(upsert(self._connection, misses, {"unhelpful": unhelpful}), rows)


def summarize_log(connection: Connection) -> None:
    """Makes the summaries of a log that has none."""
    summaries, columns = Summaries(connection), select(*_COUNTED, turns.c.tokens, turns.c.model_calls, turns.c.ms_band)
    for batch in connection.execute(columns.execution_options(yield_per=AT_ONCE)).mappings().partitions():
        summaries.count_turns(batch)
    while summaries.count_votes():
        pass
    summaries.save()
