"""Writing the log. Rows go in batches, and wait in memory while the database is out."""

import asyncio
import hashlib
import json
import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import Connection, case, delete, select

from quoth.store import tables
from quoth.store.database import Database, Unavailable
from quoth.store.summaries import AT_ONCE, Summaries, band
from quoth.store.tables import DAY, QUARTER, answers, feedback, misses, rates, replies, storable, tallies, turns, upsert

log = logging.getLogger(__name__)

BATCH = 500
BACKLOG = 100_000
WAIT_SECONDS = 0.5
RETRY_SECONDS = 0.5
CLOSING_SECONDS = 8
PRUNED_AT_ONCE = 5000


@dataclass(frozen=True, slots=True)
class TurnRow:
    id: str
    at: int
    channel: str
    question: str | None
    context: list[str]
    """Which of `history`, `selection` and `scope` came with the question."""
    outcome: str
    reason: str | None
    top_score: float | None
    confidence: float
    calibrated: bool
    sources: list[dict[str, str]]
    closest: list[dict[str, str]]
    model_calls: int
    tokens: int
    ms: float
    index_version: str
    covered: float | None = None
    """The gate's chance that the docs answer it."""
    checked: bool = False
    """Whether it is a whole written answer that passed all its checks."""
    reply: dict[str, Any] | None = None
    """What the reader was shown."""


@dataclass(frozen=True, slots=True)
class FeedbackRow:
    id: str
    at: int
    helpful: bool
    comment: str


LogRow = TurnRow | FeedbackRow


@dataclass(frozen=True, slots=True)
class _PendingRow:
    row: LogRow
    since: float
    written: Future[None] | None


class LogWriter:
    """Queues turns and feedback, and writes them from a thread of its own."""

    def __init__(self, database: Database) -> None:
        self.lost = 0
        self._database = database
        self._waiting: deque[_PendingRow] = deque()
        self._changed = threading.Condition()
        self._closed = threading.Event()
        threading.Thread(target=self._drain, name="log-writer", daemon=True).start()

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    async def add(self, row: LogRow) -> None:
        """Queues a row. Unless the log is behind, it briefly awaits the commit, so that a kill loses nothing."""
        now = time.monotonic()
        with self._changed:
            if self.backlog >= BACKLOG:
                self.lost += 1
                if self.lost % 1000 == 1:
                    log.error("%d log rows wait for the database, so newer ones are lost.", BACKLOG)
                return
            behind = self._waiting and now - self._waiting[0].since >= WAIT_SECONDS
            written: Future[None] | None = None if behind else Future()
            self._waiting.append(_PendingRow(row, now, written))
            self._changed.notify_all()
        if written:
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.wrap_future(written), WAIT_SECONDS)

    def flush(self, seconds: float) -> bool:
        """Waits for the backlog to be written, and says whether it was in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting, seconds)

    def close(self) -> None:
        """Writes the backlog for as long as rows keep going in, then stops the thread."""
        before = self.backlog
        while not self.flush(CLOSING_SECONDS) and self.backlog < before:
            before = self.backlog
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
        if self.backlog:
            log.error("%d log rows are lost: the database %s did not take them.", self.backlog, self._database.name)

    def _drain(self) -> None:
        failing = False
        while batch := self._next_batch():
            try:
                self._write(batch)
            except Unavailable as error:
                if not failing:
                    log.warning("%s The log waits in memory meanwhile.", error)
                failing = True
                self._closed.wait(RETRY_SECONDS)
                continue
            if failing:
                log.warning("The database is back, and the log is being written.")
            failing = False
            with self._changed:
                for _ in batch:
                    written = self._waiting.popleft().written
                    if written and written.set_running_or_notify_cancel():
                        written.set_result(None)
                self._changed.notify_all()

    def _next_batch(self) -> list[LogRow]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed.is_set())
            return [] if self._closed.is_set() else [waiting.row for waiting in islice(self._waiting, BATCH)]

    def _write(self, batch: list[LogRow]) -> None:
        """Writes a batch. On a bad row it halves the batch, so that only that row is lost."""
        try:
            self._database.run(partial(write_rows, rows=batch))
        except Unavailable:
            raise
        except Exception as error:  # noqa: BLE001 - nothing may end the thread that writes the log
            if len(batch) == 1:
                self.lost += 1
                log.error("A log row is lost. %s", error)
            else:
                self._write(batch[: len(batch) // 2])
                self._write(batch[len(batch) // 2 :])


def _values(row: LogRow) -> dict[str, Any]:
    fields = {name: getattr(row, name) for name in row.__slots__}
    return {name: storable(value) if isinstance(value, str) else value for name, value in fields.items()}


def write_rows(connection: Connection, rows: Sequence[LogRow]) -> None:
    """Stores the rows. It is safe to repeat, as after a lost commit reply."""
    # Replicas that lock rows in the same order can't deadlock.
    summaries, turn_rows = Summaries(connection), [row for row in rows if isinstance(row, TurnRow)]
    if turn_rows:
        digests = _write_replies(connection, turn_rows)
        given = {row.id: _values(row) | {"ms_band": band(row.ms), "reply": digests.get(row.id)} for row in turn_rows}
        new = connection.scalars(upsert(connection, turns).returning(turns.c.id), list(given.values())).all()
        summaries.count_turns([given[name] for name in new])
    for vote in sorted((row for row in rows if isinstance(row, FeedbackRow)), key=lambda row: row.id):
        _write_vote(connection, vote)
    summaries.count_votes([row.id for row in rows])
    summaries.save()


def _write_replies(connection: Connection, rows: Sequence[TurnRow]) -> dict[str, str]:
    """Stores each distinct reply, and returns the digest of each turn's."""
    digests, distinct = {}, {}
    for row in sorted((row for row in rows if row.reply), key=lambda row: row.at):
        digests[row.id] = digest = hashlib.sha256(json.dumps(row.reply).encode()).hexdigest()[:32]
        distinct[digest] = {"digest": digest, "at": row.at, "shown": row.reply}
    if distinct:
        shown_at = upsert(connection, replies).excluded.at
        renewed = upsert(connection, replies, {"at": shown_at}, replies.c.at < shown_at)
        connection.execute(renewed, [distinct[digest] for digest in sorted(distinct)])
    return digests


