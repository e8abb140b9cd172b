"""Questions in other words than the API's, and about things that rows refer to, with no model."""

import json
from contextlib import contextmanager
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from support.mock_http import MockServer, json_response

from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.search.build import refresh


def day(offset):
    return (date.today() + timedelta(offset)).isoformat()


CUSTOMERS = [
    {"CustNo": "C1", "name": "Orla Byrne", "town": "Leeds"},
    {"CustNo": "C2", "name": "Piet Smit", "town": "York"},
    {"CustNo": "C3", "name": "Piet Vos", "town": "Leeds"},
]
FIELDS = ("id", "CustNo", "state", "fee_cents", "starts_on", "days_per_week")
BOOKINGS = [
    dict(zip(FIELDS, cells, strict=True))
    for cells in [
        (1, "C1", "completed", 1250, day(-20), 2),
        (2, "C1", "cancelled", 400, day(-9), 5),
        (3, "C2", "completed", 9900, day(-3), 4),
        (4, "C2", "booked", 700, day(6), 1),
        (5, "C2", "draft", 100, day(30), 1),
    ]
]


def listing(rows, *parameters):
    kinds = {str: "string", int: "integer"}
    fields = {name: {"type": kinds[type(value)]} for name, value in rows[0].items()}
    if "state" in fields:
        fields["state"]["enum"] = ["completed", "cancelled", "booked", "draft"]
    page = {"content": {"type": "array", "items": {"properties": fields}}, "number": {"type": "integer"}}
    content = {"application/json": {"schema": {"type": "object", "properties": page}}}
    paging = {"name": "p", "in": "query", "schema": {"type": "integer", "default": 1}, "description": "Page number"}
    return {"get": {"parameters": [paging, *parameters], "responses": {"200": {"description": "", "content": content}}}}


VIEW = {"name": "view", "in": "query", "schema": {"enum": ["BASIC", "ALL"], "default": "BASIC"}}
KEY = {"name": "CustNo", "in": "path", "required": True, "schema": {"type": "string"}}
PATHS = {
    "/office/customers": listing(CUSTOMERS),
    "/office/customers/{CustNo}": {"get": {"parameters": [KEY], "responses": {"200": {"description": "OK"}}}},
    "/office/bookings": listing(BOOKINGS, VIEW | {"description": "Use ALL to include draft bookings."}),
}


def serve(request):
    address = urlsplit(request.path)
    query = dict(parse_qsl(address.query))
    bookings = [each for each in BOOKINGS if each["state"] != "draft" or query.get("view") == "ALL"]
    if (rows := {"/office/customers": CUSTOMERS, "/office/bookings": bookings}.get(address.path)) is None:
        return json_response({}, 404)
    page = int(query.get("p", 1))
    return json_response({"content": rows[page * 3 - 3 : page * 3], "number": page, "totalElements": len(rows)})


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    (folder / "api.json").write_text(json.dumps({"openapi": "3.0.3", "info": {"title": "Office"}, "paths": PATHS}))
    with MockServer(then=serve) as server:
        apis = [{"path": folder / "api.json", "base_url": server.url}]
        refresh(settings := Settings(index=str(folder / "index"), apis=apis, vectors=False))
        yield Assistant.from_settings(settings)


def said(answer):
    return answer.text.replace("\\", "")


@pytest.mark.parametrize(
    ("question", "lead"),
    [
        ("How many bookings are drafts?", "1 of the bookings has state draft."),
        ("How many bookings came from customers in Leeds?", "2 bookings have customer.town Leeds."),
        ("Which customers have no bookings?", "1 of the customers has bookings_count 0."),
        ("How many bookings arent completed?", "3 bookings have state other than completed."),
        ("How many bookings are for at least 4 days per week?", "2 bookings have days_per_week of at least 4."),
        ("What is the total fee of completed bookings?", "is 111.50 (11,150 in the API's hundredths)."),
        ("What town is Orla Byrne in?", "Its town is Leeds."),
        (
            "How many bookings are unfinished or completed?",
            "5 bookings have state cancelled or booked or draft or completed.",
        ),
        ("When is the next booking?", f"this one has the earliest starts_on: {day(6)}."),
        ("What was the last booking?", f"this one has the latest starts_on: {day(-3)}."),
    ],
)
def test_the_answer_leads(office, question, lead):
    answer = office.ask(question)
    assert (answer.outcome, answer.partial) == ("fetched", False)
    assert said(answer).partition("\n")[0].endswith(lead)


