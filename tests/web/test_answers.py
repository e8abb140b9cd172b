"""What each outcome looks like, and what a reader can do with it."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import DESKTOP, PHONE, axe, in_both
from support.mock_http import Response
from web.samples import ANSWERS, CODE
from web.stage import Reader, answer, quoted, source

from quoth.markup.html import to_html

CONTRAST = """element => {
    const light = (color) => color.match(/[\\d.]+/g).slice(0, 3).map((value) => value / 255)
        .map((value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
        .reduce((sum, value, at) => sum + value * [0.2126, 0.7152, 0.0722][at], 0.05);
    const { color, backgroundColor } = getComputedStyle(element);
    const ratio = light(color) / light(backgroundColor);
    return Math.max(ratio, 1 / ratio);
}"""
MARKUP = "<img src=x onerror=alert(1)> <name> List<T> &amp;"


def shown(stage, reader, reply):
    stage.answers.append(reply)
    return reader.open(f"{stage.url}/guides/install/").ask()


@pytest.mark.parametrize(("device", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
def test_axe_finds_nothing_and_nothing_overflows_with_every_outcome_shown(stage, tabs, device, scheme):
    stage.config |= {"theme": scheme, "starters": ["Why?"], "prompts": {"write": "Cite."}}
    # Tall, since axe passes over the contrast of whatever is scrolled out of sight.
    page = tabs.open(**device | {"viewport": {"width": device["viewport"]["width"], "height": 3200}})
    reader = Reader(page).open(stage.url)
    reader.panel.evaluate("panel => panel.style.height = '3100px'")
    assert axe(page) == []
    stage.answers.extend(ANSWERS.values())
    for outcome in ANSWERS:
        expect(reader.ask().locator(".answer")).to_have_attribute("data-outcome", outcome)
    reader.button("Source 1").click()
    reader.button("Not helpful").first.click()
    expect(reader.button("Send comment")).to_be_visible()
    assert axe(page) == []
    assert page.locator(".log").evaluate("log => log.scrollWidth - log.clientWidth") == 0
    reader.button("How this works").click()
    assert axe(page) == []


@in_both
def test_a_quote_stands_under_its_link_and_its_code_is_copied_exactly(stage, tabs):
    reader = Reader(tabs.open(permissions=["clipboard-read", "clipboard-write"]))
    turn = shown(stage, reader, ANSWERS["quoted"])
    expect(turn).to_contain_text("Quoted from the docs")
    address = f"{stage.url}/guides/backups/#restore"
    expect(turn.locator(".card > p").get_by_role("link")).to_have_attribute("href", address)
    expect(turn.locator(".card blockquote").get_by_role("row")).to_have_count(3)
    expect(turn.locator(".answer > .note")).to_contain_text(["Part of “Restore”"])
    expect(turn).not_to_contain_text("Not what you needed?")
    assert turn.locator("pre").inner_text().rstrip("\n") == CODE
    status = reader.page.get_by_role("status")
    reader.button("Copy code").click()
    expect(status).to_have_text("Copied")
    assert reader.clipboard() == CODE

    reader.page.evaluate("() => { navigator.clipboard.writeText = undefined }")
    reader.button("Copy answer").click()
    quote = ANSWERS["quoted"]["sources"][0]["quote"]
    assert reader.clipboard() == f"{quote}\n\n{address}"


@in_both
def test_the_closest_passages_are_read_without_a_click_and_an_excerpt_opens_in_place(stage, tabs):
    reader = Reader(tabs.open(viewport={"width": 320, "height": 640}))
    turn = shown(stage, reader, ANSWERS["pointed"])
    expect(turn.locator("mark")).to_have_text("Then restore.")
    expect(turn.locator("blockquote, .card, .kind")).to_have_count(0)
    expect(turn).to_contain_text("Shall we go on?")
    expect(reader.page.get_by_role("status")).to_contain_text("closest passages: Backups › Restore Stop it.")
    excerpt = turn.get_by_role("group", name="Backups › Retention")
    expect(excerpt.locator(".prose")).to_have_text("The last 30 are kept.")
    reader.button("Show more").press("Enter")
    expect(excerpt.locator(":focus")).to_contain_text("Older ones are deleted.")
    reader.page.keyboard.press("Tab")
    expect(reader.button("Show less")).to_have_attribute("aria-expanded", "true")
    reader.page.keyboard.press("Space")
    expect(excerpt.locator(".prose")).to_have_text("The last 30 are kept.")
    assert reader.page.locator(".log").evaluate("log => log.scrollWidth - log.clientWidth") == 0


def test_a_quote_that_is_turned_down_is_asked_again_as_it_was_even_after_a_failure(stage, reader, tabs):
    tabs.allow("status of 503|^Quoth: ")
    stage.answers.extend([answer(state="before"), quoted(), Response("", 503), ANSWERS["pointed"]])
    reader.open(f"{stage.url}/guides/install/?key=1#top").ask("First?")
    reader.ask("Second?")
    reader.button("Not what I needed").click()
    reader.button("Try again").click()
    expect(reader.last.locator("mark")).to_be_visible()
    expect(reader.last.locator(".question p")).to_have_text("Not what I needed")
    expect(reader.button("Not what I needed")).to_have_count(0)
    _, asked, *again = (request.json for request in stage.sent("ask"))
    assert asked["page"] == f"{stage.url}/guides/install/"
    assert again == [asked | {"escalate": True}] * 2


def test_a_citation_opens_its_passage_and_the_answer_says_what_was_checked(stage, reader):
    turn = shown(stage, reader, ANSWERS["written"])
    expect(turn.get_by_text("The last 30 are kept.")).to_be_hidden()
    reader.button("Source 2").click()
    expect(turn.get_by_text("The last 30 are kept.")).to_be_visible()
    expect(turn.locator("summary").last).to_be_focused()
    expect(turn.get_by_role("link", name="Open this section")).to_have_count(1)
    expect(turn.locator(".answer > .note")).to_have_text(
        ["Checked: citations, links, claims", "This answers only part of your question."]
    )


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_decline_is_amber_and_its_chips_wrap_on_a_phone_and_ask(stage, tabs, scheme):
    stage.config["theme"] = scheme
    reader = Reader(tabs.open(**PHONE))
    bubble = shown(stage, reader, ANSWERS["declined"]).locator(".answer")
    assert reader.panel.bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    expect(bubble).to_have_css("border-color", "rgb(245, 158, 11)")
    if scheme == "light":
        expect(bubble).to_have_css("background-color", "rgb(255, 247, 232)")
    chips = bubble.get_by_role("group", name="Maybe try").get_by_role("button")
    assert min(bubble.evaluate(CONTRAST), chips.first.evaluate(CONTRAST)) >= 9
    boxes = [chip.bounding_box() for chip in chips.all()]
    assert len({box["y"] for box in boxes}) == 3
    assert all(box["height"] >= 44 and box["x"] + box["width"] <= 375 for box in boxes)
    reader.tap(chips.nth(1))
    expect(reader.last).to_contain_text("Like so.")
    assert stage.sent("ask")[1].json["question"] == "What do the docs say about API keys?"


def test_a_choice_is_sent_with_the_state_and_old_choices_go_away(stage, reader):
    shown(stage, reader, ANSWERS["asked"])
    stage.answers.append(quoted(choices=["Resume"], state="later"))
    reader.button("Old Town").click()
    reader.button("Resume").click()
    expect(reader.last).to_contain_text("Like so.")
    expect(reader.page.get_by_role("group", name="Choose a reply")).to_have_count(0)
    reader.ask("And then?")
    sent = [(request.json["question"], request.json.get("state")) for request in stage.sent("ask")[1:]]
    assert sent == [("Old Town", "signed"), ("Resume", "later"), ("And then?", None)]


def test_a_guides_summary_is_copied_however_the_guide_ends(stage, tabs):
    reader = Reader(tabs.open(permissions=["clipboard-read", "clipboard-write"])).open(stage.url)
    summary = to_html("You told me:\n\n**Problem:** max\\_size \\<b> hangs")
    onward = to_html("[Send it](https://example.com/new)")
    for ending in (ANSWERS["quoted"], ANSWERS["pointed"], ANSWERS["declined"], answer("greeted", "")):
        stage.answers.append(ending | {"html": summary + ending["html"] + onward})
        button = reader.ask().get_by_role("button", name="Copy answer")
        button.click()
        expect(reader.page.get_by_role("status")).to_have_text("Copied")
        copied = reader.clipboard()
        assert copied.startswith("You told me:\n\nProblem: max_size <b> hangs\n\n")
        assert copied.endswith("Send it https://example.com/new")
        assert all(each["quote"] in copied for each in ending["sources"])


def test_a_partial_answer_that_says_so_itself_is_not_told_twice(stage, reader):
    caveat = "This answers only part of your question."
    assert shown(stage, reader, answer(text=f"Yes.\n\n*{caveat}*", partial=True)).text_content().count(caveat) == 1


def test_markup_shows_as_text_everywhere(stage, reader):
    stage.config |= {"title": MARKUP, "starters": [MARKUP], "prompts": {MARKUP: MARKUP}, "strings": {"intro": MARKUP}}
    text = MARKUP.replace("&", "&amp;")
    fields = {"notices": [MARKUP], "suggestions": [MARKUP], "choices": [MARKUP]}
    stage.answers.append(answer("written", text, sources=[source(text, heading=MARKUP)], **fields))
    reader.open(stage.url)
    assert reader.panel.text_content().count(MARKUP) == 3
    assert reader.ask(MARKUP).text_content().count(MARKUP) == 7
    reader.button("How this works").click()
    expect(reader.page.locator(".about")).to_contain_text(MARKUP)
    assert reader.page.locator(".about").text_content().count(MARKUP) == 2
    expect(reader.panel.locator("img, name")).to_have_count(0)


@in_both
def test_html_from_the_backend_is_rebuilt_from_an_allowlist(stage, reader):
    unsafe = """<p id="x" class="failed" onclick="window.hit=1">kept</p><script>window.hit=1</script>
        <style>p{display:none}</style><img src="/pixel" onerror="window.hit=1"><iframe src="/pixel"></iframe>
        <a href=" java\nscript:window.hit=1">a</a><a href="data:text/html,x">b</a><form><input autofocus></form>
        <svg><a href="/x">c</a></svg><h1>head</h1><ol start="3" type="a"><li>third</li></ol>
        <a class="quoth-cite" data-source="9">[9]</a>"""
    body = shown(stage, reader, answer(html=unsafe)).locator(".prose")
    kept = body.evaluate("e => [...e.querySelectorAll('*')].map(n => [n.localName, ...n.getAttributeNames()].join())")
    assert kept == ["p", "span,class,title", "span,class,title", "p", "strong", "ol,start", "li"]
    assert re.sub(r"\s", "", body.text_content()) == "keptabheadthird"
    assert not reader.page.evaluate("window.hit")
    assert "/pixel" not in [request.path for request in stage.requests]


def test_links_are_resolved_against_the_docs_address(stage, reader):
    stage.config["docs_url"] = "https://docs.example.com/v2"
    turn = shown(stage, reader, answer("pointed", "[a](a/#b) [b](/v1/b/) [c](https://example.org/c)"))
    assert turn.get_by_role("link").evaluate_all("links => links.map(link => [link.href, link.target])") == [
        ["https://docs.example.com/v2/a/#b", "_blank"],
        ["https://docs.example.com/v1/b/", "_blank"],
        ["https://example.org/c", "_blank"],
    ]


@in_both
def test_a_long_answer_is_shown_from_its_start(stage, reader):
    shown(stage, reader, quoted("\n\n".join(["A line."] * 40)))
    stage.answers.append(quoted("\n\n".join(["Another line."] * 40)))
    expect(reader.ask("And more?").locator(".question")).to_be_in_viewport(ratio=1)


def test_thumbs_and_a_comment_are_sent_and_a_failure_is_told(stage, reader, tabs):
    tabs.allow("status of 500")
    turn = shown(stage, reader, ANSWERS["quoted"])
    stage.feedback_status = 500
    reader.button("Helpful").click()
    expect(turn).to_contain_text("couldn't be sent")
    expect(reader.button("Helpful")).to_have_attribute("aria-pressed", "false")
    stage.feedback_status = 200
    reader.button("Not helpful").click()
    turn.get_by_role("textbox").fill("Too short")
    reader.button("Send comment").click()
    expect(reader.button("Not helpful")).to_be_focused()
    assert [request.json for request in stage.sent("feedback")[1:]] == [
        {"id": "turn-1", "helpful": False},
        {"id": "turn-1", "helpful": False, "comment": "Too short"},
    ]
    reader.page.reload()
    expect(reader.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    stage.config["feedback"] = False
    reader.page.reload()
    expect(reader.button("Copy answer")).to_be_visible()
    expect(reader.button("Not helpful")).to_have_count(0)
