"""What replicas hold in common while they answer: a secret, cached answers, tokens, rates, claims and notes."""

import hashlib
import logging
import math
import os
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import Connection, case, delete, select

from quoth.store import tables
from quoth.store.database import Database, Unavailable
from quoth.store.tables import answers, rates, secrets, spent, storable, upsert

log = logging.getLogger(__name__)

WINDOW = 60_000
CLIENTS = 100_000
MOST_NOTES = 200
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
        with suppress(Unavailable), self._database.for_turn() as seconds:
            self._database.run(lambda connection: _put(connection, key, question, answer, int(expires * 1000)), seconds)

    def recent(self, key: str, now: float, limit: int) -> list[tuple[str, str]]:
        with suppress(Unavailable), self._database.for_turn() as seconds:
            return self._database.run(lambda connection: _recent(connection, key, int(now * 1000), limit), seconds)
        return []


class SharedNotes:
    """Named texts under a key, which expire. They are rows of the answer cache's table, and an outage loses them."""

    def __init__(self, database: Database, lifetime: int) -> None:
        self._database, self._lifetime = database, lifetime

    async def write(self, key: str, name: str, note: str) -> None:
        expires = tables.now() + self._lifetime
        with _going_on():
            await self._database.run_async(lambda connection: _put(connection, key, name, note, expires))

    async def read(self, key: str) -> list[tuple[str, str]]:
        """The names and notes, latest first."""
        with _going_on():
            return await self._database.run_async(lambda db: _recent(db, key, tables.now(), MOST_NOTES))
        return []


class Claims:
    """Gives each piece of work to the first replica that asks. In an outage, each knows only of its own claims."""

    def __init__(self, database: Database, name: str, lifetime: int) -> None:
        self._database, self._name, self._lifetime = database, name, lifetime
        self._taken: OrderedDict[str, None] = OrderedDict()

    async def take(self, work: str) -> bool:
        """Whether the work is now the caller's."""
        if (key := self._key(work)) in self._taken:
            return False
        self._taken[key] = None
        if len(self._taken) > CLIENTS:
            self._taken.popitem(last=False)
        with _going_on():
            hits, _ = await self._database.run_async(partial(_count, key=key, now=tables.now(), window=self._lifetime))
            if hits > 1:
                self._taken.pop(key, None)  # Its owner may yet release it.
            return hits == 1
        return True

    async def release(self, work: str) -> None:
        self._taken.pop(key := self._key(work), None)
        with _going_on():
            await self._database.run_async(lambda db: db.execute(delete(rates).where(rates.c.key == key)).close())

    def _key(self, work: str) -> str:
        return f"{self._name}-claim:{hashlib.sha256(work.encode()).hexdigest()}"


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


@contextmanager
def _going_on() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        log.warning("%s Answers go on without it.", error)


def _put(connection: Connection, key: str, question: str, answer: str, expires: int) -> None:
    names = {"key": key, "digest": tables.SCREENED + hashlib.sha256(question.encode()).hexdigest()}
    values = {"answer": answer, "expires": expires, "stored_ns": time.time_ns()}
    connection.execute(upsert(connection, answers, values).values(names | values | {"question": storable(question)}))


def _recent(connection: Connection, key: str, now: int, limit: int) -> list[tuple[str, str]]:
    live = select(answers.c.question, answers.c.answer).where(answers.c.key == key, answers.c.expires > now)
    return [(q, a) for q, a in connection.execute(live.order_by(answers.c.stored_ns.desc()).limit(limit))]


def _count(connection: Connection, key: str, now: int, window: int = WINDOW) -> tuple[int, int]:
    over = rates.c.expires <= now
    values = {
        "hits": case((over, 1), else_=rates.c.hits + 1),
        "expires": case((over, now + window), else_=rates.c.expires),
    }
    update = upsert(connection, rates, values).values(key=key, hits=1, expires=now + window)
    hits, expires = connection.execute(update.returning(rates.c.hits, rates.c.expires)).one()
    return hits, expires
