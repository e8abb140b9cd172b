"""What the reader has while a model writes, and what is left if it fails."""

import asyncio
from dataclasses import replace

import pytest
from support.scripted import DOCS_WORDS, HANG, Scripted, cut_off

from quoth import Answer, Status
from quoth.assistant import Assistant
from quoth.config.model import ModelSettings
from quoth.core.request import AskRequest
from quoth.models.chat import Chat, Message, ModelError, Request

QUESTION = "How do I rotate an API key?"
OFF_TOPIC = "Which key is the moonlight sonata in?"
LONG_TALK = [{"role": role, "content": "talk " * 200} for _ in range(9) for role in ("user", "assistant")]
DECLINING = {"gate": {"decline": 1}, "writing": {"decline_first": False}}
CASES = {
    "unsure": ({}, {"question": QUESTION}, "pointed"),
    "two pages": ({"gate": {"quote": 0, "thin": 0, "margin": 1.0}}, {"question": "backup key"}, "pointed"),
    "passed over": ({}, {"question": QUESTION, "escalate": True}, "pointed"),
    "long history": ({}, {"question": QUESTION, "history": LONG_TALK}, "pointed"),
    "off topic": (DECLINING, {"question": OFF_TOPIC}, "declined"),
    "off topic in a scope": (DECLINING, {"question": OFF_TOPIC, "scope": ["account"]}, "declined"),
}
FAILURES = {
    "error": ModelError("down"),
    "timeout": HANG,
    "cut off": cut_off("The old key [1]"),
    "withdrawn": "With no citation.",
    "crash": RuntimeError("a bug"),
}


def streamed(assistant, **asked):
    async def collect():
        return [event async for event in assistant.stream(**asked)]

    *statuses, answer = asyncio.run(collect())
    assert {type(status) for status in statuses} == {Status}
    assert type(answer) is Answer
    return [status.passages for status in statuses if status.passages], answer


def as_read(answer):
    return replace(answer, reason=None, checks=[], model_calls=0, tokens=0, ms=0)


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("case", CASES)
def test_a_failing_model_leaves_the_answer_that_no_model_gives(writing, case, failure):
    settings, asked, outcome = CASES[case]
    model = Scripted(then=FAILURES[failure])
    assistant = writing(model, limits={"model_timeout": 0.05 if failure == "timeout" else 60}, **settings)
    plain = Assistant(assistant.index, assistant.settings).ask(**asked)
    meanwhile, answer = streamed(assistant, **asked)
    assert model.requests
    assert plain.outcome == outcome
    notice = assistant.strings("writing.withdrawn" if failure == "withdrawn" else "writing.no_model")
    assert as_read(answer) == as_read(replace(plain, notices=[*plain.notices, notice]))
    assert outcome == "pointed" or answer.reason == plain.reason
    assert meanwhile == ([replace(plain, ms=0)] if outcome == "pointed" else [])


def test_the_passages_come_before_the_model_is_asked_and_not_before_a_cached_answer(writing, says):
    model = Scripted(says(f"{DOCS_WORDS} [@Rotate]."))
    assistant = writing(model)

    async def calls_before_passages():
        seen = []
        ask = AskRequest(question=QUESTION)
        await assistant.respond(ask, report=lambda status: status.passages and seen.append(len(model.requests)))
        return seen

    assert asyncio.run(calls_before_passages()) == [0]
    meanwhile, answer = streamed(assistant, question=QUESTION)
    assert (meanwhile, answer.outcome, answer.model_calls) == ([], "written", 0)


def test_a_turn_waits_once_for_a_model_that_times_out_and_goes_on_with_the_fallback():
    late, spare = Scripted(then=HANG), Scripted(then="Hi")
    chat = Chat([late, spare], ModelSettings(model_timeout=0.05))

    async def ask_twice(turn):
        return [(await turn.reply(Request("", [Message("user", "Hi")]))).text for _ in range(2)]

    for turns in (1, 2):
        assert asyncio.run(ask_twice(chat.for_turn())) == ["Hi", "Hi"]
        assert len(late.requests) == turns
