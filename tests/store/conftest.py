from contextlib import closing

import pytest
from support.postgres import postgres  # noqa: F401

from quoth.store import database as module
from quoth.store.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "my data?/quoth.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(location, monkeypatch):
    monkeypatch.setattr(module, "BRIEF_SECONDS", 30)
    with closing(Database(location)) as opened:
        opened.run(lambda _: None, 60)
        yield opened
