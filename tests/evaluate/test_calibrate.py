import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import quoth

from quoth.config import load_settings
from quoth.core.errors import QuothError
from quoth.core.section import Section
from quoth.evaluate.calibrate import CalibrationResult
from quoth.evaluate.cases import read_cases
from quoth.evaluate.headings import heading_probes
from quoth.evaluate.runner import CaseRunner
from quoth.evaluate.statistics import Share
from quoth.evaluate.thresholds import Goal, fit_decline, fit_quote, from_cases, quotes_worse, shipped_thresholds
from quoth.gate.verdict import Thresholds
from quoth.language.wording import wording_key
from quoth.search import fitted

FILE, MANIFEST = Path("quoth.calibration.json"), Path(".quoth/index/manifest.json")
scores = st.floats(0, 1).map(lambda score: round(score, 2))


def calibrate(*arguments):
    run = quoth("calibrate", "--json", *arguments)
    assert run.status == 0, run.err
    return json.loads(run.out)


def is_calibrated():
    return json.loads(quoth("ask", "--json", "How do I rotate a key?").out)["calibrated"]


@given(st.lists(st.tuples(scores, st.booleans())), st.floats(0.5, 0.99))
def test_a_quote_threshold_rests_on_quotes_that_meet_the_precision(quotes, precision):
    threshold = fit_quote(quotes, precision, fallback=0)
    passed = [right for score, right in quotes if score >= threshold]
    assert threshold == 1 or sum(passed) / len(passed) >= precision


@given(st.lists(scores, min_size=1, max_size=200), st.floats(0, 0.5))
def test_a_decline_threshold_keeps_within_the_allowance(covered, allowed):
    threshold = fit_decline(covered, allowed, fallback=0.3)
    assert sum(score < threshold for score in covered) <= allowed * len(covered)


def test_easy_cases_do_not_have_a_likely_question_declined():
    assert fit_decline([1.0] * 100, 0.03, fallback=0.3) == 0.5


def test_fitted_thresholds_keep_their_promises_on_new_questions():
    draw, precisions, declines = random.Random(1), [], []
    for _ in range(300):
        sample = [draw.uniform(0.5, 1) for _ in range(100)]
        precisions.append((1 + fit_quote([(chance, draw.random() < chance) for chance in sample], 0.9, 0.7)) / 2)
        declines.append(fit_decline([draw.random() for _ in range(100)], 0.03, 0.3))
    assert 0.9 <= sum(precisions) / 300 < 0.95 and 0.02 < sum(declines) / 300 < 0.033


def test_a_few_good_quotes_do_not_loosen_the_gate_and_only_bad_ones_shut_it():
    assert fit_quote([(0.4, True), (0.9, True)], 0.92, fallback=0.7) == 0.7
    assert fit_quote([(0.8, True), (0.9, False)], 0.92, fallback=0.7) == 1


def test_cases_calibrate_the_index_just_as_a_rebuild_would(project, write, cases):
    assert quoth("index").status == 0 and not is_calibrated()
    result = calibrate(write(cases), "--precision", 0.8, "--wrong-declines", 0.05)
    assert (result["method"], result["profile"]) == ("cases", "lexical") and is_calibrated()
    run = quoth("eval", "--json")
    measured = json.loads(run.out)
    assert measured["quote_precision"] >= 0.8 and measured["wrongly_declined"] <= 0.05 and "flatter" in run.err
    assert result["left_out"]["quote_rate"]["total"] == measured["answerable"]
    inlined = MANIFEST.read_bytes()
    assert quoth("index").status == 0 and MANIFEST.read_bytes() == inlined


def test_the_docs_alone_do_not_replace_a_calibration_from_cases(project, write, cases):
    calibrate(write(cases, "elsewhere.jsonl"))
    before = FILE.read_bytes()
    assert "rests on cases" in quoth("calibrate").err and FILE.read_bytes() == before
    FILE.unlink()
    assert calibrate()["method"] == json.loads(FILE.read_text())["lexical"]["method"] == "headings"


