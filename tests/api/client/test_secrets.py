"""Credentials go to the API alone, and redacted fields go nowhere."""

import base64
import logging

import pytest
from support.descriptions import SHOP, call, calls, get, openapi, parameter, saved, sent
from support.mock_http import MockServer, Response, json_response

from quoth import Catalog
from quoth.config import Settings
from quoth.config.api import ApiSettings

SECRET = "ana:sesame/opens+it"
BASIC = base64.b64encode(SECRET.encode()).decode()
LENT = {"credential_env": "SHOP_TOKEN", "allow": ("*",)}
WAYS = [{}, {"auth": "basic"}, {"auth": "header", "auth_name": "X-Key"}, {"auth": "query", "auth_name": "key"}]


@pytest.fixture
def server():
    with MockServer(then=json_response([])) as server:
        yield server


@pytest.mark.parametrize(
    ("way", "credential", "header", "value"),
    [
        ({}, SECRET, "authorization", f"Bearer {SECRET}"),
        ({}, f"bearer {SECRET}\n", "authorization", f"Bearer {SECRET}"),
        ({"auth_prefix": "token "}, SECRET, "authorization", f"token {SECRET}"),
        ({"auth": "basic"}, SECRET, "authorization", f"Basic {BASIC}"),
        ({"auth": "basic"}, f"Basic {BASIC}", "authorization", f"Basic {BASIC}"),
        ({"auth": "header", "auth_name": "X-Key"}, SECRET, "x-key", SECRET),
    ],
)
def test_a_credential_is_sent_as_configured(server, way, credential, header, value):
    call(server, credential=credential, **way)
    assert server.requests[0].headers[header] == value


def test_a_key_in_the_query_is_not_an_argument_and_is_sent_once(server):
    document = openapi({"/a": get("", None, parameter("key", required=True))})
    options = {"document": document, "credential": "sesame", "auth": "query", "auth_name": "key"}
    assert call(server, "GET /a", {"key": "mine"}, **options).reason == "unknown_argument"
    server.queue(json_response([1], headers={"link": '</a?key=stale&page=2>; rel="next"'}))
    assert call(server, "GET /a", **options).request == "GET /a"
    assert sent(server) == ["GET /a?key=sesame", "GET /a?page=2&key=sesame"]


@pytest.mark.parametrize("status", [200, 401])
@pytest.mark.parametrize("way", WAYS)
def test_a_credential_that_the_api_echoes_is_in_no_result_or_log(server, caplog, way, status):
    def echo(request):
        said = f"{request.path} {request.headers.get('authorization')} {request.headers.get('x-key')}"
        return json_response({"message": said, said: [said]}, status, {"link": f'<{request.path}>; rel="self"'})

    with caplog.at_level(logging.DEBUG):
        result = call(server.queue(echo), credential=SECRET, **way)
    assert "[redacted]" in repr(result)
    assert not any(part in repr(result) + caplog.text for part in ("sesame", BASIC[:16]))


def test_the_users_credential_outranks_the_owners(server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "the-owners")
    for credential in ("the-users", None):
        call(server, credential=credential, **LENT)
    assert [each.headers["authorization"][11:] for each in server.requests] == ["users", "owners"]


def test_an_unset_or_unsendable_credential_sends_nothing(server):
    assert "should set SHOP_TOKEN" in call(server, **LENT).message
    result = call(server, credential="sesame\r\nHost: b")
    assert (result.reason, sent(server)) == ("bad_credential", []) and "sesame" not in repr(result)


@pytest.mark.parametrize("chosen", [None, True])
def test_with_several_apis_the_users_credential_goes_only_where_it_is_meant(server, chosen):
    shop = ApiSettings(path=saved(SHOP, "shop.json"), base_url=server.url, user_credential=chosen)
    other = ApiSettings(path=saved(openapi({"/a": get()})), base_url=server.url)
    calls(Catalog(Settings(apis=(shop, other))), ("GET /pets", {}), ("GET /a", {}), credential=SECRET)
    assert ["authorization" in each.headers for each in server.requests] == [bool(chosen), False]


