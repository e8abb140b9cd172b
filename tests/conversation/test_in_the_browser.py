"""A guide in the widget, against the real server."""

from pathlib import Path

import httpx2
from conversation.chatting import INTAKE, START
from playwright.sync_api import expect
from support.browser import axe, chromium, page, tabs  # noqa: F401
from support.serving import serving


def test_a_guide_goes_through_all_four_statuses(lexical_index, page):  # noqa: F811
    Path("intake.toml").write_text(INTAKE, encoding="utf-8")
    with serving(lexical_index, guides=["intake.toml"], vectors=False, widget={"starters": [START]}) as url:
        answers, field = page.locator(".answer"), page.get_by_role("textbox")

        def expect_next(action, text):
            count = answers.count()
            action()
            expect(answers).to_have_count(count + 1)
            expect(answers.last).to_contain_text(text)

        def say(words, text):
            field.fill(words)
            expect_next(lambda: field.press("Enter"), text)

        def pick(name, text):
            expect_next(page.get_by_role("button", name=name, exact=True).last.click, text)

        page.goto(url)
        pick(START, "What is going wrong?")
        say("What do you mean by that?", "A few words of your own are enough.")
        say("lol, ask my cat", "Let's come back to this one. What isn't working?")
        expect(answers.last.get_by_role("button", name="Skip")).to_be_visible()
        say("Your stupid export hangs at 99% <b>again</b>.", "Which operating system")
        page.reload()
        expect(answers).to_have_count(4)
        pick("macOS", "Which company do you work for?")
        say("I'd rather not share that.", "That's fine, we'll leave that.")
        expect(answers.last).not_to_contain_text("company")
        assert axe(page) == []
        pick("Yes", "Problem: Your stupid export hangs at 99% <b>again</b>.")
        assert "subject=Your%20stupid%20export" in answers.last.get_by_role("link").get_attribute("href")


def test_two_servers_on_one_database_share_a_guide_over_http(lexical_index, tmp_path):
    shared = {"guides": ["coaching"], "vectors": False, "database": str(tmp_path / "shared.db")}
    with serving(lexical_index, **shared) as first, serving(lexical_index, **shared) as second:
        asked = httpx2.post(f"{first}/v1/ask", json={"question": "/guide coaching"}).json()
        went_on = httpx2.post(f"{second}/v1/ask", json={"question": "Run a 10k.", "state": asked["state"]}).json()
    assert (went_on["outcome"], went_on["text"]) == ("asked", "Why does that matter to you?")
