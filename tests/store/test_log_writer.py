import asyncio
import random
import statistics
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from functools import partial

import pytest
from sqlalchemy import func, insert, select
from store.rows import turn, vote

from quoth.core.answer import Outcome
from quoth.store import log_writer, tables
from quoth.store.cases import labelled
from quoth.store.database import Database
from quoth.store.labels import label
from quoth.store.log_writer import LogWriter, count_late_votes, prune, write_rows
from quoth.store.reports import Filter, logged_turns, missed_wordings, overview, reply_to


def write(database, *rows):
    database.run(partial(write_rows, rows=rows), 60)


def read(database, **wanted):
    return database.run(partial(logged_turns, wanted=Filter(**wanted), limit=1000))


def add(log, *rows):
    async def together():
        await asyncio.gather(*map(log.add, rows))

    asyncio.run(together())


def test_a_row_is_committed_by_the_time_that_it_is_added(database, monkeypatch):
    monkeypatch.setattr(log_writer, "WAIT_SECONDS", 60)
    with closing(LogWriter(database)) as log:
        add(log, *(turn("a\0b 😀") for _ in range(30)))
        assert [row["question"] for row in read(database)] == ["a\ufffdb 😀"] * 30


def test_a_row_that_can_never_be_stored_holds_up_no_other(database):
    with closing(LogWriter(database)) as log:
        add(log, turn(), turn(tokens=2**70), turn(ms=-5), turn())
        assert log.flush(60)
    assert (len(read(database)), log.lost) == (2, 2)


def test_the_backlog_is_bounded_and_losses_are_told(tmp_path, monkeypatch, caplog):
    for name, value in {"BACKLOG": 2, "WAIT_SECONDS": 0, "CLOSING_SECONDS": 0.05}.items():
        monkeypatch.setattr(log_writer, name, value)
    stuck = threading.Event()
    monkeypatch.setattr(log_writer, "write_rows", lambda *_, **__: stuck.wait())
    with closing(Database(str(tmp_path / "quoth.db"))) as database, closing(LogWriter(database)) as log:
        add(log, turn(), turn(), turn())
    assert (log.backlog, log.lost) == (2, 1)
    assert "newer ones are lost" in caplog.text and "2 log rows are lost" in caplog.text
    stuck.set()


def test_writes_may_repeat_and_come_in_any_order(database):
    row = turn()
    write(database, vote(row, False, "later", later=5))
    write(database, row, vote(row, True))
    write(database, row)
    assert [(found["helpful"], found["comment"]) for found in read(database)] == [(False, "later")]


def test_pruning_takes_old_turns_with_their_feedback_and_leaves_cases(database, monkeypatch):
    monkeypatch.setattr(log_writer, "PRUNED_AT_ONCE", 2)
    old, new = (
        [turn(at=tables.now() - 3 * tables.DAY, reply={"text": f"{n}"}) for n in range(3)],
        turn(reply={"text": "0"}),
    )
    write(database, *old, new, vote(old[0], True, later=3 * tables.DAY))
    database.run(partial(label, turn=asdict(old[0]), verdict="not-covered"))
    assert not database.run(partial(prune, days=0)) and len(read(database)) == 4
    assert [database.run(partial(prune, days=2)) for _ in range(2)] == [True, False]
    assert [row["id"] for row in read(database)] == [new.id]
    kept = (tables.feedback, tables.replies, tables.misses, tables.tallies)
    assert [database.run(lambda log, own=own: log.scalar(select(func.count()).select_from(own))) for own in kept] == [
        0,
        1,
        1,
        1,
    ]
    assert database.run(partial(reply_to, turn=new.id)) == {"text": "0"}
    assert [(case["expect"], case["kind"]) for case in database.run(labelled)] == [("decline", "near-topic")]


def test_filters_take_their_text_literally(database):
    sure, other = turn("100% sure?", "quoted"), turn("100 or so")
    write(database, sure, other, vote(other, False, "It's_wrong"))
    for wanted, row in [({"text": "0% S"}, sure), ({"text": "'s_"}, other), ({"outcome": Outcome.QUOTED}, sure)]:
        assert [found["id"] for found in read(database, **wanted)] == [row.id]
    assert [len(read(database, **wanted)) for wanted in ({"helpful": False}, {"text": "\0"})] == [1, 0]


