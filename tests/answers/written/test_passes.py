import pytest
from support.scripted import DOCS_WORDS, Scripted

from quoth.models.chat import ModelError

QUESTION = "How do I rotate an API key?"
TRUE = f"{DOCS_WORDS} [1]."
FALSE = "The old key keeps working for 48 hours [1]."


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
    assert "See also" not in model.prompts[2]


def test_a_pass_that_fails_is_named_and_its_answer_is_not_cached(writing):
    passes = dict.fromkeys(["self_review", "responsiveness", "presentation"], True)
    model = Scripted(TRUE, then=ModelError("down"))
    assistant = writing(model, writing=passes)
    answer = assistant.ask(QUESTION)
    assert (answer.outcome, len(answer.notices)) == ("written", 3)
    assert assistant.ask(QUESTION).outcome == "pointed"
