import dataclasses
import gzip
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.timing import allowed

from quoth.core.resources import DATA
from quoth.models.messages import word_classes
from quoth.understand.intent import FLAGS, features, read_intent
from training import fit_intent

STORED = json.loads((DATA / "intent.json").read_bytes())
CLASSES = word_classes(STORED["classes"])


@pytest.mark.parametrize(
    ("kind", "question"),
    [
        ("lookup", "How can I customise the error page for a missing product?"),
        ("lookup", "What does warning W301 mean?"),
        ("lookup", "What happens when an import fails?"),
        ("lookup", "I have three warehouses. How do I move stock between them?"),
        ("lookup", "How do I write a custom exporter?"),
        ("lookup", "invoice numbering format"),
        ("lookup", "Hvordan endrer jeg språket i appen?"),
        ("lookup", "ฉันจะลบบัญชีได้อย่างไร"),
        ("generative", "Write a script that mails me the overdue invoices"),
        ("generative", "Could you draft a reply to my supplier?"),
        ("generative", "Напиши мне функцию сортировки"),
        ("diagnostic", "Why does my exporter crash on startup?"),
        ("diagnostic", "I changed the port but I still get connection refused"),
        ("vague", "help!"),
        ("vague", "so how does it work"),
        ("vague", "what are the limits"),
        ("vague", ""),
    ],
)
def test_a_first_message_is_told_by_its_form(kind, question):
    assert read_intent(question, has_history=False).kind == kind


@pytest.mark.parametrize("question", ["What about Fedora?", "How do I switch that off?", "and for contractors?"])
def test_a_message_that_leans_on_the_conversation_is_vague_without_one(question):
    assert read_intent(question, has_history=True).kind == "dependent"
    alone = read_intent(question, has_history=False)
    assert (alone.kind, alone.dependent) == ("vague", 0)


@pytest.mark.parametrize(
    "question",
    [
        "Different topic: how are coupons applied?",
        "How do I create a coupon and share it with a customer?",
        "Is it possible to print packing slips?",
    ],
)
def test_a_follow_up_may_stand_alone(question):
    assert read_intent(question, has_history=True).kind == "lookup"


def test_a_request_to_write_can_also_lean_on_the_conversation():
    intent = read_intent("Now rewrite that in Kotlin", has_history=True)
    assert intent.kind == "generative"
    assert intent.dependent >= STORED["thresholds"]["dependent"]


def test_a_probability_exactly_at_its_threshold_counts():
    lookup = read_intent("How do I print a label?", has_history=False)
    assert dataclasses.replace(lookup, diagnostic=STORED["thresholds"]["diagnostic"]).kind == "diagnostic"


def test_topic_case_and_typography_make_no_difference():
    assert features("Why won't my kiln ignite?", CLASSES) == features(" WHY WON’T MY ROUTER REBOOT？\r\n", CLASSES)


def test_the_question_after_a_huge_paste_is_read_quickly():
    started = time.process_time()
    question = "a-b `x " * 500_000 + "\nWhy does my job keep failing with this error?"
    assert read_intent(question, has_history=False).kind == "diagnostic"
    assert time.process_time() - started < allowed(2)


@given(st.text(), st.booleans())
def test_any_text_gives_probabilities(question, has_history):
    assert all(0 <= chance <= 1 for chance in dataclasses.astuple(read_intent(question, has_history)))


def test_the_shipped_weights_match_the_features_that_the_code_makes():
    rows = list(fit_intent.examples(CLASSES))
    made = set().union(*(row.names for row in rows))
    assert {name for flag in FLAGS for name in STORED["heads"][flag]["weights"]} <= made


def test_the_data_is_small_enough_for_the_browser():
    assert len(gzip.compress((DATA / "intent.json").read_bytes())) <= 14_000
