from support.providers import HELLO, SEARCH, after, ask, made
from support.strict_providers import ollama

from quoth.models.chat import Request, Usage


def test_ollama_is_given_a_window_that_holds_the_budget_and_its_calls_stay_apart(server):
    called = [{"tool_calls": [{"function": {"name": "search", "arguments": {"q": q}}}]} for q in "ab"]
    request = Request("Be brief.", HELLO.messages, [SEARCH], {"type": "object"})
    reply = ask(server, ollama({"thinking": "plan"}, *called), model="ollama:m", request=request)
    assert (reply.text, reply.usage, reply.complete) == ("", Usage(11, 4), True)
    assert made(reply) == [("search", {"q": "a"}), ("search", {"q": "b"})]
    assert len({call.id for call in reply.tool_calls}) == 2
    assert not ask(
        server, ollama({"content": "Ha"}, reason="length"), model="ollama:m", request=after(reply, request)
    ).complete
    first, second = (sent.json for sent in server.requests)
    assert (first["options"]["num_ctx"], first["truncate"], first["format"]) == (8000, False, {"type": "object"})
    assert second["messages"][2]["tool_calls"][1] == {"function": {"name": "search", "arguments": {"q": "b"}}}
    assert second["messages"][3] == {"role": "tool", "content": "found", "tool_name": "search"}
