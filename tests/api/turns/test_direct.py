import asyncio
import gc
import weakref

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from support.mock_http import Response, json_response

from quoth.api.query.binding import read_arguments, read_reply
from quoth.api.service import LiveApis
from quoth.core.pending import OperationChoice
from quoth.search.searcher import Searcher
from quoth.sources.api import Field, Operation
from quoth.understand.turn import Turn


def service(assistant):
    return LiveApis(assistant.lookup, assistant.settings, assistant.prompt, assistant.strings, {})


@pytest.mark.parametrize(
    "question",
    [
        "How do I rotate an API key?",
        "What are the limits of my plan?",
        "Which endpoint lists orders?",
        "backups",
        "Wie lösche ich einen Kunden und die Daten?",
        "How do I hide an endpoint for backups?",
    ],
)
def test_a_question_for_the_docs_sends_no_request(shop, server, question):
    answer = shop().ask(question)
    assert answer.retrieved or answer.reason == ("not_covered" if question.isascii() else "other_language")
    assert not server.requests


@pytest.mark.parametrize("question", ["List my invoices", "Which endpoint sends a fax?"])
def test_with_no_matching_operation_the_closest_are_shown(shop, server, question):
    answer = shop().ask(question)
    assert (answer.outcome, answer.reason, len(answer.sources), server.requests) == ("declined", "no_operation", 3, [])


def test_with_no_published_reference_a_declined_change_shows_the_docs(shop):
    answer = shop().ask("Delete customer 7")
    assert (answer.reason, answer.sources[0].heading) == ("change", "DELETE /customers/{customer_id}")
    assert "won't run it" in answer.text


def test_an_api_that_is_out_of_scope_or_has_no_address_is_only_docs(shop, server):
    assert shop().ask("List the orders", scope=["account"]).outcome != "fetched"
    assert shop(access={"base_url": ""}).ask("List the orders").retrieved[0].heading == "GET /orders"
    assert not server.requests
    assert shop().ask("List the orders", scope=["api/shop", "version:2"]).outcome == "fetched"


def test_words_that_the_request_could_not_apply_make_the_answer_partial(shop):
    answer = shop().ask("List the paid orders from last winter")
    assert (answer.sources[0].heading, answer.partial) == ("GET /v1/orders?status=paid", True)
    assert "Not applied: last, winter." in answer.text


def test_a_follow_up_keeps_the_earlier_values(shop):
    history = [{"role": "user", "content": "List the paid orders in the region south"}]
    answer = shop().ask("And the refunded ones?", [*history, {"role": "assistant", "content": "1 result."}])
    assert answer.sources[0].heading == "GET /v1/orders?status=refunded&region=south"


def test_a_required_choice_is_offered(shop):
    assistant = shop()
    asked = assistant.ask("Show the current forecast")
    assert (asked.outcome, asked.choices) == ("asked", ["week", "month"])
    assert "| expected | 900 |" in assistant.ask("month", state=asked.state).text


@pytest.mark.parametrize(
    ("reply", "sent"), [("List orders", "orders"), ("2", "customers"), ("the customers", "customers"), ("both", "")]
)
def test_the_reader_chooses_between_operations(shop, server, reply, sent):
    options = [["shop", "GET /orders", {}, []], ["shop", "GET /customers", {}, []]]
    asked = OperationChoice(question="", options=options)
    answer = asyncio.run(service(shop()).resume(Turn(reply), asked, ["List orders", "List customers"], reply))
    assert [request.path for request in server.requests] == ([f"/v1/{sent}"] if sent else [])
    assert answer.outcome == ("fetched" if sent else "declined")


def test_two_operations_that_fit_alike_are_offered(shop, server):
    asked = shop().ask("List the orders and customers")
    assert (asked.outcome, server.requests) == ("asked", [])
    assert {"List orders", "List customers"} <= set(asked.choices)


@pytest.mark.parametrize(
    ("response", "outcome", "shown"),
    [
        (json_response([]), "fetched", "The API lists none."),
        (json_response({"message": "no <b>luck</b>"}, 500), "pointed", "status 500. no &lt;b&gt;luck"),
        (Response("", 204), "fetched", "status 204 and no data"),
        (Response("up\n# well", headers={"content-type": "text/plain"}), "fetched", "<code>up\n# well"),
        (json_response([{"id": n} for n in range(25)]), "fetched", "25 results. The first 20 are shown."),
    ],
)
def test_each_kind_of_reply_is_shown_as_what_it_is(shop, server, response, outcome, shown):
    server.queue(response)
    answer = shop().ask("List the orders")
    assert (answer.outcome, shown in answer.html) == (outcome, True), answer.html


