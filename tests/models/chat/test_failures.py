import asyncio
import logging
import time
from email.utils import formatdate

import pytest
from support.mock_http import DROP, HANG, Response, json_response, openai_chunk, openai_reply, sse
from support.needs import free_port
from support.providers import HELLO, KEY, SEARCH, STOP, ask, chat_with, piece

from quoth.core.http import tls
from quoth.models.chat import ModelError, Request


@pytest.mark.parametrize("arguments", ['{"q": ', "[1]"])
def test_malformed_arguments_are_retried_a_bounded_number_of_times(server, arguments):
    server.then = sse(piece("s", arguments, id="1"), STOP)
    with pytest.raises(ModelError, match="not a JSON object"):
        ask(server)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "response",
    [
        sse(openai_chunk(content="Par"), {"error": {"message": "out of slots"}}, HANG),
        sse('error: {"code": 400, "message": "out of slots"}\n\n'),
        sse({"object": "error", "message": "out of slots"}),
        Response('{\n  "error": "out of slots"\n}'),
        Response("<html>out of slots</html>"),
    ],
)
def test_an_error_inside_a_200_is_raised_and_logged(server, response, caplog):
    with pytest.raises(ModelError, match="out of slots"):
        ask(server, response)
    assert "out of slots" in caplog.text


def test_a_broken_connection_is_retried_and_its_text_forgotten(server):
    assert ask(server, sse(openai_chunk(content="Half"), DROP), openai_reply("Whole")).text == "Whole"


def test_refused_options_are_adapted_once_and_remembered_across_event_loops(server):
    def strict(request):
        for option in ("max_tokens", "stream_options"):
            if option in request.json:
                return json_response({"error": {"message": f"Unsupported parameter: '{option}'"}}, 400)
        return openai_reply("Hi")

    server.then = strict
    chat = chat_with(server)
    tls.cache_clear()
    assert [asyncio.run(chat.reply(HELLO)).text for _ in range(2)] == ["Hi", "Hi"]
    assert len(server.requests) == 4
    assert server.requests[-1].json["max_completion_tokens"] == 2000
    assert tls.cache_info().misses == 1


def test_a_refusal_that_adapting_does_not_cure_ends_the_call(server):
    server.then = Response("max_tokens or max_completion_tokens is too large", 422)
    with pytest.raises(ModelError, match="too large"):
        ask(server)
    assert len(server.requests) == 2


@pytest.mark.parametrize(("model", "option"), [("openai:m", "response_format"), ("anthropic:m", "output_config")])
def test_a_refused_schema_is_left_out_of_that_request_only(server, model, option):
    server.then = lambda sent: Response(f"{option} is not supported", 400) if option in sent.json else Response()
    chat = chat_with(server, model)
    for _ in range(2):
        asyncio.run(chat.reply(Request("", HELLO.messages, schema={"type": "object"})))
    assert [option in sent.json for sent in server.requests] == [True, False, True, False]


@pytest.mark.parametrize("model", ["openai:m", "ollama:m"])
def test_a_model_that_takes_no_tools_is_asked_without_them_and_the_log_says_so(server, model, caplog):
    server.then = lambda sent: Response("m does not support tools", 400) if "tools" in sent.json else Response()
    chat = chat_with(server, model)
    for _ in range(2):
        asyncio.run(chat.reply(Request("", HELLO.messages, [SEARCH])))
    assert ["tools" in sent.json for sent in server.requests] == [True, False, False]
    assert "without tools" in caplog.text


@pytest.mark.parametrize("model", ["openai:m", "ollama:m", "anthropic:m"])
def test_any_other_refusal_is_final(server, model):
    with pytest.raises(ModelError, match="too long"):
        ask(server, Response("too long", 400), model=model, request=Request("", [], [SEARCH], {"type": "object"}))
    assert len(server.requests) == 1


@pytest.mark.parametrize(("status", "tries"), [(401, 1), (404, 1), (400, 1), (307, 1), (429, 3), (502, 3)])
def test_only_failures_that_may_pass_are_retried_and_the_key_is_never_shown(server, status, tries, caplog):
    caplog.set_level(logging.DEBUG, "quoth")
    server.then = Response([f"<html>\nBad key {KEY}\x1b", "x" * 50_000], status, {"location": f"{server.url}/other"})
    with pytest.raises(ModelError, match=f"HTTP {status}") as raised:
        ask(server)
    assert len(server.requests) == tries
    assert KEY not in f"{raised.value!r} {vars(raised.value)} {caplog.text}"
    assert str(raised.value).isprintable()
    assert len(str(raised.value)) < 600


def test_retry_after_is_waited_for(server):
    start = time.monotonic()
    assert ask(server, Response("", 429, {"retry-after": "0.4"}), openai_reply("Hi")).text == "Hi"
    assert time.monotonic() - start >= 0.4


@pytest.mark.parametrize("as_date", [False, True])
def test_a_retry_after_past_the_deadline_goes_straight_to_the_fallback(server, as_date):
    busy = Response("", 429, {"retry-after": formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"})
    assert ask(server, busy, openai_reply("Hi"), model_fallback="openai:small").text == "Hi"
    assert [sent.json["model"] for sent in server.requests] == ["m", "small"]
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"


def test_a_fallback_elsewhere_is_not_given_the_first_key(server):
    down = f"http://127.0.0.1:{free_port()}/v1"
    reply = ask(server, openai_reply("Hi"), model_url=down, model_fallback="openai:b", model_fallback_url=server.url)
    assert reply.text == "Hi"
    assert "authorization" not in server.requests[0].headers
