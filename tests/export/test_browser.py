"""A reader on a static site."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest
from export.engine import shared_corpus
from export.hosting import SURE, UNSURE, hosting, publish, watched
from playwright.sync_api import expect
from plugins.sites import write
from support.browser import axe, in_both
from support.mock_http import HANG, Response
from support.serving import serving
from support.waiting import until
from web.stage import Reader, Stage, answer

import quoth
from benchmarks.static_size import measure
from quoth.config import load_settings
from quoth.export.site import export_site


def test_it_quotes_and_declines_and_fetches_only_what_it_needs(lexical_index, tmp_path, page):
    publish(lexical_index, tmp_path)
    reader, fetched = watched(page)
    with hosting(tmp_path) as site:
        page.goto(f"{site}guides/install.md")
        expect(reader.launcher).to_be_visible()
        assert [url for url in fetched if "quoth" in url] == [f"{site}quoth/quoth.js"]
        reader.launcher.click()
        turn = reader.ask("How do I restore a backup?")
        expect(turn.locator("pre")).to_contain_text("larder restore")
        expect(turn.get_by_role("link").first).to_have_attribute("href", f"{site}guides/backups.md#restore-a-backup")
        expect(reader.button("Helpful")).to_have_count(0)
        assert not [url for url in fetched if url.endswith(("writer.js", "vetting.js", "pages.json"))]

        reader.ask("Xylophone zeppelin?").get_by_role("group", name="Maybe try").get_by_role("button").first.click()
        expect(reader.turns.nth(2)).to_contain_text("Quoted from the docs")
        reader.button("New conversation").click()
        page.get_by_role("combobox").select_option("This page")
        expect(reader.ask("Which plans are there? Bistro?")).not_to_contain_text("Plans and billing")
        assert reader.ask("x" * 10).locator("[data-outcome=declined]").is_visible()
        assert axe(page) == []


@in_both
def test_two_pages_that_both_answer_are_both_shown(tmp_path, page):
    for name in ("Ovens", "Fridges"):
        (tmp_path / f"{name}.md").write_text(f"# {name}\n\n## Cleaning\n\nClean the door seal of {name} every week.")
    quoth.build_index(tmp_path, out=tmp_path / "index", vectors=False)
    publish(tmp_path / "index", tmp_path, gate=SURE | {"margin": 0.9})
    with hosting(tmp_path) as site:
        reader = Reader(page).open(site)
        reader.ask("How do I clean the door seal?")
        page.reload()
        for name in ("Ovens", "Fridges"):
            passage = reader.last.locator("[data-outcome=pointed]").get_by_role("group", name=f"{name} › Cleaning")
            expect(passage).to_contain_text(f"Clean the door seal of {name} every week.")


def test_an_open_tab_moves_to_a_new_deploy(docs, lexical_index, tmp_path, page, tabs):
    tabs.allow("status of 404|^Quoth: ")
    publish(lexical_index, tmp_path)
    shutil.copytree(docs, tmp_path / "docs")
    (tmp_path / "docs/ovens.md").write_text("# Ovens\n\nPreheat the oven to 180 degrees before you bake anything.")
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False)
    with hosting(tmp_path) as site:
        reader = Reader(page).open(site)
        reader.ask("hello")
        publish(tmp_path / "index", tmp_path, gate=SURE)
        expect(reader.ask("How do I preheat the oven?")).to_contain_text("180 degrees")

        pointer = tmp_path / "quoth/export.json"
        pointer.write_text(json.dumps(json.loads(pointer.read_bytes()) | {"widget": "widget-of-a-newer-version"}))
        page.reload()
        expect(reader.field).to_be_visible()
        expect(reader.ask("Anything?")).to_contain_text("Reload the page")


def test_only_what_cannot_be_quoted_goes_to_a_real_server(lexical_index, tmp_path, page):
    reader, fetched = watched(page)
    with hosting(tmp_path) as site, serving(lexical_index, server={"origins": [site[:-4]]}, gate=SURE) as server:
        publish(lexical_index, tmp_path, gate=UNSURE, export={"server": server})
        expect(reader.open(site).ask("How do I restore a backup?")).to_contain_text("Quoted from the docs")
        assert not [url for url in fetched if url.startswith(server)]
        expect(reader.ask("How do I install Larder?")).to_contain_text("Quoted from the docs")
        reader.button("Helpful").click()
        expect(reader.last).to_contain_text("Thanks for your feedback")


def test_a_quote_that_is_turned_down_gets_other_passages_or_goes_to_the_server(lexical_index, tmp_path, page):
    with Stage() as stage, hosting(tmp_path, f"location /ask/ {{ proxy_pass {stage.url}; }}") as site:
        for export, outcome in [({}, "pointed"), ({"server": "/ask"}, "written")]:
            publish(lexical_index, tmp_path, export=export)
            reader = Reader(page).open(site) if outcome == "pointed" else Reader(page)
            reader.ask("How do I restore a backup?").get_by_role("button", name="Not what I needed").click()
            expect(reader.last.locator(".answer")).to_have_attribute("data-outcome", outcome)
            expect(reader.last).not_to_contain_text("Backups › Restore a backup")
        [sent] = stage.sent("ask")
        assert (sent.json["question"], sent.json["escalate"]) == ("How do I restore a backup?", True)


def test_the_builds_chat_page_shows_a_page_from_its_own_index(lexical_index, tmp_path, page):
    publish(lexical_index, tmp_path)
    with hosting(tmp_path) as site:
        page.goto(f"{site}quoth/index.html#quoth-page=guides/backups.md%23restore-a-backup")
        expect(page.get_by_role("heading", name="Restore a backup")).to_be_focused()
        expect(page.locator(".wanted pre")).to_contain_text("larder restore")


def test_a_reply_to_the_servers_question_goes_back_to_it(lexical_index, tmp_path, page):
    with Stage() as stage, hosting(tmp_path, f"location /ask/ {{ proxy_pass {stage.url}; }}") as site:
        publish(lexical_index, tmp_path, gate=UNSURE, export={"server": "/ask"})
        stage.answers.append(answer("asked", "Which?", choices=["How do I restore a backup?"], state="signed"))
        reader = Reader(page).open(site)
        reader.ask("My backup is broken").get_by_role("button").click()
        expect(reader.last).to_contain_text("Like so.")
        assert [request.json.get("state") for request in stage.sent("ask")] == [None, "signed"]


def test_when_the_server_is_down_the_browser_still_points(lexical_index, tmp_path, page, tabs):
    tabs.allow("ERR_CONNECTION_REFUSED|CORS request did not succeed|^Quoth: ")
    with socket.socket() as down, hosting(tmp_path) as site:
        down.bind(("127.0.0.1", 0))
        publish(lexical_index, tmp_path, gate=UNSURE, export={"server": f"http://127.0.0.1:{down.getsockname()[1]}"})
        turn = Reader(page).open(site).ask("How do I install Larder?")
        expect(turn).to_contain_text("can't be reached")
        expect(turn.locator("[data-outcome=pointed]")).to_contain_text("Installing Larder")


def test_an_open_tab_stops_quoting_what_a_deploy_took_back(tmp_path, page):
    def deploy(degrees):
        (tmp_path / "ovens.md").write_text(
            f"# Ovens\n\nPreheat the oven to {degrees} degrees before you bake anything."
        )
        quoth.build_index(tmp_path / "ovens.md", out=tmp_path / "index", vectors=False)
        publish(tmp_path / "index", tmp_path, gate=SURE, pins=[])
        # A reproducible build gives every deploy one date, and so this file one ETag.
        os.utime(tmp_path / "quoth/export.json", (1, 1))

    deploy(180)
    with hosting(tmp_path) as site:
        reader = Reader(page).open(site)
        expect(reader.ask("How do I preheat the oven?")).to_contain_text("180 degrees")
        deploy(220)
        expect(reader.ask("How do I preheat the oven?")).to_contain_text("220 degrees")


@pytest.mark.parametrize(("status", "kept"), [(502, None), (429, "signed")])
def test_a_server_that_fails_after_asking_back_does_not_lock_the_chat(
    lexical_index, tmp_path, page, tabs, status, kept
):
    tabs.allow(f"status of {status}|^Quoth: ")
    with Stage() as stage, hosting(tmp_path, f"location /ask/ {{ proxy_pass {stage.url}; }}") as site:
        publish(lexical_index, tmp_path, gate=UNSURE, export={"server": "/ask"})
        stage.answers.extend([answer("asked", "Which?", state="signed"), *[Response("", status)] * 3])
        reader = Reader(page).open(site)
        reader.ask("My backup is broken")
        expect(reader.ask("The nightly backup")).to_contain_text("a search of the docs")
        reader.ask("The nightly backup")
        assert stage.sent("ask")[-1].json.get("state") == kept
        expect(reader.ask("How do I restore a backup?")).to_contain_text("Quoted from the docs")
        sent = len(stage.sent("ask"))
        expect(reader.ask("How do I restore a backup?")).to_contain_text("Quoted from the docs")
        assert len(stage.sent("ask")) == sent


@pytest.mark.parametrize("stage_of_reply", ["headers", "stream", "json"])
def test_a_hung_server_is_given_up(lexical_index, tmp_path, page, tabs, stage_of_reply):
    tabs.allow("^Quoth: ")
    page.clock.install()
    with (
        Stage() as stage,
        hosting(tmp_path, f"location /ask/ {{ proxy_pass {stage.url}; proxy_buffering off; }}") as site,
    ):
        publish(lexical_index, tmp_path, gate=UNSURE, export={"server": "/ask"})
        kind = "application/json" if stage_of_reply == "json" else "text/event-stream"
        stage.answers.append(Response([" ", HANG], headers={"content-type": kind}))
        if stage_of_reply == "headers":
            page.route("**/v1/ask", lambda route: None)
        reader = Reader(page).open(site)
        with (page.expect_request if stage_of_reply == "headers" else page.expect_response)("**/v1/ask"):
            reader.send("How do I install Larder?")
        until(lambda: page.clock.fast_forward(26_000) or reader.last.locator(".answer").count())
        expect(reader.last.locator("[data-outcome=pointed]")).to_contain_text("can't be reached")


@pytest.mark.parametrize("exported", ["the site", "the same index"])
def test_links_of_an_index_with_no_base_url_get_the_sites_sub_path(tmp_path, page, exported):
    words = "Clean the door seal every week. See [fridges](../fridges.md) and [prices](/prices/)."
    pages = {"docs/guides/ovens.md": f"# Ovens\n\n{words}", "docs/fridges.md": "# Fridges\n\nKeep milk cold."}
    write(pages | {"mkdocs.yml": "site_name: Larder"})
    quoth.build_index("docs", out=tmp_path / "index", vectors=False)
    with (
        serving(tmp_path / "index", gate=SURE) as server,
        hosting(tmp_path, f"location /ask/ {{ proxy_pass {server}/; }}") as site,
    ):
        publish(tmp_path / "index", tmp_path, gate=SURE, pins=[])
        if exported == "the site":
            write({"site/guides/ovens/index.html": "<h1>Ovens</h1><p>Clean the door seal every week.</p>"})
            write({"site/fridges/index.html": "<h1>Fridges</h1><p>Keep milk cold.</p>"})
            settings = load_settings(index="own", gate=UNSURE, export={"server": "/ask/"})
            export_site(Path("site"), tmp_path / "quoth", settings)
        turn = Reader(page).open(f"{site}fridges/").ask("How do I clean the door seal?")
        links = turn.get_by_role("link").evaluate_all("links => links.map(link => link.pathname)")
        assert links == ["/v2/guides/ovens/", "/v2/fridges/", "/prices/"]


def test_the_links_of_a_passage_that_opens_get_the_sub_path_too(exported):
    place = """async (url) => {
        globalThis.location = new URL("https://example.com/v2/");
        const store = { pages: async () => [["a.md", "/v2/a/"], ["b.md", "/v2/b/"]] };
        const sources = [{ url: "/a/", html: "", context_html: `<a href="${url}">b</a>` }];
        const { underSite } = await use("engine/subpath");
        return (await underSite({ html: "", sources }, store, "/v2/")).sources[0].context_html;
    }"""
    assert exported.each(place, ["/b/", "/prices/"]) == ['<a href="./b/">b</a>', '<a href="/prices/">b</a>']


def test_a_subscript_in_a_draft_is_no_citation(exported):
    vet = """async ([draft, text]) => {
        const [[section], whole] = [await engine.store.sections([{ passage: 0 }]), await engine.store.whole(0)];
        const shown = Array(2).fill({ section, whole, spans: [[0, whole.length]], text });
        return (await (await use("engine/vetting")).vet(engine.store, draft, shown, (key) => key)).text;
    }"""
    cases = {
        ("Read argv[2], rows[0][1] or f(x)[7] [2].", ""): "Read `argv[2]`, `rows[0][1]` or `f(x)[7]` [1].",
        ("Read sys.argv[2] each night[2].", "Use `argv[1]`."): "Read `sys.argv[2]` each night[1].",
        ("It runs each night[2][1].", "Each night[^1]."): "It runs each night[1][2].",
    }
    assert exported.each(vet, list(cases)) == list(cases.values())


def test_the_first_answer_is_within_its_byte_budget(tmp_path, chromium):
    index, cases = shared_corpus("fastapi", tmp_path)
    publish(index, tmp_path)
    questions = [case["question"] for case in cases[:: len(cases) // 3]]
    sizes = [size for size, _ in measure(chromium, tmp_path / "quoth", questions)]
    assert 50_000 < min(sizes) <= max(sizes) <= 120_000
