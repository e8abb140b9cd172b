"""Objects in the query, and the headers that a description can't ask for."""

from urllib.parse import unquote

import pytest
from support.descriptions import array, call, content, openapi, ref, sent, thing
from support.mock_http import MockServer, json_response

PAGEABLE = thing(
    page={"type": "integer", "minimum": 0}, size={"type": "integer", "minimum": 1}, sort=array({"type": "string"})
)
FILTER = thing("name", price=thing(gte={"type": "number"}), state={"enum": ["new", "old"]})
FREE = {"type": "object", "additionalProperties": True}


@pytest.fixture
def server():
    with MockServer(then=json_response([])) as server:
        yield server


def called(server, arguments, *more, **parameter):
    parameters = [{"name": "f", "in": "query", **parameter}, *more]
    document = openapi(
        {"/a": {"get": {"parameters": parameters}}}, {"Pageable": PAGEABLE, "Loop": thing(f=ref("Loop"))}
    )
    return call(server, "GET /a", arguments, document=document)


@pytest.mark.parametrize(
    ("parameter", "arguments", "query"),
    [
        ({"schema": FILTER}, {"name": "a b", "state": "OLD"}, "?name=a b&state=old"),
        ({"schema": FILTER, "style": "deepObject"}, {"f[name]": "a", "f[price][gte]": 2}, "?f[name]=a&f[price][gte]=2"),
        ({"schema": {"anyOf": [FILTER, {"type": "integer"}]}, "style": "deepObject"}, {"f": 3}, "?f=3"),
        ({"schema": {"anyOf": [FILTER, {"type": "null"}]}, "required": True}, {"name": "a"}, "?name=a"),
        ({"schema": FILTER, "explode": False}, {"f": {"name": "a", "state": "new"}}, "?f=name,a,state,new"),
        ({"schema": FILTER, "style": "pipeDelimited"}, {"f": {"name": "a"}}, "?f=name|a"),
        (content(FILTER), {"f": {"price": {"gte": 2}}}, '?f={"price":{"gte":2}}'),
        ({"schema": FREE, "style": "deepObject"}, {"f": '{"tag": ["a", "b"]}'}, "?f[tag]=a&f[tag]=b"),
        ({"schema": FREE}, {"f": {"on": True}}, "?on=true"),
        ({"schema": FREE, "required": True}, {}, ""),
        ({"schema": ref("Loop"), "style": "deepObject", "required": True}, {}, ""),
    ],
)
def test_an_object_is_sent_in_its_style(server, parameter, arguments, query):
    assert called(server, arguments, **parameter).ok
    assert unquote(sent(server)[0]) == f"GET /a{query}"


def test_a_required_pageable_needs_no_argument_and_is_walked(server):
    server.queue(json_response([{"id": 1}]), json_response([{"id": 2}]))
    result = called(server, {"sort": ["id,desc"]}, schema=ref("Pageable"), required=True)
    assert (result.rows, result.complete) == ([{"id": 1}, {"id": 2}], True)
    assert "sort=id,desc" in unquote(sent(server)[1]) and "page=1" in sent(server)[1]


def test_a_required_member_of_a_required_object_is_asked_for(server):
    assert called(server, {}, schema=FILTER | {"required": ["name"]}, required=True).reason == "missing_argument"


@pytest.mark.parametrize("members", [{"_method": "DELETE"}, {".method": "x"}, {"Limit": 9}, {"a": {"b": 1}}, "{broken"])
def test_a_member_cannot_pass_for_something_else(server, members):
    result = called(server, {"f": members}, {"name": "limit", "in": "query"}, schema=FREE)
    assert (result.reason, sent(server)) == ("bad_argument", [])


@pytest.mark.parametrize("name", ["Accept", "content-type", "Authorization"])
def test_a_reserved_header_is_not_asked_for(server, name):
    assert called(server, {}, {"name": name, "in": "header", "required": True}).ok
