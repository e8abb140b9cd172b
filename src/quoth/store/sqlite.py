"""A SQLite database that may be deleted, moved or overwritten while it is in use.

Left alone, SQLite goes on writing to a deleted file, and lays its write-ahead log over whichever file takes the name.
"""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event

from quoth.core.errors import QuothError
from quoth.store.migrations import migrate

log = logging.getLogger(__name__)

STILL_SECONDS = 0.1
"""How long a file must stay unchanged for a copy into it to count as finished."""


class FileState(NamedTuple):
    inode: int
    size: int
    modified_ns: int


class Lineage(NamedTuple):
    """Two rows of `quoth_secrets`: a random name for the database, and how many transactions have written to it."""

    name: str
    writes: int

    def continues(self, earlier: "Lineage") -> bool:
        """Whether this is a later state of `earlier`, which has no name if a reader held up its first checkpoint."""
        return not earlier.name or (self.name == earlier.name and self.writes >= earlier.writes)


@dataclass
class _OpenFile:
    keeper: sqlite3.Connection
    """Holds the file and its log open, so that no other file can be given their inodes."""
    state: FileState | None
    lineage: Lineage
    log_inode: int | None
    replaced: bool = False


class SqliteFile:
    """Gives connections to the file that has the name now, which it creates and migrates as needed."""

    def __init__(self, location: str, timeout: float) -> None:
        self._name, self.path, self._timeout = location, Path(location).absolute(), timeout
        url = URL.create("sqlite", database=str(self.path))
        self.engine = create_engine(url, connect_args={"timeout": timeout}, hide_parameters=True)
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "commit", _count_write)
        self._lock = threading.Lock()
        self._users = 0
        self._open: _OpenFile | None = None

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Gives a connection. Raises afterwards if the file was replaced meanwhile, since the writes went with it."""
        with self._lock:
            if self._open and self._is_replaced(self._open):
                self._abandon(self._open)
            opened = self._open = self._open or self._prepare()
            self._users += 1
        try:
            with self.engine.connect() as connection:
                yield connection
        finally:
            with self._lock:
                self._users -= 1
        with self._lock:
            if self._is_replaced(opened):
                raise self._changing()

    def close(self) -> None:
        with self._lock:
            with suppress(QuothError, OSError):
                if self._open and self._is_replaced(self._open):
                    self._abandon(self._open)
            self._disconnect()

    def _is_replaced(self, opened: _OpenFile) -> bool:
        """Whether another database has the name now. It costs one `stat`, unless a checkpoint or copy has run."""
        state = _state(self.path)
        if opened.replaced or state == opened.state:
            return opened.replaced
        if state and opened.state and state.inode == opened.state.inode:
            lineage = self._lineage()
            if not lineage.continues(opened.lineage):  # The checkpoint after a VACUUM may be half done.
                time.sleep(STILL_SECONDS)
                lineage = self._lineage()
            if lineage.continues(opened.lineage):
                opened.state, opened.lineage = state, lineage
                return False
        opened.replaced = True
        log.warning(
            "The database %s was deleted or replaced while in use. Later turns go to the file that is there now, "
            "or to a new one.",
            self._name,
        )
        return True

    def _lineage(self) -> Lineage:
        """What the file itself holds, without its log."""
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as alone:
                alone.execute("PRAGMA writable_schema=ON")  # Else a checkpoint under way makes the file look cut short.
                rows = dict(alone.execute("SELECT name, value FROM quoth_secrets"))
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_NOTADB):
                raise QuothError(f"The database {self._name} can't be read: {error}. Check it.") from error
            rows = {}
        return Lineage(rows.get("lineage", ""), int(rows.get("writes", 0)))

    def _abandon(self, opened: _OpenFile) -> None:
        """Lets go of the earlier file, and keeps its log from reaching the new one."""
        state = _state(self.path)
        time.sleep(STILL_SECONDS if state else 0)
        if self._users or state != _state(self.path):
            raise self._changing()
        wal, shm = self._beside("-wal"), self._beside("-shm")
        is_ours = opened.log_inode is not None and _inode(wal) == opened.log_inode
        if not (state and opened.state and state.inode == opened.state.inode):
            with suppress(sqlite3.Error):  # A file that was only moved gets its last rows.
                opened.keeper.execute("PRAGMA wal_checkpoint(PASSIVE)")
        elif is_ours:
            os.truncate(wal, 0)  # Closing would write the log into the file.
        self._disconnect()
        if is_ours:
            wal.unlink(missing_ok=True)
            shm.unlink(missing_ok=True)

    def _disconnect(self) -> None:
        self.engine.dispose()
        if self._open:
            self._open.keeper.close()
        self._open = None

    def _prepare(self) -> _OpenFile:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)  # It holds readers' questions and the signing secret.
        try:
            # SQLite fails, and doesn't wait, when two connections change the journal mode together.
            with FileLock(f"{self.path}.lock", timeout=self._timeout), self.engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                migrate(connection)
                connection.exec_driver_sql(
                    "INSERT OR IGNORE INTO quoth_secrets VALUES ('lineage', hex(randomblob(16))), ('writes', '0')"
                )
            keeper = sqlite3.connect(self.path, self._timeout, check_same_thread=False)
            keeper.execute("PRAGMA wal_checkpoint(PASSIVE)").close()
            return _OpenFile(keeper, _state(self.path), self._lineage(), _inode(self._beside("-wal")))
        except BaseException:
            self.engine.dispose()  # The next try must open whichever file is there by then.
            raise

    def _beside(self, suffix: str) -> Path:
        return Path(f"{self.path.resolve()}{suffix}")

    def _changing(self) -> QuothError:
        return QuothError(f"The database {self._name} is being replaced. Try again in a moment.")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # An answer waits for its row. With a write-ahead log, a commit that skips the disk still survives a killed process.
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA secure_delete=ON")  # What is deleted must not stay readable in free pages.


def _count_write(connection: Connection) -> None:
    driver = connection.connection.driver_connection
    if driver and driver.in_transaction:
        driver.execute("UPDATE quoth_secrets SET value = value + 1 WHERE name = 'writes'")


def _state(path: Path) -> FileState | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return FileState(status.st_ino, status.st_size, status.st_mtime_ns)


def _inode(path: Path) -> int | None:
    state = _state(path)
    return state.inode if state else None
