import importlib.util
import json
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support.browser import axe
from support.cli import quoth
from support.mock_http import MockServer, json_response, openai_reply
from support.needs import program, shared

from quoth.config import load_settings
from quoth.core.answer import Outcome
from quoth.evaluate.cases import Case, read_cases
from quoth.evaluate.failures import failed_cases
from quoth.evaluate.headline import headline
from quoth.evaluate.metrics import answer_on_screen
from quoth.evaluate.runner import CaseRunner, is_verbatim

LOOSE = "[gate]\nquote = 0\ndecline = 0\nmargin = 0\n"
STRICT = "[gate]\nquote = 1\ndecline = 0\ncoverage = 1\nthin = 100000\n"
ROTATE = {"question": "How do I rotate an API key?", "expect": "answer", "pages": ["account/keys.md"], "kind": "lookup"}
EARLIER = [{"role": "user", "content": "How do I restore a backup?"}]
ODD = [
    ROTATE
    | {"evidence": ["old key keeps\nworking"], "sections": ["account/keys#rotate-an-api-key", "#versions", "x#"]},
    ROTATE | {"evidence": ["not on the page"], "sections": ["account/keys#revoke-an-api-key"], "kind": "odd"},
    ROTATE | {"pages": ["guides/install.md"], "history": EARLIER, "kind": "odd"},
    ROTATE | {"pages": [], "scope": ["account"]},
    ROTATE | {"question": "How do I rotate my API key?", "expect": "escalate", "pages": [], "kind": "odd"},
    ROTATE | {"question": "How do I rotate the API key?", "expect": "decline", "pages": [], "kind": "false-premise"},
    ROTATE | {"question": "API key rotieren", "evidence": ["old key keeps working"], "kind": "cross-language"},
    ROTATE | {"question": "Thanks!"},
    ROTATE | {"question": "xylophone"},
    ROTATE | {"question": "Как сменить API key?"},
    ROTATE | {"question": "Write me a script that rotates an API key"},
]


def figures(*arguments):
    run = quoth("eval", "--json", *arguments)
    assert run.status == 0, run.err
    return json.loads(run.out)


@pytest.mark.parametrize("gate", [LOOSE, ""], ids=["loose", "shipped"])
def test_every_figure_agrees_with_the_outside_scorer(project, write, cases, gate):
    spec = importlib.util.spec_from_file_location("score", shared("tools/score.py"))
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    scorer.run_quoth = lambda *arguments, stdin="": quoth(*arguments, stdin=stdin).out
    project(gate)
    cases = [*cases[::3], *({"id": f"o{n}", "split": "test", **case} for n, case in enumerate(ODD))]

    def agree(ours, chosen, split=None):
        theirs = scorer.score_docs(".quoth/index", write(chosen, "theirs.jsonl"), split)
        del theirs["median_ms"]
        if not split:
            theirs |= scorer.score_shown(".quoth/index", "theirs.jsonl")
            del theirs["cases"]
        assert {name: ours[name] for name in theirs} == theirs

    ours = figures(write(cases))
    agree(ours, cases)
    agree(figures("--split", "test"), cases, "test")
    assert set(ours["kinds"]) == {case["kind"] for case in cases}
    for kind, found in ours["kinds"].items():
        agree(found, [case for case in cases if case["kind"] == kind])


def test_it_leads_with_the_answers_on_screen_and_lists_the_others(project, write):
    project(STRICT)
    seen, unseen = ROTATE | {"evidence": "old key keeps working"}, ROTATE | {"evidence": "absent", "id": "unseen"}
    write([seen, unseen, ROTATE])
    lead, basis, *_ = quoth("eval", "--report", "r.html").out.splitlines()
    assert lead == "Answer on screen: 50.0%" and "1 of 2" in basis and "1 more" in basis
    report = Path("r.html").read_text(encoding="utf-8")
    assert report.index(lead) < report.index("<table>") and "Answer not on screen (1)" in report
    misses = [(miss["id"], miss["fault"]) for miss in figures()["misses"] if miss["on_screen"] is False]
    assert misses == [("unseen", "Answer not on screen")]
    compared = quoth("bench", "--against-index", ".quoth/index").out
    assert compared.split("\n\n")[1].splitlines()[1].startswith("Answer on screen")


