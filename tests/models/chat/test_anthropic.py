from support.providers import HELLO, KEY, SEARCH, after, ask, made
from support.strict_providers import anthropic, block

from quoth.models.chat import Message, Request, ToolCall, Usage


def said(text, index=0):
    return block(index, {"type": "text", "text": ""}, {"type": "text_delta", "text": text})


def test_an_anthropic_tool_round_returns_thinking_and_results_as_the_api_wants(server):
    thought = [{"type": "thinking_delta", "thinking": "plan"}, {"type": "signature_delta", "signature": "sig"}]
    fragments = [{"type": "input_json_delta", "partial_json": part} for part in ("", '{"q', '": "a"}')]
    stream = anthropic(
        *block(0, {"type": "thinking", "thinking": ""}, *thought),
        *said("Looking.", 1),
        *block(2, {"type": "tool_use", "id": "a", "name": "search", "input": {}}, *fragments),
        *block(3, {"type": "tool_use", "id": "b", "name": "list", "input": {}}),
        stop="tool_use",
    )
    request = Request("Be brief.", HELLO.messages, [SEARCH])
    reply = ask(server, stream, model="anthropic:m", request=request)
    assert (reply.text, reply.usage, reply.complete) == ("Looking.", Usage(15, 9), True)
    assert made(reply) == [("search", {"q": "a"}), ("list", {})]
    assert not ask(
        server, anthropic(*said("Ha"), stop="max_tokens"), model="anthropic:m", request=after(reply, request)
    ).complete
    first, second = server.requests
    assert (first.headers["x-api-key"], first.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert (first.json["system"], first.json["tools"][0]["input_schema"]) == ("Be brief.", SEARCH.parameters)
    _, called, results = second.json["messages"]
    assert called["content"][0] == {"type": "thinking", "thinking": "plan", "signature": "sig"}
    assert [part["type"] for part in called["content"][1:]] == ["text", "tool_use", "tool_use"]
    assert (results["role"], [part["tool_use_id"] for part in results["content"]]) == ("user", ["a", "b"])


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
    assert sent["tool_choice"] == {"type": "none"}
    assert sent["output_config"]["format"]["schema"] == {
        "type": "object",
        "properties": {"minimum": {"type": "array", "items": {"anyOf": [{"type": "number"}]}}},
        "additionalProperties": False,
    }
