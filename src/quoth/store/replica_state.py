"""What replicas hold in common while they answer: a secret, cached answers, the day's tokens, rate counters."""

import hashlib
import math
import os
import time
from collections import OrderedDict
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection, case, select

from quoth.store import tables
from quoth.store.database import Database, Unavailable
from quoth.store.tables import answers, rates, secrets, spent, storable, upsert

WINDOW = 60_000
CLIENTS = 100_000
KEY_DIGITS = 6
"""So few that hundreds of IPv4 addresses share each key, and none can be worked out from it."""


def signing_secret(connection: Connection) -> bytes:
    """The key that signs conversations. The first replica that asks makes it."""
    connection.execute(upsert(connection, secrets).values(name="state", value=os.urandom(32).hex()))
    return bytes.fromhex(connection.execute(select(secrets.c.value).where(secrets.c.name == "state")).scalar_one())


class DatabaseCache:
    """A `CacheBackend` in the database. An outage counts as a miss."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: str, question: str, answer: str, expires: float) -> None:
        names = {"key": key, "digest": tables.SCREENED + hashlib.sha256(question.encode()).hexdigest()}
        values = {"answer": answer, "expires": int(expires * 1000), "stored_ns": time.time_ns()}
        row = names | values | {"question": storable(question)}
        with suppress(Unavailable), self._database.for_turn() as seconds:
            self._database.run(lambda db: db.execute(upsert(db, answers, values).values(row)).close(), seconds)

    def recent(self, key: str, now: float, limit: int) -> list[tuple[str, str]]:
        live = select(answers.c.question, answers.c.answer).where(
            answers.c.key == key, answers.c.expires > int(now * 1000)
        )
        newest = live.order_by(answers.c.stored_ns.desc()).limit(limit)
        with suppress(Unavailable), self._database.for_turn() as seconds:
            return self._database.run(lambda connection: [(q, a) for q, a in connection.execute(newest)], seconds)
        return []


class DatabaseCounter:
    """A `TokenCounter` in the database."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, day: str, tokens: int) -> int:
        def write(connection: Connection) -> int:
            update = upsert(connection, spent, {"total": spent.c.total + tokens}).values(day=day, total=tokens)
            return int(connection.execute(update.returning(spent.c.total)).scalar_one())

        with self._database.for_turn() as seconds:
            return self._database.run(write, seconds)


class RateLimit:
    """Limits a client's requests in the minute from its first. Each replica also counts alone, for outages."""

    def __init__(self, database: Database | None, name: str, limit: int) -> None:
        self._database, self._name, self._limit = database, name, limit
        self._windows: OrderedDict[str, tuple[int, int]] = OrderedDict()

    async def wait(self, client: str) -> int:
        """Counts a request. Gives 0 if it may go on, or else the seconds until one may."""
        if not self._limit:
            return 0
        now = tables.now()
        hits, expires = self._count_here(client, now)
        if hits <= self._limit and self._database:
            key = f"{self._name}:{hashlib.sha256(client.encode()).hexdigest()[:KEY_DIGITS]}"
            with suppress(Unavailable), self._database.for_turn() as seconds:
                hits, expires = await self._database.run_async(partial(_count, key=key, now=now), seconds)
        return 0 if hits <= self._limit else max(1, math.ceil((expires - now) / 1000))

    def _count_here(self, client: str, now: int) -> tuple[int, int]:
        windows = self._windows
        while windows and (len(windows) > CLIENTS or next(iter(windows.values()))[1] <= now):
            windows.popitem(last=False)
        hits, expires = windows.get(client, (0, now + WINDOW))
        windows[client] = hits + 1, expires
        return windows[client]


def _count(connection: Connection, key: str, now: int) -> tuple[int, int]:
    over = rates.c.expires <= now
    values = {
        "hits": case((over, 1), else_=rates.c.hits + 1),
        "expires": case((over, now + WINDOW), else_=rates.c.expires),
    }
    update = upsert(connection, rates, values).values(key=key, hits=1, expires=now + WINDOW)
    hits, expires = connection.execute(update.returning(rates.c.hits, rates.c.expires)).one()
    return hits, expires
