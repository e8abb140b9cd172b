"""What the caller sends, and refuses to send, by the server's own log."""

from dataclasses import replace
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from support.descriptions import SHOP, call, calls, catalog, get, openapi, parameter, sent
from support.mock_http import MockServer, Response, json_response

from quoth.api.client.arguments import bind
from quoth.api.client.result import Failure
from quoth.config.api import ApiSettings
from quoth.core.errors import UsageError
from quoth.sources.api import Operation


@pytest.fixture
def server():
    with MockServer(then=json_response([])) as server:
        yield server


def moved(location, status=302):
    return Response(status=status, headers={"location": location})


def test_a_read_is_sent_with_its_arguments_encoded(server):
    server.queue(json_response([{"id": 1}]))
    arguments = {
        "status": "SOLD",
        "tag": ["a", "b"],
        "age": "3",
        "neutered": "True",
        "note": "a&b=c #é",
        "X-Trace": "t",
    }
    result = call(server, "listPets", arguments)
    assert sent(server) == ["GET /pets?status=sold&tag=a&tag=b&age=3&neutered=true&note=a%26b%3Dc%20%23%C3%A9"]
    assert server.requests[0].headers["x-trace"] == "t"
    assert (result.ok, result.complete, result.rows, result.total) == (True, True, [{"id": 1}], 1)
    assert result.request == sent(server)[0]


def test_head_is_a_read(server):
    assert call(server, "HEAD /pets/{id}", {"id": 1}).status == 200
    assert sent(server) == ["HEAD /pets/1"]


@pytest.mark.parametrize("name", ["POST /pets", "DELETE /pets/{id}", "POST /pets/{id}/adopt"])
def test_a_write_is_never_sent_even_if_allowed(server, name):
    result = call(server, name, {"id": 1}, allow=("*",))
    assert (result.ok, result.reason, result.request, sent(server)) == (False, "write", name, [])


def test_only_the_descriptions_own_operations_are_sent(server, monkeypatch):
    apis = catalog(base_url=server.url)
    made_up = {
        "route": Operation("api", "GET", "/pets/1/adopt"),
        "api": Operation("other", "GET", "/pets"),
        "server": replace(apis.find("GET /pets"), server="/elsewhere"),
    }
    monkeypatch.setattr(apis, "find", made_up.get)
    assert [each.reason for each in calls(apis, *((name, {}) for name in made_up))] == ["denied", "denied", None]
    assert sent(server) == ["GET /pets"]


def test_without_a_base_url_the_described_server_is_not_called(server):
    assert call(server, document=SHOP | {"servers": [{"url": server.url}]}, base_url="").reason == "not_live"
    assert sent(server) == []


@pytest.mark.parametrize(
    ("described", "own", "configured", "expected"),
    [
        ("/api/v1", None, "", ["GET /api/v1/a"]),
        ("/api/v1", None, "/proxy/v1/", ["GET /proxy/v1/a"]),
        ("https://a.example/v1", None, "/v1", ["GET /v1/a"]),
        ("https://a.example/v1", "https://a.example/v2", "/v1", ["GET /v2/a"]),
        ("https://a.example/v1", "https://b.example/v1", "/v1", []),
    ],
)
def test_the_base_url_stands_in_for_the_described_server(server, described, own, configured, expected):
    document = openapi({"/a": get(servers=[{"url": own}] if own else [])}, servers=[{"url": described}])
    call(server, "GET /a", document=document, base_url=server.url + configured)
    assert sent(server) == expected


@pytest.mark.parametrize(
    "value",
    ["..", ".", "../admin/keys", "1/adopt", "..\\x", "%2e%2e", "%252f", "..;", "．．", "1／adopt", "a\nb", " ", [], {}],
)
def test_a_path_value_that_could_change_the_route_is_refused(server, value):
    assert call(server, "getPet", {"id": value}).reason in ("bad_argument", "missing_argument")
    assert sent(server) == []


@pytest.mark.parametrize("value", ["search", "SEARCH", "search;x"])
def test_a_path_value_cannot_name_another_operation(server, value):
    assert (call(server, "getPet", {"id": value}).reason, sent(server)) == ("off_route", [])


def test_slashes_pass_where_the_owner_allows_them_and_no_other_route_fits(server):
    apis = catalog(base_url=server.url, allow_slashes=("name",))
    results = calls(apis, *(("GET /files/{name}", {"name": name}) for name in ("docs/a.md", "a/lock", "../admin/keys")))
    assert [each.reason for each in results] == [None, "off_route", "bad_argument"]
    assert sent(server) == ["GET /files/docs%2Fa.md"]


