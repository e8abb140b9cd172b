"""In Chromium."""

import json
import shutil
import tarfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect
from server.calls import ADMIN, ask, log_of
from store.rows import turn, vote
from support.browser import DESKTOP, PHONE, axe, chromium, page, tabs  # noqa: F401
from support.needs import shared
from support.serving import running
from support.waiting import until

import quoth
from quoth.core.answer import Outcome
from quoth.search.location import current_version
from quoth.store import reports, tables
from quoth.store.log_writer import write_rows

MARKUP = "<img src=x onerror=alert(1)> List<T>"
NARROW = PHONE | {"viewport": {"width": 320, "height": 640}}
TRACEBACK = "Traceback\n" + '  File "/srv/app/views.py", line 12, in handle\n' * 80
GAPS = ["oracle", "webhooks", "euros", "kubernetes", "allergens", "barcodes", "android", "refunds", "quickbooks"]


@pytest.fixture(scope="module")
def server(lexical_index):
    with running(lexical_index, server={"admin_token": ADMIN}, widget={"docs_url": "/docs"}) as server:
        earlier, place = tables.now() - 2 * tables.DAY, {"page": "index.md", "title": MARKUP, "heading": ""}
        rows = [turn(f"a {outcome} turn", outcome.value, at=earlier) for outcome in Outcome]
        rows += [turn(question, at=earlier) for question in [*GAPS, TRACEBACK, None]]
        rows += [turn("old", "written", at=earlier - 10 * tables.DAY, model_calls=2, tokens=1500, ms=2000)]
        check = {"name": "links", "passed": False, "findings": [MARKUP]}
        reply = {"text": f"{MARKUP} [a](javascript:alert(1))\n\n# H\n\n```\n{'x' * 200}\n```", "checks": [check]}
        reply |= {name: [MARKUP] for name in ("choices", "suggestions", "notices")}
        sources = [place | {"url": "javascript:alert(1)"}, place | {"url": "start/"}]
        last = turn(MARKUP, "quoted", sources=sources, reply=reply)
        server.service.database.run(partial(write_rows, rows=[*rows, last, vote(last, False, MARKUP)]), 60)
        yield server


def sign_in(page, url, token=ADMIN):  # noqa: F811
    page.goto(f"{url}/admin")
    page.get_by_label("Admin token").fill(token)
    page.keyboard.press("Enter")
    return page


@pytest.mark.parametrize(("device", "scheme"), [(DESKTOP, "light"), (NARROW, "dark")], ids=["desktop", "phone"])
def test_it_is_accessible_fits_and_shows_markup_as_text(server, tabs, device, scheme):  # noqa: F811
    board = sign_in(tabs.open(**device, color_scheme=scheme), server.url)
    first = board.locator("#turns > li").first
    expect(first.locator(".comment")).to_have_text(MARKUP)
    assert [link.get_attribute("href") for link in first.get_by_role("link").all()] == [f"{server.url}/docs/start/"]
    for row in (first, board.locator("#gaps > li", has_text=MARKUP)):
        expect(row.locator(".question")).to_have_text(MARKUP)
        row.get_by_text("See and mend").click()
        expect(row.locator(".reply li")).to_have_text([MARKUP] * 3 + [f"Failed links: {MARKUP}"])
        expect(row.locator(".reply .prose")).to_contain_text(MARKUP)
        row.get_by_text("Read it").first.click()
    board.get_by_text("All charts as a table").click()
    board.locator("#latency .column").first.hover()
    assert board.locator("#turns > li", has_text="Traceback").bounding_box()["height"] < 400
    assert board.locator("a[href^=javascript]").count() == 0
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
    expect(turns.last).to_be_focused()
    page.get_by_role("button", name="Show more gaps").click()
    expect(page.locator("#gaps > li")).to_have_count(12)
    expect(page.locator("#gaps > li").nth(8)).to_be_focused()
    expect(page.locator("#counts dt + dd")).to_have_text(["2", "2", "1", "1", "12", "0", "1", "1", "1"])
    page.get_by_label("Outcome", exact=True).select_option("written")
    expect(turns).to_have_count(2)
    page.get_by_role("searchbox").fill("OLD")
    expect(turns).to_have_count(1)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    assert "oracle" in saved.value.path().read_text(encoding="utf-8")


def test_a_search_goes_on_through_stretches_with_no_match(server, page, monkeypatch):  # noqa: F811
    monkeypatch.setattr(reports, "SEARCHED_AT_ONCE", 2)
    sign_in(page, server.url).get_by_role("button", name="30 days").click()
    page.get_by_role("searchbox").fill("OLD")
    expect(page.locator("#turns > li")).to_have_count(1)
    page.get_by_role("searchbox").fill("nobody asked this")
    expect(page.get_by_text("No turn matches in this period.")).to_be_visible()


def test_a_double_click_labels_once_and_undo_takes_it_off(server, page):  # noqa: F811
    first = sign_in(page, server.url).locator("#turns > li").first
    pressed = first.get_by_role("button", pressed=True)
    first.get_by_text("See and mend").click()
    expect(first.locator(".sections > li").first).to_be_visible()
    first.get_by_role("button", name="Not in the docs").dblclick()
    expect(page.locator("#progress b")).to_have_text(["0", "1"])
    expect(pressed).to_have_text("Not in the docs")
    expect(page.locator("#gaps > li", has_text=MARKUP).locator(".said")).to_have_text("Labelled: Not in the docs")
    for title in ("Rotate an API key", "Restore a backup"):
        first.get_by_role("searchbox").fill(title.lower())
        first.locator(".sections > li:first-child", has_text=title).get_by_role("button").press("Enter")
        expect(first.get_by_role("status")).to_contain_text(title)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download cases").click()
    case = json.loads(saved.value.path().read_text(encoding="utf-8"))
    assert (case["question"], case["pages"]) == (MARKUP, ["account/keys.md", "guides/backups.md"])
    first.get_by_role("button", name="Remove Rotate").click()
    expect(first.locator(".said")).to_have_text("Mended: Backups › Restore a backup")
    first.get_by_role("button", name="Undo").press("Enter")
    expect(first.get_by_role("status")).to_be_focused()
    expect(pressed).to_have_count(0)
    assert log_of(server)[0]["label"] is None


