"""A typed query gives the true answer or says that it can't, whatever the API does with its parameters."""

import asyncio
import random
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic import ValidationError
from support.descriptions import array, catalog, get, openapi, parameter, sent, thing
from support.mock_http import MockServer, json_response

from quoth.api.client.caller import Caller
from quoth.api.query.model import Query, QueryError
from quoth.api.query.runner import run_query
from quoth.api.query.tables import ResultRenderer
from quoth.api.query.wording import describe, word_result
from quoth.core.strings import Strings
from quoth.understand.turn import TurnReport

STATES = ["open", "paid", "void"]
STATUS = parameter("status", enum=STATES)
PAGING = [parameter("offset", "integer"), parameter("limit", "integer", default=25)]


def orders(seed, count=60):
    pick = random.Random(seed)
    return [
        {
            "id": number,
            "status": pick.choice(STATES),
            "total": pick.choice([None, *[f"{pick.randrange(40) * 2.5:.2f}"] * 5]),
            "created_at": f"2026-0{pick.randint(1, 4)}-{pick.choice([1, 15, 28]):02}T23:{number % 60:02}:00Z",
            "labels": [
                {"id": len(name), "name": name} for name in pick.sample(["bug", "debug", "UI"], pick.randrange(3))
            ],
            "user": pick.choice([None, {"id": 1, "login": "Ada"}, {"id": 2, "login": "bo"}]),
            "country": pick.choice(["FR", "DE"]),
        }
        for number in range(1, count + 1)
    ]


ROWS = orders(0)


def shop(rows=ROWS, default="all", *, ignored=(), total=True):
    """An API that ignores a label that it doesn't know, minds letter case, and reads its bounds as exclusive."""

    def answer(request):
        asked = {name: value for name, value in parse_qsl(urlsplit(request.path).query) if name not in ignored}
        tests = {
            "status": lambda row, value: value in ("all", row["status"]),
            "country": lambda row, value: row["country"] == value,
            "labels": lambda row, value: value not in ("bug", "debug", "UI") or value in names(row),
            "min_total": lambda row, value: row["total"] is not None and float(row["total"]) > float(value),
            "created_after": lambda row, value: row["created_at"][:10] > value,
            "created_before": lambda row, value: row["created_at"][:10] < value,
            "seller": lambda row, value: value == "anyone" or value == f"s{row['id'] % 2}",
        }
        asked = {"status": default} | asked
        found = [row for row in rows if all(tests[name](row, asked[name]) for name in asked.keys() & tests)]
        at = int(asked.get("offset", 0))
        return json_response(found[at : at + 25], headers={"x-total-count": str(len(found))} if total else {})

    return MockServer(then=answer)


def names(row):
    return [label["name"] for label in row["labels"]]


def shop_catalog(server, *parameters, **api):
    document = openapi({"/orders": get("", array(thing(*ROWS[0])), *parameters)})
    return catalog(document, base_url=server.url, **api)


def run(apis, *conditions, **parts):
    tests = [dict(zip(("field", "comparison", "value"), each, strict=True)) for each in conditions]
    query = Query.model_validate({"operation": "GET /orders", "conditions": tests, **parts})

    async def turn():
        async with Caller(apis) as caller:
            return await run_query(query, apis, caller)

    return asyncio.run(turn())


def over(rows, *conditions, api=None, **parts):
    with MockServer(then=json_response(rows)) as server:
        return run(shop_catalog(server, **api or {}), *conditions, **parts)


