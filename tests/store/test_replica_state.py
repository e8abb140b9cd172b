import asyncio
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select

from quoth.store import replica_state, tables
from quoth.store.replica_state import DatabaseCache, DatabaseCounter, RateLimit


def test_the_shelf_gives_the_newest_live_answers_of_a_key(database):
    cache_backend, long = DatabaseCache(database), "why " * 1000
    for key, question, answer, expires in [
        ("k", "a", "1", 9),
        ("k", long, "2", 9),
        ("k", "c", "3", 5),
        ("x", "d", "4", 9),
    ]:
        cache_backend.put(key, question, answer, expires)
    cache_backend.put("k", "a", "5", 9)
    assert cache_backend.recent("k", 5, 10) == [("a", "5"), (long, "2")]
    assert cache_backend.recent("k", 5, 1) == [("a", "5")]


def test_no_token_is_lost_when_many_count_at_once(database):
    counter = DatabaseCounter(database)
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(counter.add, ["2030-01-01"] * 20, [5] * 20)) == list(range(5, 101, 5))
    assert (counter.add("2030-01-01", -30), counter.add("2030-01-02", 1)) == (70, 1)


def test_limits_on_one_database_share_a_minute_and_store_no_address(database, monkeypatch):
    limits = [RateLimit(database, "ask", 3) for _ in range(2)]

    def wait(at, replica, client="192.0.2.1"):
        monkeypatch.setattr(tables, "now", lambda: at * 1000)
        return asyncio.run(limits[replica].wait(client))

    assert [wait(0, 0), wait(1, 1), wait(2, 0), wait(20, 1), wait(21, 1, "192.0.2.2"), wait(60, 1)] == [
        0,
        0,
        0,
        40,
        0,
        0,
    ]
    assert "192" not in str(database.run(lambda connection: connection.execute(select(tables.rates)).all()))


def test_the_clients_that_are_remembered_are_bounded(monkeypatch):
    monkeypatch.setattr(replica_state, "CLIENTS", 2)
    limit = RateLimit(None, "ask", 1)
    assert [bool(asyncio.run(limit.wait(client))) for client in "aabcda"] == [False, True, False, False, False, False]
