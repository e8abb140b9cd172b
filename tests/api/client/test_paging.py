"""Lists are walked by code, and a result says how much it covers."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.descriptions import array, call, get, openapi, parameter, sent, thing
from support.mock_http import MockServer, json_response

from quoth.api.client import paging

ROWS = [{"id": number} for number in range(1, 8)]


def number(name, **schema):
    return parameter(name, "integer", **schema)


def serving(reply, name, first=0, step=1):
    """A server of three rows a page, where the parameter `name` tells where to start."""

    def answer(request):
        at = (int(dict(parse_qsl(urlsplit(request.path).query)).get(name, first)) - first) * step
        made = reply(ROWS[at : at + 3], at + 3 if at + 3 < len(ROWS) else None)
        return json_response(made[0], headers=made[1]) if isinstance(made, tuple) else json_response(made)

    return MockServer(then=answer)


def walk(server, *parameters, arguments=None, **options):
    document = openapi({"/a": get("", array(thing("id")), *parameters), "/b": get()})
    return call(server, "GET /a", arguments, document=document, **options)


def bare(rows, _):
    return rows


def counted(rows, _):
    return rows, {"x-total-count": "7"}


def linked(rows, onward):
    return rows, {"link": f'</a?from={onward}>; rel="next"' if onward else '</a>; rel="first"'}


STYLES = {
    "page with a total": (counted, "page", 1, 3, [number("page", default=1)]),
    "page from 1, unsaid": (bare, "page", 1, 3, [number("page")]),
    "page from 0, unsaid": (bare, "page", 0, 3, [number("page")]),
    "page from 0, in words": (
        bare,
        "page",
        0,
        3,
        [number("page", required=True) | {"description": "Zero-based: 0-based"}],
    ),
    "page with another link": (
        lambda r, _: (r, {"link": '</b>; rel="help"'}),
        "page",
        1,
        3,
        [number("page", minimum=1)],
    ),
    "page count": (
        lambda r, _: {"results": r, "page": (r[0]["id"] + 2) // 3, "total_pages": 3},
        "page",
        1,
        3,
        [number("page")],
    ),
    "offset": (lambda r, _: {"pets": {"items": r, "total": 7}}, "offset", 0, 1, [number("offset")]),
    "cursor": (lambda r, n: {"data": r, "meta": {"next_cursor": n and str(n)}}, "cursor", 0, 1, [parameter("cursor")]),
    "nested cursor": (
        lambda r, n: {"data": r, "paging": {"next": n and {"after": str(n)}}},
        "after",
        0,
        1,
        [parameter("after")],
    ),
    "last id": (lambda r, n: {"data": r, "has_more": bool(n)}, "starting_after", 0, 1, [parameter("starting_after")]),
    "isLastPage": (
        lambda r, n: {"size": len(r), "isLastPage": not n, "values": r, "nextPageStart": n},
        "start",
        0,
        1,
        [number("start"), number("limit")],
    ),
    "first and max": (bare, "first", 0, 1, [number("first"), number("max")]),
    "from and size": (
        lambda r, _: {"took": 1, "_shards": {"total": 1}, "hits": {"total": {"value": 7, "relation": "eq"}, "hits": r}},
        "from",
        0,
        1,
        [number("from"), number("size")],
    ),
    "result beside result_info": (
        lambda r, _: {"success": True, "errors": [], "messages": [], "result": r, "result_info": {"total_count": 7}},
        "page",
        1,
        3,
        [number("page", default=1)],
    ),
    "last as a flag": (lambda r, n: {"content": r, "last": not n}, "page", 0, 3, [number("page", default=0)]),
    "next as an object": (lambda r, n: {"data": r, "next": n and {"offset": n}}, "offset", 0, 1, [number("offset")]),
    "a list of links": (
        lambda r, n: {"items": r, "links": [{"rel": "next" if n else "self", "href": f"/a?from={n}"}]},
        "from",
        0,
        1,
        [],
    ),
    "last id of a bare list": (bare, "after", 0, 1, [parameter("after"), number("limit", default=3)]),
    "Link header": (linked, "from", 0, 1, []),
    "link in the body": (lambda r, n: {"count": 7, "next": n and f"?from={n}", "results": r}, "from", 0, 1, []),
}


@pytest.mark.parametrize("style", STYLES)
def test_every_page_is_fetched(style):
    *how, parameters = STYLES[style]
    with serving(*how) as server:
        result = walk(server, *parameters)
    assert (result.rows, result.total, result.pages, result.complete, result.message) == (ROWS, 7, 3, True, "")
    assert len(server.requests) == 3 + (style == "page from 1, unsaid")


def test_later_rows_join_the_first_pages_list():
    with serving(lambda rows, _: {"pets": {"items": rows, "total": 7}}, "skip") as server:
        assert walk(server, number("skip")).data == {"pets": {"items": ROWS, "total": 7}}


@pytest.mark.parametrize(
    ("reply", "limit", "message"),
    [
        (counted, {"max_pages": 2}, "This covers 6 of 7 rows. The limit of 2 pages for one list was reached."),
        (counted, {"max_calls": 1}, "This covers 3 of 7 rows. The limit of 1 requests for one answer was reached."),
        (bare, {"max_bytes": 50}, "This covers 3 rows, and there may be more. The limit of 50 bytes"),
        (counted, {"max_rows": 4}, "This covers 4 of 7 rows. No more were asked for."),
        (counted, {"arguments": {"offset": 3}}, "This covers 4 of 7 rows."),
    ],
)
def test_a_walk_that_stops_short_says_how_much_it_covered(reply, limit, message):
    with serving(reply, "offset") as server:
        result = walk(server, number("offset"), **limit)
    assert result.ok and not result.complete and result.message.startswith(message)


def test_rows_stand_when_a_later_page_fails():
    with MockServer(json_response(ROWS[:3], headers={"x-total-count": "7"}), json_response({}, 429)) as server:
        result = walk(server, number("offset"))
    assert (result.rows, result.complete) == (ROWS[:3], False)
    assert result.message == "This covers 3 of 7 rows. The API answered with status 429."


@pytest.mark.parametrize("link", ["{other}/a?from=3", "/b?from=3", "/a?_method=DELETE"])
def test_a_next_link_off_the_route_is_not_followed(link):
    with MockServer() as other, MockServer() as server:
        server.queue(json_response(ROWS[:3], headers={"link": f'<{link.format(other=other.url)}>; rel="next"'}))
        result = walk(server)
    assert (result.reason, result.rows, sent(server), sent(other)) == ("off_route", ROWS[:3], ["GET /a"], [])


@pytest.mark.parametrize("first", [0, 1])
def test_behind_a_proxy_the_links_page_is_asked_of_the_configured_origin(first):
    def reply(rows, onward):
        return {"items": rows, "next": onward and f"{other.url}/a?page={onward // 3 + first}"}

    with MockServer() as other, serving(reply, "page", first, 3) as server:
        result = walk(server, number("page"))
    assert (result.rows, result.complete, sent(other)) == (ROWS, True, [])


@pytest.mark.parametrize("reply", [ROWS, {"data": ROWS, "next_cursor": "same"}])
def test_an_api_that_repeats_its_page_is_not_counted_twice(reply):
    with MockServer(then=json_response(reply)) as server:
        result = walk(server, number("offset"), parameter("cursor"))
    assert (result.rows, result.reason, len(server.requests)) == (ROWS, "short", 2)


def test_a_row_that_moves_to_the_next_page_is_counted_once():
    with MockServer(*map(json_response, (ROWS[:3], ROWS[2:5], ROWS[5:]))) as server:
        assert walk(server, number("offset")).rows == ROWS


def test_pages_are_as_large_as_described_and_filters_stay():
    with MockServer(*map(json_response, (ROWS, []))) as server:
        walk(
            server,
            number("page", default=1),
            number("per_page", maximum=5000),
            parameter("after"),
            arguments={"after": "May"},
        )
    assert sent(server) == ["GET /a?per_page=500&after=May", "GET /a?per_page=500&after=May&page=2"]


def test_filters_are_not_taken_for_paging():
    with MockServer(json_response(ROWS), json_response([]), json_response(ROWS)) as server:
        assert walk(server, number("page", default=1), parameter("after"), arguments={"after": "May"}).complete
        assert walk(server, number("size", maximum=48)).request == "GET /a"


def test_a_full_page_with_no_way_onward_may_not_be_all():
    with MockServer(then=json_response(ROWS)) as server:
        assert [walk(server, number("limit", default=size)).complete for size in (7, 8)] == [False, True]


@pytest.mark.parametrize(
    ("reply", "headers", "parameters"),
    [
        ({"values": ROWS, "isLastPage": False}, {}, []),
        ({"items": ROWS, "nextBatchKey": "k"}, {}, []),
        ({"items": ROWS, "LastEvaluatedKey": {"id": 7}}, {}, []),
        ({"items": ROWS, "total_count": 7, "incomplete_results": True}, {}, []),
        (ROWS, {"x-next-page": "2"}, []),
        (ROWS, {}, [number("limit")]),
        (ROWS, {}, [parameter("cursor")]),
    ],
)
def test_a_list_with_no_evidence_of_its_end_is_not_complete(reply, headers, parameters):
    with MockServer(then=json_response(reply, headers=headers)) as server:
        result = walk(server, *parameters)
    assert (result.rows, result.complete) == (ROWS, False)


def test_the_ends_of_a_range_are_not_taken_for_paging():
    with MockServer(then=json_response(ROWS)) as server:
        assert walk(server, number("from"), number("to"), number("min"), number("max")).complete
    assert sent(server) == ["GET /a"]


def test_one_result_beside_empty_messages_is_not_an_empty_list():
    with MockServer(json_response({"success": True, "errors": [], "messages": [], "result": {"id": 1}})) as server:
        assert walk(server).rows is None


@pytest.mark.parametrize("reply", [[], None, {"items": [], "total_count": 0}])
def test_an_empty_list_is_a_complete_zero(reply):
    with MockServer(json_response(reply)) as server:
        result = walk(server, number("page"))
    assert (result.rows, result.total, result.complete) == ([], 0, True)


def test_a_thing_that_has_a_list_is_not_a_list():
    with MockServer(json_response({"id": 1, "total": 90, "items": [1]})) as server:
        result = walk(server)
    assert (result.rows, result.complete) == (None, True)


def test_several_lists_with_more_to_come_are_not_complete():
    with MockServer(json_response({"cats": {"items": [1], "next": "/a?offset=1"}, "dogs": {"items": []}})) as server:
        assert walk(server, number("offset")).reason == "short"


KEYS = st.sampled_from(
    ["data", "next", "meta", "total", "count", "page", "pages", "has_more", "after", "href", "id", "x"]
)
REPLIES = st.recursive(
    st.sampled_from([None, True, -1, 2, 2.5, "", "/a", "7"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@given(REPLIES, st.booleans())
def test_the_rows_of_any_reply_are_where_the_page_says(reply, is_paged):
    page = paging.read_page(reply, {}, {}, is_paged)
    assert page.total is None or page.total >= 0
    assert page.rows == [] if page.where is None else paging.with_rows(reply, page.where, page.rows) == reply