@pytest.mark.parametrize(
    ("case", "lead", "basis"),
    [
        (ROTATE, "Right page shown: 100.0%", "answers on screen can't be measured"),
        (ROTATE | {"pages": []}, "Answer on screen: can't be measured", '"evidence"'),
        (ROTATE | {"expect": "decline"}, "Answer on screen: can't be measured", "No case has"),
    ],
)
def test_without_evidence_it_says_what_is_counted_instead(project, write, case, lead, basis):
    first, second, *_ = quoth("eval", write([case])).out.splitlines()
    assert first == lead and basis in second
    assert figures()["answer_on_screen"] is None


def test_a_screenful_counts_only_what_a_reader_sees(project):
    result = CaseRunner(load_settings()).run_case(Case(**ROTATE, evidence=["a_b holds it"]))

    def with_text(text, outcome=result.outcome):
        return replace(result, answer=replace(result.answer, text=text), outcome=outcome)

    assert answer_on_screen(with_text(f"[Keys]({'x' * 4000})\n\n> a\\_b holds\n> it"))
    assert answer_on_screen(with_text(f"{'word ' * 600}a_b holds it")) is False
    assert "The chat model wrote 1 of the misses" in headline([with_text("It is in a_b.", Outcome.WRITTEN)]).basis


def test_the_minimums_make_it_a_gate(project, write):
    project(LOOSE)
    write([ROTATE, ROTATE | {"question": "How do I rotate my API key?", "pages": ["index.md"]}])
    assert quoth("eval", "--min-precision", 0.5, "--min-rate", 0.5).status == 0
    run = quoth("eval", "--min-precision", 0.51, "--min-rate", 0.6)
    assert run.status == 1 and "1 of 2" in run.out
    assert "precision is 0.5, below 0.51" in run.err and "rate is 0.5, below 0.6" in run.err
    project(STRICT)
    run = quoth("eval", "--min-precision", 0.9)
    assert run.status == 1 and "can't be measured" in run.err


@pytest.mark.parametrize("flags", [("--min-rate", 90), ("--min-precision", "nan"), ("--report", "quoth.toml")])
def test_a_wrong_flag_is_refused_before_any_work(flags):
    run = quoth("eval", *flags)
    assert run.status == 2 and flags[0] in run.err


def test_cases_that_cannot_count_are_named(project, write):
    assert "has no cases" in quoth("eval", write([])).err
    err = quoth("eval", write([ROTATE | {"pages": ["gone.md"]}, ROTATE | {"question": "Why?", "pages": []}])).err
    assert "none of the pages of line 1" in err and "No pages are listed for line 2" in err


def test_static_measures_what_an_index_without_vectors_would_answer(index, lexical_index, write, cases):
    write(cases[::6])
    static, lexical = figures("--index", index, "--static"), figures("--index", lexical_index)
    assert static["misses"] and (static["misses"], static["intervals"]) == (lexical["misses"], lexical["intervals"])


def test_static_calls_no_api_since_the_browser_would_not(project, write):
    orders = {"get": {"summary": "List orders", "operationId": "listOrders", "responses": {}}}
    Path("api.json").write_text(json.dumps({"openapi": "3.0.0", "info": {"title": "T"}, "paths": {"/orders": orders}}))
    write([{"question": "List my orders", "expect": "escalate"}])
    with MockServer(then=lambda _: json_response([])) as server:
        project(f'[[apis]]\npath = "api.json"\nbase_url = "{server.url}"')
        assert figures("--static") and not server.requests
        assert figures() and server.requests


def test_two_pages_that_match_alike_are_replayed_and_explained(project):
    project("[gate]\nquote = 0\ndecline = 0\nmargin = 1\ncoverage = 0")
    runner = CaseRunner(load_settings())
    result = runner.run_case(Case(**ROTATE | {"question": "How do I restore a stock count?"}))
    assert result.outcome == runner.replay(result, runner.thresholds).outcome == "pointed"
    assert "Another page matched" in failed_cases([result])[0].why


@pytest.mark.parametrize(("quote", "decline"), [(0, 0), (0.6, 0.4), (0.95, 0.9)])
def test_a_replay_ends_as_a_real_turn_under_those_thresholds(project, write, cases, quote, decline):
    labelled = read_cases(Path(write([*cases[::3], *ODD])))
    first, second = CaseRunner(load_settings()), CaseRunner(load_settings(gate={"quote": quote, "decline": decline}))
    replayed = [first.replay(result, first.at(quote, decline)).outcome for result in first.run(labelled)]
    assert replayed == [result.outcome for result in second.run(labelled)]


