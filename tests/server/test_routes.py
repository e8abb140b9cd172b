import json
import re
import socket
from urllib.parse import urlsplit

import pytest
from server.calls import QUOTING, ROTATE, STREAM, WRITING, ask, events, http, log_of, refusal
from support.scripted import Scripted
from support.serving import serving

from quoth import Assistant
from quoth.config import load_settings
from quoth.server import routes


@pytest.fixture(scope="module")
def url(lexical_index):
    with serving(lexical_index, **QUOTING, server={"rate": 0}, strings={"widget": {"launcher": "Frag uns"}}) as url:
        yield url


def test_the_library_json_and_the_stream_give_one_answer(url, lexical_index):
    own = Assistant.from_settings(load_settings(index=str(lexical_index), **QUOTING)).ask(ROTATE).to_dict()
    whole, streamed = ask(url).json(), events(ask(url, headers=STREAM).text)
    assert [name for name, _ in streamed] == ["status", "done"]
    assert own["outcome"] == "quoted" and whole["id"] != streamed[-1][1]["id"]
    for answer in (whole, streamed[-1][1]):
        assert answer | {"id": "", "ms": 0} == own | {"id": "", "ms": 0}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"question=keys", 400),
        (b"\xff\xfe{", 400),
        (b"[" * 100_000, 400),
        (b"[]", 422),
        (b'{"question": 5}', 422),
        (b'{"question": " "}', 422),
        (b'{"question": "a", "history": [{"role": "system", "content": "hunter2"}]}', 422),
        (json.dumps({"question": "a", "scope": ["a"] * 201}).encode(), 422),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_body_is_explained_and_not_repeated(url, body, status):
    response = http.post(f"{url}/v1/ask", content=body)
    assert refusal(response) == (status, "invalid_request")
    assert "hunter2" not in response.text


def test_odd_text_is_answered(url):
    for body in (b'\xef\xbb\xbf{"question": "keys"}', rb'{"question": "keys \ud83d \u0000"}'):
        assert http.post(f"{url}/v1/ask", content=body).json()["retrieved"]


def test_sizes_are_limited(url):
    assert refusal(ask(url, "x" * routes.BODY_BYTES)) == (413, "too_large")
    chunked = http.post(f"{url}/v1/ask", content=(b" " * 65536 for _ in range(17)))
    assert refusal(chunked) == (413, "too_large")
    assert ask(url, "word " * 1000).json()["reason"] == "too_long"
    assert any(
        "20" in notice for notice in ask(url, history=[{"role": "user", "content": "a"}] * 500).json()["notices"]
    )


def test_a_body_that_never_comes_is_given_up(url, monkeypatch):
    monkeypatch.setattr(routes, "BODY_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), 60) as client:
        client.sendall(b"POST /v1/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{")
        assert client.recv(100).startswith(b"HTTP/1.1 408")


def test_unknown_routes_and_methods_get_the_same_shape_of_error(url):
    assert refusal(http.get(f"{url}/v2/ask")) == (404, "not_found")
    wrong = http.get(f"{url}/v1/ask")
    assert (refusal(wrong), wrong.headers["allow"]) == ((405, "method_not_allowed"), "POST")
    assert http.post(f"{url}/mcp").status_code == 404


def test_health_metrics_and_the_description(start):
    server = start()
    ask(server.url), ask(server.url, "")
    assert http.get(f"{server.url}/healthz").json() == {"status": "ok", "index": server.service.assistant.index.version}
    assert http.head(f"{server.url}/healthz").status_code == 200
    metrics = http.get(f"{server.url}/metrics").text
    assert 'quoth_turns_total{outcome="quoted"} 1.0' in metrics
    assert 'quoth_errors_total{error="invalid_request"} 1.0' in metrics
    described = http.get(f"{server.url}/openapi.json")
    schemas = described.json()["components"]["schemas"]
    paths = {"/v1/ask", "/v1/feedback", "/v1/page", "/v1/config", "/healthz", "/metrics"}
    assert set(described.json()["paths"]) == paths
    assert set(re.findall(r"#/components/schemas/(\w+)", described.text)) <= set(schemas)
    assert set(schemas["LoggedAnswer"]["properties"]) == set(ask(server.url).json())


def test_p6_the_entry_is_revalidated_and_names_files_that_never_change(url):
    entry = http.get(f"{url}/quoth.js")
    assert "Frag uns" in entry.text
    assert (entry.headers["cache-control"], entry.headers["content-encoding"]) == ("no-cache", "gzip")
    assert http.get(f"{url}/quoth.js", headers={"If-None-Match": entry.headers["etag"]}).status_code == 304
    module = http.get(f"{url}/{re.search('widget-[0-9a-f]+', entry.text)[0]}/main.js", headers={"Accept-Encoding": ""})
    assert "immutable" in module.headers["cache-control"] and "content-encoding" not in module.headers
    assert module.headers["content-type"].startswith("text/javascript")
    assert module.headers["x-content-type-options"] == "nosniff"
    assert "<quoth-chat" in http.get(url).text


def test_feedback_joins_its_turn_and_the_later_opinion_stands(start):
    server = start()
    turn, route = ask(server.url).json()["id"], f"{server.url}/v1/feedback"
    assert http.post(route, json={"id": turn, "helpful": True}).json() == {"ok": True}
    http.post(route, json={"id": turn, "helpful": False, "comment": " Too short. "})
    assert [(row["helpful"], row["comment"]) for row in log_of(server)] == [(False, "Too short.")]
    assert refusal(http.post(route, json={"id": "nope", "helpful": True})) == (404, "not_found")
    for wrong in ({"helpful": "yes"}, {"helpful": True, "comment": "x" * 4001}):
        assert http.post(route, json={"id": turn, **wrong}).status_code == 422


def test_prompts_are_shown_only_to_those_who_may_ask(start):
    url = start(chat=Scripted().chat(), server={"tokens": ["a-readers-token"]}).url
    assert http.get(f"{url}/v1/config").json()["prompts"] == {}
    assert http.get(f"{url}/v1/config", headers={"Authorization": "Bearer a-readers-token"}).json()["prompts"]


def test_a_fault_in_a_turn_is_a_clean_error_and_the_next_turn_runs(start, monkeypatch):
    server = start(**WRITING, server={"concurrency": 1})
    with monkeypatch.context() as patch:
        patch.setattr(server.service.assistant.lookup, "judge", lambda _: 1 / 0)
        assert refusal(ask(server.url)) == (500, "internal")
        name, problem = events(ask(server.url, headers=STREAM).text)[-1]
        assert (name, problem["error"]) == ("error", "internal") and "zero" not in problem["message"]
    assert ask(server.url).status_code == 200
