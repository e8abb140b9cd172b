"""A chat model judges and words. The host checks both, and an outage is never the reader's fault."""

import asyncio

import pytest
from conversation.chatting import NEW_QUESTION, RESUME, START, one_step
from support.scripted import HANG, Scripted, cut_off

from quoth.models.chat import ModelError


def judged(status, quality="good_faith", **more):
    return {"status": status, "quality": quality, "on_topic": True, "reason": "Because."} | more


def test_the_models_verdict_moves_the_guide_and_a_plain_choice_needs_none(chatting):
    reader = chatting(model=Scripted(judged("answered", "symbolic")))
    answer = reader.say(START, "Purple.")
    assert (answer.text, answer.model_calls) == ("Which operating system are you using?", 1)
    assert reader.say("Linux", "3").model_calls == 0


def test_a_redirect_is_worded_in_the_owners_locale_without_sight_of_the_tangent(chatting):
    model = Scripted(judged("redirect_required", "off_topic"), "Was funktioniert nicht?")
    answer = chatting(model=model, replies={"locale": "de-CH"}).say(START, "I like turtles")
    assert (answer.text, answer.reason) == ("Was funktioniert nicht?", "redirect_required")
    assert "de-CH" in model.prompts[1]
    assert "turtles" not in model.prompts[1]


def test_a_boundary_is_worded_without_sight_of_the_question(chatting):
    model = Scripted(judged("boundary_set"), "Of course.")
    assert chatting(model=model).say(START, "Hands off").text.startswith("Of course. Here is a different one")
    assert "going wrong" not in model.prompts[1]


def test_a_boundary_that_asks_why_is_not_shown(chatting):
    answer = chatting(model=Scripted(judged("boundary_set"), "Fine, but why not?")).say(START, "Hands off")
    assert answer.text.startswith("That's fine, we'll leave that.")


@pytest.mark.parametrize(
    "wording",
    [
        "Where? And when?",
        "Tell me more.",
        "Is it error 503?",
        "Well, " * 50 + "what?",
        cut_off("What?"),
        ModelError("x"),
    ],
)
def test_wording_that_fails_gives_way_to_the_template(chatting, wording):
    answer = chatting(model=Scripted(judged("clarification_required", "unclear"), wording)).say(START, "the 503 thing")
    assert answer.text == "Could you say a little more about what you mean?"


def test_a_link_in_the_wording_is_no_link(chatting):
    model = Scripted(judged("clarification_required", "unclear"), "Which [page](https://example.org) is it?")
    assert chatting(model=model).say(START, "that page").html == "<p>Which page is it?</p>\n"


def test_in_an_outage_the_local_classifier_decides(chatting):
    answer = chatting(model=Scripted(then=ModelError("down"))).say(START, "I can't log in.")
    assert answer.text == "Which operating system are you using?"


def test_a_new_request_is_served(chatting):
    model = Scripted(judged("redirect_required", "off_topic", new_request=True))
    assert chatting(model=model).say(START, NEW_QUESTION).choices == [RESUME]


def test_replies_can_be_kept_from_the_model(chatting):
    answer = chatting(model=Scripted(), replies={"use_model": False}).say(START, "You're useless.")
    assert (answer.reason, answer.model_calls) == ("redirect_required", 0)


def test_a_guides_search_shows_its_passages_and_does_not_wait_again_for_a_model_that_timed_out(chatting):
    guide, gate = one_step(ending='search = "{a}"'), {"quote": 1, "decline": 0, "thin": 10**6}
    model, reply = Scripted(then=HANG), "I can't restore a backup."
    reader = chatting(guide, gate=gate)
    plain = reader.say(START, reply)
    reader.say(START)
    reader.assistant.chat = model.chat(model_timeout=0.05)

    async def collect():
        return [event async for event in reader.assistant.stream(reply, state=reader.state)]

    *statuses, answer = asyncio.run(collect())
    [passages] = [status.passages for status in statuses if status.passages]
    assert passages.html == answer.html == plain.html
    assert (answer.outcome, answer.reason, len(model.requests)) == ("pointed", "model_timeout", 1)