def random_condition(pick):
    """A condition, and the same in plain Python."""
    state, label = pick.choice(STATES), pick.choice(["bug", "ui", "wontfix"])
    amount, month, country = pick.randrange(20) * 5, f"2026-0{pick.randint(1, 4)}", pick.choice(["FR", "fr", "US"])
    return pick.choice(
        [
            (("status", "=", state.upper()), lambda row: row["status"] == state),
            (("status", "!=", state), lambda row: row["status"] != state),
            (("status", "in", [state, "void"]), lambda row: row["status"] in (state, "void")),
            (("labels", "=", label), lambda row: label in map(str.lower, names(row))),
            (("labels", "not_contains", label), lambda row: label not in map(str.lower, names(row))),
            (("labels", "=", None), lambda row: not row["labels"]),
            (("total", ">=", amount), lambda row: row["total"] is not None and float(row["total"]) >= amount),
            (("total", "<", amount), lambda row: row["total"] is not None and float(row["total"]) < amount),
            (("created_at", "=", month), lambda row: row["created_at"].startswith(month)),
            (("created_at", ">=", f"{month}-15"), lambda row: row["created_at"] >= f"{month}-15"),
            (("created_at", "<=", f"{month}-15"), lambda row: row["created_at"] < f"{month}-16"),
            (("user.login", "=", "ada"), lambda row: bool(row["user"]) and row["user"]["id"] == 1),
            (("user", "!=", "bo"), lambda row: not row["user"] or row["user"]["id"] != 2),
            (("country", "=", country), lambda row: row["country"] == country.upper()),
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_any_query_agrees_with_plain_python_or_claims_nothing(seed):
    pick, rows = random.Random(seed), orders(seed)
    status, default = [
        (STATUS, "all"),
        (parameter("status", enum=STATES, default="open"), "open"),
        (parameter("status", enum=[*STATES, "all"]), "open"),
        (STATUS | {"description": "Defaults to `paid`."}, "paid"),
    ][seed % 4]
    filters = [
        *map(parameter, ["country", "labels", "created_after", "created_before"]),
        parameter("min_total", "number"),
    ]
    is_cut = seed in (4, 6)
    with shop(rows, default, ignored=pick.sample(["country", "min_total", "labels"], 1), total=seed % 3) as server:
        apis = shop_catalog(server, status, *filters, *PAGING, max_pages=2 if is_cut else 10)
        for _ in range(12):
            chosen = [random_condition(pick) for _ in range(pick.randrange(3))]
            true = [row for row in rows if all(test(row) for _, test in chosen)]
            totals = [float(row["total"]) for row in true if row["total"]]
            newest = sorted(true, key=lambda row: row["created_at"], reverse=True)
            parts, read, expected = pick.choice(
                [
                    ({"aggregate": {}}, lambda r: r.figure, len(true)),
                    ({"aggregate": {"function": "sum", "field": "total"}}, lambda r: r.figure or 0, sum(totals)),
                    (
                        {"aggregate": {"function": "max", "field": "total"}},
                        lambda r: r.figure,
                        max(totals, default=None),
                    ),
                    (
                        {"order": {"field": "created_at", "descending": True}, "limit": 3},
                        lambda r: [row["id"] for row in r.rows],
                        [row["id"] for row in newest[:3]],
                    ),
                    (
                        {"group_by": "labels"},
                        lambda r: {group["labels"]: group["count"] for group in r.groups},
                        Counter(name for row in true for name in names(row) or [None]),
                    ),
                ]
            )
            result = run(apis, *(condition for condition, _ in chosen), **parts)
            assert result.count in (None, len(true)) and result.matched <= len(true), result.query
            if result.is_known:
                assert read(result) == expected, result.query
            else:
                assert is_cut and not read(result)
                assert "at least" in word_result(result).lower() or "can't tell" in word_result(result)


def test_a_label_that_the_api_ignores_gives_none_and_the_labels_there_are():
    with shop() as server:
        result = run(shop_catalog(server, parameter("labels"), *PAGING), ("labels", "=", "wontfix"), aggregate={})
    assert (
        word_result(result) == "No orders have labels wontfix. "
        "In the rows that were read, the values of labels are: UI, bug, debug."
    )


def test_a_value_in_another_spelling_is_looked_for_in_all_rows():
    with shop() as server, pytest.raises(QueryError, match=r"another way\. The rows have: DE, FR"):
        run(shop_catalog(server, parameter("country"), *PAGING), ("country", "=", "France"))
    assert sent(server)[:2] == ["GET /orders?country=France", "GET /orders"]


@pytest.mark.parametrize(
    ("declared", "queries"),
    [
        (parameter("status", enum=["open", "paid", "all"]), ["status=all"]),
        (parameter("status") | {"description": "open, paid or all"}, ["status=all"]),
        (parameter("status", enum=["paid", "open"], default="open"), ["status=open", "status=paid"]),
        (
            parameter("status", enum=["paid", "open"]) | {"description": "open (default), paid"},
            ["status=open", "status=paid"],
        ),
        (parameter("status") | {"description": 'Values are open, paid and all. Defaults to "open"'}, ["status=all"]),
        (STATUS | {"description": "If not given, open orders are listed."}, [f"status={each}" for each in STATES]),
        (parameter("archived", "boolean", default=False), ["archived=false", "archived=true"]),
        (parameter("include_archived", "boolean", default=False), ["include_archived=true"]),
        (parameter("active_only", "boolean", default=True), ["active_only=false"]),
        (parameter("sort", enum=["id", "total"], default="id"), [""]),
        (STATUS, [""]),
    ],
)
def test_a_default_that_narrows_is_lifted_and_no_row_counts_twice(declared, queries):
    with MockServer(then=json_response(ROWS[:4])) as server:
        assert run(shop_catalog(server, declared), aggregate={}).figure == 4
    assert sorted(urlsplit(each.path).query for each in server.requests) == queries


def test_a_default_that_cannot_be_lifted_is_part_of_the_sentence():
    with MockServer(then=json_response(ROWS[:4])) as server:
        result = run(shop_catalog(server, parameter("days", "integer", default=30)), aggregate={})
    assert word_result(result) == "4 orders have days 30 (the API's default)."


def test_the_apis_total_counts_only_where_no_row_needs_testing():
    with shop(orders(1, 200)) as server:
        apis = shop_catalog(server, STATUS, *PAGING, max_pages=1)
        assert word_result(run(apis, aggregate={})) == "There are 200 orders."
        assert run(apis, ("status", "=", "paid"), aggregate={}).figure > 25
        assert word_result(run(apis, ("country", "=", "FR"), aggregate={})).startswith("At least ")
        assert word_result(run(apis, ("country", "=", "US"))).startswith("I can't tell whether")
    with shop(orders(1, 200), ignored=["status"]) as server:
        assert run(shop_catalog(server, STATUS, *PAGING, max_pages=1), ("status", "=", "paid")).count is None


def test_a_filter_that_the_rows_do_not_show_is_trusted_only_if_it_has_an_effect():
    with shop() as server:
        apis = shop_catalog(server, parameter("seller"), parameter("country"), *PAGING)
        assert run(apis, ("seller", "=", "s1")).count == 30
        assert run(apis, ("seller", "=", "s1"), ("country", "=", "US")).count == 0
        for value in ("anyone", "nobody"):
            with pytest.raises(QueryError, match="can't be relied on"):
                run(apis, ("seller", "=", value))


@pytest.mark.parametrize(
    "parts",
    [
        {"conditions": [{"field": "email", "value": "a@example.com"}]},
        {"conditions": [{"field": "api_key", "comparison": "contains", "value": "k"}]},
        {"path": {"email": "a@example.com"}},
        {"group_by": "api_key"},
        {"order": {"field": "email"}},
        {"aggregate": {"function": "distinct", "field": "email"}},
    ],
)
def test_a_withheld_field_cannot_be_queried(parts):
    rows = [{"id": 1, "email": "a@example.com", "api_key": "k1"}]
    with MockServer(then=json_response(rows)) as server, pytest.raises(QueryError, match="withheld"):
        run(shop_catalog(server, parameter("email"), redact=["email"]), **parts)
    assert sent(server) == ["GET /orders"]


SUM = {"function": "sum", "field": "total"}


@pytest.mark.parametrize(
    ("rows", "conditions", "parts", "reason"),
    [
        (ROWS, [("colour", "!=", "red")], {}, "no_field"),
        (ROWS, [("user.nick", "=", None)], {}, "no_field"),
        (ROWS, [("user.id", "!=", "Ada")], {}, "other_form"),
        ([{"name": "Ada King"}], [("name", "=", "ada")], {}, "other_form"),
        (ROWS, [("status", ">", 3)], {}, "not_numbers"),
        (ROWS, [("total", "=", "2026-03")], {}, "not_dates"),
        (ROWS, [("created_at", ">", "March")], {}, "not_ordered"),
        (ROWS, [("status", "=", True)], {}, "not_booleans"),
        (ROWS, [], {"order": {"field": "labels"}}, "several"),
        (ROWS, [("labels", "=", "bug")], {"aggregate": {"function": "sum", "field": "labels.id"}}, "within_list"),
        ([{"total": 1, "currency": "EUR"}, {"total": 1, "currency": "JPY"}], [], {"aggregate": SUM}, "mixed_units"),
        ({"id": 1}, [], {"aggregate": {}}, "not_a_list"),
    ],
)
def test_a_query_that_has_no_sound_answer_is_refused(rows, conditions, parts, reason):
    with pytest.raises(QueryError) as raised:
        over(rows, *conditions, **parts)
    assert raised.value.reason == reason


FEW = [
    {"id": 1, "total": "0.10", "at": 1772323200, "user": {"id": 1, "name": "Ada"}},
    {"id": 2, "total": "0.20", "at": 1775001600, "user": {"id": 2, "name": "Ada"}},
    {"id": 3, "total": "0.20", "at": 1775001601, "user": {"id": 2, "name": "Ada"}},
    {"id": 4, "total": None, "at": None, "user": None},
]


@pytest.mark.parametrize(
    ("conditions", "parts", "sentence"),
    [
        ([("at", "=", "2026-03")], {}, "1 of the orders has at in 2026-03."),
        ([("at", ">", 2026)], {}, "No orders have at over 2026."),
        ([("total", "=", 0.2)], {}, "2 orders have total 0.2."),
        ([], {"aggregate": SUM}, "The sum of total over orders is 0.50. Rows with no total, which are left out: 1."),
        (
            [("user", "!=", None)],
            {"order": {"field": "total", "descending": True}, "limit": 1},
            "Of the orders with a value for user, this one has the highest total: 0.20. "
            "Tied with the last one shown: 1 more.",
        ),
        ([], {"group_by": "user", "limit": 1}, "First is user Ada, with 2. This is the count of orders, for each user"),
    ],
)
def test_code_words_the_result(conditions, parts, sentence):
    assert word_result(over(FEW, *conditions, **parts)).startswith(sentence)


def test_the_sentence_leads_and_the_apis_values_stay_text():
    with MockServer(then=json_response([{"id": 1, "status": "![x](/y) <b>"}])) as server:
        apis = shop_catalog(server)
        answer = ResultRenderer(apis, Strings(), 20, TurnReport()).query_answer(run(apis, ("status", "!=", "void")))
    sentence, table, request = answer.text.split("\n\n")
    assert sentence.startswith("1 of the orders has status other than void.") and table.startswith("|")
    assert request == "`GET /orders`" and "<img" not in answer.html and "<b>" not in answer.html


def test_a_failed_request_is_not_a_zero():
    with MockServer(then=json_response({}, 500)) as server:
        result = run(shop_catalog(server), aggregate={})
    assert (result.ok, result.figure, result.count) == (False, None, None) and "500" in word_result(result)


@pytest.mark.parametrize(
    "parts",
    [
        {"limit": 0},
        {"aggregate": {"function": "sum"}},
        {"order": {}},
        {"conditions": [{"field": "a", "comparison": ">"}]},
        {"conditions": [{"field": "a", "value": [1]}]},
        {"where": []},
    ],
)
def test_a_malformed_query_is_rejected(parts):
    with pytest.raises(ValidationError):
        Query.model_validate({"operation": "GET /orders", **parts})


def test_a_query_is_described_whole():
    query = Query(operation="GET /shops/{shop}/orders", path={"shop": 3}, group_by="at:month", aggregate=SUM)
    assert describe(query) == "sum of total over orders for shop 3, for each month of at"
