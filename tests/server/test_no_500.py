"""No request and no model reply gives a 500."""

import json
import logging
from contextlib import contextmanager
from unittest.mock import patch
from urllib.parse import urlencode

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from server.calls import ADMIN, OWNER, ROTATE, STREAM, WRITING, ask, events, http, refusal
from support.mock_http import MockServer, openai_chunk, sse
from support.scripted import DOCS_WORDS, Scripted
from support.serving import running

from quoth.answers.written.checker import DraftChecker

SCRAPS = [
    *"[]()<>{}`*_|\\#:/.,%&@?!\"'-$ \n\t\0\x1f\u2028\ud800é²٣İ日😀℀",
    *[
        "url:",
        "lang:",
        "version:",
        "http://",
        "//",
        "www.",
        "%ff",
        "&#0;",
        "&#xd800;",
        "\n\n",
        "```",
        "> ",
        "- ",
        "1. ",
    ],
    *["[1]", "[2]", "[999]", "[1-9]", "[x](", "| a | b |\n|-|-|\n", "NOT_COVERED", "PARTIAL", "<think>", "</think>"],
    *["0", "1,000", "1.2.3", "1e999", "½", "9" * 50, " hours", "2030-02-31", "--flag", "account/keys.md", " not "],
    *[ROTATE, f" {DOCS_WORDS} [1]. ", "hello", "yes"],
]
SCRAP = st.builds(str.__mul__, st.sampled_from(SCRAPS), st.sampled_from([1] * 12 + [3, 150]))
TEXT = st.lists(SCRAP | st.text(max_size=3), max_size=10).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)
EARLIER = st.fixed_dictionaries({"role": st.sampled_from(["user", "assistant"]), "content": TEXT})
SCOPE = st.lists(st.builds(str.__add__, st.sampled_from(["", "url:", "url://", "lang:"]), TEXT), max_size=2)
ASK = st.fixed_dictionaries(
    {"question": TEXT | st.just(ROTATE)},
    optional={"history": st.lists(EARLIER, max_size=3), "scope": SCOPE, "selection": TEXT, "state": TEXT},
)
HEADERS = st.dictionaries(
    st.sampled_from(["Origin", "Host", "Authorization", "X-Forwarded-For", "X-Quoth-Credential", "If-None-Match"]),
    TEXT.map(lambda text: bytes(byte for byte in text.encode(errors="replace") if 32 < byte != 127)[:200]),
    max_size=2,
)
FIELDS = ["question", "history", "scope", "state", "id", "helpful", "comment", "verdict", "ids", "sections", "wordings"]
PARAMETERS = ["days", "zone", "outcome", "helpful", "text", "after_at", "after_id", "turn", "zone_name"]
ROUTES = [
    *(("POST", path) for path in ("/v1/ask", "/v1/feedback", "/admin/api/label", "/admin/api/dismiss")),
    *(("GET", f"/admin/api/{name}") for name in ("sections", "reply", "labels", "candidates")),
    *(("GET", f"/admin/api/{name}") for name in ("overview", "turns", "gaps", "gaps.csv", "cases.jsonl")),
    *(("GET", path) for path in ("/", "/v1/config", "/admin/%00", "/%ff")),
    ("OPTIONS", "/v1/ask"),
]


@contextmanager
def no_error_logged():
    """A fault that a turn gets over is a fault all the same."""
    errors, handler = [], logging.Handler(logging.ERROR)
    handler.emit = lambda record: errors.append(handler.format(record))
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
    assert not errors, errors[0]


@pytest.fixture(scope="module")
def url(lexical_index):
    with running(lexical_index, server={"rate": 0, "admin_token": ADMIN, "proxies": ["127.0.0.1"]}) as server:
        yield server.url


@settings(max_examples=80)
@given(ASK, st.booleans())
@example({"question": ROTATE, "scope": ["url:http://["]}, False)
@example({"question": ROTATE, "scope": ["url://[::1]*"]}, False)
@example({"question": ROTATE, "scope": ["url://℀/*"]}, True)
def test_any_question_is_answered_or_refused(url, body, streamed):
    with no_error_logged():
        response = http.post(f"{url}/v1/ask", content=json.dumps(body), headers=STREAM if streamed else {})
    assert response.status_code in (200, 422)
    assert not (streamed and response.is_success) or events(response.text)[-1][0] == "done"


