"""From a reader's question on a docs site to the owner's dashboard, in Chromium, under a sub-path of real nginx."""

import re
import tarfile

import pytest
from playwright.sync_api import expect
from server.calls import ADMIN, OFF_TOPIC, ROTATE, log_of
from support.browser import chromium, page, tabs  # noqa: F401
from support.needs import shared
from support.nginx import nginx

import quoth

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Docs</title><h1>$uri</h1>
<script src="/help/ask/quoth.js" defer></script>"""
SITE = """
location /help/ask/ {{ proxy_pass {url}/; proxy_set_header Host $host; }}
location /docs/ {{
    types {{ }} default_type text/html;
    add_header Content-Security-Policy "default-src 'self'";
    return 200 '{page}';
}}
"""
COMMENT = "An example would help, <b>really</b>."


@pytest.fixture(params=["larder", "fastapi"])
def corpus(request, docs, tmp_path):
    """The docs, a question that they answer, and its page."""
    if request.param == "larder":
        return docs, ROTATE, "account/keys.md"
    with tarfile.open(shared("data/docs/fastapi/corpus.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "fastapi", "How do I use CORSMiddleware?", "tutorial/cors.md"


def test_a_readers_visit_shows_in_the_dashboard(corpus, start, page, tmp_path):  # noqa: F811
    folder, question, answering = corpus
    quoth.build_index(folder, out=tmp_path / "index", vectors=False)
    settings = {"gate": {"quote": 0.2, "decline": 0.3, "margin": 0}, "pins": [], "widget": {"docs_url": "/docs/"}}
    server = start(tmp_path / "index", server={"admin_token": ADMIN}, **settings)
    field, turns = page.get_by_role("textbox", name="Your question"), page.locator(".turn")

    def ask(text, outcome):
        field.fill(text)
        field.press("Enter")
        expect(turns.last.locator(".answer")).to_have_attribute("data-outcome", outcome)

    with nginx(SITE.format(url=server.url, page=PAGE)) as site:
        page.goto(f"{site}/docs/")
        page.get_by_role("button", name="Ask the docs").click()
        ask(question, "quoted")
        turns.last.get_by_role("link").first.click()
        expect(page).to_have_url(re.compile(f"/docs/{answering}"))
        expect(turns).to_have_count(1)

        ask(OFF_TOPIC, "declined")
        chip = turns.last.get_by_role("group", name="Maybe try").get_by_role("button").first
        suggested = chip.inner_text()
        chip.click()
        expect(turns.nth(2).locator(".answer")).to_be_visible()
        turns.last.get_by_role("button", name="Not helpful").click()
        turns.last.get_by_role("textbox", name="Add a comment").fill(COMMENT)
        with page.expect_response("**/v1/feedback"):
            page.keyboard.press("Enter")
        log_of(server)

        page.goto(f"{site}/help/ask/admin/")
        page.get_by_label("Admin token").fill(ADMIN)
        page.keyboard.press("Enter")
        expect(page.locator("#turns .question")).to_have_text([suggested, OFF_TOPIC, question])
        expect(page.locator("#turns .outcome")).to_contain_text(["No answer", "Quoted"])
        expect(page.locator("#turns .comment")).to_have_text(COMMENT)
        expect(page.locator("#gaps .question")).to_have_text([suggested, OFF_TOPIC])
        expect(page.locator("#totals dd").first).to_have_text("3")
        link = page.locator("#turns > li").last.get_by_role("link").first
        expect(link).to_have_attribute("href", re.compile(f"^{site}/docs/{answering}"))
