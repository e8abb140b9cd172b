import asyncio
import json
import logging
import subprocess
import sys
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from support.mock_http import DROP, HANG, MockServer, Response, json_response, openai_chunk, openai_reply, sse
from support.needs import free_port

from quoth.config.model import ModelSettings
from quoth.errors import UsageError
from quoth.llm import Message, ModelError, Request, Tool, ToolCall, Usage, connect, draft, wire

KEY = "-".join(["not", "a/real", "key"])
HELLO = Request("Be brief.", [Message("user", "Hello")])
SEARCH = Tool("search", "Search the docs.", {"type": "object", "properties": {"q": {"type": "string"}}})
STOP = openai_chunk("stop")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("quoth.llm.chat.FIRST_PAUSE", 0.001)
    with MockServer() as server:
        yield server


def chat_with(server, model="openai:m", path="/v1", **settings):
    return connect(ModelSettings(**{"model": model, "model_url": server.url + path, "model_key": KEY, **settings}))


def ask(server, *responses, request=HELLO, **settings):
    return asyncio.run(chat_with(server.queue(*responses), **settings).reply(request))


def piece(name=None, arguments=None, **rest):
    return openai_chunk(tool_calls=[{**rest, "function": {"name": name, "arguments": arguments}}])


def made(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]


def after(reply):
    """The next request of a tool round."""
    return Request("", [*HELLO.messages, reply.message, *(call.result("found") for call in reply.tool_calls)])


