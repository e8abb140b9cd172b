"""A reader on a real MkDocs Material site with instant navigation, published under a sub-path."""

from contextlib import chdir

import pytest
from playwright.sync_api import expect
from plugins.sites import BACKUPS, HOME, SETTINGS, build, write
from support.nginx import nginx
from support.waiting import until
from web.stage import Reader

THEME = "theme: {name: material, font: false, features: [navigation.instant]}\nplugins: [search, quoth]\n"
QUESTION = "How do I restore a backup?"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = tmp_path_factory.mktemp("material")
    with nginx(f"location /docs/ {{ alias {project}/site/; }}") as url:
        with chdir(project):
            config = f"site_name: Larder\nsite_url: {url}/docs/\n{THEME}"
            pages = {"docs/index.md": f"{HOME}\n[Onward](guides/backups.md)", "docs/guides/backups.md": BACKUPS}
            write(pages | {"mkdocs.yml": config, "quoth.toml": SETTINGS})
            build("mkdocs", "build", "--strict")
        yield f"{url}/docs/"


def test_the_chat_opens_after_instant_navigation_to_another_depth(site, page):
    reader = Reader(page)
    page.goto(site, wait_until="networkidle")
    page.evaluate("window.stayed = true")
    page.get_by_role("link", name="Onward").click()
    expect(page.locator("h1")).to_contain_text("Backups")
    assert page.evaluate("window.stayed")
    reader.launcher.click()
    link = reader.ask(QUESTION).get_by_role("link").first
    expect(link).to_have_attribute("href", f"{site}guides/backups/#restore-a-backup")
    page.reload()
    expect(reader.turns).to_have_count(1)


@pytest.mark.parametrize("ending", ["", "Enter", "Escape"])
def test_keys_typed_while_the_panel_loads_are_the_chats(site, page, ending):
    reader, held = Reader(page), []
    page.route("**/main.js", lambda route: held.append(route))
    page.goto(site, wait_until="networkidle")
    with page.expect_request("**/main.js"):
        reader.launcher.click()
    page.keyboard.type("snapshots of /var")
    if ending:
        page.keyboard.press(ending)
    expect(page.locator("#__search")).not_to_be_checked()
    held[0].continue_()
    expect(reader.launcher).to_have_attribute("aria-busy", "false")
    if ending == "Escape":
        expect(reader.panel.locator("textarea")).to_be_hidden()
        expect(reader.launcher).to_be_focused()
    elif ending == "Enter":
        expect(reader.last.locator(".question")).to_contain_text("snapshots of /var")
    else:
        page.keyboard.type("?")
        expect(reader.field).to_have_value("snapshots of /var?")
    assert page.url == site


@pytest.mark.parametrize("start", ["", "guides/backups/"], ids=["another page", "the same page"])
def test_keys_typed_after_following_a_link_are_the_chats_until_the_reader_clicks_the_page(site, page, start):
    reader = Reader(page).open(site + start)
    reader.ask(QUESTION).get_by_role("link").first.click()
    page.wait_for_url("**/#restore-a-backup")
    heading = page.locator("h2", has_text="Restore a backup")
    reader.expect_beside(heading)
    until(lambda: heading.bounding_box()["y"] >= page.locator("header").bounding_box()["height"])
    page.keyboard.type("ships plan")
    expect(page.locator("#__search")).not_to_be_checked()
    expect(reader.field).to_have_value("ships plan")
    heading.click(position={"x": 5, "y": 5})
    page.keyboard.press("s")
    expect(page.locator("#__search")).to_be_checked()
