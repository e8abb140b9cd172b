"""The steps from an empty database to today's tables. A released step never changes: add another."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from sqlalchemy import JSON, BigInteger, Boolean, Column, Connection, Double, Integer, Text, text

from quoth.core.errors import QuothError
from quoth.language.wording import wording_key
from quoth.store.summaries import summarize_log

if TYPE_CHECKING:
    from alembic.operations import Operations

ADVISORY_LOCK = int.from_bytes(b"quoth")


def _first_tables(op: "Operations") -> None:
    op.create_table(
        "quoth_turns",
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
        Column("ms_band", Integer, nullable=False),
        Column("index_version", Text, nullable=False),
    )
    op.create_table(
        "quoth_feedback",
        Column("id", Text, primary_key=True),
        Column("at", BigInteger, nullable=False, index=True),
        Column("helpful", Boolean, nullable=False),
        Column("comment", Text, nullable=False),
    )
    op.create_table(
        "quoth_cases",
        Column("id", Text, primary_key=True),
        Column("at", BigInteger, nullable=False),
        Column("question", Text, nullable=False),
        Column("expect", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("pages", JSON, nullable=False),
    )
    op.create_table(
        "quoth_answers",
        Column("key", Text, primary_key=True),
        Column("digest", Text, primary_key=True),
        Column("question", Text, nullable=False),
        Column("answer", Text, nullable=False),
        Column("expires", BigInteger, nullable=False, index=True),
        Column("stored_ns", BigInteger, nullable=False),
    )
    op.create_table("quoth_tokens", Column("day", Text, primary_key=True), Column("total", BigInteger, nullable=False))
    op.create_table(
        "quoth_rates",
        Column("key", Text, primary_key=True),
        Column("hits", Integer, nullable=False),
        Column("expires", BigInteger, nullable=False),
    )
    op.create_table("quoth_secrets", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))


def _replies_summaries_and_mends(op: "Operations") -> None:
    for column in (Column("covered", Double), Column("checked", Boolean), Column("reply", Text)):
        op.add_column("quoth_turns", column)
    op.add_column("quoth_feedback", Column("counted", Boolean))
    for column in (Column("wording", Text, index=True), Column("sections", JSON), Column("best", JSON)):
        op.add_column("quoth_cases", column)
    op.create_table(
        "quoth_replies",
        Column("digest", Text, primary_key=True),
        Column("at", BigInteger, nullable=False, index=True),
        Column("shown", JSON, nullable=False),
    )
    op.create_table(
        "quoth_tallies",
        Column("at", BigInteger, primary_key=True, autoincrement=False),
        Column("counts", JSON, nullable=False),
    )
    op.create_table(
        "quoth_misses",
        Column("wording", Text, primary_key=True),
        Column("at", BigInteger, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("outcome", Text, nullable=False),
        Column("cause", Text, nullable=False),
        Column("unhelpful", Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "quoth_dismissals", Column("shelf", Text, primary_key=True), Column("wording", Text, primary_key=True)
    )
    connection = op.get_bind()
    for name, question in connection.execute(text("SELECT id, question FROM quoth_cases WHERE question <> ''")).all():
        keyed = text("UPDATE quoth_cases SET wording = :wording WHERE id = :id")
        connection.execute(keyed, {"wording": wording_key(question), "id": name})


STEPS: tuple[Callable[["Operations"], None], ...] = (_first_tables, _replies_summaries_and_mends)


def migrate(connection: Connection) -> None:
    """Runs the missing steps in one transaction, under a lock, so that replicas can start together."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": ADVISORY_LOCK})
    connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS quoth_schema (version INTEGER PRIMARY KEY)")
    done = connection.scalar(text("SELECT max(version) FROM quoth_schema")) or 0
    if done > len(STEPS):
        raise QuothError(
            f"The database has format {done}, and this Quoth knows up to {len(STEPS)}. "
            "Upgrade Quoth, or set `database` to another."
        )
    for version, step in enumerate(STEPS[done:], done + 1):
        from alembic.migration import MigrationContext
        from alembic.operations import Operations

        step(Operations(MigrationContext.configure(connection)))
        connection.execute(text("INSERT INTO quoth_schema VALUES (:version)"), {"version": version})
    if done == 1:  # After the last step, since this is today's code on today's tables.
        summarize_log(connection)
