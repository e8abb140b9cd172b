import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server.calls import ADMIN, OFF_TOPIC, ROTATE, WRITING, HeldReply, admin, ask, http, log_of, refusal
from support.mock_http import MockServer, json_response
from support.scripted import DOCS_WORDS, Scripted
from support.waiting import until

from quoth.config import Settings
from quoth.core.answer import Answer, Citation, Outcome
from quoth.server import maintenance
from quoth.store import tables
from quoth.store.database import Database
from quoth.store.replica_state import DatabaseCache
from quoth.understand.masking import masked

PASTED = "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a"


def stored_bytes(server):
    log_of(server)
    file = Path(server.service.settings.database)
    return b"".join(path.read_bytes() for path in file.parent.glob(f"{file.name}*"))


def test_a_turn_is_logged_with_its_figures(start):
    reply = HeldReply()
    reply.released.set()
    server = start(**WRITING, pins=[], chat=Scripted(reply).chat())
    answer = ask(server.url, scope=["account"]).json()
    [row] = log_of(server)
    same = ("id", "outcome", "reason", "confidence", "calibrated", "model_calls", "tokens", "ms")
    assert {key: row[key] for key in same} == {key: answer[key] for key in same}
    assert (row["question"], row["context"], row["model_calls"]) == (ROTATE, ["scope"], 1)
    assert row["top_score"] == answer["retrieved"][0]["score"]
    assert row["sources"] == [{key: answer["sources"][0][key] for key in ("page", "url", "title", "heading")}]


def test_a_reply_is_kept_masked_with_its_checks_unless_that_is_turned_off(start):
    reply = HeldReply()
    reply.released.set()
    server = start(**WRITING, pins=[], chat=Scripted(then=reply).chat(), server={"admin_token": ADMIN})
    answers = [ask(server.url, headers=headers).json() for headers in ({}, {"X-Quoth-Credential": "working"})]
    log_of(server)
    kept, masked_reply = (admin(server.url, "reply", turn=answer["id"])["reply"] for answer in answers)
    assert (kept["text"], kept["checks"]) == (answers[0]["text"], answers[0]["checks"]) and kept["checks"]
    assert "<code>larder keys rotate</code>" in kept["html"]
    assert "working" in answers[1]["text"] and "working" not in json.dumps(masked_reply)
    silent = start(log={"replies": False})
    assert "24 hours" in ask(silent.url).json()["text"] and b"24 hours" not in stored_bytes(silent)


def test_a_reply_that_a_model_wrote_after_live_data_is_not_kept(start, tmp_path):
    reply = HeldReply()
    reply.released.set()
    live = {"apis": [{"path": larder(tmp_path)}], "live": {"use_model": False}, "cache": {"seconds": 0}}
    server = start(**WRITING, **live, pins=[], chat=Scripted(then=reply).chat())
    assert ask(server.url, history=[{"role": "assistant", "content": "chez-marker"}]).json()["outcome"] == "written"
    assert DOCS_WORDS.encode() not in stored_bytes(server)
    ask(server.url)
    assert DOCS_WORDS.encode() in stored_bytes(server)


def test_no_credential_address_or_conversation_is_stored(start, caplog):
    server = start(server={"proxies": ["127.0.0.1"], "admin_token": "plainly-the-owner"})
    headers = {"X-Quoth-Credential": "Bearer opensesame", "X-Forwarded-For": "198.51.100.7"}
    assert ask(server.url, f"Is {PASTED} a good key?", headers).json()["outcome"] == "blocked"
    said = [{"role": "user", "content": "earlier words"}]
    question = "Why do opensesame and plainly-the-owner fail from 203.0.113.9?"
    turn = ask(server.url, question, headers, history=said, selection="marked words").json()["id"]
    ask(server.url, "thanks", state="opaque words")
    http.post(f"{server.url}/v1/feedback", json={"id": turn, "helpful": False, "comment": f"{PASTED} at 2001:db8::7"})
    stored = stored_bytes(server) + caplog.text.encode()
    assert b"fail from [address]" in stored
    for private in (PASTED, "opensesame", "plainly", "198.51", "203.0", "db8", " words", "127.0.0.1"):
        assert private.encode() not in stored
    assert Path(server.service.settings.database).stat().st_mode & 0o077 == 0


def larder(folder):
    listing = {"get": {"summary": "List my kitchens", "responses": {"200": {"description": "The kitchens"}}}}
    described = {"openapi": "3.0.0", "info": {"title": "Larder", "version": "1"}, "paths": {"/kitchens": listing}}
    (folder / "api.json").write_text(json.dumps(described))
    return folder / "api.json"


@pytest.mark.parametrize("outcome", [Outcome.FETCHED, Outcome.POINTED, Outcome.ASKED])
def test_no_live_data_is_stored_and_the_credential_reaches_the_assistant(start, tmp_path, monkeypatch, outcome):
    server, credentials = start(apis=[{"path": larder(tmp_path)}]), []
    request = "GET /kitchens/chez-marker"
    sources = [Citation(page, page, request, request, request) for page in ("index.md", request)]

    async def respond(ask, credential, report, quote_only):
        credentials.append(credential)
        return Answer(outcome, request, request, sources=sources, choices=[request], state=request, notices=[request])

    monkeypatch.setattr(server.service.assistant, "respond", respond)
    ask(server.url, "List my kitchens", {"X-Quoth-Credential": "opensesame"})
    ask(server.url, "chez-marker", state="q1.token")
    ask(server.url, "And who runs chez-marker?", history=[{"role": "assistant", "content": request}])
    assert credentials == ["opensesame", None, None]
    assert [row["question"] for row in log_of(server) if row["question"]] == ["List my kitchens"]
    assert b"marker" not in stored_bytes(server)


