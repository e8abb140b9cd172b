from pathlib import Path

import pytest
from sources.web.sites import Site
from support.mock_http import MockServer

from quoth.sources import pool
from quoth.sources.web import client


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    """Pages are read in this process, and a second try comes at once."""
    monkeypatch.setattr(pool, "_python", lambda: "")
    monkeypatch.setattr(client, "PAUSES", (0, 0))


@pytest.fixture
def site():
    with MockServer() as server:
        yield Site(server, Path("index"))


@pytest.fixture
def other():
    """The address of a second origin, which nothing may ask."""
    with MockServer() as server:
        yield server.url
    assert not server.requests