def _write_vote(connection: Connection, vote: FeedbackRow) -> None:
    """The later thumb on a turn stands, and so does the later comment. A thumb alone leaves the comment."""
    values, is_later = _values(vote), feedback.c.at <= vote.at
    changes = {name: case((is_later, values[name]), else_=feedback.c[name]) for name in ("at", "helpful")}
    if vote.comment:
        changes["comment"] = case((is_later | (feedback.c.comment == ""), values["comment"]), else_=feedback.c.comment)
    connection.execute(upsert(connection, feedback, changes).values(values))


def count_late_votes(connection: Connection) -> bool:
    """Counts votes that one replica wrote while another was writing their turn, and says whether more are left."""
    summaries = Summaries(connection)
    counted = summaries.count_votes()
    summaries.save()
    return counted == AT_ONCE


def prune(connection: Connection, days: int) -> bool:
    """Deletes some of what has expired, and any unscreened answers, and says whether more is left."""
    now = tables.now()
    connection.execute(delete(rates).where(rates.c.expires <= now))
    connection.execute(
        delete(answers).where((answers.c.expires <= now) | ~answers.c.digest.startswith(tables.SCREENED))
    )
    if not days:
        return False
    cutoff = now - days * DAY
    oldest = select(turns.c.id, turns.c.at).where(turns.c.at < cutoff).order_by(turns.c.at).limit(PRUNED_AT_ONCE)
    old = dict(connection.execute(oldest).all())
    if old:
        connection.execute(delete(misses).where(misses.c.at <= max(old.values())))
        connection.execute(delete(replies).where(replies.c.at <= max(old.values())))
    connection.execute(delete(feedback).where(feedback.c.id.in_(old) | (feedback.c.at < cutoff)))
    connection.execute(delete(turns).where(turns.c.id.in_(old)))
    connection.execute(delete(tallies).where(tallies.c.at <= cutoff - QUARTER))
    return len(old) == PRUNED_AT_ONCE
