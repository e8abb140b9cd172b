import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import quoth

from quoth.config import load_settings
from quoth.evaluate.rehearsed import model_labelled_cases
from quoth.evaluate.runner import CaseRunner
from quoth.evaluate.thresholds import fit_quote_to_bound, shipped_thresholds
from quoth.gate.calibration import find_calibration
from quoth.search.questions import read_questions

FILE, QUESTIONS = Path("quoth.calibration.json"), Path("quoth.questions.jsonl")


def run(*arguments):
    ran = quoth(*arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def why_provisional():
    return find_calibration(CaseRunner(load_settings()).lookup.searcher, "lexical")[1]


@pytest.fixture
def lines(project, cases):
    """A line for the first section of each page, which holds out the page's cases."""
    index = CaseRunner(load_settings()).index
    lines = [
        {
            "page": page,
            "url": index.section(index.find(page)).url,
            "questions": [f"What does {page} cover?", f"Who is {page} for?"],
            "held_out": [case["question"] for case in cases if case["pages"] == [page]],
        }
        for page in sorted({page for case in cases for page in case["pages"]})
    ]
    lines[0]["unanswered"] = [case["question"] for case in cases if case["kind"] == "near-topic"]
    return lines


@pytest.fixture
def rehearse(write):
    def build(lines):
        write(lines, QUESTIONS)
        assert quoth("index").status == 0

    return build


@given(st.lists(st.tuples(st.integers(0, 20).map(lambda n: n / 20), st.booleans()), max_size=30), st.floats(0.5, 0.99))
def test_the_threshold_is_never_below_the_least_and_keeps_the_precision(quotes, precision):
    threshold = fit_quote_to_bound(quotes, precision, least=0.6)
    passed = [right for limit, right in quotes if limit >= threshold]
    assert threshold >= 0.6 and (threshold == 1 or not passed or sum(passed) / len(passed) >= precision)


def test_a_precision_that_is_met_but_not_proven_raises_the_threshold():
    sure, doubtful = [(0.9, True)] * 60, [(0.75, True)] * 33 + [(0.75, False)] * 7
    assert fit_quote_to_bound(sure + doubtful, 0.92, least=0.7) == 0.9
    assert fit_quote_to_bound(sure * 10 + doubtful, 0.92, least=0.7) == 0.7
    assert fit_quote_to_bound(sure[:20] + doubtful[28:34], 0.92, least=0.7) == 0.9
    assert fit_quote_to_bound(sure[:5], 0.92, least=0.7) == 0.7


def test_model_labelled_questions_are_used_before_headings_and_only_tighten(lines, rehearse):
    rehearse(lines)
    shipped = shipped_thresholds(CaseRunner(load_settings()))
    result = run("calibrate", "--precision", 0.5, "--wrong-declines", 0.5)
    assert (result["quote"], result["decline"]) == (shipped.quote, shipped.decline)
    stored = json.loads(FILE.read_text())["lexical"]
    assert result["method"] == stored["method"] == "model-labelled" and not result["proven"]
    assert result["model_labelled"] == stored["model_labelled"] == {"held_out": 68, "unanswered": 16}
    assert "84 model-labelled questions" in result["notes"][0] and not why_provisional()


def test_wrong_quotes_on_model_labelled_questions_raise_the_threshold(lines, rehearse):
    lines[0]["unanswered"] += lines[3].pop("held_out")
    rehearse(lines)
    assert run("calibrate")["quote"] > shipped_thresholds(CaseRunner(load_settings())).quote


def test_a_calibration_gives_way_only_to_a_more_telling_one(lines, rehearse, write, cases):
    def stored():
        return json.loads(FILE.read_text())["lexical"]["method"]

    rehearse(lines)
    QUESTIONS.rename("other.jsonl")
    assert "There is no" in quoth("calibrate", "--questions", QUESTIONS).err
    assert run("calibrate", "--questions", "other.jsonl")["method"] == "model-labelled"
    assert "rests on model-labelled questions" in quoth("calibrate").err and stored() == "model-labelled"
    assert run("calibrate", write(cases, "mine.jsonl"), "--questions", "other.jsonl")["method"] == stored() == "cases"
    assert "rests on cases" in quoth("calibrate", "--questions", "other.jsonl").err and stored() == "cases"


def test_too_few_model_labelled_questions_leave_it_to_the_headings(lines, rehearse):
    rehearse(lines[:1])
    result = run("calibrate")
    assert result["method"] == "headings" and "Too few model-labelled questions to fit to: 12" in result["notes"][0]


def test_only_current_lines_give_cases_and_only_questions_that_can_test_the_index(lines, rehearse, write):
    keys, plans, backups = (line | {"held_out": [], "unanswered": []} for line in lines[:3])
    counts = lines[3]
    rehearse([keys, plans, counts])
    page = Path("docs", counts["page"])
    page.write_text(page.read_text(encoding="utf-8").replace("\n## ", "\nA new sentence.\n\n## "), encoding="utf-8")
    rehearse([keys, plans, counts])
    keys |= {"held_out": ["Shared?", "Disputed?", plans["questions"][0].upper()], "unanswered": ["Absent?"]}
    plans |= {"held_out": ["shared"], "unanswered": ["disputed"]}
    write([keys, plans, counts, backups | {"held_out": ["Not indexed?"]}], QUESTIONS)
    warnings = []
    found = model_labelled_cases(CaseRunner(load_settings()).index, read_questions(QUESTIONS), warnings.append)
    assert "the line: 2." in warnings[0]
    assert {(case.question, case.expect, case.pages, case.labelled_by) for case in found} == {
        ("shared", "answer", (keys["page"], plans["page"]), "model-labelled"),
        ("Absent?", "decline", (), "model-labelled"),
    }


def test_a_calibration_is_provisional_once_the_rehearsed_questions_change_much(lines, rehearse):
    run("calibrate")
    stored = json.loads(FILE.read_text())
    del stored["lexical"]["basis"]["questions"], stored["lexical"]["basis"]["question_sample"]
    FILE.write_text(json.dumps(stored))
    rehearse([])
    assert not why_provisional()
    rehearse(lines[:4])
    assert "rehearsed questions have changed" in why_provisional()
    run("calibrate")
    for now, holds in [(lines[:5], True), (lines, False), (lines[3:], False), (lines[:2], False), ([], False)]:
        rehearse(now)
        assert (why_provisional() == "") is holds


def test_a_case_that_is_rehearsed_is_named_by_eval_and_left_out_by_calibrate(lines, rehearse, write, cases):
    lines[0]["questions"].append(cases[0]["question"].lower().rstrip("?"))
    rehearse(lines)
    ran = quoth("eval", write(cases), "--json", "--report", "report.html")
    assert json.loads(ran.out)["rehearsed"] == ["c0"]
    assert all("1 of 96 cases: c0" in text for text in (ran.err, Path("report.html").read_text(encoding="utf-8")))
    assert run("calibrate")["left_out"]["quote_rate"]["total"] == 67


def test_eval_asks_the_model_labelled_questions_only_when_told_to(lines, rehearse, write):
    write(lines, QUESTIONS)
    assert "then `quoth index`" in quoth("eval", "--model-labelled").err
    rehearse(lines)
    assert quoth("eval").status == 1 and quoth("eval", "cases.jsonl", "--model-labelled").status == 2
    assert "(model-labelled)" in quoth("eval", "--model-labelled").out.splitlines()[0]
    measured = run("eval", "--questions", QUESTIONS)
    assert (measured["model_labelled"], measured["answerable"], measured["uncovered"]) == (True, 68, 16)