def test_cookies_are_not_sent_back(server):
    server.queue(Response(status=302, headers={"set-cookie": "session=1", "location": "/pets"}))
    call(server)
    assert ["cookie" in each.headers for each in server.requests] == [False, False]


def test_redacted_fields_are_withheld_at_any_depth_on_every_page(server):
    row = {
        "E_Mail": "a@b",
        "keeper": {"sortKey": {"x": 1}, "name": "Ana"},
        "sort_key": "shown",
        "all": [{"email": "c"}],
    }
    server.queue(json_response([row], headers={"link": '</pets?p=2>; rel="next"'}), json_response([{"email": "d"}]))
    hidden = "[redacted]"
    assert call(server, redact=("email", "keeper.*_key")).rows == [
        {
            "E_Mail": hidden,
            "keeper": {"sortKey": hidden, "name": "Ana"},
            "sort_key": "shown",
            "all": [{"email": hidden}],
        },
        {"email": hidden},
    ]


def test_a_redacted_list_is_not_an_empty_one(server):
    result = call(server.queue(json_response({"items": [1, 2]})), redact=("items",))
    assert (result.data, result.rows) == ({"items": "[redacted]"}, None)


def test_text_is_withheld_whole_where_fields_are_redacted(server):
    result = call(server.queue(Response("email\nana@example.com")), redact=("email",))
    assert (result.reason, result.data) == ("unredactable", None)


@pytest.mark.parametrize(
    ("chosen", "credential", "reason", "bearer"),
    [
        (None, "the-users", "whose_credential", None),
        (True, "the-users", None, "the-users"),
        (True, "", "no_user_credential", None),
        (True, " ", "no_user_credential", None),
        (False, "the-users", None, "the-owners"),
        (None, None, None, "the-owners"),
    ],
)
def test_a_user_runs_as_the_owner_only_where_the_owner_says_so(server, monkeypatch, chosen, credential, reason, bearer):
    monkeypatch.setenv("SHOP_TOKEN", "the-owners")
    shop = ApiSettings(path=saved(SHOP, "shop.json"), base_url=server.url, user_credential=chosen, **LENT)
    other = ApiSettings(path=saved(openapi({"/a": get()})), base_url=server.url)
    [result] = calls(Catalog(Settings(apis=(shop, other))), ("GET /pets", {}), credential=credential)
    assert result.reason == reason
    assert [each.headers["authorization"] for each in server.requests] == ([f"Bearer {bearer}"] if bearer else [])


def test_a_user_is_not_shown_the_owners_credential(server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "the-owners")
    result = call(server.queue(json_response({"note": "the-owners"})), credential="the-users", **LENT)
    assert result.data == {"note": "[redacted]"}


def test_the_owners_credential_needs_a_list_of_what_it_may_call():
    with pytest.raises(ValueError, match=r'allow = \["\*"\]'):
        ApiSettings(path="api.json", base_url="https://shop.example", credential_env="SHOP_TOKEN", deny=("/admin/*",))


def test_no_credential_goes_to_a_public_host_unencrypted(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)  # So that the request ends at the mock.
    monkeypatch.setenv("no_proxy", "")
    public = {"base_url": "http://shop.example"}
    with pytest.raises(ValueError, match="allow_http"):
        ApiSettings(path="api.json", **public, **LENT)
    assert (call(server, credential=SECRET, **public).reason, sent(server)) == ("plain_http", [])
    assert call(server, credential=SECRET, allow_http=True, **public).ok
    for private in ("http://shop:3000", "http://10.0.0.5", "http://shop.default.svc.cluster.local"):
        assert not ApiSettings(path="api.json", base_url=private, **LENT).is_exposed
