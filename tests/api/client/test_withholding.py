"""Secrets in a reply are withheld with no setting, and ordinary data is not."""

import hashlib

import pytest
from support.descriptions import array, call, content, get, openapi, read, ref, thing
from support.mock_http import MockServer, Response, json_response

HIDDEN = "[redacted]"
DIGEST = hashlib.sha1(b"quoth").hexdigest()
RANDOM = "q7Zr2LmX9vKd4TnB8wYc3HsF6jPg5AeU1xNo"
PASSWORD = {"type": "string", "format": "password"}


@pytest.fixture
def server():
    with MockServer() as server:
        yield server


def fetched(server, body, path="/a", schema=None, schemas=None, **api):
    document = openapi({path: get("", schema)}, schemas)
    return call(server.queue(json_response(body)), f"GET {path}", document=document, **api).data


NAMES = """password Password2 password_hash hashedPassword client_secret APIKey x-api-key accessToken refresh_tokens
private_key_pem aws_secret_access_key authorization_header smtp_pass totp_seed recovery_codes session_id
connectionString pin cvv"""


@pytest.mark.parametrize("name", NAMES.split())
def test_a_field_is_withheld_by_its_name(server, name):
    body = {"id": 1, name: "plum", "deep": [{name: ["plum"]}]}
    assert fetched(server, body) == {"id": 1, name: HIDDEN, "deep": [{name: HIDDEN}]}


@pytest.mark.parametrize(
    "body",
    [
        {"pin": 4821},
        {"credentials": {"name": "ci", "stripe": "4821"}},
        {"env": [{"name": "DB_PASSWORD", "value": "4821"}]},
        {"note": f"use ghp_{RANDOM}4821 to deploy"},
        {"database": "postgres://app:x4821-plum@db/app"},
        {"link": "https://files.example/a?X-Amz-Signature=4821&size=1"},
        {"config": '{"host": "db", "client_secret": "a 4821"}'},
        {"config": "host: db\r\nsecret: x4821\r\nport: 1"},
        {"stored": f"$2b$12${RANDOM}4821"},
        {"key": f"{DIGEST}4821"},
        {"blob": f"{RANDOM}4821"},
        {f"ghp_{RANDOM}4821": "ci"},
    ],
)
def test_a_secret_is_withheld_by_its_look_or_its_place(server, body):
    shown = str(fetched(server, body))
    assert HIDDEN in shown and "4821" not in shown


def test_what_only_resembles_a_secret_is_kept(server):
    body = {
        "id": RANDOM,
        "key": "SHOP-1234",
        "sha": DIGEST,
        "author": "Ana",
        "title": "Reset the password of a user",
        "url": f"https://git.example/commit/{DIGEST}?page=2",
        "branch": "feature/SHOP-1234-Make-the-basket-load-faster",
        "total_tokens": 300,
        "token_type": "bearer",
        "has_password": True,
        "password_changed": "2024-01-05",
        "secret": None,
        "tokens": [{"id": 1, "name": "ci", "scopes": ["read"], "created": "2024-01-05T10:00:00Z"}],
    }
    assert fetched(server, body) == body


def test_an_operation_that_serves_secrets_gives_only_what_describes_them(server):
    rows = fetched(server, [{"id": 1, "name": "ci", "sha1": DIGEST}], "/user/tokens")
    assert rows == [{"id": 1, "name": "ci", "sha1": HIDDEN}]


@pytest.mark.parametrize(
    "marked",
    [
        PASSWORD,
        {"type": "string", "writeOnly": True},
        {"type": "string", "x-sensitive": True},
        ref("Word"),
        {"anyOf": [PASSWORD, {"type": "null"}]},
        array(PASSWORD),
    ],
)
def test_a_field_is_withheld_by_the_descriptions_mark_at_any_depth(server, marked):
    schemas = {"Word": PASSWORD, "Door": thing("id", inner=ref("Door"), knock=marked)}
    schema, body, wanted = ref("Door"), {"id": "a", "knock": "plum"}, {"id": "a", "knock": HIDDEN}
    for _ in range(6):
        schema, body, wanted = thing(inner=schema), {"inner": body}, {"inner": wanted}
    assert fetched(server, body, schema=schema, schemas=schemas) == wanted


def test_marks_reach_every_read_that_holds_them_and_no_other():
    schemas = {"A": thing(b=ref("B"), knock=PASSWORD), "B": thing(a=ref("A")), "C": thing("knock")}
    described = read(openapi({f"/{name}": get("", ref(name)) for name in schemas}, schemas))
    assert [each.secret_fields for each in described.operations] == [{"knock"}, {"knock"}, set()]


def test_a_redirect_brings_the_marks_of_where_it_leads(server):
    document = openapi({"/a": get(), "/b": {"get": {"responses": {"200": content(thing(knock=PASSWORD))}}}})
    server.queue(Response(status=302, headers={"location": "/b"}), json_response({"knock": "plum"}))
    assert call(server, "GET /a", document=document).data == {"knock": HIDDEN}


def test_a_reply_that_is_marked_whole_is_withheld_whole(server):
    assert fetched(server, "plum", schema=PASSWORD) == HIDDEN


def test_text_and_errors_are_cleaned_too(server):
    server.queue(Response("PORT=80\nDB_PASSWORD=x4821-plum"), json_response({"message": f"bad ghp_{RANDOM}"}, 500))
    assert call(server).data == f"PORT=80\nDB_PASSWORD={HIDDEN}"
    assert call(server).message.endswith(f"bad {HIDDEN}")


def test_a_withheld_page_token_still_leads_to_the_next_page(server):
    document = openapi({"/a": get("", None, {"name": "page_token", "in": "query", "schema": {"type": "string"}})})
    server.queue(json_response({"items": [1], "next_page_token": "two"}), json_response({"items": [2]}))
    assert call(server, "GET /a", document=document).rows == [1, 2]


def test_an_owner_may_reveal_a_field_but_redact_outranks_that(server):
    body = {"token": "ETH", "pin": "A4", "password": "plum"}
    shown = fetched(server, body, reveal=("token", "pin"), redact=("pin",))
    assert shown == {"token": "ETH", "pin": HIDDEN, "password": HIDDEN}
