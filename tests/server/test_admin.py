import json

import pytest
from server.calls import ADMIN, OFF_TOPIC, OWNER, ROTATE, ask, http, log_of, refusal
from support.cli import quoth

from quoth.server import dashboard_routes

ROUTES = ["overview", "turns", "gaps", "gaps.csv", "pages", "cases.jsonl", "label"]


def send(url, route, headers=OWNER, **query):
    return http.request(
        "POST" if route == "label" else "GET", f"{url}/admin/api/{route}", headers=headers, params=query
    )


def label(url, turn, verdict, *pages):
    return http.post(f"{url}/admin/api/label", headers=OWNER, json={"id": turn, "verdict": verdict, "pages": pages})


@pytest.fixture
def server(start):
    return start(server={"admin_token": ADMIN})


def test_it_is_closed_until_a_token_is_set(start):
    url = start().url
    closed = http.get(f"{url}/admin/", follow_redirects=True)
    assert closed.status_code == 403 and "QUOTH_SERVER_ADMIN_TOKEN" in closed.text
    for route in ROUTES:
        assert refusal(send(url, route, {"Authorization": "Bearer"})) == (403, "dashboard_closed")
    assert http.get(f"{url}/admin/index.html").status_code == 404


def test_only_the_owners_token_opens_it(start):
    url = start(server={"admin_token": ADMIN, "tokens": ["a-readers-token"]}).url
    for route in ROUTES:
        for headers in ({}, {"Authorization": "Bearer a-readers-token"}):
            assert refusal(send(url, route, headers)) == (401, "unauthorized")
    assert send(url, "turns").headers["cache-control"] == "no-store"
    assert "default-src 'none'" in http.get(f"{url}/admin").headers["content-security-policy"]


def test_with_no_log_it_says_so(start):
    assert refusal(send(start(server={"admin_token": ADMIN}, log={"enabled": False}).url, "turns")) == (404, "log_off")


def test_a_day_starts_at_the_owners_midnight(server):
    ask(server.url), log_of(server)
    series = send(server.url, "overview", days=7, zone=330).json()["series"]
    assert (len(series), sum(step["turns"] for step in series)) == (7, 1)
    assert {(step["at"] // 60_000 + 330) % 1440 for step in series} == {0}
    assert len(send(server.url, "overview", days=1).json()["series"]) == 24
    assert refusal(send(server.url, "overview", days=0)) == (422, "invalid_request")


def test_turns_come_in_pages(server, monkeypatch):
    monkeypatch.setattr(dashboard_routes, "PAGE_SIZE", 2)
    asked = {ask(server.url).json()["id"] for _ in range(3)}
    log_of(server)
    first = send(server.url, "turns").json()
    rest = send(server.url, "turns", after_at=first["turns"][-1]["at"], after_id=first["turns"][-1]["id"]).json()
    assert (first["more"], rest["more"]) == (True, False)
    assert {turn["id"] for turn in first["turns"] + rest["turns"]} == asked


def test_a_label_needs_a_logged_question_and_a_real_page(server):
    turn, blocked = (ask(server.url, question).json()["id"] for question in (ROTATE, "x" * 5000))
    log_of(server)
    assert [label(server.url, own, "off-topic").status_code for own in (blocked, "0" * 32, "\0")] == [404, 404, 422]
    assert [label(server.url, turn, "answer", *pages).status_code for pages in ([], ["none.md"])] == [422, 422]
    assert send(server.url, "pages", text="KEYS").json() == {"pages": ["account/keys.md"]}


def test_labels_become_cases_that_eval_reads(server, lexical_index, tmp_path, monkeypatch):
    monkeypatch.setenv("QUOTH_DATABASE", server.service.settings.database)
    assert "No turn is labelled" in quoth("cases").err
    rotate, off, vague = (ask(server.url, question).json()["id"] for question in (ROTATE, OFF_TOPIC, "Why not?"))
    log_of(server)
    label(server.url, rotate, "answer", "index.md"), label(server.url, off, "off-topic")
    label(server.url, vague, "escalate"), label(server.url, vague, None)
    file, own = tmp_path / "quoth.cases.jsonl", '{"question":  "Où?", "expect": "decline"}'
    other = own.replace("Où", "Quand")
    file.write_bytes(f"\ufeff{own}\r\n\r\n{other}".encode())
    assert "2 added, 0 changed" in quoth("cases").err
    label(server.url, rotate, "answer", "account/keys.md")
    assert "0 added, 1 changed" in quoth("cases").err
    assert file.read_text(encoding="utf-8") == f"{own}\n\n{other}\n{send(server.url, 'cases.jsonl').text}"
    assert json.loads(file.read_text(encoding="utf-8").splitlines()[-1])["pages"] == ["account/keys.md"]
    for command in (["lint"], ["eval", "--json"]):
        run = quoth(*command, "--index", lexical_index)
        assert run.status == 0, run
    file.write_bytes(b"\xff")
    assert "isn't UTF-8" in quoth("cases").err
