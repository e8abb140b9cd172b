"""How to authenticate, as a section of its own and in each operation's."""

import json

import pytest
from support.cli import quoth
from support.descriptions import SHOP, get, read, saved, thing

from quoth.core.strings import Strings
from quoth.sources.api.sections import ApiSections
from quoth.sources.api.stored import stored_lines

OAUTH = {
    "authorizationUrl": "https://id.test/authorize",
    "tokenUrl": "https://id.test/token",
    "scopes": {"read": "See"},
}
SCHEMES = {
    "key": {"type": "apiKey", "in": "header", "name": "X-Key", "description": "Make one under <b>Keys</b> first."},
    "jwt": {"type": "http", "scheme": "Bearer", "bearerFormat": "JWT"},
    "oauth": {"type": "oauth2", "flows": {"authorizationCode": OAUTH}},
}


def secured(paths, **more):
    return {"openapi": "3.1.0", "paths": paths, "components": {"securitySchemes": SCHEMES}, **more}


def sections(document, docs_url=""):
    return {each.page.rpartition("/")[2]: each for each in ApiSections(read(document), docs_url, Strings()).all()}


def test_each_scheme_is_described():
    assert sections(secured({"/a": get("A")}))["authentication"].text.split("\n\n")[1:] == [
        "`key`: Send an API key in the `X-Key` header. Make one under Keys first.",
        "`jwt`: Send a bearer token in the header `Authorization: Bearer TOKEN`. The token's format is `JWT`.",
        "`oauth`: Use an OAuth 2.0 access token.",
        "- The flow `authorizationCode`. Users authorize at `https://id.test/authorize`. "
        "Get a token from `https://id.test/token`.",
        "The scopes of `oauth`:",
        "- `read` See",
    ]


def test_swagger_says_the_same_as_openapi():
    definitions = {"oauth": {"type": "oauth2", "flow": "accessCode", **OAUTH}, "login": {"type": "basic"}}
    oauth, basic = read({"swagger": "2.0", "paths": {"/a": get("A")}, "securityDefinitions": definitions}).schemes
    assert oauth == read(secured({"/a": get("A")})).schemes[2] and basic.kind == "basic"


@pytest.mark.parametrize(
    ("own", "said"),
    [
        (None, "It is secured by `key`."),
        ([], "It needs no credentials."),
        ([{}, {"jwt": []}], "It can be called with no credentials, or with `jwt`."),
        (
            [{"key": [], "jwt": []}, {"oauth": ["read"]}],
            "It is secured by `key` together with `jwt`, or `oauth` (scopes: `read`).",
        ),
    ],
)
def test_an_operation_names_its_own_schemes_or_else_the_apis(own, said):
    assert said in sections(secured({"/a": {"get": {"security": own}}}, security=[{"key": []}]))["get-a"].text


def test_nothing_is_claimed_where_the_description_is_silent():
    found = sections(SHOP)
    assert "authentication" not in found and not any("credentials" in each.text for each in found.values())


@pytest.mark.parametrize("slot", ["", "#tag/{tag}", "{operation_id}.html", "?op={operation_id}"])
def test_the_section_links_to_the_references_front_page(slot):
    found = sections(secured({"/a": get("A")}), f"https://shop.test/ref/{slot}")
    assert found["authentication"].url == "https://shop.test/ref/"


def test_postman_requests_inherit_their_authentication_and_no_value_is_kept():
    def request(path, **more):
        return {"name": path, "request": {"url": f"https://shop.test/{path}", **more}}

    key = {"type": "apikey", "apikey": [{"key": "key", "value": "X-Key"}, {"key": "value", "value": "hunter2"}]}
    oauth = {"accessTokenUrl": "https://me:hunter2@id.test/token?s=hunter2", "clientSecret": "hunter2", "scope": "read"}
    items = [
        request("a") | {"response": [{"code": 200, "body": '{"name": "hunter2"}'}]},
        {"name": "Folder", "auth": {"type": "oauth2", "oauth2": oauth}, "item": [request("b", auth=None)]},
        request("c", auth={"type": "noauth"}),
        request("d", header=[{"key": "authorization", "value": "Bearer hunter2"}]),
    ]
    collection = {"auth": key, "item": items}
    texts = {name: section.text for name, section in sections(collection).items()}
    assert "by `apikey`." in texts["get-a"] and "by `oauth2` (scopes: `read`)." in texts["get-b"]
    assert "no credentials" in texts["get-c"] and "by `bearer`." in texts["get-d"]
    assert "`X-Key` header" in texts["authentication"] and "`https://id.test/token`" in texts["authentication"]
    assert "hunter2" not in "".join([*texts.values(), *stored_lines([read(collection)])])


def test_a_reader_who_asks_how_to_authenticate_is_quoted_the_section():
    saved(secured({f"/cards{n}": get("Get a card", thing("authentication")) for n in range(9)}, security=[{"key": []}]))
    saved('vectors = false\n[[apis]]\npath = "api.json"\n', "quoth.toml")
    assert quoth("index").status == 0
    answer = json.loads(quoth("ask", "How do I authenticate?", "--json").out)
    assert answer["outcome"] == "quoted" and "`X-Key` header" in answer["text"]
