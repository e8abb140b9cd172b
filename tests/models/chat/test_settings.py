import subprocess
import sys

import pytest
from pydantic import ValidationError
from support.mock_http import Response
from support.providers import KEY, ask, chat_with

from quoth.config.model import ModelSettings
from quoth.core.errors import UsageError


@pytest.mark.parametrize(
    ("model", "given", "used"),
    [
        ("openai:m", "/v1/", "/v1/chat/completions"),
        ("openai:m", "/v1/chat/completions", "/v1/chat/completions"),
        ("anthropic:m", "", "/v1/messages"),
        ("anthropic:m", "/proxy/v1", "/proxy/v1/messages"),
        ("Ollama:m:8b", "/v1", "/api/chat"),
    ],
)
def test_an_address_works_as_people_write_it(server, model, given, used):
    ask(server, Response(), model=model, path=given, model_key="")
    assert server.requests[0].path == used
    assert server.requests[0].json["model"] == model.partition(":")[2]
    assert not {"authorization", "x-api-key"} & server.requests[0].headers.keys()


@pytest.mark.parametrize(
    "wrong", [{"model": "gpt"}, {"model": "openai:"}, {"model_url": "localhost:11434"}, {"model_url": "http://a:b"}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(ValidationError, match=next(iter(wrong))):
        ModelSettings(**wrong)


@pytest.mark.parametrize("wrong", [{"model_key": f"{KEY}\n{KEY}"}, {"model_url": "http://127.0.0.1/\x01a"}])
def test_what_cannot_be_sent_is_refused_without_being_shown(server, wrong):
    with pytest.raises(UsageError) as raised:
        chat_with(server, **wrong)
    assert KEY not in str(raised.value)


def test_without_a_model_there_is_no_chat_and_no_http_client():
    code = """
import sys
from quoth.config.model import ModelSettings
from quoth.models.chat import connect
print(connect(ModelSettings(model="")), "httpx2" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["None", "False"]