@pytest.mark.parametrize(("name", "reason"), [("GET /orders", None), ("POST /orders", "write"), ("x", "no_operation")])
def test_a_guide_runs_only_reads(shop, server, name, reason):
    answer = asyncio.run(service(shop()).run(Turn("go"), name, {}))
    assert (answer.reason, len(server.requests)) == (reason, int(not reason))


MARKUP = [
    "|",
    "\\",
    "`",
    "\n",
    "<img src=x>",
    "[a](http://x.example)",
    "![",
    "**",
    "# ",
    "&amp;",
    "www.x.example",
    " a",
]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=5).map("".join))
def test_api_text_stays_text_in_its_cell(shop, server, text):
    server.queue(json_response([{"id": 1, "title": f"x{text}", f"k{text}": "end"}]))
    page = LexborHTMLParser(asyncio.run(service(shop()).run(Turn("go"), "GET /orders", {})).html)
    assert [cell.text().replace(" ", "") for cell in page.css("td")] == ["x" + "".join(text.split()), "1", "end"]
    assert not page.css("a, img, strong, h1, h3")


def _field(name, location="query", **schema):
    return Field(name, location, required=location == "path", schema={"type": "string"} | schema)


FIELDS = [
    *(_field("team", "path"), _field("board", "path"), _field("number", "path", type="integer")),
    *(_field("state", enum=["open", "done", "all"]), _field("pinned", type="boolean"), _field("written_by")),
    Field("since", "query", description="An RFC 3339 time"),
]
NOTES = Operation("x", "GET", "/boards/{team}/{board}/cards/{number}/notes", summary="List notes", parameters=FIELDS)
BY_NAME = {field.name: field for field in FIELDS}


@pytest.mark.parametrize(
    ("question", "arguments", "unused"),
    [
        ("notes of card #4 on red/plans", "team=red board=plans number=4", ""),
        ("notes on the red team, board 'Big plans'", "team=red board=Big plans", ""),
        ("all open notes", "state=open", ""),
        ("open and done notes", "state=all", ""),
        ("notes that aren't open", "", "not open"),
        ("notes that are not pinned", "pinned=false", ""),
        ("pinned notes written by Ann Lee", "pinned=true written_by=Ann Lee", ""),
        ("notes not written by ann", "", "not written ann"),
        ("notes since 2024-02-01", "since=2024-02-01T00:00:00Z", ""),
        ("notes of Zed", "", "Zed"),
    ],
)
def test_binding(question, arguments, unused):
    bound = read_arguments(question, NOTES, BY_NAME)
    assert " ".join(f"{name}={bound.arguments[name]}" for name in BY_NAME if name in bound.arguments) == arguments
    assert " ".join(bound.unused) == unused


@pytest.mark.parametrize(
    ("reply", "team"), [("red", "red"), ("It's red, thanks", "red"), ("notes", "notes"), ("red or blue", None)]
)
def test_a_reply_gives_the_value_that_was_asked_for(reply, team):
    assert read_reply(reply, NOTES, BY_NAME, "team").get("team") == team


@pytest.mark.parametrize(
    "question", ["How do I create an order?", "Which endpoint lists orders?", "Which endpoint restores a backup?"]
)
def test_the_docs_and_the_api_share_one_searcher_and_repeat_no_search(shop, monkeypatch, question):
    searches, search = [], Searcher.search

    def recorded(searcher, text, context="", pages=None, *more):
        searches.append((searcher, text, context, None if pages is None else pages.tobytes()))
        return search(searcher, text, context, pages, *more)

    monkeypatch.setattr(Searcher, "search", recorded)
    # With nothing short enough to quote, each step hands on to the next.
    monkeypatch.setattr("quoth.answers.excerpt.BUDGET", 0)
    assistant = shop()
    assistant.ask(question)
    assert {searcher for searcher, *_ in searches} == {assistant.lookup.searcher}
    assert len(searches) == len(set(searches))


def test_a_dropped_assistant_is_freed_at_once(shop):
    gc.disable()
    try:
        assistant = shop()
        for question in ("List the orders", "How do I create an order?", "How do I rotate an API key?"):
            assistant.ask(question)
        searcher = weakref.ref(assistant.lookup.searcher)
        del assistant
        assert searcher() is None
    finally:
        gc.enable()
