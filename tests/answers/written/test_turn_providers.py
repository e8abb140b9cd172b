"""Whole written turns, through providers that refuse what the real ones refuse."""

import json
import re

import pytest
from support.strict_providers import PROVIDERS, served


@pytest.mark.parametrize("provider", PROVIDERS)
def test_more_searches_than_a_round_takes_then_a_draft_and_its_rewrite(writing, provider):
    said = iter([[("search", {"query": query}) for query in ("keys", "backups", "plans", "counts")], "99", "24"])

    def script(body):
        if "</claim>" in json.dumps(body):
            return json.dumps({"rulings": [{"claim": 1, "spans": ["keeps working for 24 hours"], "backed": True}]})
        if isinstance(step := next(said), list):
            return step
        number = re.search(r"<passage (\d+)>\\n#[^\\]*Rotate", json.dumps(body, ensure_ascii=False))[1]
        return f"The old key keeps working for {step} hours [{number}]."

    with served(provider(script)) as model:
        answer = writing(model).ask("How do I rotate an API key?")
    assert (answer.outcome, answer.text) == ("written", "The old key keeps working for 24 hours [1].")