def test_the_answer_says_how_other_words_were_taken(office):
    text = said(office.ask("How many reservations were called off?"))
    assert text.startswith("1 of the bookings has state cancelled.")
    assert "“reservations” for bookings" in text and "“called off” for state: cancelled" in text


@pytest.mark.parametrize(
    "question",
    [
        "How many bookings were disputed?",
        "How much is Orla Byrne per week?",
        "put Orla Byrne in Leeds",
        "How many wedding bookings came from customers in Leeds?",
        "Which customers have no cancelled bookings?",
        "How many customers have more than 1 booking in March?",
        "Which customers in Leeds have completed bookings?",
    ],
)
def test_what_narrows_in_a_way_that_is_not_read_gets_no_rows(office, question):
    assert office.ask(question).outcome != "fetched"


@pytest.mark.parametrize(
    ("question", "choice", "lead"),
    [
        ("How many bookings does Piet have?", "CustNo: Piet Smit", "3 bookings have CustNo C2."),
        ("Which customer has booked the most bookings?", "state: any", "First is CustNo Piet Smit (C2), with 3."),
    ],
)
def test_a_doubt_is_settled_by_a_choice(office, question, choice, lead):
    asked = office.ask(question)
    assert choice in asked.choices
    assert said(office.ask(choice, state=asked.state)).startswith(lead)


def test_a_name_that_no_row_has_is_said_to_be_absent(office):
    assert "no “Zed Quill” among the customers" in said(office.ask("What town is the customer Zed Quill in?"))


@contextmanager
def serving(folder, **apis):
    """An assistant for some APIs, each given as the rows of its lists."""

    def answer(request):
        _, api, name = urlsplit(request.path).path.split("/")
        return json_response({"content": apis[api][name], "totalElements": len(apis[api][name])})

    with MockServer(then=answer) as server:
        for api, lists in apis.items():
            paths = {f"/{name}": listing(rows) for name, rows in lists.items()}
            (folder / f"{api}.json").write_text(
                json.dumps({"openapi": "3.0.3", "info": {"title": api}, "paths": paths})
            )
        listed = [{"path": folder / f"{api}.json", "base_url": f"{server.url}/{api}"} for api in apis]
        refresh(settings := Settings(index=str(folder / "index"), apis=listed, vectors=False))
        yield Assistant.from_settings(settings)


def test_ids_are_not_looked_up_in_another_api(tmp_path):
    with serving(tmp_path, shop={"customers": CUSTOMERS}, hotel={"bookings": BOOKINGS}) as assistant:
        assert assistant.ask("How many bookings are completed?").outcome == "fetched"
        assert "customer.town" not in said(assistant.ask("How many bookings came from customers in Leeds?"))


@pytest.mark.parametrize(("reference", "is_counted"), [(1, True), ("1", False), ("C-1", False)])
def test_related_things_are_counted_only_by_ids_that_the_rows_have(tmp_path, reference, is_counted):
    customers = [{"id": 1, "name": "Orla Byrne"}, {"id": 2, "name": "Piet Smit"}]
    bookings = [{"id": 9, "customer_id": reference}]
    with serving(tmp_path, hotel={"customers": customers, "bookings": bookings}) as assistant:
        assert ("bookings_count 0" in said(assistant.ask("Which customers have no bookings?"))) == is_counted


@pytest.mark.parametrize("unit", ["currency", "currency_code", "currencyCode"])
def test_sums_in_different_currencies_are_not_added(tmp_path, unit):
    invoices = [{"id": 1, "amount": 10, unit: "EUR"}, {"id": 2, "amount": 700, unit: "JPY"}]
    with serving(tmp_path, shop={"invoices": invoices}) as assistant:
        answer = assistant.ask("What is the total amount of the invoices?")
    assert answer.outcome == "declined" and "currency" in answer.text
