"""The widget as a guest on someone else's page."""

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, axe, in_both
from web.samples import ANSWERS
from web.stage import SCRIPT, Reader, html, quoted

from quoth.config import load_settings
from quoth.web import bundle

STRICT = "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'"
FOCUSED = """() => {
    const element = document.activeElement.shadowRoot?.activeElement ?? document.activeElement;
    return element.ariaLabel ?? element.textContent;
}"""


@pytest.mark.parametrize("kind", ["defer", "async", 'type="module"', ""])
def test_only_the_loader_is_fetched_until_the_reader_opens_it(stage, reader, kind):
    stage.page = html('<h2 id="Quoth">Quoth</h2>', SCRIPT.replace("defer", kind))
    reader.page.goto(f"{stage.url}/a/b/")
    expect(reader.button("Ask the docs")).to_be_visible()
    assert [request.path for request in stage.requests if "/ask/" in request.path] == ["/ask/quoth.js"]
    reader.page.evaluate("Quoth.open('Why?')")
    expect(reader.last).to_contain_text("Like so.")


@in_both
def test_it_works_under_a_strict_content_security_policy(stage, reader):
    stage.headers = {"content-security-policy": f"{STRICT}; trusted-types quoth"}
    stage.answers.append(ANSWERS["quoted"])
    expect(reader.open(stage.url).ask().get_by_role("table")).to_be_visible()
    expect(reader.panel).to_have_css("position", "fixed")


@in_both
def test_the_keyboard_reaches_everything_and_escape_gives_the_focus_back(stage, reader):
    stage.page = html('<a href="/next">Next</a><div contenteditable>Notes</div>')
    stage.answers.append(ANSWERS["quoted"])
    page, keys = reader.page, reader.page.keyboard
    page.goto(stage.url)
    page.get_by_text("Notes").press("Control+i")
    page.get_by_role("link").press("Meta+i")
    expect(reader.field).to_be_focused()
    reader.ask()
    reached = []
    for _ in range(13):
        keys.press("Shift+Tab")
        reached.insert(0, page.evaluate(FOCUSED))
    assert reached[1:] == [
        *("New conversation", "How this works", "Close", "Conversation", "Backups › Restore"),
        *("Copy code", "Code", "Table", "Not what I needed", "Copy answer", "Helpful", "Not helpful"),
    ]
    reader.field.press("Escape")
    expect(reader.panel).to_be_hidden()
    expect(page.get_by_role("link", name="Next")).to_be_focused()
    reader.launcher.press("Enter")
    reader.field.press("Control+i")
    expect(reader.launcher).to_be_focused()


def test_an_answer_is_announced_once(stage, reader):
    status = reader.open(stage.url).page.get_by_role("status")
    status.evaluate("""voice => {
        window.heard = [];
        const listener = new MutationObserver(() => heard.push(voice.textContent.trim()));
        listener.observe(voice, {childList: true, subtree: true});
    }""")
    reader.ask()
    assert reader.page.evaluate("heard") == ["Written by AI from the docs. Like so."]
    expect(reader.panel.locator("[aria-live], [role=log]")).to_have_count(0)


@in_both
def test_the_sites_styles_stay_out_and_its_variables_and_dark_mode_come_in(stage, reader):
    css = """html { font-size: 40px } :root { --quoth-accent: #006400 } .dark body { color: oklch(0.9 0 0) }
        body { font: italic 2rem serif; text-transform: uppercase; letter-spacing: 1em } button { display: none }"""
    stage.page = html(head=f"<style>{css}</style>")
    reader.page.goto(stage.url)
    expect(reader.launcher).to_have_css("background-color", "rgb(0, 100, 0)")
    assert reader.launcher.bounding_box()["height"] == 48
    text = reader.open(stage.url).ask().get_by_text("Like so.")
    for name, value in {"font-size": "15px", "font-style": "normal", "text-transform": "none"}.items():
        expect(text).to_have_css(name, value)
    expect(reader.panel).to_have_css("background-color", "rgb(255, 255, 255)")
    reader.page.evaluate("document.documentElement.className = 'dark'")
    expect(reader.panel).to_have_css("background-color", "rgb(25, 27, 35)")


def test_one_widget_survives_a_router_that_swaps_the_body_and_runs_the_script_again(stage, reader):
    reader.open(stage.url).ask()
    reader.page.evaluate("document.body.replaceWith(document.body.cloneNode(true))")
    reader.page.add_script_tag(url="/ask/quoth.js")
    expect(reader.page.locator("quoth-launcher")).to_have_count(1)
    expect(reader.last).to_be_visible()
    assert reader.ask("Still there?").is_visible()


