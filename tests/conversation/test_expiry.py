"""A state expires. The first release made q1_tokens.json, so that file is never made again."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from conversation.chatting import NEW_QUESTION, START

from quoth.conversation import state

TOKENS = json.loads(Path(__file__).with_name("q1_tokens.json").read_text())
PROBLEM = "The export hangs at 99%."


@pytest.fixture
def wait(monkeypatch):
    return lambda hours: monkeypatch.setattr(state, "time", SimpleNamespace(time=lambda: time.time() + hours * 3600))


@pytest.mark.parametrize(("settings", "hours"), [({}, 24), ({"expire_hours": 0.5}, 0.5)])
def test_a_late_reply_is_told_so_and_offered_a_fresh_start(chatting, wait, settings, hours):
    reader = chatting(replies=settings)
    token = reader.say(START, PROBLEM).state
    wait(hours - 0.1)
    assert reader.assistant.ask("macOS", state=token).text == "Which company do you work for?"
    wait(hours + 0.1)
    late = reader.say("macOS")
    assert (late.outcome, late.reason, late.choices, late.retrieved) == ("declined", "expired", [START], [])
    wait(0)
    assert reader.say(START).text.endswith("What is going wrong?")


def test_a_late_new_question_is_answered(chatting, wait):
    reader = chatting()
    reader.say(START, PROBLEM)
    wait(25)
    answer = reader.say(NEW_QUESTION)
    assert (answer.outcome, answer.state) == ("quoted", None)
    assert "expired" in answer.notices[0]


@pytest.mark.parametrize("message", ["Change an answer", "back", "change the company"])
def test_a_summary_expires_too(chatting, wait, message):
    reader = chatting()
    reader.say(START, PROBLEM, "macOS", "Acme", "no")
    wait(25)
    assert reader.say(message).reason == "expired"


def test_a_token_with_no_date_goes_on_and_the_next_one_expires(chatting, wait):
    assistant = chatting().assistant
    following = assistant.ask("skip", state=TOKENS["guide_step"])
    assert following.reason == "guide"
    wait(25)
    assert assistant.ask("No", state=following.state).reason == "expired"


@pytest.mark.parametrize("name", TOKENS)
def test_no_released_token_keeps_a_reader_from_a_question_or_a_guide(chatting, name):
    assistant = chatting().assistant
    assert assistant.ask(NEW_QUESTION, state=TOKENS[name]).outcome == "quoted"
    assert assistant.ask(START, state=TOKENS[name]).text.startswith("A few questions first.")
