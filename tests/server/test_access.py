import pytest
from server.calls import ask, http, refusal
from support.cli import quoth
from support.serving import serving

from quoth.config import load_settings
from quoth.core.errors import UsageError
from quoth.server import service
from quoth.server.access import client_name
from quoth.store import tables

SITE = "https://docs.example.com"
TOKEN = "a-readers-token"
READER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def url(lexical_index):
    listed = {"origins": ["HTTPS://Docs.Example.com:443/", "https://*.preview.example.com"]}
    with serving(lexical_index, server=listed | {"hosts": ["Ask.example.com", "*.example.org"], "rate": 0}) as url:
        yield url


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        (SITE, True),
        ("https://pr-7.preview.example.com", True),
        ("http://docs.example.com", False),
        (f"{SITE}.example.net", False),
        (f"{SITE}:8443", False),
        ("https://xpreview.example.com", False),
        ("null", False),
    ],
)
def test_only_listed_origins_may_call(url, origin, allowed):
    wants = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type,x-quoth-credential",
    }
    before = http.options(f"{url}/v1/ask", headers={"Origin": origin} | wants)
    assert before.is_success == allowed
    for response in (before, ask(url, headers={"Origin": origin})):
        assert response.headers.get("access-control-allow-origin") == (origin if allowed else None)
        assert "access-control-allow-credentials" not in response.headers


def test_a_page_cannot_get_round_cors_with_a_plain_post(url):
    plain = {"Origin": "https://example.net", "Content-Type": "text/plain"}
    assert http.post(f"{url}/v1/ask", content='{"question": "keys"}', headers=plain).status_code == 415


def test_p5_errors_carry_cors_headers(start, monkeypatch):
    server = start(server={"origins": [SITE], "tokens": [TOKEN], "rate": 4})
    url, headers = server.url, {"Origin": SITE} | READER
    responses = [ask(url, headers={"Origin": SITE}), ask(url, "", headers), ask(url, "x" * 2**20, headers)]
    responses += [http.get(f"{url}/none", headers=headers), ask(url, headers=headers | {"Host": "example.net"})]
    monkeypatch.setattr(server.service, "ask", lambda *_: 1 / 0)
    responses += [ask(url, headers=headers), ask(url, headers=headers)]
    assert [refusal(response)[0] for response in responses] == [401, 422, 413, 404, 400, 500, 429]
    assert {response.headers["access-control-allow-origin"] for response in responses} == {SITE}
    assert responses[-1].headers["access-control-expose-headers"] == "Retry-After"


def test_the_host_must_be_an_address_or_a_listed_name(url):
    for host in ("localhost:1", "192.0.2.1", "[::1]:80", "ASK.example.com.", "a.example.org:443"):
        assert http.get(url, headers={"Host": host}).status_code == 200
    for host in ("example.net", "ask.example.com.example.net", "127.0.0.1.example.net", "localhost.example.net"):
        assert refusal(http.get(url, headers={"Host": host})) == (400, "host_not_allowed")
    assert http.get(f"{url}/healthz", headers={"Host": "pod-7"}).status_code == 200


def test_with_tokens_asking_and_feedback_need_one(start):
    url = start(server={"tokens": ["another-long-token", TOKEN]}).url
    for header in ("", TOKEN, f"Basic {TOKEN}", "Bearer", f"Bearer {TOKEN}x", "Bearer é".encode()):
        assert refusal(ask(url, headers={"Authorization": header})) == (401, "unauthorized")
    assert http.post(f"{url}/v1/feedback", json={}).headers["www-authenticate"] == "Bearer"
    assert ask(url, headers=READER).status_code == 200


def test_a_client_over_the_rate_waits_out_its_minute(start, monkeypatch, caplog):
    url = start(server={"rate": 2}).url
    responses = [ask(url, headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert "server.proxies" in caplog.text
    assert http.post(f"{url}/v1/feedback", json={"id": responses[0].json()["id"], "helpful": True}).is_success
    later = tables.now() + 1000 * int(responses[-1].headers["retry-after"])
    monkeypatch.setattr(tables, "now", lambda: later)
    assert ask(url).status_code == 200


def test_guesses_at_the_admin_token_are_limited(start, monkeypatch):
    monkeypatch.setattr(service, "ADMIN_RATE", 2)
    url = start(server={"admin_token": TOKEN}).url
    assert [http.get(f"{url}/admin/api/turns").status_code for _ in range(3)] == [401, 401, 429]


def test_an_ipv6_subscriber_is_one_client():
    assert client_name("2001:db8::1") == client_name("2001:db8::ffff:2") != client_name("2001:db8:0:1::1")
    assert client_name("::ffff:192.0.2.1") == client_name("192.0.2.1")


@pytest.mark.parametrize("command", [["serve"], ["mcp", "--http"]])
def test_a_server_that_lends_the_owners_credential_must_be_told_who_may_ask(tmp_path, command):
    api = '[[apis]]\npath = "api.json"\nbase_url = "http://127.0.0.1:1"\ncredential_env = "LARDER_KEY"\nallow = ["*"]'
    (tmp_path / "quoth.toml").write_text(api)
    run = quoth(*command)
    assert run.status == 2 and "server.tokens" in run.err and "server.public" in run.err
    for rule in ("public = true", f'tokens = ["{TOKEN}"]'):
        (tmp_path / "quoth.toml").write_text(f"{api}\n[server]\n{rule}")
        assert "quoth index" in quoth(*command).err


def test_a_rule_that_names_no_operation_stops_the_start(tmp_path, lexical_index):
    (tmp_path / "api.json").write_text('{"openapi": "3.0.3", "paths": {"/jars": {"get": {}}}}')
    (tmp_path / "quoth.toml").write_text('[[apis]]\npath = "api.json"\nallow = ["GET /jams"]')
    run = quoth("serve", "--index", str(lexical_index), "--port", "0")
    assert (run.status, run.err.count("\n")) == (2, 1) and "'GET /jams' in allow or deny" in run.err


@pytest.mark.parametrize(
    "wrong",
    [
        {"origins": ["docs.example.com"]},
        {"origins": [f"{SITE}/docs"]},
        {"hosts": [SITE]},
        {"proxies": ["nginx"]},
        {"admin_token": "hunter2"},
        {"public": True, "tokens": [TOKEN]},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))) as caught:
        load_settings(server=wrong)
    assert "hunter2" not in str(caught.value)


def test_variables_hold_lists_with_commas_or_as_json(monkeypatch):
    monkeypatch.setenv("QUOTH_SERVER_ORIGINS", f"{SITE}, http://localhost:3000")
    monkeypatch.setenv("QUOTH_SERVER_PROXIES", '["10.1.2.3/8"]')
    monkeypatch.setenv("QUOTH_SERVER_ADMIN_TOKEN", "123456789012345")
    server = load_settings().server
    assert (server.origins, server.proxies) == ((SITE, "http://localhost:3000"), ("10.0.0.0/8",))
    assert server.admin_token.get_secret_value() == "123456789012345"
