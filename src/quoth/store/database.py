"""SQLite or PostgreSQL, with a deadline on every use."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, make_url, select
from sqlalchemy.exc import ArgumentError, DataError, SQLAlchemyError

from quoth.core.errors import QuothError, UsageError
from quoth.core.extras import how_to_add
from quoth.store.migrations import migrate
from quoth.store.sqlite import SqliteFile

log = logging.getLogger(__name__)

T = TypeVar("T")
Work = Callable[[Connection], T]

BRIEF_SECONDS = 0.5
"""The longest that a turn waits for the database."""
PATIENT_SECONDS = 5
PROBE_SECONDS = 1.0
STEPS_BETWEEN_CHECKS = 1_000_000


class Unavailable(QuothError):
    """The work was not done. It may succeed later."""


class Rejected(QuothError):
    """The database will never take these values."""


class Database:
    """Runs transactions under deadlines. Nothing is opened or created before the first use."""

    def __init__(self, location: str) -> None:
        self.shared = "://" in location
        """Whether replicas on other machines can reach it."""
        self.opened = False
        self._file = None if self.shared else SqliteFile(location, PATIENT_SECONDS)
        self._engine = self._file.engine if self._file else _postgresql(location)
        url = self._engine.url
        self.name = f"{url.host or 'localhost'}/{url.database}" if self.shared else location
        self._is_down = False
        self._probed = 0.0
        self._probing = threading.Lock()

    @property
    def exists(self) -> bool:
        return self._file is None or self._file.path.exists()

    def run(self, work: Work[T], seconds: float = PATIENT_SECONDS) -> T:
        """Runs `work` as one transaction. Past the deadline it is stopped or left behind, and rolled back."""
        result = self._start(work, seconds)
        with self._deadline(result, seconds):
            return result.result(seconds)

    async def run_async(self, work: Work[T], seconds: float = PATIENT_SECONDS) -> T:
        result = self._start(work, seconds)
        with self._deadline(result, seconds):
            return await asyncio.wait_for(asyncio.wrap_future(result), seconds)

    @contextmanager
    def for_turn(self) -> Iterator[float]:
        """Gives a short deadline. After one failure it refuses at once, until a probe finds the database well."""
        if self._is_down:
            if time.monotonic() - self._probed > PROBE_SECONDS and self._probing.acquire(blocking=False):
                threading.Thread(target=self._probe, daemon=True).start()
            raise Unavailable(f"The database {self.name} is out. It is used again once it answers.")
        try:
            yield BRIEF_SECONDS
        except Unavailable as error:
            if not self._is_down:
                log.warning("%s Answers go on without it.", error)
            self._is_down = True
            raise

    def checkpoint(self) -> None:
        """Moves SQLite's write-ahead log into the file and empties it, so that deleted rows are gone from both."""
        if self._file:
            self.run(_checkpoint)

    def close(self) -> None:
        if self._file:
            self._file.close()
        else:
            self._engine.dispose()

    def _probe(self) -> None:
        with suppress(QuothError):
            self.run(lambda connection: connection.execute(select(1)).all())
            self._is_down = False
        self._probed = time.monotonic()
        self._probing.release()

    @contextmanager
    def _deadline(self, result: Future[T], seconds: float) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            result.cancel()
            if self.shared and seconds >= PATIENT_SECONDS:
                self._engine.dispose()  # Connections to a machine that has vanished would fill the pool for good.
            raise Unavailable(f"The database {self.name} gave no answer in {seconds:g} s. Check it.") from None

    def _start(self, work: Work[T], seconds: float) -> Future[T]:
        result: Future[T] = Future()
        # Not an executor: the interpreter waits for an executor's threads, however long they hang.
        threading.Thread(target=self._transact, args=(work, result, seconds), daemon=True).start()
        return result

    def _transact(self, work: Work[T], result: Future[T], seconds: float) -> None:
        try:
            with self._connect() as connection:
                self.opened = True
                _stop_when_late(connection, result, seconds)
                value = work(connection)
                if not result.set_running_or_notify_cancel():
                    return
                connection.commit()
            result.set_result(value)
        except Exception as error:  # noqa: BLE001 - it is raised again in the caller's thread
            if result.running() or result.set_running_or_notify_cancel():
                result.set_exception(self._translate_error(error))

    def _connect(self) -> AbstractContextManager[Connection]:
        if self._file:
            return self._file.connect()
        if not self.opened:
            with self._engine.begin() as connection:
                migrate(connection)
        return self._engine.connect()

    def _translate_error(self, error: Exception) -> Exception:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")
        if isinstance(error, DataError | UnicodeError):
            return Rejected(f"The database {self.name} refused a value: {cause}. Check that its encoding is UTF-8.")
        if isinstance(error, SQLAlchemyError | sqlite3.Error | OSError):
            return Unavailable(f"The database {self.name} failed: {cause}. Check it, and the `database` setting.")
        return Unavailable(str(error)) if isinstance(error, QuothError) else error


def _checkpoint(connection: Connection) -> None:
    # Waiting for a long report would hold up the log's writes. The next checkpoint does what this one can't.
    connection.exec_driver_sql("PRAGMA busy_timeout=0")
    try:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout={round(PATIENT_SECONDS * 1000)}")


def _stop_when_late(connection: Connection, result: Future[T], seconds: float) -> None:
    """Stops the query at the deadline, or abandoned reports would hold the connections that the log needs."""
    if isinstance(driver := connection.connection.driver_connection, sqlite3.Connection):
        driver.set_progress_handler(result.cancelled, STEPS_BETWEEN_CHECKS)
    elif seconds > PATIENT_SECONDS:  # Shorter work is by key, and is spared the round trip.
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {round(seconds * 1000)}")


def _postgresql(location: str) -> Engine:
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise UsageError("The `database` setting is wrong. Write a file's path, or postgresql://USER@HOST/NAME.")
    defaults = {"connect_timeout": str(PATIENT_SECONDS), "application_name": "quoth", "client_encoding": "utf8"}
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg", query=defaults | dict(url.query)),
            # Prepared statements don't survive a pooler such as PgBouncer.
            connect_args={"prepare_threshold": None},
            pool_size=8,
            max_overflow=4,
            pool_timeout=PATIENT_SECONDS,
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise UsageError(f"PostgreSQL needs the postgres extra. Run {how_to_add('postgres')}.") from None
