"""The latest label wins, and one that was taken off is gone."""

import json
from pathlib import Path

import pytest
from server.calls import ADMIN, ROTATE, ask, log_of
from server.calls import label as send_label
from sqlalchemy import delete
from support.cli import quoth

from quoth.evaluate.cases import read_cases
from quoth.store import tables

FILE = Path("quoth.cases.jsonl")


@pytest.fixture
def server(start, monkeypatch):
    running = start(server={"admin_token": ADMIN})
    monkeypatch.setenv("QUOTH_DATABASE", running.service.settings.database)
    return running


def turns_of(server, count):
    turns = [ask(server.url, ROTATE).json()["id"] for _ in range(count)]
    log_of(server)
    return turns


def label(server, turn, verdict, *pages):
    """Labels a turn, runs `quoth cases`, and returns what calibrate, tune and eval would read."""
    assert send_label(server.url, turn, verdict, *pages).is_success
    assert quoth("cases").status == 0
    return [case.expect for case in read_cases(FILE)]


def test_the_latest_label_of_a_question_wins_and_a_removed_one_is_gone(server):
    first, second = turns_of(server, 2)
    assert label(server, first, "answer", "index.md") == ["answer"]
    assert label(server, second, "not-covered") == ["decline"]
    assert label(server, first, "escalate") == ["escalate"]
    assert len(FILE.read_text().splitlines()) == 1
    assert label(server, second, None) == []


def test_a_question_that_is_labelled_twice_passes_lint(server, lexical_index):
    FILE.write_text(json.dumps({"question": ROTATE, "expect": "decline"}))
    turns = [ask(server.url, question).json()["id"] for question in (ROTATE, ROTATE, "How do I rotate an API keys")]
    log_of(server)
    for turn in turns:
        assert set(label(server, turn, "answer", "Rotate an API key")) == {"answer"}
    assert quoth("lint", "--index", lexical_index).status == 0


def test_a_removal_outlives_its_turn_and_another_logs_cases_stay(server):
    (turn,) = turns_of(server, 1)
    FILE.write_text(json.dumps({"id": "0" * 32, "question": "Why?", "expect": "decline", "labelled_by": "owner"}))
    assert label(server, turn, "escalate") == ["decline", "escalate"]
    send_label(server.url, turn, None)
    server.service.database.run(lambda log: log.execute(delete(tables.turns)), 30)
    assert "1 removed" in quoth("cases").err and [case.expect for case in read_cases(FILE)] == ["decline"]


def test_an_edit_of_the_file_is_not_undone_by_the_older_label(server):
    (turn,) = turns_of(server, 1)
    label(server, turn, "answer", "index.md")
    FILE.write_text(FILE.read_text().replace("index.md", "account/keys.md"))
    assert quoth("cases").status == 0 and read_cases(FILE)[0].pages == ("account/keys.md",)


@pytest.mark.parametrize(
    ("name", "text"),
    [("new.CSV", None), ("cases.txt", "\ufeffQuestion;Expect\r\nWhy?;decline\r\n"), ("cases.json", "[\n]\n")],
)
def test_labels_are_never_added_to_a_table_or_an_array(server, name, text):
    file = Path(name)
    if text:
        file.write_bytes(text.encode())
    assert send_label(server.url, turns_of(server, 1)[0], "escalate").is_success
    run = quoth("cases", name)
    assert run.status == 2 and "ending in .jsonl" in run.err
    assert file.read_bytes() == text.encode() if text else not file.exists()
