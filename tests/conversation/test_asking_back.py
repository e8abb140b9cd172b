"""Quoth's own questions: which of two pages, and a missing parameter."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from conversation.chatting import NEW_QUESTION, START, one_step
from support.mock_http import MockServer, json_response
from support.scripted import Scripted

from quoth.conversation.page_choice import answer_pages, offer_pages
from quoth.models.chat import ModelError
from quoth.understand.turn import Turn

AMBIGUOUS = "stop the service"
UNSURE = {"margin": 1.0, "decline": 0, "quote": 0}
UPGRADE, RESTORE = "Installing Larder › Upgrade to a new version", "Backups › Restore a backup"
ORDER = {
    "operationId": "getOrder",
    "summary": "Get an order",
    "parameters": [{"name": "order_id", "in": "path", "required": True, "schema": {"type": "integer"}}],
    "responses": {"200": {"description": "The order"}},
}
SPEC = {"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": {"/orders/{order_id}": {"get": ORDER}}}


@pytest.fixture
def shop():
    Path("shop.json").write_text(json.dumps(SPEC))
    with MockServer(then=json_response({"id": 1042, "status": "shipped"})) as server:
        server.apis = [{"path": "shop.json", "base_url": server.url}]
        yield server


def test_an_ambiguous_question_offers_its_two_pages(chatting):
    asked = chatting(gate=UNSURE).say(AMBIGUOUS)
    assert (asked.outcome, asked.reason, sorted(asked.choices)) == ("asked", "ambiguous", [RESTORE, UPGRADE])
    assert asked.retrieved[0].heading in asked.choices[0]
    assert asked.confidence > 0


@pytest.mark.parametrize(
    "pick", [RESTORE, "backups", "I mean the one about restoring", "{number}", "the {ordinal} one"]
)
def test_picking_one_quotes_its_best_section(chatting, pick):
    reader = chatting(gate=UNSURE)
    at = reader.say(AMBIGUOUS).choices.index(RESTORE)
    answer = reader.say(pick.format(number=at + 1, ordinal=("first", "second")[at]))
    assert (answer.outcome, answer.reason, answer.state) == ("quoted", "chosen", None)
    assert (answer.sources[0].page, answer.sources[0].heading) == ("guides/backups.md", "Restore a backup")


@pytest.mark.parametrize("reply", ["neither", "I don't know", "I'd rather not say."])
def test_with_no_pick_both_pages_are_pointed_at(chatting, reply):
    answer = chatting(gate=UNSURE).say(AMBIGUOUS, reply)
    assert (answer.outcome, answer.state) == ("pointed", None)
    assert {source.page for source in answer.sources[:2]} == {"guides/backups.md", "guides/install.md"}


@pytest.mark.parametrize("message", [NEW_QUESTION, "supplier delivery days", "How do I restore a backup?", "thanks"])
def test_another_message_is_no_pick_and_is_answered(chatting, message):
    reader = chatting(gate=UNSURE)
    answer = reader.say(AMBIGUOUS, message)
    alone = reader.assistant.ask(message)
    assert (answer.outcome, answer.reason, answer.text) == (alone.outcome, alone.reason, alone.text)


def test_the_choice_can_be_explained_and_gone_back_to(chatting):
    reader = chatting(gate=UNSURE)
    choices = reader.say(AMBIGUOUS).choices
    assert reader.say("What do you mean?").choices == choices
    assert reader.say(NEW_QUESTION).choices == ["Go back to your question"]
    assert reader.say("Go back to your question").choices == choices


def test_a_choice_of_pages_inside_a_guide_keeps_the_guide(chatting):
    reader = chatting(gate=UNSURE)
    assert reader.say(START, "How do I stop the service?").reason == "ambiguous"
    assert reader.say(RESTORE).choices == ["Go on with the guide: Support intake"]
    assert reader.say("continue").text == "What is going wrong?"


def test_with_a_model_the_model_is_asked_instead(chatting):
    answer = chatting(model=Scripted(ModelError("down")), gate=UNSURE).say(AMBIGUOUS)
    assert (answer.outcome, answer.model_calls) == ("pointed", 1)


def test_pages_of_one_name_are_told_apart_and_a_page_may_go_away(chatting):
    assistant = chatting().assistant
    searcher, strings = assistant.lookup.searcher, assistant.strings
    found = searcher.search(AMBIGUOUS)
    alike = [replace(hit, section=replace(hit.section, title="Same", heading="")) for hit in found.hits]
    pending = offer_pages(replace(found, hits=alike), strings)
    assert sorted(pending.choices) == ["Same (guides/backups.md)", "Same (guides/install.md)"]
    assert offer_pages(replace(found, hits=alike[:1]), strings) is None
    gone = pending.data.model_copy(update={"pages": ["old.md", "older.md"]})
    assert answer_pages(Turn("1"), gone, 0, searcher, strings).outcome == "declined"


@pytest.mark.parametrize("reply", ["1042", "It's 1042, I think"])
def test_the_api_path_asks_for_a_missing_parameter_and_then_answers(chatting, shop, reply):
    reader = chatting(apis=shop.apis)
    asked = reader.say("Show me the status of the order", credential="the-readers-own")
    assert (asked.outcome, asked.reason, shop.requests) == ("asked", "parameter", [])
    assert "order id" in asked.text
    answer = reader.say(reply, credential="the-readers-own")
    assert (answer.outcome, answer.state) == ("fetched", None)
    assert "shipped" in answer.text
    assert [(sent.method, sent.path) for sent in shop.requests] == [("GET", "/orders/1042")]
    assert shop.requests[0].headers["authorization"] == "Bearer the-readers-own"


@pytest.mark.parametrize(("reply", "reason"), [("no idea", "unknown"), ("That's private.", "boundary_set")])
def test_without_the_parameter_nothing_is_called(chatting, shop, reply, reason):
    answer = chatting(apis=shop.apis).say("Show me the status of the order", reply)
    assert (answer.outcome, answer.reason, answer.state, shop.requests) == ("declined", reason, None, [])
    assert "ask me something else" in answer.text


def test_an_ending_calls_a_read_only_operation(chatting, shop):
    guide = one_step('type = "id"', 'operation = "getOrder"\narguments = { order_id = "{a}" }')
    end = chatting(guide, apis=shop.apis).say(START, "It's #1042.")
    assert (end.outcome, [sent.path for sent in shop.requests]) == ("fetched", ["/orders/1042"])
    assert end.text.index("It's #1042.") < end.text.index("shipped")
    assert chatting(guide, apis=shop.apis).say(START, "skip").outcome == "declined"
    assert len(shop.requests) == 1


def test_where_no_api_is_set_up_the_reader_is_told(chatting, shop):
    end = chatting(one_step('type = "id"', 'operation = "getOrder"')).say(START, "1042")
    state = chatting(apis=shop.apis).say("Show me the status of the order").state
    assert end.reason == chatting().assistant.ask("1042", state=state).reason == "no_operation"
