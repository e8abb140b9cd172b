"""A static build of rehearsed docs offers and quotes the questions that Python does."""

import json
import shutil

import pytest
from export.engine import Exported
from export.hosting import hosting, publish, watched
from export.test_parity import assert_parity
from playwright.sync_api import expect
from support.browser import axe
from support.rehearsed import NEVER_OFFERED, SHARED, rehearsed_index

from quoth.assistant import Assistant
from quoth.config import Settings


@pytest.fixture(scope="module")
def rehearsed(docs, tmp_path_factory):
    return rehearsed_index(docs, tmp_path_factory.mktemp("rehearsed"))


def conversations(exported, **more):
    """Asks of rehearsed and of hopeless questions: alone, and after the answer to another."""
    index = exported.index
    questions = [question for at in range(index.page_starts[-1]) for question in index.questions(at)[-3:]][::2]
    questions += [*NEVER_OFFERED, "How do I polish a tray?", "where is c++ explained for ovens", "Xylophone zeppelin?"]
    questions += ["Wie kann ich einen Zeppelin fliegen?"]
    text = Assistant(index, exported.settings, lexical=True).ask(questions[0], **more).text
    history = [{"role": "user", "content": questions[1]}, {"role": "assistant", "content": text}]
    asks = [{"question": question, **more} for question in questions]
    return asks + [ask | {"history": history} for ask in asks[::2]]


def test_parity(rehearsed, tmp_path):
    exported = Exported(rehearsed, Settings(), tmp_path)
    asks = conversations(exported) + conversations(exported, scope=["account/plans.md"])[-24:]
    asks += [{"question": SHARED, "scope": ["guides"], "selection": text} for text in ("", "backup")]
    outcomes = assert_parity(exported, asks)
    assert outcomes["quoted"] > 30 and outcomes["declined"] > 2


def test_each_version_has_its_own_sure_questions(docs, tmp_path):
    for version in ("v1", "v2"):
        shutil.copytree(docs / "guides", tmp_path / "versions" / version)
    exported = Exported(rehearsed_index(tmp_path / "versions", tmp_path), Settings(), tmp_path)
    assistant, old = Assistant(exported.index, Settings(), lexical=True), "https://example.com/v1/install.md"
    for page, version in ((None, "v2/"), (old, "v1/")):
        answer = assistant.ask(SHARED, page=page)
        quotes = [answer, *(assistant.ask(question, page=page) for question in answer.suggestions)]
        assert len(quotes) > 1 and {(each.reason, each.sources[0].page[:3]) for each in quotes} == {
            ("rehearsed", version)
        }
    assert assert_parity(exported, conversations(exported, page=old)[::3])["quoted"] > 5


def test_an_unrehearsed_site_has_no_files_for_questions(exported):
    assert not list(exported.folder.glob("*/asked")) and not list(exported.folder.glob("*/offered"))
    assert "rehearsed_starters" not in json.loads((exported.folder / "export.json").read_text())["config"]


def test_a_reader_clicks_from_a_starter_through_follow_ups_and_a_decline(rehearsed, tmp_path, page):
    publish(rehearsed, tmp_path)
    reader, fetched = watched(page)
    with hosting(tmp_path) as site:
        page.goto(f"{site}guides/install.md")
        reader.launcher.click()
        page.get_by_role("group", name="Try asking").get_by_role("button").first.click()
        reader.turns.nth(0).get_by_role("group", name="Ask next").get_by_role("button").first.click()
        expect(reader.turns.nth(1)).to_contain_text("Quoted from the docs")
        assert len([url for url in fetched if "/asked/" in url]) <= 2
        chip = reader.ask("Xylophone zeppelin?").get_by_role("group", name="Maybe try").get_by_role("button").first
        expect(chip).not_to_contain_text("What do the docs say")
        chip.click()
        expect(reader.turns.nth(3)).to_contain_text("Quoted from the docs")
        assert axe(page) == []
