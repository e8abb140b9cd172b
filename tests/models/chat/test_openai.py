import pytest
from support.mock_http import openai_chunk, openai_reply, sse
from support.providers import HELLO, KEY, SEARCH, STOP, after, ask, made, piece

from quoth.models.chat import Request, Usage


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
    *_, called, result = server.requests[1].json["messages"]
    function = {"name": "search", "arguments": '{"q": "é"}'}
    assert called["tool_calls"] == [
        {"id": "a", "type": "function", "function": function, "extra_content": {"signature": "s"}}
    ]
    assert result == {"role": "tool", "content": "found", "tool_call_id": "a"}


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