def test_cases_that_use_up_the_wrong_declines_are_named(project, write, cases):
    unmatched = [cases[0] | {"id": word, "question": word} for word in ("xylophone", "zeppelin", "quagga")]
    result = calibrate(write([*cases, *unmatched]))
    assert result["decline"] == 0 and any("zeppelin" in note and "--wrong-declines" in note for note in result["notes"])


def test_one_odd_label_does_not_replace_a_decline_threshold_with_a_worse_one(project, write, cases):
    cases = cases[:44] + [case for case in cases if case["expect"] == "decline"]
    good = calibrate(write(cases), "--wrong-declines", 0.04)
    odd = cases[0] | {"id": "odd", "question": "Can my parrot tune a violin on Everest with a key?"}
    result = calibrate(write([*cases, odd]), "--wrong-declines", 0.04)
    assert result["decline"] == json.loads(FILE.read_text())["lexical"]["decline"] == good["decline"] > 0
    assert any("decline threshold stays" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("old", "new", "worse"),
    [((40, 41), (10, 10), True), ((40, 43), (35, 35), False), ((30, 40), (10, 10), False), ((20, 20), (40, 42), False)],
)
def test_a_quote_threshold_is_worse_only_if_it_gives_up_quotes_that_meet_the_precision(old, new, worse):
    assert quotes_worse(Share(*old), Share(*new), Goal(0.92, 0.03)) is worse


def test_cases_whose_pages_are_gone_have_no_say(project, write, cases):
    gone = [case | {"question": f"Hello. {case['question']} Now", "pages": ["old.md"]} for case in cases[:30]]
    with_them, without = (calibrate(write(each), "--dry-run") for each in (cases + gone, cases))
    assert with_them["left_out"] == without["left_out"] and with_them["quote"] == without["quote"]


def test_a_case_has_no_say_in_the_thresholds_that_judge_it(project, write, cases):
    runner = CaseRunner(load_settings())
    results = runner.run(read_cases(Path(write(cases))))
    right = [t for t in results if t.page in t.case.pages and runner.replay(t, runner.at(0, 0)).outcome == "quoted"]
    top = max(right, key=lambda result: result.verdict.evidence.confidence)

    def scored(result, confidence):
        evidence = replace(result.verdict.evidence, confidence=confidence)
        return replace(result, verdict=replace(result.verdict, evidence=evidence))

    thresholds, left_out = from_cases(runner, [scored(top, 0.3), *[scored(top, 0.9)] * 49], Goal(0.9, 0.03), {})
    assert thresholds.quote == 0.3
    assert [result.outcome for result in left_out].count("quoted") == 49


def test_without_cases_the_docs_alone_can_only_make_the_gate_more_careful(project):
    floor, usual, strict = shipped_thresholds(CaseRunner(load_settings())), calibrate(), calibrate("--precision", 0.99)
    assert usual["method"] == "headings" and not usual["left_out"] and not usual["proven"]
    assert strict["quote"] >= usual["quote"] >= floor.quote and usual["decline"] <= floor.decline
    assert "not measured" in usual["notes"][-1] and is_calibrated()


def test_too_few_cases_are_reported_on_but_not_fitted_to(project, write, cases):
    run = quoth("calibrate", write(cases[:12] * 10))
    assert "Too few cases to fit to: 12 answerable" in run.out and "108 of 120 cases" in run.out
    assert "of 12" in run.out and json.loads(FILE.read_text())["lexical"]["method"] == "headings"


@pytest.mark.parametrize(
    ("right", "quotes", "said"),
    [(20, 20, "too few to prove 92%"), (45, 45, "which meets 92%"), (30, 50, "misses 92%"), (0, 0, "not measured")],
)
def test_no_more_is_claimed_than_the_bounds_show(right, quotes, said):
    thresholds = Thresholds(1, 0, 0, 0, 0, calibrated=True)
    result = CalibrationResult("cases", Goal(0.92, 0.03), thresholds, {}, {"quote_precision": Share(right, quotes)}, [])
    first, last, *advice = result.conclusions()
    assert bool(advice) is ("misses" in said)
    assert "No threshold" in first and said in last and result.proven is ("meets" in said)


