"""Whole turns: whose credential is used, and what the reader and the model get to see."""

import pytest
from support.mock_http import json_response
from support.scripted import Scripted, calls

LENT = {"credential_env": "SHOP_TOKEN", "allow": ["*"]}
PLAN = {"kind": "data", "steps": [{"do": "List them", "operation": "GET /customers"}]}
FETCH = calls("query", operation="GET /customers")
ORLA = {"id": 7, "name": "Orla", "email": "orla@example.com", "visits": 31, "password": "plum-pie"}


@pytest.fixture(autouse=True)
def _owner(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "the-owners")


def bearers(server):
    return [each.headers["authorization"] for each in server.requests]


@pytest.mark.parametrize("steps", [None, (PLAN, FETCH, "Nobody.")])
def test_a_users_missing_credential_is_not_made_up_for_with_the_owners(shop, server, steps):
    answer = shop(steps and Scripted(*steps), access=LENT).ask("List the customers", credential="")
    assert (answer.reason, bearers(server)) == ("no_user_credential", [])


def test_a_users_conversation_does_not_go_on_as_the_owner(shop, server):
    assistant = shop(access=LENT)
    asked = assistant.ask("Show the forecast", credential="the-users")
    assert assistant.ask("week", state=asked.state).reason == "no_user_credential"
    assert assistant.ask("week", state=asked.state, credential="the-users").outcome == "fetched"
    assert bearers(server) == ["Bearer the-users"]


def test_a_users_guide_does_not_end_as_the_owner(shop, server, tmp_path):
    guide = tmp_path / "who.toml"
    guide.write_text(
        'title = "Who"\ntopic = "a customer"\n[[steps]]\nid = "n"\nquestion = "Which number?"\ntype = "number"\n'
        '[[endings]]\noperation = "GET /customers/{customer_id}"\narguments = { customer_id = "{n}" }\n'
    )
    assistant = shop(access=LENT, guides=[str(guide)])
    asked = assistant.ask("/guide who", credential="the-users")
    assert (assistant.ask("7", state=asked.state).reason, bearers(server)) == ("no_user_credential", [])


def test_a_secret_that_is_asked_for_reaches_neither_reader_nor_model(shop, server):
    server.queue(json_response([ORLA]), json_response([ORLA]))
    table = shop().ask("List the customers")
    assert "Orla" in table.text and "plum-pie" not in str(table)
    model = Scripted(PLAN, calls("query", operation="GET /customers", fields=["password"]), "It is withheld.")
    shop(model).ask("List the customers")
    assert "[redacted]" in model.prompts[-1] and "plum-pie" not in "".join(model.prompts)


def test_the_model_reads_only_the_fields_that_the_question_needs(shop, server, rows):
    server.queue(json_response([ORLA]))
    model = Scripted(PLAN, FETCH, "Orla has 31 visits.")
    assert shop(model).ask("List the customers and their visits").text.startswith("Orla has 31 visits.")
    assert rows(model.requests[-1]) == [{"name": "Orla", "id": 7, "visits": 31}]
    assert "orla@" not in "".join(model.prompts)


def test_the_model_may_ask_for_another_field_at_no_further_request(shop, server, rows):
    again = calls("query", operation="GET /customers", fields=["email"])
    model = Scripted(PLAN, FETCH, again, "Orla and Piet.")
    shop(model).ask("List the customers")
    assert "other fields: email visits" in model.prompts[-2]
    assert (rows(model.requests[-1])[0]["email"], len(server.requests)) == ("orla@example.com", 1)


def test_a_secret_cannot_be_had_by_reference_or_guessed_by_a_condition(shop, server):
    server.queue(json_response([ORLA]))
    guess = [{"field": "password", "comparison": "contains", "value": "p"}]
    model = Scripted(PLAN, FETCH, calls("query", operation="GET /customers", conditions=guess), "{{1.1.password}}")
    answer = shop(model).ask("List the customers")
    assert "are withheld" in model.prompts[-1]
    assert "redacted" in answer.text and "plum-pie" not in str(answer)