def test_an_empty_credential_header_does_not_run_as_the_owner(start, tmp_path, monkeypatch):
    monkeypatch.setenv("LARDER_KEY", "the-owners")
    with MockServer(then=json_response([])) as api:
        lent = {"path": larder(tmp_path), "base_url": api.url, "credential_env": "LARDER_KEY", "allow": ["*"]}
        server = start(apis=[lent], server={"public": True})
        answer = ask(server.url, "List my kitchens", {"X-Quoth-Credential": ""}).json()
    assert (answer["reason"], api.requests) == ("no_user_credential", [])


def test_a_real_live_answer_leaves_only_its_question(start, tmp_path):
    with MockServer(then=json_response([{"id": 1, "name": "chez-marker"}])) as api:
        server = start(apis=[{"path": larder(tmp_path), "base_url": api.url}])
        answer = ask(server.url, "List my kitchens", {"X-Quoth-Credential": "opensesame"}).json()
    assert answer["outcome"] == "fetched" and "marker" in answer["text"]
    assert api.requests[0].headers["authorization"] == "Bearer opensesame"
    stored = stored_bytes(server)
    assert b"List my kitchens" in stored and b"marker" not in stored and b"opensesame" not in stored


NETWORKS = ("10.0.0.0/8", "128.0.0.0/2", "2000::/3", "fe80::/64", "::ffff:192.0.2.0/120")


@given(st.one_of(st.ip_addresses(network=network) for network in NETWORKS), st.booleans())
def test_any_address_is_masked(address, in_full):
    written = address.exploded if in_full else str(address)
    assert masked(f"from {written}, to ({written}).", Settings()) == "from [address], to ([address])."


@pytest.mark.parametrize(
    "text",
    [
        "bind 0.0.0.0 or 127.0.0.1:8000 or ::1",
        "version 1.2.3 or v1.2.3.4",
        "at 12:30:45",
        "std::vector",
        "a[::2]",
        "a::b",
    ],
)
def test_what_only_looks_like_somebodys_address_stays(text):
    assert masked(text, Settings()) == text


def test_with_the_log_off_nothing_is_created(start, tmp_path):
    server = start(log={"enabled": False}, database=str(tmp_path / "quoth.db"))
    turn = ask(server.url).json()["id"]
    assert refusal(http.post(f"{server.url}/v1/feedback", json={"id": turn, "helpful": True})) == (404, "log_off")
    assert http.get(f"{server.url}/v1/config").json()["feedback"] is False
    assert list(tmp_path.iterdir()) == []


def test_old_turns_are_deleted(start, monkeypatch):
    monkeypatch.setattr(maintenance, "PRUNE_SECONDS", 0.05)
    server, now = start(log={"days": 2}), tables.now()
    for day, question in enumerate([ROTATE, OFF_TOPIC, "hello"]):
        monkeypatch.setattr(tables, "now", lambda day=day: now + int(1.5 * day * tables.DAY))
        ask(server.url, question)
    until(lambda: [row["question"] for row in log_of(server)] == ["hello", OFF_TOPIC])


def test_a_log_that_cannot_be_opened_fails_no_answer_and_is_written_once_it_can(start, tmp_path, caplog):
    (tmp_path / "data").write_text("A file where the folder should be.")
    server = start(database=str(tmp_path / "data/quoth.db"))
    answer = ask(server.url).json()
    assert answer["outcome"] == "quoted" and "Answers go on without it" in caplog.text
    (tmp_path / "data").unlink()
    assert [row["id"] for row in log_of(server)] == [answer["id"]]


def test_the_answer_cache_stores_nothing_that_the_log_masks(start):
    reply = HeldReply()
    reply.released.set()
    server = start(**WRITING, pins=[], chat=Scripted(then=reply).chat())
    assert ask(server.url, "How do I rotate an API key from 203.0.113.9?").json()["outcome"] == "written"
    assert b"203.0.113" not in stored_bytes(server)


def test_answers_that_an_older_quoth_cached_are_erased_and_todays_stay(start, tmp_path):
    file = tmp_path / "quoth.db"
    file.write_bytes((Path(__file__).parents[1] / "store/format-1.db").read_bytes())
    with closing(sqlite3.connect(file)) as raw, raw:
        row = ("key", "0" * 64, "Why is 203.0.113.9 refused?", "{}", tables.now() + tables.DAY, 0)
        raw.execute("INSERT INTO quoth_answers VALUES (?, ?, ?, ?, ?, ?)", row)
    with closing(Database(str(file))) as database:
        database.run(lambda _: None, 60)
        DatabaseCache(database).put("key", ROTATE, "{}", time.time() + 3600)
    server = start(database=str(file))
    until(lambda: DatabaseCache(server.service.database).recent("key", 0, 9) == [(ROTATE, "{}")])
    until(lambda: b"203.0.113" not in b"".join(path.read_bytes() for path in tmp_path.glob("quoth.db*")))


def test_turns_after_the_database_is_deleted_are_logged(start, caplog):
    server = start()
    ask(server.url)
    log_of(server)
    Path(server.service.settings.database).unlink()
    later = ask(server.url).json()
    assert [row["id"] for row in log_of(server)] == [later["id"]]
    assert "was deleted or replaced" in caplog.text