def test_an_openai_request_carries_the_prompt_tools_schema_and_key(server):
    request = Request("Be brief.", HELLO.messages, [SEARCH], {"type": "object"}, 50)
    reply = ask(server, openai_reply("Hi there", usage=(12, 3)), request=request)
    assert (reply.text, reply.usage, reply.complete) == ("Hi there", Usage(12, 3), True)
    [sent] = server.requests
    assert (sent.path, sent.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert sent.json["messages"] == [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
    assert sent.json["tools"][0]["function"]["parameters"] == SEARCH.parameters
    assert sent.json["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert (sent.json["max_tokens"], sent.json["stream"]) == (50, True)


def test_tool_results_go_back_with_their_ids_and_signatures(server):
    reply = ask(server, sse(piece("search", '{"q": "é"}', id="a", extra_content={"signature": "s"}), STOP))
    ask(server, openai_reply("Done"), request=after(reply))
    _, called, result = server.requests[1].json["messages"]
    function = {"name": "search", "arguments": '{"q": "é"}'}
    assert called["tool_calls"] == [
        {"id": "a", "type": "function", "function": function, "extra_content": {"signature": "s"}}
    ]
    assert result == {"role": "tool", "content": "found", "tool_call_id": "a"}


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


def test_azure_keeps_its_query_gets_its_header_and_may_send_empty_chunks(server):
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
    filtered = {"choices": [{"index": 0, "content_filter_results": {}}], "usage": None}
    stream = sse({"choices": [], "prompt_filter_results": []}, openai_chunk(content="Hi"), STOP, usage, filtered)
    reply = ask(server, stream, path="/openai/deployments/d?api-version=2024-10-21")
    assert (reply.text, reply.usage, reply.complete) == ("Hi", Usage(7, 2), True)
    assert server.requests[0].path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert server.requests[0].headers["api-key"] == KEY


A, B = '{"q": "a"}', '{"q": "b"}'
CALL_STREAMS = {
    "no index": [piece("s", A, id="1"), piece("s", B, id="2")],
    "one index": [piece("s", A, id="1", index=0), piece("s", B, id="2", index=0)],
    "one id": [piece("s", A, id="1", index=0), piece("s", B, id="1", index=1)],
    "neither": [piece("s", A), piece("s", B)],
    "objects": [piece("s", {"q": "a"}, id="1"), piece("s", {"q": "b"}, id="2")],
    "interleaved": [
        *(piece("s", "", id="1", index=0), piece("s", B[:4], id="2", index=1)),
        *(piece(None, A, index=0), piece(None, B[4:], index=1)),
    ],
    "repeated names": [piece("s", A[:4], id="1"), piece("s", A[4:], id="1"), piece("s", B, id="2")],
    "an id for each piece": [piece("s", A[:4], id="1"), piece(None, A[4:], id="x"), piece("s", B, id="2")],
}


@pytest.mark.parametrize("pieces", CALL_STREAMS.values(), ids=CALL_STREAMS)
def test_tool_calls_stay_apart_and_whole_even_when_the_reply_says_stop(server, pieces):
    reply = ask(server, sse(*pieces, STOP))
    assert made(reply) == [("s", {"q": "a"}), ("s", {"q": "b"})]
    assert reply.complete
    assert all(call.id for call in reply.tool_calls)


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


@pytest.mark.parametrize(
    "response",
    [
        Response(),
        openai_reply(" \n"),
        openai_reply("Half", finish="length"),
        openai_reply("Half", finish="content_filter"),
        openai_reply("<think>Only thoughts"),
        sse(openai_chunk(content="Half")),
        sse(openai_chunk(content="Half"), 'data: {"choi'),
        sse(piece("s", '{"q', id="1"), openai_chunk("length")),
    ],
)
def test_an_empty_or_cut_off_reply_is_incomplete(server, response):
    reply = ask(server, response)
    assert not reply.complete
    assert not reply.tool_calls


def test_a_broken_connection_is_retried_and_its_text_forgotten(server):
    assert ask(server, sse(openai_chunk(content="Half"), DROP), openai_reply("Whole")).text == "Whole"


def test_a_server_that_does_not_stream_is_understood(server):
    message = {"content": [{"type": "thinking"}, {"type": "text", "text": "Hi"}]}
    assert ask(server, json_response({"choices": [{"message": message, "finish_reason": "stop"}]})).text == "Hi"


def test_refused_options_are_adapted_once_and_remembered_across_event_loops(server):
    def strict(request):
        for option in ("max_tokens", "temperature", "stream_options"):
            if option in request.json:
                return json_response({"error": {"message": f"Unsupported parameter: '{option}'"}}, 400)
        return openai_reply("Hi")

    server.then = strict
    chat = chat_with(server)
    wire._tls.cache_clear()
    assert [asyncio.run(chat.reply(HELLO)).text for _ in range(2)] == ["Hi", "Hi"]
    assert len(server.requests) == 5
    assert server.requests[-1].json["max_completion_tokens"] == 2000
    assert wire._tls.cache_info().misses == 1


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


def test_text_survives_any_split_with_comments_and_crlf():
    with MockServer() as server:

        @given(st.text(st.sampled_from('aé漢🙂\u2028\x85\n"{}:'), max_size=12), st.integers(1, 40))
        def check(text, size):
            first, second = sse(openai_chunk(content=f"[{text}]"), STOP).body
            raw = f"\ufeff: ping\n\nevent: x\n{first}data:\n\n: ping\n{second}".replace("\n", "\r\n").encode()
            reply = ask(server, Response([raw[at : at + size] for at in range(0, len(raw), size)]))
            assert (reply.text, reply.complete) == (f"[{text}]", True)

        check()


def test_halves_of_a_surrogate_pair_are_joined_or_replaced(server):
    halves = [f"data: {json.dumps(openai_chunk(content=half))}\n\n" for half in ("\ud83d", "\ude42", "\ud83d")]
    request = Request("", [Message("user", "\ud83d")])
    assert ask(server, sse(*halves, f"data: {json.dumps(STOP)}"), request=request).text == "🙂\ufffd"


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


@pytest.mark.parametrize(
    ("chunks", "shown"),
    [
        (["<thi", "nk>plan</th", "ink>\n\nAnswer"], "Answer"),
        (["plan, opened by the template</think>", "Answer"], "Answer"),
        (["An<thinking>a</thinking>swer<think>more"], "Answer"),
        (["Write `<think>` and `</think>`."], "Write `<think>` and `</think>`."),
    ],
)
def test_thinking_is_dropped(server, chunks, shown):
    stream = sse(openai_chunk(reasoning_content="plan"), *(openai_chunk(content=chunk) for chunk in chunks), STOP)
    assert ask(server, stream).text == shown


def test_cancelling_closes_the_request(server):
    async def leave():
        task = asyncio.create_task(chat_with(server.queue(sse(openai_chunk(content="Hi"), HANG))).reply(HELLO))
        assert await asyncio.to_thread(server.hanging.wait, 30)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert server.client_left.wait(30)

    asyncio.run(leave())


@pytest.mark.parametrize(
    ("endless", "limit"),
    [
        (sse(openai_chunk(content="a" * 5000)).body[0], f"{draft.MAX_CHARACTERS:,} characters"),
        (sse(piece("s", "{}")).body[0], "64 tool calls"),
        ("a" * 100_000, f"{wire.MAX_BYTES:,} bytes"),
    ],
    ids=["text", "calls", "one line"],
)
def test_an_endless_reply_is_stopped(server, endless, limit):
    with pytest.raises(ModelError, match=limit):
        ask(server, Response(iter(lambda: endless, None)))


FIELDS = "choices delta content message tool_calls function name usage type done index content_block".split()  # noqa: SIM905
NONSENSE = st.recursive(
    st.sampled_from([None, True, -1, "x", "content_block_start", "content_block_delta"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=3),
    max_leaves=8,
)


def test_any_event_gives_a_reply_or_a_model_error():
    with MockServer() as server:

        @given(st.sampled_from(["openai:m", "anthropic:m", "ollama:m"]), NONSENSE)
        def check(model, event):
            try:
                outcome = ask(server, sse(f"data: {json.dumps(event)}\n\n"), model=model, model_retries=0).text
            except ModelError as error:
                outcome = error.reason
            assert isinstance(outcome, str)

        check()


def block(index, start, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": start}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}


def anthropic(*events, stop="end_turn"):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 5, "output_tokens": 1}
    events = [
        *({"type": "message_start", "message": {"usage": usage}}, {"type": "ping"}, *events),
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]
    return Response([f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events])


def said(text, index=0):
    return block(index, {"type": "text", "text": ""}, {"type": "text_delta", "text": text})


def test_an_anthropic_tool_round_returns_thinking_and_results_as_the_api_wants(server):
    thought = [{"type": "thinking_delta", "thinking": "plan"}, {"type": "signature_delta", "signature": "sig"}]
    fragments = [{"type": "input_json_delta", "partial_json": part} for part in ("", A[:3], A[3:])]
    stream = anthropic(
        *block(0, {"type": "thinking", "thinking": ""}, *thought),
        *said("Looking.", 1),
        *block(2, {"type": "tool_use", "id": "a", "name": "search", "input": {}}, *fragments),
        *block(3, {"type": "tool_use", "id": "b", "name": "list", "input": {}}),
        stop="tool_use",
    )
    reply = ask(server, stream, model="anthropic:m", request=Request("Be brief.", HELLO.messages, [SEARCH]))
    assert (reply.text, reply.usage, reply.complete) == ("Looking.", Usage(15, 9), True)
    assert made(reply) == [("search", {"q": "a"}), ("list", {})]
    assert not ask(
        server, anthropic(*said("Ha"), stop="max_tokens"), model="anthropic:m", request=after(reply)
    ).complete
    first, second = server.requests
    assert (first.headers["x-api-key"], first.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert (first.json["system"], first.json["tools"][0]["input_schema"]) == ("Be brief.", SEARCH.parameters)
    _, called, results = second.json["messages"]
    assert called["content"][0] == {"type": "thinking", "thinking": "plan", "signature": "sig"}
    assert [part["type"] for part in called["content"][1:]] == ["text", "tool_use", "tool_use"]
    assert (results["role"], [part["tool_use_id"] for part in results["content"]]) == ("user", ["a", "b"])
    assert second.json["tool_choice"] == {"type": "none"}


def test_anthropic_gets_a_history_and_a_schema_that_it_accepts(server):
    call = ToolCall("functions.search:0", "search", {})
    history = [Message("assistant", "Welcome"), Message("user", "a"), Message("assistant", " "), Message("user", "b")]
    scores = {"type": "array", "maxItems": 3, "items": {"anyOf": [{"type": "number", "minimum": 0}]}}
    request = Request(
        "",
        [*history, Message("assistant", "", [call]), call.result("found")],
        schema={"type": "object", "properties": {"minimum": scores}},
    )
    overloaded = anthropic({"type": "error", "error": {"type": "overloaded_error"}})
    assert ask(server, overloaded, anthropic(*said("{}")), model="anthropic:m", request=request).text == "{}"
    sent = server.requests[1].json
    assert [turn["role"] for turn in sent["messages"]] == ["user", "assistant", "user"]
    assert sent["messages"][1]["content"][0]["id"] == "functions_search_0"
    assert sent["output_config"]["format"]["schema"] == {
        "type": "object",
        "properties": {"minimum": {"type": "array", "items": {"anyOf": [{"type": "number"}]}}},
        "additionalProperties": False,
    }


def ollama(*messages, reason="stop"):
    last = {"done": True, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 4}
    return Response([json.dumps(line) + "\n" for line in (*({"message": m, "done": False} for m in messages), last)])


def test_ollama_is_given_a_window_that_holds_the_budget_and_its_calls_stay_apart(server):
    called = [{"tool_calls": [{"function": {"name": "search", "arguments": {"q": q}}}]} for q in "ab"]
    request = Request("Be brief.", HELLO.messages, [SEARCH], {"type": "object"})
    reply = ask(server, ollama({"thinking": "plan"}, *called), model="ollama:m", request=request)
    assert (reply.text, reply.usage, reply.complete) == ("", Usage(11, 4), True)
    assert made(reply) == [("search", {"q": "a"}), ("search", {"q": "b"})]
    assert len({call.id for call in reply.tool_calls}) == 2
    assert not ask(server, ollama({"content": "Ha"}, reason="length"), model="ollama:m", request=after(reply)).complete
    first, second = (sent.json for sent in server.requests)
    assert (first["options"]["num_ctx"], first["truncate"], first["format"]) == (8000, False, {"type": "object"})
    assert second["messages"][1]["tool_calls"][1] == {"function": {"name": "search", "arguments": {"q": "b"}}}
    assert second["messages"][2] == {"role": "tool", "content": "found", "tool_name": "search"}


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
from quoth.llm import connect
print(connect(ModelSettings(model="")), "httpx2" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["None", "False"]
