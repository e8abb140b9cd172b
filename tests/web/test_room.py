"""The panel and the page share the window."""

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, in_both
from web.stage import Reader, html, quoted

TEXT = f"<p>{'Each kitchen has a shelf of its own. ' * 30}</p>" * 12
ARTICLE = f'<article>{TEXT}<h2 id="größe">Size</h2>{TEXT}</article>'
STYLE = "<style>article { max-width: 900px; margin: auto; padding: 0 16px }</style>"
LINK = "guides/backups/#größe"


@in_both
@pytest.mark.parametrize(("start", "direction"), [("", "ltr"), ("guides/backups/", "rtl")], ids=["away", "here"])
def test_the_section_that_a_link_opens_is_beside_the_panel_until_that_closes(stage, reader, start, direction):
    stage.page = html(ARTICLE, head=STYLE).replace("<html", f"<html dir={direction}")
    stage.answers.append(quoted(url=LINK))
    heading = reader.open(f"{stage.url}/{start}").page.get_by_role("heading", name="Size")
    whole = heading.bounding_box()["width"]
    reader.ask().get_by_role("link").click()
    reader.expect_beside(heading)
    reader.button("Close").click()
    assert heading.bounding_box()["width"] == whole
    expect(heading).to_be_in_viewport()


def test_where_both_do_not_fit_the_panel_gives_way(stage, tabs):
    stage.page = html(ARTICLE, head=STYLE)
    stage.answers.append(quoted(url=LINK))
    reader = Reader(tabs.open(viewport={"width": 768, "height": 1024})).open(stage.url)
    reader.ask().get_by_role("link").click()
    expect(reader.launcher).to_be_visible()
    expect(reader.page.get_by_role("heading", name="Size")).to_be_in_viewport()
    reader.launcher.click()
    expect(reader.turns).to_have_count(1)


@pytest.mark.parametrize("least_zoom", ["", ", minimum-scale=1"])
def test_on_a_phone_the_panel_fits_the_screen_of_a_page_that_is_too_wide(stage, tabs, least_zoom):
    stage.page = html('<p style="width: 900px">Wide</p>').replace("scale=1", f"scale=1{least_zoom}")
    reader = Reader(tabs.open(**PHONE))
    reader.page.goto(stage.url)
    assert reader.is_on_screen(reader.launcher)
    reader.page.evaluate("Quoth.open()")
    assert all(map(reader.is_on_screen, (reader.panel, reader.button("Close"), reader.button("Send"))))
