"""The passages that a reader has while a real server's model writes."""

import asyncio

import pytest
from playwright.sync_api import expect
from server.calls import ROTATE, WRITING, HeldReply
from support.browser import axe
from support.scripted import Scripted
from support.serving import serving
from web.stage import Reader

from quoth.models.chat import ModelError

LISTEN = """voice => {
    window.heard = [];
    new MutationObserver(() => heard.push(voice.textContent.trim())).observe(voice, {childList: true, subtree: true});
}"""
KEEP_REQUEST = """() => {
    const real = fetch;
    window.fetch = (url, init) => ((window.sent = init.body), real(url, init));
}"""
MEANWHILE = "The closest passages are shown while an answer is written."


class HeldFailure(HeldReply):
    async def __call__(self, request):
        while not self.released.is_set():
            await asyncio.sleep(0.02)
        return ModelError("down")


@pytest.fixture(scope="module")
def model():
    return Scripted()


@pytest.fixture(scope="module")
def url(lexical_index, model):
    with serving(lexical_index, chat=model.chat(), cache={"seconds": 0}, **WRITING) as started:
        yield started


@pytest.fixture(params=[(1200, 800), (360, 640)], ids=["wide", "narrow"])
def waiting(request, tabs, url, model):
    """Gives a reader whose second question waits on a step of the model."""

    def start(step):
        reader = Reader(tabs.open(viewport=dict(zip(("width", "height"), request.param, strict=True))))
        reader.page.goto(url)
        expect(reader.field).to_be_visible()
        reader.ask("Hello")
        reader.page.get_by_role("status").evaluate(LISTEN)
        model.queue(step)
        reader.send(ROTATE)
        expect(reader.last.locator(".passage").first).to_contain_text("24 hours")
        expect(reader.last.locator(".progress")).to_have_text("Writing an answer")
        return reader

    return start


def top(reader, selector):
    return reader.last.locator(selector).first.bounding_box()["y"]


def test_the_checked_answer_takes_the_passages_place_and_nothing_else_moves(waiting):
    reader = waiting(held := HeldReply())
    assert axe(reader.page) == []
    reader.last.get_by_role("link").first.evaluate("link => link.focus({preventScroll: true})")
    before = top(reader, ".question")
    held.released.set()
    expect(reader.last.locator("[data-outcome=written]")).to_contain_text("24 hours")
    expect(reader.last.locator(".passage, .progress")).to_have_count(0)
    assert top(reader, ".question") == before
    expect(reader.last.locator(".question")).to_be_focused()
    first, second = reader.page.evaluate("heard")
    assert first == MEANWHILE
    assert second.startswith("Written by AI")


def test_stop_keeps_the_passages_where_they_are_for_the_next_page_and_the_next_question(waiting):
    reader = waiting(HeldReply())
    before = top(reader, ".passage")
    reader.button("Stop").click()
    expect(reader.button("Try again")).to_be_visible()
    assert top(reader, ".passage") == before
    assert reader.page.evaluate("heard") == [MEANWHILE, "Stopped."]
    reader.page.reload()
    expect(reader.last.locator(".passage").first).to_contain_text("24 hours")
    reader.page.evaluate(KEEP_REQUEST)
    reader.ask("Thanks")
    assert reader.page.evaluate("JSON.parse(sent)")["history"][-2]["content"] == ROTATE


def test_a_failure_leaves_the_reader_where_they_were_reading(waiting):
    reader = waiting(held := HeldFailure())
    link = reader.last.get_by_role("link").last
    link.focus()
    before = top(reader, ".passage")
    held.released.set()
    expect(reader.last.locator(".answer > :first-child")).to_have_text("No answer could be written just now.")
    expect(link).to_be_focused()
    assert top(reader, ".passage") == pytest.approx(before, abs=1)
