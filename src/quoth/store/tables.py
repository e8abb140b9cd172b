"""The tables as they are today. Times are milliseconds since the epoch.

A new column also needs a step in migrations.py and, in `turns`, a field of `TurnRow` in log_writer.py.
"""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Connection, Double, Integer, MetaData, Table, Text
from sqlalchemy.dialects import postgresql, sqlite

QUARTER = 900_000
"""Of an hour. Every time zone's day starts on one."""
HOUR = 4 * QUARTER
DAY = 24 * HOUR
SILENT = "silent"
"""The outcome of an overheard question that wasn't quoted, so that nothing was shown."""
SCREENED = "screened:"
"""Starts the digest of a cached answer that was screened for private text. An older Quoth's rows lack it."""

metadata = MetaData()

turns = Table(
    "quoth_turns",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", BigInteger, nullable=False, index=True),
    Column("channel", Text, nullable=False),
    Column("question", Text),
    Column("context", JSON, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("reason", Text),
    Column("top_score", Double),
    Column("confidence", Double, nullable=False),
    Column("calibrated", Boolean, nullable=False),
    Column("sources", JSON, nullable=False),
    Column("closest", JSON, nullable=False),
    Column("model_calls", Integer, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("ms", Double, nullable=False),
    # `ms` on a coarse logarithmic scale, so that any database can count its way to a percentile.
    Column("ms_band", Integer, nullable=False),
    Column("index_version", Text, nullable=False),
    Column("covered", Double),
    Column("checked", Boolean),
    Column("reply", Text),
)

# A reply is stored once, under its hash, however many readers were shown it. `at` is when the last one was.
replies = Table(
    "quoth_replies",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("at", BigInteger, nullable=False, index=True),
    Column("shown", JSON, nullable=False),
)

tallies = Table(
    "quoth_tallies",
    metadata,
    Column("at", BigInteger, primary_key=True, autoincrement=False),
    Column("counts", JSON, nullable=False),
)

# The turns that went unanswered or got a thumb down, in the order in which the gaps count them.
misses = Table(
    "quoth_misses",
    metadata,
    Column("wording", Text, primary_key=True),
    Column("at", BigInteger, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("outcome", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("unhelpful", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# No foreign key: feedback may reach one replica before another has written the turn.
feedback = Table(
    "quoth_feedback",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", BigInteger, nullable=False, index=True),
    Column("helpful", Boolean, nullable=False),
    Column("comment", Text, nullable=False),
    # The value of `helpful` that the tallies and the misses hold, if any.
    Column("counted", Boolean),
)

cases = Table(
    "quoth_cases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("question", Text, nullable=False),
    Column("expect", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("pages", JSON, nullable=False),
    Column("wording", Text, index=True),
    # The sections that answer it, each with the digest that its text had when the owner said so.
    Column("sections", JSON),
    # The best that readers have got for the question since it was labelled.
    Column("best", JSON),
)

dismissals = Table(
    "quoth_dismissals",
    metadata,
    Column("shelf", Text, primary_key=True),
    Column("wording", Text, primary_key=True),
)

answers = Table(
    "quoth_answers",
    metadata,
    Column("key", Text, primary_key=True),
    # PostgreSQL can't index a long question, so its hash stands in.
    Column("digest", Text, primary_key=True),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("expires", BigInteger, nullable=False, index=True),
    Column("stored_ns", BigInteger, nullable=False),
)

spent = Table(
    "quoth_tokens",
    metadata,
    Column("day", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

rates = Table(
    "quoth_rates",
    metadata,
    Column("key", Text, primary_key=True),
    Column("hits", Integer, nullable=False),
    Column("expires", BigInteger, nullable=False),
)

secrets = Table(
    "quoth_secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)


def now() -> int:
    return time.time_ns() // 1_000_000


def upsert(
    connection: Connection, table: Table, update: Mapping[str, Any] | None = None, where: Any = None
) -> postgresql.Insert | sqlite.Insert:
    """An insert that, if the primary key is taken, applies `update` to that row, or else does nothing."""
    insert = postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)
    if update is None:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=update, where=where)


def storable(text: str) -> str:
    """The text with each NUL replaced, since PostgreSQL can't hold one."""
    return text.replace("\0", "\ufffd")
