import json
import random
import string
from dataclasses import replace

import pytest

import quoth
from quoth.answers.excerpt import MOST_PASSAGES
from quoth.gate.verdict import Assessment, Thresholds, decide

BAR = Thresholds(quote=0.8, decline=0.2, margin=0.15, coverage=0.2, thin=25, calibrated=False)
SIGNALS = {"margin": 0.9, "page_coverage": 1.0, "substance": 300, "missing_from_page": 0.0}
SURE = Assessment(confidence=0.95, covered=0.95, signals=SIGNALS, kind="lookup", english=True, follow_up=False)
HISTORY = [{"role": "user", "content": "How do I restore a backup?"}, {"role": "assistant", "content": "Run restore."}]


def verdict(follow_up_bar=0.5, **changes):
    signals = SIGNALS | {name: changes.pop(name) for name in SIGNALS if name in changes}
    decided = decide(replace(SURE, signals=signals, **changes), BAR, follow_up_bar)
    return decided.action, decided.reason


@pytest.fixture(params=["index", "lexical_index"])
def ask(request):
    return quoth.Assistant.open(request.getfixturevalue(request.param)).ask


def test_a_score_exactly_at_a_threshold_passes_it():
    assert verdict(confidence=0.8, covered=0.2, margin=0.15, page_coverage=0.2, substance=25) == ("quote", None)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"confidence": 0.7999}, "weak_match"),
        ({"margin": 0.14}, "ambiguous"),
        ({"page_coverage": 0.19}, "missing_terms"),
        ({"confidence": 0.5, "missing_from_page": 0.9}, "missing_terms"),
        ({"substance": 24}, "thin_section"),
        ({"kind": "vague"}, "underspecified"),
        ({"kind": "generative"}, "generative"),
        ({"kind": "diagnostic"}, "diagnostic"),
        ({"kind": "dependent"}, "context_dependent"),
    ],
)
def test_each_doubt_has_its_own_reason(changes, reason):
    assert verdict(**changes) == ("escalate", reason)


def test_not_covered_outranks_the_other_reasons():
    assert verdict(covered=0.1999, kind="generative") == ("decline", "not_covered")


def test_a_later_turn_needs_more():
    assert verdict(confidence=0.89, follow_up=True) == ("escalate", "weak_match")
    assert verdict(confidence=0.9, follow_up=True) == ("quote", None)


def test_another_language_is_never_declined_on_its_score():
    assert verdict(covered=0.0, page_coverage=0.0, english=False) == ("escalate", "other_language")


def test_a_plain_question_is_quoted_with_no_model(ask):
    answer = ask("How do I rotate an API key?")
    assert (answer.outcome, answer.model_calls, answer.calibrated) == ("quoted", 0, False)
    assert answer.sources[0].url == "account/keys.md#rotate-an-api-key"
    assert "24 hours" in answer.text
    assert 'href="account/keys.md#rotate-an-api-key"' in answer.html


@pytest.mark.parametrize(
    ("question", "history", "reason"),
    [
        ("Write me a script that rotates an API key", [], "generative"),
        ("Why does my backup restore keep failing with an error?", [], "diagnostic"),
        ("Can I undo that?", HISTORY, "context_dependent"),
    ],
)
def test_what_a_quote_cannot_answer_gets_the_closest_passages(ask, question, history, reason):
    answer = ask(question, history)
    assert (answer.outcome, answer.reason) == ("pointed", reason)
    assert 1 <= len(answer.sources) <= MOST_PASSAGES and all(source.quote for source in answer.sources)
    assert "QUOTH" not in answer.text


def test_a_question_about_errors_is_a_lookup(ask):
    assert ask("How do I customise error pages?").outcome == "quoted"


def test_a_follow_up_is_searched_with_its_conversation_only_if_it_leans_on_it(ask):
    chain = [*HISTORY, {"role": "user", "content": "And how long does it take?"}]
    assert ask("Can I undo that?", chain).retrieved[0].heading == "Restore a backup"
    assert ask("How do I revoke an API key?", HISTORY).sources[0].heading == "Revoke an API key"


def test_marked_text_is_searched_with_the_question(ask):
    answer = ask("What does this mean?", selection="Give an ingredient a par level")
    assert answer.retrieved[0].heading == "Reorder automatically"


def test_a_decline_suggests_questions_that_get_answers(ask):
    answer = ask("Who won the 1998 football world cup?")
    assert (answer.outcome, answer.reason, answer.sources) == ("declined", "not_covered", [])
    assert 2 <= len(answer.suggestions) <= 3
    for suggestion in answer.suggestions:
        followed = ask(suggestion, HISTORY)
        assert followed.outcome == "quoted"
        assert followed.sources[0].title in suggestion


def test_thresholds_come_from_the_environment_before_the_file(lexical_index, tmp_path, monkeypatch):
    def outcome():
        return quoth.Assistant.open(lexical_index).ask("How do I rotate an API key?")

    confidence = outcome().confidence
    (tmp_path / "quoth.toml").write_text(f"[gate]\nquote = {confidence + 0.0001}")
    assert outcome().outcome == "pointed"
    monkeypatch.setenv("QUOTH_GATE_QUOTE", str(confidence))
    assert outcome().outcome == "quoted"


def test_a_pinned_question_gets_its_section_within_the_scope(lexical_index, tmp_path):
    pin = 'question = "How do I get out?"\nsection = "account/plans.md#cancel-a-subscription"'
    (tmp_path / "quoth.toml").write_text(f"[[pins]]\n{pin}")
    ask = quoth.Assistant.open(lexical_index).ask
    answer = ask("how do i get out")
    assert (answer.outcome, answer.reason, answer.sources[0].heading) == ("quoted", "pinned", "Cancel a subscription")
    assert ask("how do i get out", scope=["guides"]).outcome != "quoted"


def test_a_credential_is_blocked_and_never_repeated_from_the_history_either(ask):
    secret = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    pasted, marked = ask(f"Hi! Why is {secret} refused?"), ask("What is this?", selection=secret)
    later = ask("How do I revoke it?", [{"role": "user", "content": f"My API key {secret} leaked"}])
    assert (pasted.outcome, pasted.reason, marked.outcome) == ("blocked", "credential", "blocked")
    assert later.notices == ["A credential earlier in the conversation was left out."]
    assert secret[4:] not in json.dumps([answer.to_dict() for answer in (pasted, marked, later)])


def test_a_greeting_alone_is_greeted(ask):
    assert ask("Guten Morgen!").outcome == "greeted"
    assert ask("Hello! How do I rotate an API key?").retrieved


def test_what_is_too_long_is_refused_or_named(ask):
    assert ask("key " * 10**6).reason == "too_long"
    answer = ask("What is this?", HISTORY * 11, selection="stock " * 10**5)
    assert [notice.split()[:4] for notice in answer.notices] == [
        ["Only", "the", "last", "20"],
        ["Only", "the", "first", "2000"],
    ]


@pytest.mark.parametrize("question", ["?", "\ud83d key", "\x00", "the", "[SEP] 🙂" * 300, "a" * 4000])
def test_odd_messages_get_an_answer(ask, question):
    assert json.loads(json.dumps(ask(question).to_dict()))["outcome"] in ("declined", "pointed", "quoted", "asked")
