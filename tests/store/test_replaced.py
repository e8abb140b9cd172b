"""A SQLite file that is deleted, moved or overwritten while it is in use."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from store.rows import turn

from quoth.store.database import Database, Unavailable
from quoth.store.log_writer import write_rows
from quoth.store.reports import Filter, logged_turns

FILE = Path("data/quoth.db")
WARNING = "was deleted or replaced"


def write(database, *questions):
    database.run(partial(write_rows, rows=[turn(question) for question in questions]), 60)


def questions(file):
    with closing(sqlite3.connect(file)) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return {question for (question,) in raw.execute("SELECT question FROM quoth_turns")}


def elsewhere(code, *arguments):
    """In another process, since closing a file drops all of this one's locks on it."""
    subprocess.run([sys.executable, "-c", f"import shutil, sqlite3, sys; {code}", *arguments], check=True)


def copy_over(source):
    elsewhere("shutil.copyfile(*sys.argv[1:])", source, FILE)


@pytest.fixture
def used():
    """An open database with rows in its write-ahead log, an earlier backup of it, and another database."""
    for file, question in [(FILE, "backed up"), ("other.db", "other")]:
        with closing(Database(str(file))) as database:
            write(database, *[question] * 200)
    shutil.copy(FILE, "backup.db")
    with closing(Database(str(FILE))) as database:
        write(database, *["earlier"] * 200)
        yield database


@pytest.mark.parametrize(
    ("change", "held"),
    [
        pytest.param(FILE.unlink, set(), id="deleted"),
        pytest.param(lambda: shutil.rmtree("data"), set(), id="folder deleted"),
        pytest.param(lambda: copy_over("/dev/null"), set(), id="emptied"),
        pytest.param(lambda: Path("other.db").replace(FILE), {"other"}, id="moved over"),
        pytest.param(lambda: copy_over("other.db"), {"other"}, id="copied over"),
        pytest.param(lambda: copy_over("backup.db"), {"backed up"}, id="restored"),
        pytest.param(
            lambda: copy_over(Path(__file__).with_name("format-1.db")),
            {"Есть ли приложение?", "How do I rotate an API key?"},
            id="format 1",
        ),
    ],
)
def test_later_rows_go_to_the_file_that_has_the_name(used, change, held, caplog):
    change()
    write(used, "later")
    write(used, "last")
    assert questions(FILE) == held | {"later", "last"}
    assert caplog.text.count(WARNING) == 1
    assert FILE.stat().st_mode & 0o077 == 0


def test_a_file_that_is_moved_away_keeps_its_rows(used):
    FILE.rename("rotated.db")
    write(used, "later")
    assert (questions("rotated.db"), questions(FILE)) == ({"backed up", "earlier"}, {"later"})


def test_closing_leaves_a_restored_file_as_it_is(used):
    copy_over("backup.db")
    used.close()
    assert questions(FILE) == {"backed up"}


def test_a_write_during_which_the_file_goes_fails_so_that_it_is_repeated(used):
    with pytest.raises(Unavailable, match="being replaced"):
        used.run(lambda connection: (write_rows(connection, [turn()]), FILE.unlink()))
    write(used, "later")
    assert questions(FILE) == {"later"}


def test_what_is_no_database_is_left_alone_until_it_is_removed(used):
    Path("notes.txt").write_text("Some notes. " * 100)
    copy_over("notes.txt")
    with pytest.raises(Unavailable, match="not a database"):
        write(used, "later")
    assert FILE.read_text() == "Some notes. " * 100
    FILE.unlink()
    write(used, "later")
    assert questions(FILE) == {"later"}


def test_two_users_of_the_file_both_follow_it(used):
    with closing(Database(str(FILE))) as second:
        write(second, "earlier")
        FILE.unlink()
        for database, question in [(used, "one"), (second, "two"), (used, "three")]:
            write(database, question)
        assert questions(FILE) == {"one", "two", "three"}


@pytest.mark.parametrize("script", ["", "VACUUM;", "DELETE FROM quoth_turns WHERE question = 'none';"])
def test_another_programs_upkeep_is_no_replacement(used, script, caplog):
    elsewhere("sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])", FILE, f"{script} PRAGMA wal_checkpoint")
    write(used, "later")
    FILE.touch()
    assert len(used.run(partial(logged_turns, wanted=Filter(), limit=1000))) == 401
    assert WARNING not in caplog.text
