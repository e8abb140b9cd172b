"""Suggestions, follow-ups and starters of rehearsed docs are sure to be quoted."""

import json
import random

import pytest
from support.rehearsed import LOOKS_DEPENDENT, NEVER_OFFERED, SHARED, UNREHEARSED, rehearsed_index

import quoth
from quoth.assistant import Assistant
from quoth.config import load_settings
from quoth.search.location import open_index
from quoth.web import widget_config

BY_TITLE = "What do the docs say about "


@pytest.fixture(scope="module")
def rehearsed(docs, tmp_path_factory):
    return open_index(str(rehearsed_index(docs, tmp_path_factory.mktemp("rehearsed"))))


def opened(index, **given):
    return Assistant(index, load_settings(**given), lexical=True)


def owners(index):
    return {question: section.url for at, section in enumerate(index.sections()) for question in index.questions(at)}


@pytest.mark.parametrize("scope", [[], ["guides"], ["ovens.md"]])
def test_every_suggestion_is_quoted_from_its_section_and_none_comes_twice(rehearsed, scope):
    assistant, rng, url_of = opened(rehearsed, gate={"quote": 1}), random.Random(0), owners(rehearsed)
    followed = 0
    for message in ["Xylophone zeppelin?", "zeppelin oven tray firmware on Mars", *rng.sample(sorted(url_of), 6)]:
        answer, history, seen = assistant.ask(message, scope=scope), [], set()
        for _ in range(4):
            history += [{"role": "user", "content": message}, {"role": "assistant", "content": answer.text}]
            seen |= {source.url for source in answer.sources}
            offered = [question for question in answer.suggestions if question in url_of]
            assert not set(offered) & (set(NEVER_OFFERED) - ({SHARED} if scope else set()))
            answers = {question: assistant.ask(question, history, scope) for question in offered}
            for question, quote in answers.items():
                assert (quote.outcome, quote.reason) == ("quoted", "rehearsed"), question
                assert question == SHARED or {source.url for source in quote.sources} == {url_of[question]}
                assert quote.sources[0].url not in seen
            followed += len(answers)
            if not answers:
                break
            message, answer = rng.choice(list(answers.items()))
    assert followed > 5


def test_a_rehearsed_question_is_quoted_however_it_is_typed_and_whatever_it_looks_like(rehearsed):
    assistant, earlier = opened(rehearsed), [{"role": "user", "content": "Which plans are there?"}]
    for message, heading in [(LOOKS_DEPENDENT.upper(), "Restore a backup"), ("where is c# explained for ovens", "C#")]:
        answer = assistant.ask(message, earlier)
        assert (answer.reason, answer.sources[0].heading) == ("rehearsed", heading)
    assert assistant.ask(LOOKS_DEPENDENT, selection="Plans").reason != "rehearsed"
    assert assistant.ask(LOOKS_DEPENDENT, scope=["account"]).reason != "rehearsed"
    assert assistant.ask(LOOKS_DEPENDENT, escalate=True).outcome != "quoted"


def test_a_shared_question_goes_through_the_gate_unless_the_scope_holds_one_section(rehearsed):
    assert opened(rehearsed).ask(SHARED).reason != "rehearsed"
    assert opened(rehearsed).ask(SHARED, scope=["account"]).sources[0].heading == "Cancel a subscription"


def test_a_pin_wins_and_its_question_is_not_offered(rehearsed):
    question = opened(rehearsed).starters[0]
    pinned = opened(rehearsed, pins=[{"question": question, "section": UNREHEARSED}])
    assert pinned.ask(question).sources[0].page == UNREHEARSED and question not in pinned.starters


def test_titles_stay_for_unrehearsed_pages_and_for_other_languages(rehearsed):
    assistant = opened(rehearsed, gate={"decline": 1, "quote": 1})
    unrehearsed = assistant.ask("Xylophone zeppelin?", scope=[UNREHEARSED]).suggestions
    assert unrehearsed and all(each.startswith(BY_TITLE) for each in unrehearsed)
    german = "Wie kann ich mein Abonnement kündigen?"
    in_english = assistant.ask("How can I fly a zeppelin?", scope=["account/plans.md"]).suggestions
    assert in_english and german not in in_english
    assert assistant.ask("Wo kann ich das Abonnement kündigen?").sources[0].heading == "Cancel a subscription"


def test_starters_are_quoted_from_three_pages_unless_the_owner_set_some(rehearsed, lexical_index):
    assistant = opened(rehearsed)
    answers = list(map(assistant.ask, assistant.starters))
    assert {answer.reason for answer in answers} == {"rehearsed"}
    assert len({answer.sources[0].page for answer in answers}) == 3
    assert widget_config(assistant.settings, assistant.starters)["rehearsed_starters"] == assistant.starters
    assert "rehearsed_starters" not in widget_config(load_settings(widget={"starters": []}), assistant.starters)
    assert opened(open_index(str(lexical_index))).starters == []


def test_a_question_that_a_live_api_might_take_is_not_offered(tmp_path):
    how, data = "How does billing for orders work?", "What is the status of order 1234?"
    listing = {"get": {"summary": "List orders", "responses": {"200": {"description": "The orders"}}}}
    api = {"openapi": "3.0.0", "info": {"title": "Shop", "version": "1"}, "paths": {"/orders": listing}}
    (tmp_path / "api.json").write_text(json.dumps(api))
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/orders.md").write_text("# Orders\n\nEach order is billed at the end of its month.")
    line = {"page": "orders.md", "url": "orders.md#orders", "questions": [data, how]}
    (tmp_path / "docs/quoth.questions.jsonl").write_text(json.dumps(line))
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False, apis=[tmp_path / "api.json"])
    index = open_index(str(tmp_path / "index"))
    assert opened(index).starters == [data]
    live = opened(index, apis=[{"path": tmp_path / "api.json"}])
    assert live.starters == [how] and live.ask(how).reason == "rehearsed"
