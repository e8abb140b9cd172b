from contextlib import ExitStack

import pytest
from server.calls import QUOTING
from support.postgres import postgres  # noqa: F401
from support.serving import running


@pytest.fixture
def start(lexical_index):
    """Starts a server that stops with the test. Keywords are settings."""
    with ExitStack() as stack:
        yield lambda index=lexical_index, **settings: stack.enter_context(running(index, **QUOTING | settings))
