import pytest
from support.scripted import Scripted

from quoth.models.chat import ModelError

QUESTION = "How do I rotate an API key?"
TRUE = "The old key keeps working for 24 hours [1]."
FALSE = "The old key keeps working for 48 hours [1]."
APPROVES = {"claims": [{"claim": "It keeps working", "supported": True}], "note": "The docs back all of this."}
DOUBTS = {"claims": [{"claim": "It is automatic", "supported": False}, *APPROVES["claims"]], "note": "Partly."}


def check(answer, name):
    return next(check for check in answer.checks if check.name == name)


def test_self_review_comes_before_the_checks_and_its_edits_are_listed(writing):
    model = Scripted(f"As passage 7 says: {TRUE}", {"edits": ["Removed bookkeeping"], "answer": TRUE})
    answer = writing(model, writing={"self_review": True}).ask(QUESTION)
    assert (answer.text, check(answer, "self_review").findings) == (TRUE, ["Removed bookkeeping"])
    spoils = [TRUE, {"edits": ["Changed a figure"], "answer": FALSE}]
    assert writing(Scripted(*spoils, *spoils), writing={"self_review": True}).ask(QUESTION).outcome == "pointed"
    assert (
        writing(Scripted(TRUE, {"edits": [], "answer": ""}), writing={"self_review": True}).ask(QUESTION).text == TRUE
    )


def test_faithfulness_gives_a_score_and_a_note_from_a_context_of_its_own(writing):
    model = Scripted(TRUE, APPROVES)
    answer = writing(model, writing={"faithfulness": True}).ask(QUESTION)
    assert (check(answer, "faithfulness").score, answer.notices) == (1, ["The docs back all of this."])
    assert (len(model.requests[1].messages), model.requests[1].tools) == (1, ())


def test_faithfulness_cannot_overrule_code(writing):
    answer = writing(Scripted(FALSE, APPROVES, FALSE, APPROVES), writing={"faithfulness": True}).ask(QUESTION)
    assert (answer.outcome, check(answer, "faithfulness").passed) == ("pointed", False)
    assert check(answer, "faithfulness").score < 1


def test_code_cannot_erase_what_faithfulness_found(writing):
    model = Scripted(TRUE, DOUBTS, TRUE, DOUBTS)
    answer = writing(model, writing={"faithfulness": True}).ask(QUESTION)
    assert (answer.outcome, check(answer, "claims").passed, check(answer, "faithfulness").score) == (
        "pointed",
        True,
        0.5,
    )
    assert "It is automatic" in model.prompts[2]


@pytest.mark.parametrize(
    ("caveat", "shown"),
    [
        ("It omits [the command](https://elsewhere.example).", "It omits the command."),
        ("Use --force and wait 3 days.", "This answers only part of your question."),
    ],
)
def test_responsiveness_can_only_add_a_caveat(writing, caveat, shown):
    model = Scripted(TRUE, {"complete": False, "caveat": caveat})
    answer = writing(model, writing={"responsiveness": True}).ask(QUESTION)
    assert (answer.outcome, answer.text, answer.partial) == ("written", f"{TRUE}\n\n*{shown}*", True)


def test_presentation_sees_no_evidence_and_only_scores(writing):
    model = Scripted(TRUE, {"complete": True}, {"score": 1})
    answer = writing(model, writing={"responsiveness": True, "presentation": True}).ask(QUESTION)
    assert (answer.text, answer.partial, check(answer, "presentation").score) == (TRUE, False, 0)
    assert "larder keys rotate" not in model.prompts[2]


def test_a_pass_that_fails_is_named_and_its_answer_is_not_cached(writing):
    passes = dict.fromkeys(["self_review", "faithfulness", "responsiveness", "presentation"], True)
    model = Scripted(TRUE, then=ModelError("down"))
    assistant = writing(model, writing=passes)
    answer = assistant.ask(QUESTION)
    assert (answer.outcome, len(answer.notices)) == ("written", 4)
    assert assistant.ask(QUESTION).outcome == "pointed"
