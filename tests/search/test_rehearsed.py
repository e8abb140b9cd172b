"""Rehearsed questions let readers' own words find a section, and favour none."""

import json
from unittest.mock import patch

import pytest

import quoth
from quoth.gate import verdict
from quoth.search.semantic import SemanticSearch

PAGES = {
    "retention": "# Retention\n\nArtifacts are purged after the TTL elapses. The TTL is 30 days unless `ttl` is set.",
    "quota": "# Quotas\n\nA tenant is throttled above 100 calls a second. Bursts of 500 are absorbed by a bucket.",
    "sso": "# Federation\n\nUpload the IdP metadata under Settings to enable SAML assertions for the tenant.",
    "export": "# Exports\n\nRun `tool export` to write all records to a CSV file in the current folder.",
}
QUESTIONS = {
    "retention": ["How long are my uploaded files kept?", "Why did my old files disappear?", "default ttl"],
    "quota": ["How many requests can I send per second?", "Why am I being rate limited?"],
    "sso": ["How can my team log in with our company account?", "set up single sign-on"],
}


def build(root, questions, vectors):
    (root / "docs").mkdir(parents=True)
    for name, text in PAGES.items():
        (root / "docs" / f"{name}.md").write_text(text, encoding="utf-8")
    lines = ({"page": f"{name}.md", "url": f"{name}.md", "questions": asked} for name, asked in questions.items())
    (root / "questions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    quoth.build_index(root / "docs", out=root / "index", vectors=vectors, questions=root / "questions.jsonl")
    return quoth.Assistant.open(root / "index")


@pytest.fixture(scope="module", params=[True, False], ids=["vectors", "lexical"])
def both(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("rehearsed")
    return build(root / "plain", {}, request.param), build(root / "rehearsed", QUESTIONS, request.param)


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("For how long are uploaded files kept?", "retention.md"),
        ("Can my team log in with a company account?", "sso.md"),
    ],
)
def test_a_rewording_is_quoted_only_once_it_is_rehearsed(both, question, page):
    plain, rehearsed = (assistant.ask(question) for assistant in both)
    assert plain.outcome != "quoted"
    assert (rehearsed.outcome, rehearsed.sources[0].page) == ("quoted", page)
    assert rehearsed.sources[0].quote in PAGES[page.removesuffix(".md")]


def test_a_page_without_questions_keeps_its_score_and_its_quote(both):
    plain, rehearsed = (assistant.ask("How do I export all records to a CSV file?") for assistant in both)
    assert plain.outcome == rehearsed.outcome == "quoted" and rehearsed.sources[0].page == "export.md"
    assert rehearsed.confidence == pytest.approx(plain.confidence, abs=0.05)


def test_questions_outside_the_scope_find_nothing(both):
    answer = both[1].ask("For how long are uploaded files kept?", scope=["export.md"])
    assert answer.outcome != "quoted" and {hit.page for hit in answer.retrieved} <= {"export.md"}


def test_only_a_sure_match_skips_the_reranker(tmp_path):
    assistant = build(tmp_path, QUESTIONS, vectors=True)
    with patch.object(SemanticSearch, "rerank", autospec=True, side_effect=SemanticSearch.rerank) as rerank:
        assert assistant.ask("How many requests per second can I send?").outcome == "quoted"
        assert rerank.call_count == 0
        assistant.ask("Are files encrypted while they are kept?")
        assert rerank.call_count == 1


def test_a_sure_match_is_measured_once(both):
    with patch.object(verdict, "read_signals", wraps=verdict.read_signals) as measured:
        assert both[1].ask("For how long are uploaded files kept?").outcome == "quoted"
    assert measured.call_count == 1