def test_any_text_stays_within_its_parameter():
    apis, api = catalog(), ApiSettings(path="api.json")

    @given(st.text(st.sampled_from("./\\%2eEfF?#&=;@: +\t\0é．\u2028"), min_size=1, max_size=6))
    def check(text):
        try:
            path = bind(apis.find("GET /pets/{id}/vaccinations"), {"id": text}, api).path
        except Failure as failure:
            assert failure.reason == "bad_argument"
        else:
            assert unquote(urlsplit(path).path).split("/") == ["", "pets", text, "vaccinations"]

    check()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"colour": "red"}, "no parameter colour. It has: status, tag, age, neutered, note, X-Trace."),
        ({"_method": "DELETE"}, "no parameter _method"),
        ({"X-HTTP-Method-Override": "DELETE"}, "no parameter"),
        ({"Host": "other.example"}, "no parameter Host"),
        ({"status": "lost"}, "one of available, sold"),
        ({"age": 51}, "greater than the maximum"),
        ({"age": "old"}, "not of type 'integer'"),
        ({"age": float("nan")}, "one text, number or boolean"),
        ({"age": 10**5000}, "at most 2,000"),
        ({"note": {"a": 1}}, "one text, number or boolean"),
        ({"X-Trace": "a\r\nHost: b"}, "one line"),
        ({"X-Trace": "é"}, "ASCII"),
        ({"tag": ["a"] * 201}, "more than 200 items"),
        ({"tag": ["a" * 2000] * 5}, "longer than 8000"),
    ],
    ids=range(14),
)
def test_a_bad_argument_is_explained_and_nothing_is_sent(server, arguments, says):
    assert says in call(server, "GET /pets", arguments).message
    assert sent(server) == []


def test_a_missing_argument_is_named_unless_it_has_a_default(server):
    assert call(server, "GET /pets/search").message == "The operation needs q."
    call(server, "GET /a", document=openapi({"/a": get("", None, parameter("v", required=True, default="2"))}))
    assert sent(server) == ["GET /a?v=2"]


def test_a_query_written_into_the_path_is_filled_in(server):
    name = "/a/{id}?view=full&q={q}#again"
    call(
        server,
        f"GET {name}",
        {"id": 1, "q": "x&y", "query.id": 2},
        document=openapi({name: get("", None, parameter("id"))}),
    )
    assert parse_qs(urlsplit(server.requests[0].path).query) == {"view": ["full"], "q": ["x&y"], "id": ["2"]}


@pytest.mark.parametrize(
    "rules",
    [
        {"deny": ("/admin/*",)},
        {"deny": ("get /ADMIN/keys",)},
        {"allow": ("listPets",)},
        {"allow": ("*",), "deny": ("*keys",)},
    ],
)
def test_a_denied_operation_is_reached_neither_directly_nor_by_a_redirect(server, rules):
    server.queue(moved("/admin/keys"), moved("/Admin/%6beys/"))
    results = calls(catalog(base_url=server.url, **rules), ("GET /admin/keys", {}), ("listPets", {}), ("listPets", {}))
    assert [each.reason for each in results] == ["denied"] * 3
    assert sent(server) == ["GET /pets"] * 2


def test_a_rule_that_matches_nothing_is_an_error():
    with pytest.raises(UsageError, match=r"'/admn/\*' in allow or deny matches no operation"):
        catalog(deny=("/admn/*",))


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_to_another_read_is_followed(server, status):
    server.queue(moved("/pets/2", status), json_response({"id": 2}))
    assert call(server, "getPet", {"id": 1}).data == {"id": 2}
    assert sent(server) == ["GET /pets/1", "GET /pets/2"]


@pytest.mark.parametrize(
    "location",
    [
        "http://{other}/pets",
        "//{other}/pets",
        "http://{own}@{other}/pets",
        "http://me@{own}/pets",
        "https://{own}/pets",
        "/login",
        "/pets/1/adopt",
        "/pets?_method=DELETE",
        "/pets/%2e%2e",
        "/pets/%ff",
    ],
)
def test_a_redirect_off_the_origin_or_its_reads_is_not_followed(server, location):
    with MockServer() as other:
        server.queue(moved(location.format(own=urlsplit(server.url).netloc, other=urlsplit(other.url).netloc)))
        assert call(server, credential="s3cret-token").reason == "off_route"
    assert (sent(server), sent(other)) == (["GET /pets"], [])


@pytest.mark.parametrize("location", ["http://[", "http://127.0.0.1:port/pets"])
def test_a_redirect_to_no_address_is_a_failure(server, location):
    assert call(server.queue(moved(location))).reason == "off_route"


def test_redirects_that_go_round_end(server):
    server.then = moved("/pets")
    assert (call(server).reason, len(server.requests)) == ("redirects", 6)


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ({"base_url": "a.example"}, "full address"),
        ({"base_url": "ftp://a.example"}, "full address"),
        ({"base_url": "https://me:pw@a.example"}, "only the scheme, host and base path"),
        ({"credential_env": "sk-live-123"}, "not the credential itself"),
        ({"auth": "header"}, "need auth_name"),
    ],
)
def test_a_wrong_setting_says_what_to_write(setting, says):
    with pytest.raises(ValidationError, match=says):
        ApiSettings(path="api.json", **setting)
