"""In Chromium."""

import json
from functools import partial

import pytest
from playwright.sync_api import expect
from server.calls import ADMIN, log_of
from store.rows import turn, vote
from support.browser import DESKTOP, PHONE, axe, chromium, page, tabs  # noqa: F401
from support.serving import running

from quoth.core.answer import Outcome
from quoth.store import tables
from quoth.store.log_writer import write_rows

MARKUP = "<img src=x onerror=alert(1)> List<T>"
GAPS = ["oracle", "webhooks", "euros", "kubernetes", "allergens", "barcodes", "android", "refunds", "quickbooks"]


@pytest.fixture(scope="module")
def server(lexical_index):
    with running(lexical_index, server={"admin_token": ADMIN}, widget={"docs_url": "/docs"}) as server:
        earlier, place = tables.now() - 2 * tables.DAY, {"page": "index.md", "title": MARKUP, "heading": ""}
        rows = [turn(f"a {outcome} turn", outcome.value, at=earlier) for outcome in Outcome]
        rows += [turn(question, at=earlier) for question in [*GAPS, "x" * 400, None]]
        rows += [turn("old", "written", at=earlier - 10 * tables.DAY, model_calls=2, tokens=1500, ms=2000)]
        last = turn(MARKUP, "quoted", sources=[place | {"url": "javascript:alert(1)"}, place | {"url": "start/"}])
        server.service.database.run(partial(write_rows, rows=[*rows, last, vote(last, False, MARKUP)]), 60)
        yield server


def sign_in(page, url, token=ADMIN):  # noqa: F811
    page.goto(f"{url}/admin")
    page.get_by_label("Admin token").fill(token)
    page.keyboard.press("Enter")
    return page


@pytest.mark.parametrize(("device", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
def test_it_is_accessible_fits_and_shows_markup_as_text(server, tabs, device, scheme):  # noqa: F811
    board = sign_in(tabs.open(**device, color_scheme=scheme), server.url)
    for rows in ("#turns", "#gaps"):
        expect(board.locator(f"{rows} .question").first).to_have_text(MARKUP)
    for summary in board.locator("summary").all()[:2]:
        summary.click()
    first = board.locator("#turns > li").first
    expect(first.locator("blockquote")).to_have_text(MARKUP)
    assert [link.get_attribute("href") for link in first.get_by_role("link").all()] == [f"{server.url}/docs/start/"]
    assert board.locator(".rows img").count() == 0
    assert board.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
    assert axe(board) == []


def test_signing_in_and_out(server, tabs):  # noqa: F811
    tabs.allow("status of 401")
    board = sign_in(tabs.open(), server.url, "not-the-token")
    expect(board.locator("#refused")).to_contain_text("isn't the dashboard's token")
    assert axe(board) == []
    expect(sign_in(board, server.url).get_by_role("heading", level=1)).to_be_focused()
    board.reload()
    board.get_by_role("button", name="Sign out").click()
    expect(board.get_by_label("Admin token")).to_be_visible()
    assert board.evaluate("sessionStorage.length + localStorage.length + document.cookie.length") == 0


def test_periods_filters_and_longer_lists(server, page):  # noqa: F811
    sign_in(page, server.url)
    turns, totals = page.locator("#turns > li"), page.locator("#totals dt + dd")
    expect(totals).to_have_text(["18", "22%", "100%", "0%", "0", "40 ms"])
    page.get_by_role("button", name="30 days").click()
    expect(totals).to_have_text(["19", "26%", "80%", "0%", "1.5K", "40 ms"])
    assert page.locator("#outcomes .column").count() == page.locator("tbody tr").count() == 30
    assert page.locator("#tokens .bar").get_attribute("style").endswith("height: 75%;")
    page.get_by_role("button", name="Show earlier turns").click()
    expect(turns).to_have_count(21)
    page.get_by_role("button", name="Show more gaps").click()
    expect(page.locator("#gaps > li")).to_have_count(12)
    page.get_by_label("Outcome", exact=True).select_option("written")
    expect(turns).to_have_count(2)
    page.get_by_role("searchbox").fill("OLD")
    expect(turns).to_have_count(1)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    assert "oracle" in saved.value.path().read_text(encoding="utf-8")


def test_one_click_labels_a_turn_and_another_takes_it_off(server, tabs):  # noqa: F811
    tabs.allow("status of 422")
    board = sign_in(tabs.open(), server.url)
    first = board.locator("#turns > li").first
    pressed = first.get_by_role("button", pressed=True)
    first.get_by_role("button", name="Not in the docs").click()
    expect(pressed).to_have_text("Not in the docs")
    expect(pressed).to_be_focused()
    first.get_by_role("button", name="In another page").click()
    for name in ("nowhere.md", "account/keys.md"):
        first.get_by_role("combobox").fill(name)
        board.keyboard.press("Enter")
        expect(board.locator("#fault")).to_have_text(
            "" if "keys" in name else "The docs have no such page. Pick one from the list."
        )
    expect(pressed).to_have_text("Answer is in account/keys.md")
    with board.expect_download() as saved:
        board.get_by_role("button", name="Download cases").click()
    case = json.loads(saved.value.path().read_text(encoding="utf-8"))
    assert (case["question"], case["expect"], case["pages"]) == (MARKUP, "answer", ["account/keys.md"])
    board.reload()
    pressed.click()
    expect(pressed).to_have_count(0)
    assert log_of(server)[0]["expect"] is None
