import csv
import json
from datetime import UTC, datetime
from functools import partial

import pytest
from server.calls import ADMIN, OFF_TOPIC, OWNER, ROTATE, admin, ask, http, label, log_of, refusal
from store.rows import turn as made_turn
from support.cli import quoth

from quoth.server import dashboard_routes
from quoth.store import reports, tables
from quoth.store.log_writer import write_rows

ROUTES = ["overview", "turns", "gaps", "gaps.csv", "sections", "reply", "candidates", "labels", "cases.jsonl"]
ROUTES += ["label", "dismiss"]


def send(url, route, headers=OWNER, **query):
    return http.request(
        "POST" if route in ("label", "dismiss") else "GET", f"{url}/admin/api/{route}", headers=headers, params=query
    )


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


def test_a_search_reads_the_log_in_stretches_and_misses_nothing(server, monkeypatch):
    monkeypatch.setattr(reports, "SEARCHED_AT_ONCE", 1)
    asked = [ask(server.url, question).json()["id"] for question in (ROTATE, *["What is a backup?"] * 4, ROTATE)]
    log_of(server)
    pages = [send(server.url, "turns", text="rotate").json()]
    while pages[-1]["more"]:
        pages.append(send(server.url, "turns", text="rotate", **pages[-1]["onward"]).json())
    assert len(pages[0]["turns"]) == 1
    assert [turn["id"] for page in pages for turn in page["turns"]] == [asked[-1], asked[0]]


def test_a_label_needs_a_logged_question_and_a_real_section(server):
    turn, blocked = (ask(server.url, question).json()["id"] for question in (ROTATE, "x" * 5000))
    log_of(server)
    assert [label(server.url, own, "off-topic").status_code for own in (blocked, "0" * 32, "\0")] == [404, 404, 422]
    section = admin(server.url, "sections", text="ROTATE an api")["sections"][0]
    assert (section["page"], section["heading"]) == ("account/keys.md", "Rotate an API key")
    for sections, status in [([], 422), ([section | {"digest": "0" * 12}], 409), ([section], 200)]:
        body = {"ids": [turn], "verdict": "answer", "sections": sections}
        assert http.post(f"{server.url}/admin/api/label", headers=OWNER, json=body).status_code == status


def test_a_follow_up_is_refused_and_a_later_question_that_stands_alone_is_not(server):
    history = [{"role": "user", "content": "How do I make a backup?"}]
    asked = [
        ("And how long does that take?", {"history": history}),
        (ROTATE, {"selection": "keys"}),
        (ROTATE, {"history": history}),
    ]
    turns = [ask(server.url, question, **fields).json()["id"] for question, fields in asked]
    log_of(server)
    assert [refusal(label(server.url, turn, "not-covered")) for turn in turns[:2]] == [(422, "follow_up")] * 2
    assert label(server.url, turns[2], "not-covered").is_success
    assert [turn["follow_up"] for turn in admin(server.url, "turns")["turns"]] == [False, True, True]


def test_the_dates_of_the_csv_are_the_owners(server):
    at = (tables.now() // tables.DAY - 2) * tables.DAY + 23 * tables.HOUR
    server.service.database.run(partial(write_rows, rows=[made_turn(at=at)]), 60)
    for zone, later, offset in [
        ({"zone": -300}, 0, "-05:00"),
        ({"zone": 540, "zone_name": "Asia/Tokyo"}, 1, "+09:00"),
        ({"zone_name": "../x"}, 0, "+00:00"),
    ]:
        [row] = csv.DictReader(send(server.url, "gaps.csv", **zone).text.splitlines())
        day = datetime.fromtimestamp((at + later * tables.DAY) / 1000, UTC).date()
        assert (row["last_asked"], row["time_zone"]) == (day.isoformat(), f"UTC{offset}")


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
