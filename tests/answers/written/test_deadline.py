"""The checks have a deadline, and end with their turn."""

import asyncio
import os
import signal
import threading
import time

import pytest
from support.scripted import HANG, Scripted
from support.waiting import until

from quoth.checks import inference
from quoth.models.encoders.bert import on_all_cores
from quoth.models.entailment import Inference

QUESTION = "How do I rotate an API key?"
SENTENCE = "After that the old key is {}still working [@Rotate]."


def sentences(count):
    return " ".join(SENTENCE.format("so " * (n % 15) + "very " * (n // 15)) for n in range(count))


def checks_running():
    return [thread for thread in threading.enumerate() if thread.name.startswith("check")]


class Judge:
    """An entailment model that agrees with everything once it is released. Like the real one, it uses the cores."""

    def __init__(self):
        self.released, self.pairs, self.loads_in = threading.Event(), [], 0

    def __call__(self, pairs, _):
        time.sleep(self.loads_in)
        self.loads_in = 0
        return list(on_all_cores(self._read, pairs))

    def _read(self, pair):
        self.pairs.append(pair)
        self.released.wait(60)
        return Inference(1, 0, 0)


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.setattr(inference, "judge", held := Judge())
    yield held
    held.released.set()


def test_an_answer_whose_check_is_late_is_withdrawn_and_not_kept(writing, says, index, judge):
    model = Scripted(then=says(sentences(1)))
    assistant = writing(model, index=index, writing={"faithfulness": False, "check_seconds": 0.3})
    threading.Thread(target=lambda: (until(checks_running), time.sleep(0.5), judge.released.set())).start()
    late = assistant.ask(QUESTION)
    assert (late.outcome, late.reason, late.model_calls) == ("pointed", "check_timeout", 1)
    assert [(check.name, check.passed) for check in late.checks] == [("claims", False)]
    assert "still working" not in late.text and "withdrawn" in late.notices[0]
    assistant.ask(QUESTION)
    assert len(model.requests) >= 2


def test_loading_the_model_does_not_count_against_the_deadline(writing, says, index, judge):
    judge.released.set()
    judge.loads_in = 1.6
    assistant = writing(
        Scripted(says(sentences(1))), index=index, writing={"faithfulness": False, "check_seconds": 1.5}
    )
    assert assistant.ask(QUESTION).outcome == "written"


def test_checks_hold_up_no_search_and_stop_when_their_readers_leave(writing, says, index, judge):
    assistant = writing(Scripted(then=says(sentences(100))), index=index, writing={"faithfulness": False})
    plain = writing(Scripted("NOT_COVERED"), index=index)

    async def leave():
        checking = []
        turns = [asyncio.create_task(read(checking)) for _ in range(8)]
        await asyncio.to_thread(until, lambda: len(checking) == 8 and judge.pairs)
        assert (await asyncio.wait_for(plain.ask_async("How do I restore a backup?"), 20)).retrieved
        for turn in turns:
            turn.cancel()
        await asyncio.wait(turns)
        await asyncio.sleep(0)

    async def read(checking):
        async for event in assistant.stream(QUESTION):
            checking += [event] if "Checking" in repr(event) else []

    asyncio.run(leave())
    judge.released.set()
    until(lambda: not checks_running())
    assert len(judge.pairs) <= os.cpu_count()


@pytest.mark.parametrize("judged", [True, False])
def test_an_answer_with_too_many_claims_to_check_fails_the_check(writing, says, index, judge, judged):
    judge.released.set()
    draft = " ".join(
        f"The old key {' '.join(f'{n:08b}').translate({48: 'a', 49: 'the'})} works [@Rotate]." for n in range(210)
    )
    answer = writing(Scripted(then=says(draft)), index=index, writing={"faithfulness": judged}).ask(QUESTION)
    assert (answer.outcome, answer.reason) == ("pointed", "unsupported")
    assert answer.checks[-1].findings == ["The answer is too long to be checked."]


def test_ctrl_c_ends_a_turn_that_waits_on_the_model(writing, interruptible):
    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return HANG

    model, started = Scripted(interrupt), time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        writing(model, limits={"model_timeout": 30}).ask(QUESTION)
    assert model.cancelled == 1 and time.monotonic() - started < 30
