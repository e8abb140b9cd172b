"""Whole live turns, through providers that refuse what the real ones refuse."""

import json

import pytest
from support.mock_http import json_response
from support.strict_providers import PROVIDERS, served

PLAN = json.dumps({"kind": "data", "steps": [{"do": "List them", "operation": "GET /orders"}]})
ROWS = [{"id": n, "name": f"Parcel {n} " + "7" * 20, "amount": 1000 + n} for n in range(25)]
FETCHES = [[("query", {"operation": "GET /orders", "conditions": [{"field": "region", "value": x}]})] for x in "abcd"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_results_are_shortened_between_rounds_and_the_draft_is_rewritten(shop, server, provider):
    server.queue(*(json_response([row | {"region": x} for row in ROWS]) for x in "abcd"))
    said = iter([PLAN, *FETCHES, "The first order's amount is 987654.", "The first order's amount is {{1.1.amount}}."])
    with served(provider(lambda _: next(said))) as model:
        answer = shop(model, limits={"model_prompt_tokens": 5200}).ask("List the orders and their amounts")
    assert answer.text.startswith("The first order's amount is 1000.")
    shown = [sent.body.count(b"Parcel 24") for sent in model.server.requests if sent.json.get("tools")]
    assert max(shown) > shown[-1]
