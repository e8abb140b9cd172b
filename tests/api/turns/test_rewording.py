"""A model's own words for an operation."""

import re

import pytest
from support.scripted import Scripted, backs

from quoth.checks.operations import wrong_details

QUESTION = "How do I create an order with the API?"
ESCALATE = {"quote": 1, "decline": 0, "thin": 10**6}
CURL = """```sh\ncurl -X POST https://shop.example/v1/orders -d '{"sku": "a", "quantity": 2}'\n```"""


def says(text):
    def reply(request):
        number = re.search(r"<passage (\d+)>\n# Create an order", request.messages[0].text)[1]
        return f"`POST /orders`: Create an order [{number}].\n\n{text}"

    return reply


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (CURL, []),
        (CURL.replace("-X POST ", ""), []),
        (CURL.replace("POST", "PUT"), ["PUT /v1/orders", "PUT"]),
        (CURL.replace("/orders", "/order"), ["POST /v1/order"]),
        (CURL.replace("quantity", "amount"), ["amount"]),
        ('```py\nhttp.patch(f"/orders?dry=1", headers={"Accept": "x"})\n```', ["PATCH /orders", "dry"]),
        ("Send a DELETE request to `/orders`.", ["DELETE /orders", "DELETE"]),
        ("Set the **price** field.", ["price"]),
        ("| Field | Required |\n| - | - |\n| sku | yes |\n| colour | no |\n", ["colour"]),
    ],
)
def test_methods_paths_and_fields_are_checked_in_prose_and_code(shop, text, wrong):
    section = next(each for each in shop().index.sections() if each.heading == "POST /orders")
    assert wrong_details(text, [section]) == wrong


def test_a_wrong_detail_gets_a_rewrite_and_a_write_says_that_it_is_not_run(shop, server):
    model = Scripted(says(CURL.replace("sku", "item")), says(CURL), judge=backs())
    answer = shop(model, gate=ESCALATE).ask(QUESTION)
    assert (answer.outcome, answer.checks[0].name, server.requests) == ("written", "rewrite", [])
    assert answer.checks[0].findings == ["Not in the reference of the cited operations: item"]
    assert answer.text.endswith("Quoth can describe it, but won't run it.*")
    assert 'href=""' not in answer.html


@pytest.mark.parametrize(("supported", "outcome"), [(True, "written"), (False, "pointed")])
def test_an_optional_judge_grades_the_details_alone(shop, supported, outcome):
    model = Scripted(
        *[says(CURL), {"claims": [{"claim": "quantity is a number", "supported": supported}]}] * 2, judge=backs()
    )
    answer = shop(model, gate=ESCALATE, live={"judge_details": True}).ask(QUESTION)
    assert (answer.outcome, answer.checks[-1].name, answer.checks[-1].score) == (outcome, "details", supported)
    assert QUESTION not in model.prompts[-1]


@pytest.mark.parametrize("question", [QUESTION, "how to create orders", "Which endpoint creates an order?"])
def test_without_a_model_the_operation_of_that_title_is_quoted(shop, server, question):
    answer = shop(gate=ESCALATE).ask(question)
    assert (answer.outcome, answer.reason, server.requests) == ("quoted", "operation_title", [])
    assert answer.sources[0].heading == answer.retrieved[0].heading == "POST /orders"


@pytest.mark.parametrize("question", ["How do I create an order template?", "How do I not create an order?"])
def test_a_title_within_a_longer_question_is_no_match(shop, question):
    assert shop(gate=ESCALATE).ask(question).outcome != "quoted"
