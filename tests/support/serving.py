"""The real server, in a thread of this process.

    with serving(index, server={"origins": [site]}, chat=Scripted("Yes. [1]").chat()) as url:
        ...

Other keywords are settings, as quoth.toml would give them. The database is a new SQLite file unless one is named.
"""

import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from quoth.assistant import Assistant
from quoth.config import load_settings
from quoth.search.location import open_index
from quoth.server.run import HttpServer, address, listen
from quoth.server.service import TurnService
from support.waiting import until


@contextmanager
def running(index, *, chat=None, **settings):
    """Yields the `HttpServer`, with its `url`, for tests that reach inside."""

    def with_chat(settings, *, counter=None, **shared):
        return Assistant(open_index(settings.index), settings, chat=chat, **shared)

    with tempfile.TemporaryDirectory() as folder:
        given = {"database": f"{folder}/quoth.db"} | settings | {"server": {"port": 0} | settings.get("server", {})}
        loaded = load_settings(index=str(index), **given)
        with listen(loaded.server) as listener:
            server = HttpServer(TurnService(loaded, with_chat if chat else Assistant.from_settings))
            server.url = address(listener)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                until(lambda: server.started or not thread.is_alive())
                assert server.started, "the server did not start"
                yield server
            finally:
                server.should_exit = True
                thread.join(60)


@contextmanager
def serving(index, *, chat=None, **settings):
    """Yields the server's URL, with no slash at the end."""
    with running(index, chat=chat, **settings) as server:
        yield server.url


@contextmanager
def process(*arguments, **variables):
    """Yields `quoth ARGUMENTS --port 0` as a process, with its `url` and its `output` file. `x=1` sets QUOTH_X."""
    environment = os.environ | {f"QUOTH_{name.upper()}": str(value) for name, value in variables.items()}
    command = [sys.executable, "-m", "quoth", *map(str, arguments), "--port", "0"]
    with tempfile.NamedTemporaryFile() as file:
        child = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
        child.output = Path(file.name)
        try:
            until(lambda: "Dashboard:" in child.output.read_text() or child.poll() is not None, 120)
            assert child.poll() is None, child.output.read_text()
            child.url = re.search(r"Serving on (\S+)", child.output.read_text())[1]
            yield child
        finally:
            child.kill()
            child.wait()
