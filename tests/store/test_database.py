import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Column, MetaData, Text, create_engine, inspect, text
from store.rows import turn
from support.needs import free_port

from quoth.core.errors import UsageError
from quoth.store import migrations, tables
from quoth.store.cases import labelled
from quoth.store.database import Database, Unavailable
from quoth.store.labels import current_labels, unlabel
from quoth.store.log_writer import write_rows
from quoth.store.replica_state import DatabaseCache, DatabaseCounter, signing_secret
from quoth.store.reports import Filter, logged_turns, missed_wordings, overview

everything = partial(logged_turns, wanted=Filter(), limit=100)


def differences(connection):
    found = compare_metadata(MigrationContext.configure(connection), tables.metadata)
    return [change for change in found if getattr(change[1], "name", "") != "quoth_schema"]


def test_the_migrations_give_todays_tables(database):
    assert database.run(differences, 60) == []


def test_replicas_that_start_together_migrate_once_and_agree_on_a_secret(location):
    def start(_):
        with closing(Database(location)) as database:
            return database.run(signing_secret, 60)

    with ThreadPoolExecutor(6) as threads:
        [secret] = set(threads.map(start, range(6)))
    assert len(secret) == 32


def test_a_later_step_keeps_the_rows_and_a_failed_one_changes_nothing(database, location, monkeypatch):
    def add_column(op):
        op.add_column("quoth_turns", Column("later", Text))

    def columns(connection):
        return [column["name"] for column in inspect(connection).get_columns("quoth_turns")]

    database.run(partial(write_rows, rows=[turn()]))
    steps = migrations.STEPS
    monkeypatch.setattr(migrations, "STEPS", (*steps, add_column, lambda op: op.execute("nonsense")))
    with closing(Database(location)) as newer:
        with pytest.raises(Unavailable):
            newer.run(columns)
        assert "later" not in database.run(columns)
        monkeypatch.setattr(migrations, "STEPS", (*steps, add_column))
        assert "later" in newer.run(columns) and len(newer.run(everything)) == 1
    monkeypatch.setattr(migrations, "STEPS", steps)
    with closing(Database(location)) as older, pytest.raises(Unavailable, match="Upgrade Quoth"):
        older.run(everything)


def test_a_query_stops_at_its_deadline(database, monkeypatch):
    monkeypatch.setattr("quoth.store.database.PATIENT_SECONDS", 0.1)
    ended = threading.Event()
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"

    def report(connection):
        try:
            connection.scalar(text(endless))
        finally:
            ended.set()

    with pytest.raises(Unavailable):
        database.run(report, 1)
    assert ended.wait(20)


def test_a_database_of_format_1_always_opens(tmp_path):
    """The fixture is never made again: it stands for the files that owners have."""
    (tmp_path / "quoth.db").write_bytes(Path(__file__).with_name("format-1.db").read_bytes())
    with closing(sqlite3.connect(tmp_path / "quoth.db")) as raw:
        assert raw.execute("SELECT version FROM quoth_schema").fetchall() == [(1,)]
    with closing(Database("quoth.db")) as database:
        assert database.run(differences, 60) == []
        assert [(row["question"], row["outcome"], row["comment"]) for row in database.run(everything)] == [
            ("Есть ли приложение?", "declined", None),
            ("How do I rotate an API key?", "quoted", "Thanks"),
        ]
        assert [(case["expect"], case["pages"]) for case in database.run(labelled)] == [("answer", ["account/keys.md"])]
        assert database.run(signing_secret) == bytes(32)
        assert database.run(lambda connection: connection.scalar(text("SELECT total FROM quoth_tokens"))) == 120
        assert database.run(lambda connection: connection.scalar(text("SELECT answer FROM quoth_answers"))) == "{}"
        database.run(partial(write_rows, rows=[turn()]))


def test_a_log_of_format_1_is_migrated_with_its_figures_gaps_and_labels(location, monkeypatch):
    released, rows = create_engine(f"sqlite:///file:{Path(__file__).with_name('format-1.db')}?immutable=1&uri=true"), {}
    (layout := MetaData()).reflect(released)
    with released.connect() as connection:
        for name in ("quoth_turns", "quoth_feedback", "quoth_cases"):
            rows[name] = [dict(row) for row in connection.execute(layout.tables[name].select()).mappings()]
    released.dispose()
    quoted = next(row for row in rows["quoth_turns"] if row["outcome"] == "quoted")
    rows["quoth_turns"] += [quoted | {"id": "a" * 32, "outcome": "pointed"}, quoted | {"id": "b" * 32}]
    rows["quoth_feedback"].append({"id": "b" * 32, "at": quoted["at"], "helpful": False, "comment": "No"})
    rows["quoth_cases"].append(rows["quoth_cases"][0] | {"id": "b" * 32, "at": 1, "expect": "escalate"})
    with monkeypatch.context() as then:
        then.setattr(migrations, "STEPS", migrations.STEPS[:1])
        then.setattr(migrations, "summarize_log", lambda _: None)
        with closing(Database(location)) as old:
            old.run(lambda log: [log.execute(layout.tables[name].insert(), rows[name]).close() for name in rows], 60)
    with closing(Database(location)) as database:
        assert database.run(differences, 60) == []
        total = database.run(partial(overview, since=0, step=1 << 50, steps=1))["total"]
        assert (total["turns"], total["answered"], total["helpful"], total["unhelpful"]) == (4, 2, 1, 1)
        missed = database.run(partial(missed_wordings, since=0, limit=9))
        assert [(each.turn["question"], each.count, each.unhelpful) for each in missed] == [
            (quoted["question"], 2, 1),
            ("Есть ли приложение?", 1, 0),
        ]
        [(wording, label)] = database.run(current_labels).items()
        assert (wording, label["expect"], label["sections"]) == (missed[0].key, "answer", [])
        database.run(partial(unlabel, wording=wording))
        assert database.run(labelled) == []


def test_work_past_its_deadline_is_rolled_back(database):
    late, workers = threading.Event(), []

    def slow(connection):
        workers.append(threading.current_thread())
        write_rows(connection, [turn()])
        late.wait()

    with pytest.raises(Unavailable, match="no answer"):
        database.run(slow, 0.2)
    late.set()
    for worker in workers:
        worker.join()
    assert database.run(everything) == []


def test_a_file_that_is_no_database_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "notes.txt").write_text("Some notes. " * 100)
    with closing(Database("notes.txt")) as database, pytest.raises(Unavailable, match=r"notes\.txt.*not a database"):
        database.run(everything)
    assert (tmp_path / "notes.txt").read_text() == "Some notes. " * 100


def test_no_message_holds_the_password():
    for wrong in ("mysql://me:hunter2@127.0.0.1/db", "postgresql://me:hunter2@127.0.0.1:port/db"):
        with pytest.raises(UsageError) as caught:
            Database(wrong)
        assert "hunter2" not in str(caught.value)
    with closing(Database(f"postgres://me:hunter2@127.0.0.1:{free_port()}/db")) as database:
        with pytest.raises(Unavailable, match=r"127\.0\.0\.1/db") as caught:
            database.run(everything)
        assert "hunter2" not in str(caught.value)
        assert DatabaseCache(database).recent("key", 0, 1) == []
        with pytest.raises(Unavailable, match="is out"):
            DatabaseCounter(database).add("2030-01-01", 1)
