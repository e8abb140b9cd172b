"""Text that is built to slow a pattern: one short run, repeated up to the limit, with an end that fails the match."""

import time

import pytest

import quoth
from quoth.answers.cache.equivalence import same_question
from quoth.core.request import HISTORY_MESSAGES, MESSAGE_CHARS, QUESTION_CHARS
from quoth.language.sentences import sentences
from quoth.language.terms import terms
from quoth.markup.blocks import blocks, link_share
from quoth.standalone import classify_reply
from quoth.understand.intent import read_intent
from quoth.understand.screen import redact

RUNS = [
    *"a1 \n-._`*[(\\\"/:@é中ﷺ\u0301", "a.", "aA", "a1", "1,", "a=", "a@", ". ", "\\[", "[a](", "password is ", "http://a:",
    "eyJa.", "sk-", "-----BEGIN ", "not ", "hi ", "bakcups ",
]  # fmt: skip
STEPS = {
    "screen": (redact, 2 * MESSAGE_CHARS),
    "intent": (lambda text: read_intent(text, True), QUESTION_CHARS),
    "terms": (terms, MESSAGE_CHARS),
    "same question": (lambda text: same_question(text + "x", "y " + text, encoders=False), 290),
    "same long question": (lambda text: same_question(text + "x", "y " + text, encoders=False), QUESTION_CHARS),
    "reply": (lambda text: classify_reply("How many seats?", text, encoders=False), QUESTION_CHARS),
    "blocks": (lambda text: (blocks(text + "`"), sentences(text), link_share(text)), 30_000),
}


def pumped(run, size):
    return (run * size)[: size - 1] + "!"


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


@pytest.mark.parametrize("name", STEPS)
def test_no_step_is_slowed(name):
    step, size = STEPS[name]
    step("How do I warm up?")
    assert [run for run in RUNS if timed(step, pumped(run, size))[1] > 2] == []


@pytest.mark.parametrize("run", ["a.", "`", "ﷺ", "\\[", "password is ", "bakcups ", "zqx wvk "])
def test_a_turn_with_everything_at_its_limit_is_answered(index, run):
    history = [{"role": role, "content": pumped(run, 2 * MESSAGE_CHARS)} for role in ("user", "assistant")]
    ask, question = quoth.Assistant.open(index).ask, pumped(run, QUESTION_CHARS)
    answer, seconds = timed(ask, question, history * (HISTORY_MESSAGES // 2), selection=question)
    assert answer.text
    assert seconds < 10


def test_what_lies_past_the_limits_is_never_looked_at(lexical_index):
    ask, huge = quoth.Assistant.open(lexical_index).ask, pumped("password is ", 5_000_000)
    refused, first = timed(ask, huge)
    cut, second = timed(ask, "How do I rotate a key?", [{"role": "user", "content": huge}], selection=huge)
    assert (refused.outcome, refused.reason) == ("blocked", "too_long")
    assert cut.retrieved
    assert first + second < 5
