import re

import pytest

from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.search.location import open_index


@pytest.fixture(scope="session")
def writing(lexical_index):
    """Makes an assistant whose gate neither quotes nor declines, so that every question goes to `model`."""

    def make(model, /, *, index=lexical_index, cache_backend=None, limits=None, **settings):
        gate = {"quote": 1, "decline": 0, "thin": 10**6} | settings.pop("gate", {})
        chat = model.chat(model_retries=0, **limits or {})
        return Assistant(
            open_index(str(index)), Settings(gate=gate, **settings), chat=chat, cache_backend=cache_backend
        )

    return make


@pytest.fixture(scope="session")
def says():
    """A scripted step. In its text, [@Rotate] cites the passage that has "Rotate" in its heading."""

    def step(text):
        def reply(request):
            sent = "\n".join(message.text for message in request.messages)
            return re.sub(r"@(\w+)(?=\])", lambda m: re.search(rf"<passage (\d+)>\n#.*{m[1]}", sent)[1], text)

        return reply

    return step
