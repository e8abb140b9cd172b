from pathlib import Path

import pytest
from conversation.chatting import INTAKE, Chatting

from quoth.assistant import Assistant
from quoth.config import load_settings
from quoth.search.location import open_index


@pytest.fixture
def chatting(lexical_index):
    """A reader, who sends each answer's state back with the next message."""

    def start(guide=INTAKE, model=None, **settings):
        Path("intake.toml").write_text(guide, encoding="utf-8")
        usual = {"guides": ["intake.toml"], "vectors": False, "secret": "sixteen letters or more"}
        usual["pins"] = [{"question": "How do I rotate an API key?", "section": "account/keys.md#rotate-an-api-key"}]
        loaded = load_settings(index=str(lexical_index), **usual | settings)
        return Chatting(Assistant(open_index(loaded.index), loaded, chat=model and model.chat()))

    return start