def test_a_quote_that_is_not_the_docs_own_words_is_a_miss(project):
    project(LOOSE)
    runner = CaseRunner(load_settings())
    result = runner.run_case(Case(**ROTATE))
    altered = replace(result.answer, sources=[replace(result.answer.sources[0], quote="Run it twice.")])
    assert result.verbatim and not is_verbatim(altered, runner.index)
    assert [miss.fault for miss in failed_cases([result, replace(result, verbatim=False)])] == ["Broken quote"]


def test_the_report_explains_every_miss_and_keeps_text_as_text(project, write, cases):
    project(LOOSE)
    markup, secret = '<img src=x onerror="document.title=1"> $figures', "ghp_" + "a1B2c3D4e5F6" * 3
    marked = ROTATE | {"question": f"Rotate an API key {markup}", "id": markup, "kind": markup, "pages": [markup]}
    found = figures(write([*cases[::3], *ODD, marked, ROTATE | {"question": secret}]), "--report", "out/r.html")
    faults = {"Wrong quote", "Wrongly declined", "Quote without the evidence", "Not declined", "Not quoted"}
    assert {miss["fault"] for miss in found["misses"]} >= faults - {"Not declined"}
    assert secret not in Path("out/r.html").read_text(encoding="utf-8")
    with sync_playwright() as playwright:
        page, heard = playwright.chromium.launch(executable_path=program("chromium")).new_page(), []
        page.on("console", lambda message: heard.append(message.text))
        page.on("request", lambda request: heard.append(request.url))
        page.set_viewport_size({"width": 320, "height": 700})
        page.goto(address := Path("out/r.html").resolve().as_uri())
        assert heard == [address] and page.locator("img, script").count() == 0
        assert page.locator("article > p").all_inner_texts() == [miss["why"] for miss in found["misses"]]
        assert page.locator("h4", has_text=markup).count() == 1
        assert page.locator("svg .step").count() > 1 and page.locator("svg .now").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert page.locator("th", has_text="Quote precision").locator("small").inner_text().startswith("Of all quotes")
        page.get_by_text("The curve as a table").press("Enter")
        assert page.locator("details[open] th", has_text="(in use)").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320 and axe(page) == []


def test_a_report_without_labelled_pages_says_why_it_has_no_curve(project, write):
    figures(write([ROTATE | {"pages": []}]), "--report", "r.html")
    assert "There is no curve" in Path("r.html").read_text(encoding="utf-8")


def test_bench_finds_no_difference_between_twins_and_a_clear_one_between_gates(project, write, cases):
    write(cases[::3])
    assert quoth("bench").status == 2
    twins = json.loads(quoth("bench", "--against-index", ".quoth/index", "--json").out)
    assert not twins["changed"] and not twins["differences"]["quote_rate"]["clear"]
    project(LOOSE)
    project(STRICT, "strict.toml")
    lines = quoth("bench", "--against-config", "strict.toml").out.splitlines()
    assert next(line for line in lines if line.startswith("Quote rate")).endswith("worse")
    assert next(line for line in lines if line.startswith("Tokens")).endswith("the same")
    assert "quoted to pointed" in lines[-1]


def test_a_chat_model_is_counted_by_bench_never_cached_and_left_out_on_request(project, write):
    write([ROTATE] * 2)
    with MockServer(then=lambda _: openai_reply("Run `larder keys rotate` to replace a key. [1]")) as server:
        project(STRICT)
        project(f'model = "openai:any"\nmodel_url = "{server.url}/v1"\n{STRICT}', "model.toml")
        for flags in (["eval", "--no-model"], ["eval", "--static"], ["calibrate", "--dry-run"]):
            assert quoth(*flags, "--config", "model.toml").status == 0
        assert not server.requests
        without, with_model = json.loads(quoth("bench", "--against-config", "model.toml", "--json").out)["costs"]
    assert (without["model_calls"], without["tokens"]) == (0, 0)
    assert with_model["model_calls"] == len(server.requests) >= 2 and with_model["tokens"] == 25 * len(server.requests)
