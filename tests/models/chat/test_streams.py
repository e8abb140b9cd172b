import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.mock_http import HANG, MockServer, Response, json_response, openai_chunk, openai_reply, sse
from support.providers import HELLO, STOP, ask, chat_with, piece

from quoth.models.chat import Message, ModelError, Request, streaming, transport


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


def test_a_server_that_does_not_stream_is_understood(server):
    message = {"content": [{"type": "thinking"}, {"type": "text", "text": "Hi"}]}
    assert ask(server, json_response({"choices": [{"message": message, "finish_reason": "stop"}]})).text == "Hi"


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
        (sse(openai_chunk(content="a" * 5000)).body[0], f"{streaming.MAX_CHARACTERS:,} characters"),
        (sse(piece("s", "{}")).body[0], "64 tool calls"),
        ("a" * 100_000, f"{transport.MAX_BYTES:,} bytes"),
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
