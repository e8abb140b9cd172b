import asyncio

from server.calls import OFF_TOPIC, ROTATE, log_of
from support.scripted import Scripted

from quoth.core.request import AskRequest
from quoth.server.gaps import find_gaps

UNSURE = "Write me a script that rotates every key"


def test_a_turn_that_may_only_quote_calls_no_model_and_its_silence_is_a_gap(start):
    model = Scripted()
    server = start(chat=model.chat())
    service = server.service

    async def overhear():
        asked = (AskRequest(question=text) for text in (ROTATE, UNSURE, OFF_TOPIC, "thanks"))
        return [await service.ask(ask, None, channel="slack", quote_only=True) for ask in asked]

    answers = asyncio.run(overhear())
    assert answers[0].outcome == "quoted"
    assert [(answer.model_calls, answer.state) for answer in answers] == [(0, None)] * 4
    assert not model.requests
    logged = {turn["question"]: (turn["outcome"], bool(turn["sources"])) for turn in log_of(server)}
    silent = ("silent", False)
    assert logged == {ROTATE: ("quoted", True), UNSURE: silent, OFF_TOPIC: silent, "thanks": ("greeted", False)}
    gaps = find_gaps(service.database, service.assistant.index, service.settings, 0).gaps
    assert {gap.question for gap in gaps} == {UNSURE, OFF_TOPIC}