@settings(max_examples=100)
@given(
    st.sampled_from(ROUTES),
    st.dictionaries(st.sampled_from(PARAMETERS), TEXT | st.integers().map(str), max_size=2),
    st.dictionaries(st.sampled_from(FIELDS), JSON, max_size=2) | JSON | st.binary(max_size=8),
    HEADERS,
)
def test_any_request_is_served_or_refused(url, route, parameters, body, headers):
    query = urlencode({name: value[:300] for name, value in parameters.items()}, errors="surrogatepass")
    sound = {"question": ROTATE, "id": "0" * 32, "helpful": True, "verdict": "escalate", "ids": ["0" * 32]}
    sound |= {"shelf": "gaps", "wordings": ["0" * 16], "dismissed": True}
    content = body if isinstance(body, bytes) else json.dumps(sound | body if isinstance(body, dict) else body)
    headers = OWNER | {"Content-Type": "application/json"} | headers
    with no_error_logged():
        response = http.request(route[0], f"{url}{route[1]}?{query}", content=content, headers=headers)
    assert response.status_code < 500


def test_a_scope_that_is_no_address_is_named(url):
    response = ask(url, scope=["guides", "url:http://["])
    assert refusal(response) == (422, "invalid_request")
    assert response.json()["message"].startswith("scope.1: what follows url: isn't an address")


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "with passes"])
def modelled(lexical_index, request):
    writing = dict.fromkeys(["self_review", "faithfulness", "responsiveness", "presentation"], request.param)
    with MockServer() as provider:
        model = {"model": "openai:any", "model_url": f"{provider.url}/v1", "model_retries": 0, "model_daily_tokens": 0}
        with running(
            lexical_index, **WRITING, **model, writing=writing, cache={"seconds": 0}, server={"rate": 0}
        ) as server:
            yield server.url, provider


def as_verdicts(text):
    """One object that every optional pass can read."""
    claims = [{"claim": text, "supported": True}]
    fields = {"edits": [text], "answer": text, "claims": claims, "note": text, "caveat": text}
    return json.dumps(fields | {"complete": False, "score": 3})


CALL = st.fixed_dictionaries(
    {"name": st.just("search") | TEXT, "arguments": st.fixed_dictionaries({"query": JSON}).map(json.dumps) | TEXT}
)


@settings(max_examples=25)
@given(TEXT, st.sampled_from(["", " [1]"]), st.lists(CALL, max_size=1))
@example("You can use it in the app [1]. " * 640, "", [])
@example("[" * 5000, "1]", [])
@example("> - " * 2000, " [1]", [])
@example("The old key works for " + "9" * 5000 + " hours", " [1]", [])
@example("The old key [works](http://[) for a while", " [1]", [])
@example("The old key works `[" + "9" * 5000 + "]` [" + "9" * 5000 + "]", " [1]", [])
def test_any_reply_of_the_model_ends_in_an_answer(modelled, text, citation, calls):
    url, provider = modelled

    def reply(request):
        said = as_verdicts(text + citation) if "response_format" in request.json else text + citation
        called = [{"index": 0, "function": call} for call in calls if "tools" in request.json]
        return sse(f"data: {json.dumps(openai_chunk('stop', content=said, tool_calls=called))}\n\n")

    provider.then = reply
    with no_error_logged():
        response = ask(url)
    assert response.status_code == 200 and response.json()["model_calls"]


def test_a_fault_in_handling_a_reply_gives_the_answer_that_needs_no_model(start, caplog):
    server = start(**WRITING, pins=[], chat=Scripted("An unchecked draft [1].").chat())
    with patch.object(DraftChecker, "check_draft", side_effect=ZeroDivisionError):
        answer = ask(server.url).json()
    assert (answer["outcome"], answer["model_calls"]) == ("pointed", 1)
    assert answer["notices"] == ["No answer could be written just now."] and "unchecked" not in answer["text"]
    assert "ZeroDivisionError" in caplog.text
