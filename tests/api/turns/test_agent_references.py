"""Whole turns in which the model refers to results, and the host fills them in."""

import html
import re

import pytest
from support.mock_http import json_response
from support.scripted import Scripted, call, calls

from quoth.models.chat import Reply

QUESTION = "Show the amount of my orders over 200 by region"
PLAN = {"kind": "data", "steps": [{"do": "List them", "operation": "GET /orders"}]}
SUM = {"operation": "GET /orders", "aggregate": {"function": "sum", "field": "amount"}}
QUERIES = Reply(
    tool_calls=[
        call("query", **SUM, conditions=[{"field": "status", "comparison": "in", "values": ["paid"]}], limit=0),
        call("query", **SUM, order=None),
        call("query", operation="GET /customers", order={"field": "visits", "descending": True}),
        call("query", **SUM, group_by=["placed:month"]),
        call("query", operation="GET /orders", conditions=[{"field": "amount", "comparison": ">", "value": "200"}]),
    ]
)


@pytest.mark.parametrize(
    ("draft", "shown", "noted"),
    [
        ("Paid orders come to ${{1}}.", "Paid orders come to $850.", "amount over orders with status paid is 850."),
        ("`{{ 3.1.name }}` leads.", "Piet leads.", "name (row 1): Piet"),
        ("The top customer is {{3.2.name}}.", "The top customer is Orla.", "name (row 2): Orla"),
        ("{{5.count}} orders are over 200.", "3 orders are over 200.", "3 orders have amount over 200."),
        ("Revenue: {{share(1, 2)}}% is paid.", "Revenue: 77.3% is paid.", "as a share of 1,100 (sum of amount"),
        ("{{difference(2, 1)}} is not paid.", "250 is not paid.", "minus 850"),
        ("It rose {{change(4.1.sum_amount, 4.2.sum_amount)}}.", "It rose +75%.", "the change from 400"),
        ("It rose from {{4.1.sum_amount}} to {{4.2.sum_amount}}.", "It rose from 400 to 700.", "2024-02"),
        ("{{divide(sum(1, 2), 100)}} in all.", "19.50 in all.", "divided by 100"),
        ("{{sum(4)}} in all.", "1,100 in all.", "The total of all rows"),
        ("{{ratio(3.1.visits, 3.2.visits)}} times as many.", "1.87 times as many.", "visits (row 1, name Piet)"),
    ],
)
def test_a_reference_is_filled_in_and_the_reader_sees_what_it_is(shop, draft, shown, noted):
    answer = shop(Scripted(PLAN, QUERIES, draft)).ask(QUESTION)
    assert answer.text.startswith(f"{shown}\n\n*From these queries:*")
    assert noted in answer.text and noted in html.unescape(answer.html)


@pytest.mark.parametrize(
    ("draft", "fault"),
    [
        ("It is {{9}}.", "no such result"),
        ("It is {{3.3.name}}.", "The result has 2"),
        ("It is {{3.0.name}}.", "no such row"),
        ("It is {{3.1.age}}.", "no such field"),
        ("It is {{3.name}}.", "double braces"),
        ("It is {{1}.", "double braces"),
        ("It is {1}.", "double braces"),
        ("It is {{1}} ⟦pending⟧.", "double braces"),
        ("It is `x {{1}}`.", "in code"),
        ("It is {{1 * 2}}.", "double braces"),
        ("It is {{product(1, 2)}}.", "functions are"),
        ("It is {{divide(1, 17)}}.", "changes a unit"),
        ("It is {{sum(1, 3.1.name)}}.", "Only numbers"),
        ("It is {{ratio(1, difference(2, 2))}}.", "by zero"),
        ("Orla has {{3.1.visits}} visits.", "58 is the figure of Piet"),
        ("It fell from {{4.1.sum_amount}} to {{4.2.sum_amount}}.", "trend"),
        ("Paid orders come to {{1}}, and refunded ones to an amount of 850.", "850"),
        ("There are 200 orders.", "200"),
        ("It is {{sum(3)}}.", "have a total"),
        ("Zed leads, with {{3.1.visits}} visits.", "question: Zed"),
        ("Alice has {{3.1.visits}} visits.", "question: Alice"),
        ("The top customer is Maria.", "question: Maria"),
    ],
)
def test_a_draft_is_refused_for(shop, draft, fault):
    answer = shop(Scripted(PLAN, QUERIES, draft, "{{2}}")).ask(QUESTION)
    assert answer.text.startswith("1,100\n")
    assert fault in " ".join(answer.checks[0].findings)


def test_a_reply_that_ignored_its_filter_backs_no_typed_figure(shop, server):
    server.queue(json_response([{"id": n, "region": "north"} for n in range(7)]))
    east = calls("query", operation="GET /orders", conditions=[{"field": "region", "value": "east"}])
    model = Scripted(PLAN, east, "The east has 7 orders.", "The east has {{1.count}} orders.")
    assert shop(model).ask(QUESTION).text.startswith("The east has 0 orders.")


def test_the_judge_reads_what_each_value_is(shop):
    def judge(request):
        words, meaning = re.search(r"<draft>\n(\w+) .*⟦(.*)⟧", request.messages[0].text).groups()
        assert "⟦…⟧" in request.system
        return {"claims": [{"claim": words, "supported": f"status {words.lower()}" in meaning}]}

    model = Scripted(PLAN, QUERIES, "Pending orders are worth {{1}}.", judge, "Paid orders are worth {{1}}.", judge)
    live = dict.fromkeys(("self_review", "responsiveness", "presentation"), False)
    assert shop(model, live=live).ask(QUESTION).text.startswith("Paid orders are worth 850.")


@pytest.mark.parametrize("name", ["# a", "1. a", "a | b", "**a** `b`", "<b>a</b> &amp;", "[a](b) [1]", "{{1.id}} \\"])
@pytest.mark.parametrize("draft", ["{{1.name}}", "| Name |\n| - |\n| {{1.name}} |"])
def test_a_value_stays_text(shop, server, name, draft):
    server.queue(json_response([{"id": 1, "name": name}]))
    answer = shop(Scripted(PLAN, calls("query", operation="GET /orders"), draft)).ask(QUESTION)
    assert html.unescape(re.search("<(?:p|td)>([^<]*)</", answer.html)[1]) == name
