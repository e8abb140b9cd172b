"""Conversations begun with the first release go on. It made q1_tokens.json, so that file is never made again."""

import json
from pathlib import Path

import pytest
from conversation.chatting import RESUME, START
from support.mock_http import MockServer, json_response

from quoth.config import load_settings
from quoth.conversation.state import StateSigner
from quoth.core import pending

TOKENS = json.loads(Path(__file__).with_name("q1_tokens.json").read_text())
SIGNER = StateSigner(load_settings(), b"sixteen letters or more")


@pytest.fixture
def apis():
    order_id = {"name": "order_id", "in": "path", "required": True, "schema": {"type": "integer"}}
    paths = {
        "/orders/{order_id}": {"get": {"summary": "Get an order", "parameters": [order_id]}},
        "/customers": {"get": {"summary": "List customers"}},
    }
    Path("shop.json").write_text(json.dumps({"openapi": "3.0.3", "info": {"title": "Shop"}, "paths": paths}))
    with MockServer(then=json_response({"id": 1042})) as server:
        yield [{"path": "shop.json", "base_url": server.url}]


@pytest.mark.parametrize(
    ("name", "variant", "replies", "shown"),
    [
        ("guide_offer", pending.GuideOffer, [START], "Which operating system"),
        ("guide_step", pending.GuideStep, ["skip", "No"], "It crashes on save."),
        ("held_guide_step", pending.GuideStep, [RESUME], "Which operating system"),
        ("page_choice", pending.PageChoice, ["2"], "Restore a backup"),
        ("operation_choice", pending.OperationChoice, ["List customers"], "GET /customers"),
        ("missing_argument", pending.MissingArgument, ["1042"], "GET /orders/1042"),
        ("model_question", pending.ModelQuestion, ["1042"], "GET /orders/1042"),
    ],
)
def test_a_released_token_opens_whole_and_goes_on(chatting, apis, name, variant, replies, shown):
    state = SIGNER.verify(TOKENS[name])
    assert type((state.asked or state.held).data) is variant
    reader = chatting(apis=apis)
    reader.state = TOKENS[name]
    assert shown in reader.say(*replies).text


def test_a_released_choice_of_pages_gives_way_to_a_new_question(chatting):
    assistant = chatting(strings={"reply": {"which_page": "Welche Seite?"}}).assistant
    answer = assistant.ask("How do I rotate an API key?", state=TOKENS["page_choice"])
    assert (answer.text, answer.state) == (assistant.ask("How do I rotate an API key?").text, None)
    assert assistant.ask("neither", state=TOKENS["page_choice"]).sources[0].quote
