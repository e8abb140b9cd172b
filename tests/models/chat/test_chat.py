import asyncio
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from support.scripted import HANG, Scripted, calls, cut_off

from quoth.config.model import ModelSettings
from quoth.models.chat import Chat, MemoryCounter, Message, Meter, ModelError, Reply, Request, Tool, Usage, ask_json
from quoth.models.chat import estimate_prompt as estimate
from quoth.models.chat.client import today

HELLO = Request("Be brief.", [Message("user", "Hello")])
COSTLY = Reply("Hi", usage=Usage(60, 40))


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr("quoth.models.chat.client.FIRST_PAUSE", 0.001)


def outcome(chat, request=HELLO):
    try:
        return asyncio.run(chat.reply(request)).text
    except ModelError as error:
        return error.reason


def test_a_model_that_hangs_is_cancelled_and_the_fallback_gets_its_own_time():
    slow = Scripted(then=HANG)
    chat = Chat([slow, Scripted("Hi", HANG)], ModelSettings(model_timeout=0.05))
    assert [outcome(chat), outcome(chat)] == ["Hi", "model_timeout"]
    assert slow.cancelled == 2


def test_each_turn_meters_its_own_calls_and_failed_ones_too():
    chat = Scripted(ModelError("busy", retry_after=0, usage=Usage(5, 1)), COSTLY, COSTLY).chat()
    first, second = chat.for_turn(), chat.for_turn()
    assert outcome(first) == outcome(second) == "Hi"
    assert (first.meter, second.meter) == (Meter(2, 65, 41), Meter(1, 60, 40))


def test_usage_that_the_provider_leaves_out_is_estimated():
    usage = asyncio.run(Scripted(calls("search", q="word " * 100)).chat().reply(HELLO)).usage
    assert usage.prompt == estimate(HELLO)
    assert usage.reply > 100


def test_the_reply_limit_is_the_owners_at_most():
    model = Scripted(then="Hi")
    for wanted in (None, 10, 9999):
        outcome(model.chat(model_reply_tokens=100), Request("", HELLO.messages, max_tokens=wanted))
    assert [request.max_tokens for request in model.requests] == [100, 10, 100]


@given(st.integers(0, 150), st.integers(0, 150), st.integers(0, 150))
def test_a_prompt_over_the_budget_is_never_sent(system, message, tool):
    model = Scripted("Hi")
    chat = model.chat(model_prompt_tokens=256)
    request = Request("7" * system, [Message("user", "7" * message)], [Tool("t", "7" * tool, {})])
    fits = chat.room(request) >= 0
    assert outcome(chat, request) == ("Hi" if fits else "prompt_too_long")
    assert len(model.requests) == chat.meter.calls == fits
    assert not fits or system + message + tool < 256


def test_the_daily_cap_stops_every_turn_and_the_fallback_until_the_next_day(monkeypatch):
    assert ModelSettings().model_daily_tokens > 0
    fallback = Scripted()
    chat = Chat([Scripted(then=COSTLY), fallback], ModelSettings(model_daily_tokens=200))
    assert [outcome(chat.for_turn()) for _ in range(3)] == ["Hi", "Hi", "daily_cap"]
    monkeypatch.setattr("quoth.models.chat.client.today", lambda: "2999-01-01")
    assert outcome(chat) == "Hi"


def test_a_cap_of_zero_is_no_cap():
    chat = Scripted(then=Reply("Hi", usage=Usage(10**9, 1))).chat(model_daily_tokens=0)
    assert [outcome(chat), outcome(chat)] == ["Hi", "Hi"]


def test_calls_made_at_once_do_not_slip_under_the_cap():
    async def slowly(_):
        await asyncio.sleep(0.01)
        return COSTLY

    async def crowd(chat):
        return await asyncio.gather(*(chat.reply(HELLO) for _ in range(50)), return_exceptions=True)

    replies = asyncio.run(crowd(Scripted(then=slowly).chat(model_daily_tokens=300, model_reply_tokens=100)))
    assert sum(isinstance(reply, Reply) for reply in replies) == 3


def test_processes_share_a_counter_and_an_outage_costs_nothing():
    counter = MemoryCounter()
    steps = [ModelError("down"), COSTLY, COSTLY]
    outcomes = [outcome(Scripted(step).chat(counter, model_daily_tokens=100)) for step in steps]
    assert outcomes == ["model_failed", "Hi", "daily_cap"]
    assert counter.add(today(), 0) == 100


def test_a_cancelled_call_is_charged_for_its_prompt_only():
    counter = MemoryCounter()
    model = Scripted(lambda _: asyncio.current_task().cancel() and HANG)
    with pytest.raises(asyncio.CancelledError):
        outcome(model.chat(counter))
    assert counter.add(today(), 0) == estimate(HELLO)


def test_a_failing_counter_leaves_the_cap_in_force_and_catches_up_later(caplog):
    class Flaky(MemoryCounter):
        down = True

        def add(self, day, tokens):
            if self.down:
                raise OSError("database is locked")
            return super().add(day, tokens)

    counter = Flaky()
    chat = Scripted(then=COSTLY).chat(counter, model_daily_tokens=200)
    assert [outcome(chat) for _ in range(3)] == ["Hi", "Hi", "daily_cap"]
    assert "database is locked" in caplog.text
    counter.down = False
    outcome(chat)
    assert counter.add(today(), 0) == 200


def test_a_hanging_counter_holds_one_thread_and_no_turn(monkeypatch):
    monkeypatch.setattr("quoth.models.chat.daily_cap.COUNTER_SECONDS", 0.05)
    release, asked = threading.Event(), []

    class Stuck:
        def add(self, day, tokens):
            asked.append(tokens)
            return release.wait(60)

    chat = Scripted(then=COSTLY).chat(Stuck(), model_daily_tokens=200)
    start = time.monotonic()
    assert [outcome(chat) for _ in range(3)] == ["Hi", "Hi", "daily_cap"]
    assert time.monotonic() - start < 30
    assert len(asked) <= 1
    release.set()


class Score(BaseModel):
    score: float = Field(ge=0, le=1)


def test_json_is_found_inside_a_fence_and_the_model_is_shown_the_schema():
    model = Scripted('Here it is:\n```json\n{"score": 0.5}\n```')
    assert asyncio.run(ask_json(model, HELLO, Score)) == Score(score=0.5)
    assert model.requests[0].schema == Score.model_json_schema()
    assert '"maximum":1' in model.requests[0].system


def test_invalid_json_is_sent_back_once_with_its_fault():
    model = Scripted({"score": 7}, {"score": 1})
    assert asyncio.run(ask_json(model, HELLO, Score)).score == 1
    assert "score: Input should be less than" in model.requests[1].messages[-1].text


@pytest.mark.parametrize("bad", ["", "no " * 50_000, cut_off('{"score": 0.'), '{"a":' * 9999 + "}"], ids=range(4))
def test_a_second_invalid_reply_is_a_model_error(bad):
    chat = Scripted(bad, bad).chat()
    with pytest.raises(ModelError, match="twice gave no valid Score"):
        asyncio.run(ask_json(chat, HELLO, Score))
    assert chat.meter.calls == 2
