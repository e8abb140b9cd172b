"""Checks that other packages add."""

import threading

import pytest
from support.plugin_checks import installed
from support.scripted import DOCS_WORDS, Scripted

from quoth.answers.cache.backend import MemoryCache
from quoth.core.answer import CheckResult
from quoth.core.errors import QuothError, UsageError

QUESTION = "How do I rotate an API key?"
DRAFT = f"{DOCS_WORDS} [@Rotate]."
NAMED = {"checks": ["house"]}


def test_a_failed_check_sends_the_draft_to_the_rewrite(writing, says):
    seen = []

    def check(draft):
        seen.append(draft)
        return CheckResult("house", len(seen) > 1, [] if len(seen) > 1 else ["Too curt."])

    with installed(house=lambda settings: check):
        model = Scripted(then=says(DRAFT))
        answer = writing(model, writing=NAMED).ask(QUESTION)
    assert (answer.outcome, answer.checks[-1]) == ("written", CheckResult("house", True))
    assert "Too curt." in model.requests[-1].messages[-1].text
    assert (seen[-1].text, seen[-1].question) == (answer.text, QUESTION)
    assert "24 hours" in seen[-1].evidence[0]


@pytest.mark.parametrize(
    ("check", "calls"), [(lambda _: CheckResult("house", False), 2), (lambda _: 1 / 0, 1), (lambda _: True, 1)]
)
def test_a_check_that_fails_in_silence_or_breaks_withdraws_the_draft(writing, says, check, calls):
    with installed(house=lambda settings: check):
        answer = writing(Scripted(then=says(DRAFT)), writing=NAMED).ask(QUESTION)
    assert (answer.outcome, answer.reason, answer.model_calls) == ("pointed", "unsupported", calls)
    assert not answer.checks[-1].passed and "house" in answer.checks[-1].findings[0]


def test_a_check_that_hangs_does_not_hold_up_the_turn(writing, says):
    released = threading.Event()
    with installed(house=lambda settings: lambda _: released.wait(60)):
        answer = writing(Scripted(says(DRAFT)), writing=NAMED | {"check_seconds": 2}).ask(QUESTION)
    released.set()
    assert (answer.reason, answer.checks[0].name) == ("check_timeout", "house")


def test_a_check_runs_only_if_named_and_no_answer_from_before_it_is_reused(writing, says):
    backend, outcomes = MemoryCache(), []
    with installed(house=lambda settings: lambda _: CheckResult("house", False)):
        for table in ({}, NAMED):
            assistant = writing(Scripted(then=says(DRAFT)), writing=table, cache_backend=backend)
            outcomes.append(assistant.ask(QUESTION).outcome)
    assert outcomes == ["written", "pointed"]


def test_a_check_that_cannot_be_had_is_an_error_at_start_up(writing):
    with pytest.raises(UsageError, match="No installed package adds 'house'"):
        writing(Scripted(), writing=NAMED)
    for factory in (lambda settings: 1 / 0, lambda settings: None):
        with installed(house=factory), pytest.raises(QuothError, match="'house'"):
            writing(Scripted(), writing=NAMED)
