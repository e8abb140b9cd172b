import os
import signal

import pytest
from hypothesis import settings
from support.needs import ROOT

import quoth
from quoth.sources import pool

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("QUOTH_")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """No test sees a quoth.toml of the developer's, or leaves files in the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def page_readers(monkeypatch):
    """A test's builds read pages in this process, which is quicker. Shared indexes and tests/sources use children."""
    monkeypatch.setattr(pool, "_python", lambda: "")


@pytest.fixture
def interruptible():
    """A shell starts its background jobs with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session")
def docs():
    """The docs of Larder, an invented product. Copy them before changing them."""
    return ROOT / "tests" / "docs"


@pytest.fixture(scope="session")
def index(docs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    quoth.build_index(docs, out=folder)
    return folder


@pytest.fixture(scope="session")
def lexical_index(docs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexical")
    quoth.build_index(docs, out=folder, vectors=False)
    return folder
