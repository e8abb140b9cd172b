"""Pages shown from the index, where there is no site to link to."""

import json

import pytest
from playwright.sync_api import expect
from server.calls import http, refusal
from support.browser import PHONE, axe, chromium, page, tabs  # noqa: F401
from support.nginx import nginx
from web.stage import Reader

import quoth

TOKEN = "a-readers-token"
FILLER = "Wipe the shelves and the racks with a damp cloth.\n\n" * 30
PAGES = {
    "big ovens.md": f"# Ovens\n\n{FILLER}## Türen\n\nClean the door seal. See [milk](fridges.md#milk).\n\n{FILLER}",
    "fridges.md": "# Fridges\n\nThey hum.\n\n## Milk\n\nUse `<script>` or [this](javascript:alert(1)). [Gone](/gone/)",
}
API = {
    "openapi": "3.0.0",
    "info": {"title": "Larder", "version": "1"},
    "paths": {"/kitchens": {"get": {"summary": "List kitchens", "description": "Gives every kitchen you own."}}},
}
SURE = {"gate": {"quote": 0, "decline": 0, "margin": 0, "thin": 0}, "pins": []}
SITE = """location /help/ {{
    proxy_pass {url}/; proxy_set_header Host $host;
    add_header Content-Security-Policy "default-src 'self'; require-trusted-types-for 'script'; trusted-types quoth";
}}"""


@pytest.fixture
def index(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in PAGES.items():
        (tmp_path / "docs" / name).write_text(text, encoding="utf-8")
    (tmp_path / "api.json").write_text(json.dumps(API))
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False, apis=[tmp_path / "api.json"])
    return tmp_path / "index"


def read(server, address, **headers):
    return http.get(f"{server.url}/v1/page", params={"address": address}, headers=headers)


def test_a_page_is_found_by_its_name_or_url_and_is_safe_html(start, index):
    server = start(index, **SURE)
    for address in ("big ovens.md", "big%20ovens.md#t%C3%BCren", "/big%20ovens.md?x=1#gone"):
        assert [section["heading"] for section in read(server, address).json()["sections"]] == ["", "Türen"]
    milk = read(server, "fridges.md").json()["sections"][1]["html"]
    assert "&lt;script&gt;" in milk
    assert 'href="javascript' not in milk
    for address in ("", "#milk", "stoves.md", "http://[", "\x00"):
        assert refusal(read(server, address)) == (404, "no_page")


def test_reading_needs_the_token_and_counts_against_the_rate(start, index):
    server = start(index, server={"tokens": [TOKEN], "rate": 2}, **SURE)
    assert refusal(read(server, "fridges.md")) == (401, "unauthorized")
    statuses = [read(server, "fridges.md", Authorization=f"Bearer {TOKEN}").status_code for _ in range(4)]
    assert (statuses[0], statuses[-1]) == (200, 429)


def test_on_the_chat_page_every_source_and_link_opens_at_its_section(start, index, tabs):  # noqa: F811
    tabs.allow("status of 404")
    tab = tabs.open(**PHONE)
    tab.add_init_script(f"window.Quoth = {{ token: '{TOKEN}' }}")
    reader, server = Reader(tab), start(index, server={"tokens": [TOKEN]}, **SURE)
    shown = tab.get_by_role("region", name="Page of the docs")
    with nginx(SITE.format(url=server.url)) as site:
        tab.goto(f"{site}/help/")
        source = reader.ask("How do I clean the door seal?").get_by_role("link", name="Ovens › Türen")
        source.click()
        heading = shown.get_by_role("heading", name="Türen")
        expect(heading).to_be_focused()
        expect(heading).to_be_in_viewport()
        assert axe(tab) == []
        shown.get_by_role("link", name="milk").click()
        shown.get_by_role("link", name="Gone").click()
        expect(shown).to_contain_text("isn't among the docs")
        tab.go_back()
        expect(shown.get_by_role("heading", name="Milk")).to_be_focused()
        reader.button("Back to the conversation").click()
        expect(source).to_be_focused()

        reader.ask("What does GET /kitchens give?").get_by_role("link", name="GET /kitchens").first.click()
        expect(shown).to_contain_text("Gives every kitchen you own.")
        tab.reload()
        expect(shown.get_by_role("heading", name="List kitchens")).to_be_focused()