def test_static_has_its_own_entry_beside_that_of_the_vectors(index):
    shutil.copytree(index, ".quoth/index")
    assert calibrate("--static")["profile"] == "lexical" and not is_calibrated()
    assert calibrate()["profile"] == "vectors" and is_calibrated()
    assert set(json.loads(FILE.read_text())) == {"lexical", "vectors"}
    findings = json.loads(quoth("doctor", "--json").out)["findings"]
    assert [each["level"] for each in findings if each["check"] in ("models", "calibration")] == ["ok"] * 3


def test_a_dry_run_writes_nothing_and_a_setting_that_wins_is_named(project):
    project("[gate]\nquote = 0.5")
    before, run = MANIFEST.read_bytes(), quoth("calibrate", "--dry-run")
    assert "gate.quote is set" in run.err and not FILE.exists() and MANIFEST.read_bytes() == before


def test_an_index_that_cannot_be_changed_leaves_one_next_step(project, monkeypatch):
    settings, index = load_settings(), CaseRunner(load_settings()).index
    hosted = settings.model_copy(update={"index": "http://127.0.0.1/index"})
    assert (
        "publish" in fitted.save_fitted(hosted, index, "tuning", {"depth": 5}) and "depth" not in MANIFEST.read_text()
    )
    fitted.fitted_file(settings, "tuning").unlink()

    def refuse(_):
        raise QuothError("read-only")

    monkeypatch.setattr(fitted, "writing", refuse)
    assert "Run `quoth index`" in quoth("calibrate").err and not is_calibrated()
    assert quoth("index").status == 0 and is_calibrated()


def test_what_cannot_be_calibrated_is_refused(project):
    assert quoth("calibrate", "--precision", 92).status == 2
    assert "Can't read gone.jsonl" in quoth("calibrate", "gone.jsonl").err
    quoth("index", "docs/account", "--out", "small")
    assert "too small" in quoth("calibrate", "--index", "small").err
    FILE.write_text("[1]")
    assert "isn't a JSON object" in quoth("calibrate").err


def test_probes_are_headings_that_name_a_topic_of_their_own():
    body = "Some words about the topic, which are enough to make an answer. " * 2
    headings = [("a", "2.1. Rotate keys"), ("a", "Can keys expire?"), ("a", "See examples"), ("b", "See examples")]
    headings += [("b", "Overview"), ("b", "Restore backups"), ("changelog.md", "Faster imports")]
    sections = [Section(page, page, "T", heading, body) for page, heading in headings]
    probes = heading_probes([*sections, Section("b", "b", "T", "Empty section", "")], 9)
    assert {p.question for p in probes} == {
        "What about Rotate keys?",
        "Can keys expire?",
        "What about Restore backups?",
    }
    assert {probe.page for probe in heading_probes(sections, 2)} == {"a", "b"}


def test_the_dashboards_labels_calibrate_alike_once_the_index_has_their_mends(project, write, cases):
    write([case | {"labelled_by": "owner"} for case in cases])
    before = json.loads(quoth("calibrate", "--dry-run", "--json").out)
    asked = [(page, case["question"]) for case in cases for page in case["pages"]]
    mended = [{"page": page, "url": page, "questions": [text], "mended": [wording_key(text)]} for page, text in asked]
    write(mended, "quoth.questions.jsonl")
    assert quoth("index").status == 0
    assert json.loads(quoth("calibrate", "--json").out) == before and before["method"] == "cases"
    assert json.loads(quoth("ask", "Can I pay by card?", "--json").out)["calibrated"]
    assert "of 96 cases were mended" in quoth("eval").err