def test_on_a_phone_a_link_closes_the_panel_and_the_conversation_waits(stage, tabs):
    stage.answers.append(ANSWERS["quoted"])
    reader = Reader(tabs.open(**PHONE)).open(stage.url)
    reader.tap(reader.ask().get_by_role("link"))
    reader.page.wait_for_url("**/guides/backups/#restore")
    expect(reader.launcher).to_be_visible()
    reader.tap(reader.launcher)
    reader.tap(reader.last.get_by_role("link"))
    expect(reader.panel).to_be_hidden()


def test_strings_come_from_the_owner_and_the_page_and_wrong_ones_are_named(stage, reader, tabs):
    stage.files = bundle(load_settings(strings={"widget": {"launcher": "Frag die Doku"}}))
    stage.config["strings"] = {"send": "Senden", "close": "Zu"}
    given = '{"close": "Schließen", "sned": "x", "citation": "Quelle {nummer}", "stop": 3}'
    stage.page = html(
        script=SCRIPT.replace("defer", f"defer data-strings='{given}' data-starters='[oops' data-theme=blue")
    )
    reader.page.goto(stage.url)
    reader.button("Frag die Doku").click()
    expect(reader.button("Schließen")).to_be_visible()
    expect(reader.button("Senden")).to_be_visible()
    named = [
        "data-starters",
        "theme",
        "strings.sned is no string",
        "has no value {nummer}",
        "strings.stop must be text",
    ]
    assert [sum(name in complaint[:60] for complaint in tabs.complaints) for name in named] == [1] * 5
    tabs.allow("^Quoth: ")


def test_inline_it_takes_the_launchers_place_and_not_the_focus(stage, reader):
    stage.page = html("""<quoth-chat data-title="Help" data-starters='["Why?"]'></quoth-chat>""")
    reader.page.goto(stage.url)
    expect(reader.page.get_by_role("heading", name="Help")).to_be_visible()
    expect(reader.field).not_to_be_focused()
    expect(reader.launcher).to_be_hidden()
    assert axe(reader.page) == []
    reader.button("Why?").click()
    expect(reader.last).to_contain_text("Like so.")
    reader.page.locator("quoth-chat").evaluate("chat => chat.remove()")
    reader.launcher.click()
    expect(reader.turns).to_contain_text(["Like so."])


def test_the_chat_page_works_under_a_sub_path_and_follows_the_systems_theme(stage, tabs):
    stage.headers = {"content-security-policy": f"{STRICT}; style-src 'self'; img-src 'self'"}
    stage.config["title"] = "Ask Larder"
    reader = Reader(tabs.open(color_scheme="dark"))
    reader.page.goto(f"{stage.url}/ask/")
    expect(reader.field).to_be_focused()
    expect(reader.page).to_have_title("Ask Larder")
    expect(reader.page.locator(".frame")).to_have_css("background-color", "rgb(25, 27, 35)")
    reader.ask()
    assert axe(reader.page) == []


@pytest.mark.parametrize(
    "fault",
    [
        "Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('denied') }})",
        "sessionStorage.setItem(`quoth:turns:1:${location.origin}/ask/`, '[null')",
    ],
    ids=["denied", "garbled"],
)
def test_it_works_without_usable_storage(stage, reader, fault):
    reader.page.add_init_script(fault)
    reader.open(stage.url).ask()
    reader.field.press("Escape")
    reader.launcher.click()
    expect(reader.turns).to_contain_text(["Like so."])


def test_a_failed_load_is_told_and_can_be_tried_again(stage, reader, tabs):
    tabs.allow("status of 404|Loading module from|could not be loaded")
    whole, stage.files = stage.files, {"quoth.js": stage.files["quoth.js"]}
    reader.page.goto(stage.url)
    reader.launcher.click()
    expect(reader.launcher).to_contain_text("Couldn't load")
    stage.files = whole
    reader.launcher.click()
    expect(reader.field).to_be_focused()


def test_relative_addresses_keep_their_meaning_after_a_router_changes_the_page(stage, reader):
    stage.page = html(script='<script src="../ask/quoth.js" data-server="../ask" data-docs-url="." defer></script>')
    stage.answers.append(quoted())
    reader.page.goto(f"{stage.url}/docs/")
    reader.page.evaluate("history.pushState(null, '', 'a/b/')")
    reader.launcher.click()
    expect(reader.ask().get_by_role("link")).to_have_attribute("href", f"{stage.url}/docs/guides/backups/#restore")
