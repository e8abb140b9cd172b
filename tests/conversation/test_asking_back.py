"""When Quoth asks back: for a missing parameter, and never for a page."""

import json
from pathlib import Path

import pytest
from conversation.chatting import START, one_step
from support.mock_http import MockServer, json_response
from support.scripted import Scripted

from quoth.models.chat import ModelError

AMBIGUOUS = "stop the service"
UNSURE = {"margin": 1.0, "decline": 0, "quote": 0}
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


def test_where_two_pages_match_both_are_shown_and_nothing_is_asked(chatting):
    answer = chatting(gate=UNSURE).say(AMBIGUOUS)
    assert (answer.outcome, answer.reason, answer.choices, answer.state) == ("pointed", "ambiguous", [], None)
    assert {source.page for source in answer.sources[:2]} == {"guides/backups.md", "guides/install.md"}


def test_with_a_model_the_model_is_asked_instead(chatting):
    answer = chatting(model=Scripted(ModelError("down")), gate=UNSURE).say(AMBIGUOUS)
    assert (answer.outcome, answer.model_calls) == ("pointed", 1)


def test_turning_down_a_quote_inside_a_guide_keeps_the_guide(chatting):
    reader = chatting()
    state = reader.say(START).state
    answer = reader.assistant.ask("restore a backup", state=state, escalate=True)
    assert (answer.reason, answer.choices) == ("escalated", ["Go on with the guide: Support intake"])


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
