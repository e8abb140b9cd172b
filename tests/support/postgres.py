"""A real PostgreSQL on loopback. In a conftest.py: `from support.postgres import postgres  # noqa: F401`."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress

import psycopg
import pytest

from support.needs import free_port, program
from support.waiting import until

# PostgreSQL won't run as root.
OWNER = "postgres" if os.geteuid() == 0 else None


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.address = f"postgresql://quoth@127.0.0.1:{self.port}"
        made = [program("initdb"), "-D", folder, "-U", "quoth", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(made, user=OWNER, cwd=folder, check=True, capture_output=True)

    def start(self):
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-F", "-c", "autovacuum=off"]
        command = [program("postgres"), "-D", self.folder, *options]
        self.process = subprocess.Popen(command, user=OWNER, cwd=self.folder, stderr=subprocess.DEVNULL)
        until(self._answers)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def new_database(self):
        """The URL of an empty one."""
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name}")
        return f"{self.address}/{name}"

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def hanging(self):
        """Connections stay open, and nothing answers."""
        backends = self._execute("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
        own = [self.process.pid, *(pid for (pid,) in backends)]
        _signal(own, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(own, signal.SIGCONT)

    def _execute(self, statement):
        with psycopg.connect(f"{self.address}/postgres", autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _answers(self):
        assert self.process.poll() is None, "PostgreSQL did not start"
        with suppress(psycopg.OperationalError):
            return self._execute("SELECT 1")


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:
        if OWNER:
            shutil.chown(folder, OWNER)
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server