def test_the_overview_agrees_with_counting_by_hand(database):
    chance, start = random.Random(3), tables.now() // tables.HOUR * tables.HOUR

    def any_turn():
        outcome, calls = chance.choice(["quoted", "written", "declined"]), chance.randrange(2)
        at, ms = start + chance.randrange(-tables.HOUR, 4 * tables.HOUR), chance.lognormvariate(5, 1)
        return turn("q", outcome, at=at, ms=ms, model_calls=calls, tokens=900 * calls)

    rows = [any_turn() for _ in range(600)]
    write(database, *rows[:400], turn("hi", "greeted", at=start + 3 * tables.HOUR))
    write(database, *rows[300:])
    found = database.run(partial(overview, since=start, step=tables.HOUR, steps=3))
    for step, length in [
        *((step, tables.HOUR) for step in found["series"]),
        (found["total"] | {"at": start}, 3 * tables.HOUR),
    ]:
        own = [row for row in rows if 0 <= row.at - step["at"] < length]
        assert (step["turns"], step["tokens"]) == (len(own), sum(row.tokens for row in own))
        assert step["without_model"] == sum(row.outcome != "declined" and not row.model_calls for row in own)
        assert step["median_ms"] == pytest.approx(statistics.median_low(row.ms for row in own), rel=0.025)


def test_a_thumb_alone_leaves_the_comment(database):
    row = turn()
    write(database, row, vote(row, False, later=9))
    for given, kept in [
        (vote(row, False, "It came late", later=5), (False, "It came late")),
        (vote(row, False, later=10), (False, "It came late")),
        (vote(row, True, later=11), (True, "It came late")),
        (vote(row, True, "Better", later=12), (True, "Better")),
        (vote(row, False, "Older", later=1), (True, "Better")),
    ]:
        write(database, given)
        assert [(found["helpful"], found["comment"]) for found in read(database)] == [kept]


def test_a_search_ignores_case_in_any_alphabet(database):
    asked = ["Über [uns]? 5*", "ПРИЛОЖЕНИЕ.", "uber"]
    write(database, *map(turn, asked))
    for text in ("über", "ÜBER [UNS]? 5*", "u\u0308ber", "приложение."):
        assert [row["question"] for row in read(database, text=text)] == [asked[text.startswith("п")]]
    assert [read(database, text=text) for text in ("ü*5", "ü?er", "ü.er", "ü[b]", "ü(\\")] == [[]] * 5


def summed_up(database):
    total = database.run(partial(overview, since=0, step=1 << 50, steps=1))["total"]
    missed = database.run(partial(missed_wordings, since=0, limit=99))
    return (
        total["turns"],
        total["helpful"],
        total["unhelpful"],
        sum(w.count for w in missed),
        sum(w.unhelpful for w in missed),
    )


def test_the_summaries_follow_votes_that_change_repeat_and_race(database):
    chance = random.Random(5)
    rows = [turn(f"q{n % 7}", chance.choice(["quoted", "pointed"]), at=tables.now() - n * 99_999) for n in range(40)]
    votes = [vote(chance.choice(rows), chance.random() < 0.5, later=n) for n in range(60)]
    arriving = chance.sample([*rows, *votes] * 2, 200)
    with ThreadPoolExecutor(4) as replicas:
        list(replicas.map(lambda at: write(database, *arriving[at : at + 10]), range(0, 200, 10)))
    database.run(count_late_votes)
    last = {each.id: each.helpful for each in votes}
    down = sum(not helpful for helpful in last.values())
    missed = sum(row.outcome == "pointed" or last.get(row.id) is False for row in rows)
    assert summed_up(database) == (40, len(last) - down, down, missed, down)


def test_a_vote_that_no_write_saw_with_its_turn_is_counted_later(database):
    row = turn(outcome="quoted")
    write(database, row)
    database.run(lambda log: log.execute(insert(tables.feedback).values(asdict(vote(row, False)))).close())
    database.run(count_late_votes)
    assert summed_up(database) == (1, 0, 1, 1, 1)
