import pytest
from support.mock_http import MockServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("quoth.models.chat.client.FIRST_PAUSE", 0.001)
    with MockServer() as server:
        yield server
