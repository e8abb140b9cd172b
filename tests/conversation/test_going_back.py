"""Going back in a guide, and changing an answer from its summary."""

import pytest
from conversation.chatting import AT_THE_END, INTAKE, NEW_QUESTION, START, one_step

from quoth.answers.templates import said
from quoth.core.answer import Outcome

PROBLEM, OTHER = "The export hangs at 99%.", "I can't log in."
ON_LINUX = (START, PROBLEM, "Linux", "12", "Acme", "no")


@pytest.mark.parametrize("words", ["Back", "go back please", "Undo!"])
def test_a_reply_that_was_taken_can_be_replaced(chatting, words):
    reader = chatting()
    again = reader.say(START, PROBLEM, words)
    assert (again.text, again.choices) == (f"Your answer was: {PROBLEM}\n\nWhat is going wrong?", ["Use what I wrote"])
    end = reader.say(OTHER, "macOS", "Acme", "no")
    assert (OTHER in end.text, PROBLEM in end.text) == (True, False)


def test_back_goes_step_by_step_to_the_first_question(chatting):
    reader = chatting()
    reader.say(*ON_LINUX)
    asked = [reader.say("back").text.split()[-1] for _ in range(5)]
    assert asked == ["urgent?", "for?", "affected?", "using?", "wrong?"]
    assert reader.say("back").text.startswith("This is the first question.")
    assert reader.say(OTHER).text == "Which operating system are you using?"


def test_back_undoes_a_refusal_and_a_skip(chatting):
    reader = chatting()
    assert reader.say(START, "I'd rather not say.", "back").text == "What is going wrong?"
    assert reader.say("skip", "back").text == "What is going wrong?"


def test_one_answer_is_changed_from_the_summary_and_the_rest_stand(chatting):
    reader = chatting()
    before = reader.say(*ON_LINUX)
    which = reader.say("Change an answer")
    assert which.choices == ["Problem", "System", "How many people are affected?", "Company", "Urgent", "Back"]
    after = reader.say("Problem", OTHER)
    assert (after.text, after.choices) == (before.text.replace(PROBLEM, OTHER), AT_THE_END)
    assert reader.say("change the problem", "Use what I wrote").text == after.text
    assert reader.say("edit", "back").text == after.text
    assert "Company" not in reader.say("change company", "skip").text


def test_a_changed_branch_drops_its_answers_and_asks_only_what_is_new(chatting):
    reader = chatting()
    end = reader.say(*ON_LINUX, "change my system", "macOS")
    assert ("12" in end.text, "Acme" in end.text) == (False, True)
    assert reader.say("change system", "Linux").text == "How many people are affected?"
    assert "** 3\n\n**Company:** Acme" in reader.say("3").text
    assert "seats=3" in reader.say("change urgent", "yes").text


def test_an_answer_is_changed_before_the_end(chatting):
    reader = chatting()
    assert reader.say(START, PROBLEM, "macOS", "change an answer", "1", OTHER).text == "Which company do you work for?"


def test_a_change_inside_a_loop_ends(chatting):
    reader = chatting(INTAKE.replace('{ yes = "ticket" }', '{ yes = "company" }'))
    reader.say(START, PROBLEM, "macOS", "Acme", "yes", "Initech", "no")
    assert "Initech" in reader.say("change problem", OTHER).text
    assert reader.say("change urgent", "yes").text == "Which company do you work for?"


def test_steps_with_one_label_can_be_told_apart(chatting):
    reader = chatting(one_step('type = "number"\n[[steps]]\nid = "b"\nquestion = "Which?"\ntype = "number"'))
    assert reader.say(START, "7", "8", "change").choices[:2] == ["Which?", "Which? (2)"]
    assert reader.say("Which? (2)").text.startswith("Your answer was: 8")


def test_after_the_summary_the_guide_is_out_of_the_way(chatting):
    reader = chatting()
    answer = reader.say(*ON_LINUX, NEW_QUESTION)
    assert (answer.outcome, answer.state, answer.choices) == ("quoted", None, [])
    assert not any("guide" in notice for notice in answer.notices)
    assert reader.say(*ON_LINUX, "Done").state is None


def test_an_indirect_answer_is_read_aloud_and_branches(chatting):
    reader = chatting(guides=["troubleshooting"])
    went_on = reader.say("/guide troubleshooting", PROBLEM, "no", "It worked yesterday")
    assert went_on.text == "I'll take that as a yes.\n\nWhat changed around the time it stopped working?"
    assert reader.say("back", "never worked").text == "I'll take that as a no.\n\nWhat have you tried so far?"
    assert "**Worked before:** never worked" in reader.say("skip").text


def test_a_blocked_message_leaves_the_choices_and_the_state(chatting):
    reader, blocked = chatting(), said(Outcome.BLOCKED, "That is a key.", "credential")
    unmoved = reader.assistant._conversations.unmoved
    asked = reader.say(START, PROBLEM)
    kept = unmoved(blocked, asked.state)
    assert (kept.outcome, kept.choices, kept.state) == ("blocked", asked.choices, asked.state)
    assert unmoved(blocked, "q1.forged") == unmoved(blocked, None) == blocked