def test_a_gap_is_dismissed_and_brought_back(server, page):  # noqa: F811
    gap = sign_in(page, server.url).locator("#gaps > li", has_text=MARKUP)
    gap.get_by_role("button", name="Dismiss").dblclick()
    expect(gap.get_by_role("button", name="Bring it back")).to_be_visible()
    page.get_by_role("button", name="Dismissed 1").click()
    expect(page.locator("#gaps .question")).to_have_text([MARKUP])
    gap.get_by_role("button", name="Bring it back").click()
    expect(gap.get_by_role("button", name="Dismiss", exact=True)).to_be_visible()


def test_a_failed_request_leaves_nothing_false_on_screen(server, tabs):  # noqa: F811
    tabs.allow("status of 503")
    board = sign_in(tabs.open(), server.url)
    expect(board.locator("#gaps > li").first).to_be_visible()
    for route in ("overview", "gaps"):
        board.route(f"**/api/{route}?*", lambda sent: sent.fulfill(status=503, json={"message": "It is out."}), times=1)
    board.get_by_role("button", name="30 days").click()
    expect(board.locator("#fault")).to_have_text("It is out.")
    expect(board.locator("#periods [aria-pressed=true]")).to_have_text("7 days")
    assert "30d" not in board.url
    board.get_by_role("button", name="30 days").click()
    expect(board.locator("#gaps-note")).to_have_text("This list could not be loaded. It is out. Try again")
    expect(board.locator("#gaps > li")).to_have_count(0)
    board.get_by_role("button", name="Try again").click()
    expect(board.locator("#gaps > li")).to_have_count(8)


@dataclass(frozen=True)
class Story:
    """A question that isn't quoted, another wording of it, and the section that answers it."""

    folder: Path
    asked: str
    reworded: str
    title: str
    page: str


@pytest.fixture(params=["larder", "fastapi"])
def story(request, docs, tmp_path):
    if request.param == "larder":
        shutil.copytree(docs, tmp_path / "docs")
        asked = "How do I swap a leaked token?"
        return Story(tmp_path / "docs", asked, "how can I swap a leaked token", "Rotate an API key", "account/keys.md")
    with tarfile.open(shared("data/docs/fastapi/corpus.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    asked, reworded = "How do I let my React site call the backend?", "how can I let my React site call the backend"
    return Story(tmp_path / "fastapi", asked, reworded, "Use CORSMiddleware", "tutorial/cors.md")


@pytest.mark.parametrize("replicas", [1, 2], ids=["sqlite", "postgresql"])
def test_a_question_goes_from_unanswered_to_quoted_and_stays(story, replicas, request, page, tmp_path):  # noqa: F811
    database = request.getfixturevalue("postgres").new_database() if replicas > 1 else str(tmp_path / "quoth.db")
    own = {"database": database, "server": {"admin_token": ADMIN, "watch": 0.1, "rate": 0}}

    def build():
        quoth.build_index(story.folder, out=tmp_path / "index", vectors=False)
        return current_version(str(tmp_path / "index"))

    def is_quoted(server):
        answers = [ask(server.url, question).json() for question in (story.asked, story.reworded)]
        return all(answer["outcome"] == "quoted" and answer["sources"][0]["page"] == story.page for answer in answers)

    build()
    with ExitStack() as stack:
        servers = [stack.enter_context(running(tmp_path / "index", **own)) for _ in range(replicas)]
        sign_in(page, servers[0].url)
        expect(page.locator("#snippet")).to_have_text(f'<script src="{servers[0].url}/quoth.js" defer></script>')
        expect(page.locator("#chat-link")).to_have_text(f"{servers[0].url}/")
        missed = ask(servers[-1].url, story.asked).json()
        assert missed["outcome"] in ("pointed", "declined")
        log_of(servers[-1])
        page.get_by_role("button", name="Refresh").click()
        expect(page.locator("#welcome")).to_be_hidden()
        gap = page.locator("#gaps > li", has_text=story.asked)
        gap.get_by_text("See and mend").click()
        expect(gap.locator(".reply")).to_contain_text(missed["text"].split("\n")[0])
        gap.get_by_role("searchbox").fill(story.title)
        gap.locator(".sections > li:first-child", has_text=story.title).get_by_role("button").click()
        expect(gap.locator(".said")).to_contain_text("Mended")
        expect(page.get_by_role("button", name="Mended 1")).to_be_visible()
        expect(gap.locator(".cause")).to_have_count(0)
        assert is_quoted(servers[0])
        until(lambda: is_quoted(servers[-1]), 10)
        page.goto("about:blank")
    with ExitStack() as stack:
        servers = [stack.enter_context(running(tmp_path / "index", **own)) for _ in range(replicas)]
        assert all(map(is_quoted, servers))
        (story.folder / "a-new-page.md").write_text("# News\n\nThis page moves every section's number.")
        version = build()
        until(lambda: all(server.service.assistant.index.version == version for server in servers))
        assert all(map(is_quoted, servers))
        sign_in(page, servers[-1].url)
        expect(page.locator("#labels .outcome")).to_have_text("Right")
        expect(page.get_by_role("button", name="Mended 1")).to_be_visible()
        page.goto("about:blank")
