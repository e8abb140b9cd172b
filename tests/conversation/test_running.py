"""Going through a guide, with no chat model."""

import random
from urllib.parse import parse_qs, urlsplit

import pytest
from conversation.chatting import AT_THE_END, INTAKE, NEW_QUESTION, RESUME, START, one_step
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from quoth.conversation.guides.ending import LINK_CHARS
from quoth.core.request import STATE_CHARS

PROBLEM = "The export hangs at 99%."
DIAGNOSIS = "My backup fails with an error every night, why is it broken?"


def links(answer):
    return [node.attributes["href"] for node in LexborHTMLParser(answer.html).css("a")]


def test_a_guide_branches_and_ends_with_the_readers_words_and_a_filled_link(chatting):
    reader = chatting()
    first = reader.say(START)
    assert (first.outcome, first.reason) == ("asked", "guide")
    assert first.text == "A few questions first.\n\nWhat is going wrong?"
    assert reader.say(PROBLEM).choices == ["Linux", "macOS", "Not sure", "Back"]
    assert reader.say("Not macOS, we run Linux here").text == "How many people are affected?"
    end = reader.say("About 1,200 of us", "Acme & Sons", "yes, very")
    assert (end.outcome, end.reason, end.choices, end.model_calls) == ("greeted", "guide_done", AT_THE_END, 0)
    assert "**System:** Not macOS, we run Linux here\n\n**How many people are affected?** About 1,200 of us" in end.text
    sent = parse_qs(urlsplit(links(end)[0]).query)
    assert (sent["subject"], sent["seats"]) == ([PROBLEM], ["1200"])
    assert "Company: Acme & Sons\n" in sent["body"][0]


def test_the_other_branches_and_the_first_ending(chatting):
    end = chatting().say("/guide intake", PROBLEM, "2", "Acme", "nope")
    assert "**System:** macOS" in end.text
    assert end.text.endswith("Thank you.")
    assert not links(end)


def test_any_replica_with_the_key_continues(chatting):
    first, second = chatting(), chatting()
    second.state = first.say(START, PROBLEM).state
    assert second.say("Linux").text == "How many people are affected?"


@pytest.mark.parametrize(
    "other",
    [{"secret": "another sixteen letters"}, {"guides": []}, {"guide": INTAKE.replace('"system"', '"os"')}],
)
def test_a_state_from_elsewhere_or_of_a_changed_guide_gets_a_notice_and_an_answer(chatting, other):
    state = chatting().say(START, PROBLEM).state
    answer = chatting(**other).assistant.ask(NEW_QUESTION, state=state)
    assert (answer.outcome, answer.state) == ("quoted", None)
    assert "couldn't pick up" in answer.notices[0]


def test_a_clarification_asks_for_the_missing_part_only(chatting):
    reader = chatting()
    assert reader.say(START, "sort of").text == "Could you say a little more about what you mean?"
    answer = reader.say(PROBLEM, "Linux", "The whole finance team")
    assert (answer.reason, answer.text) == ("clarification_required", "What is that as one number?")
    assert reader.say("four").text == "Which company do you work for?"


def test_after_two_tries_there_are_ways_out(chatting):
    reader = chatting()
    first = reader.say(START, "What do you mean?")
    assert (first.reason, first.choices) == ("clarification_required", [])
    second = reader.say("You're useless.")
    assert second.reason == "redirect_required"
    assert second.text.startswith("Let's come back to this one. What isn't working?")
    assert second.choices == ["Use what I wrote", "Skip", "Cancel"]
    assert reader.say("Skip").text == "Which operating system are you using?"


def test_the_reader_can_overrule_the_gate(chatting):
    end = chatting(one_step()).say(START, "blah blah blah", "Use what I wrote")
    assert "**Which?** blah blah blah" in end.text


def test_a_boundary_is_accepted_and_its_question_never_returns(chatting):
    reader = chatting(INTAKE.replace('{ yes = "ticket" }', '{ yes = "ticket", no = "company" }'))
    answer = reader.say(START, PROBLEM, "macOS", "I'd rather not say.")
    assert (answer.reason, answer.choices) == ("boundary_set", ["Yes", "No", "Back", "Cancel"])
    assert "company" not in answer.text
    assert reader.say("no").text == "Is this urgent?"
    assert "Company" not in reader.say("yes").text


def test_no_thanks_declines_an_open_question_and_answers_a_closed_one(chatting):
    reader = chatting()
    assert reader.say(START, "No, thanks").reason == "boundary_set"
    assert "**Urgent:** No" in reader.say("macOS", "Acme", "no thanks").text


def test_i_dont_know_moves_on_unless_it_is_a_choice(chatting):
    reader = chatting()
    assert reader.say(START, "Sorry, I don’t know!").text == "No problem.\n\nWhich operating system are you using?"
    assert "**System:** Not sure" in reader.say("not sure", "skip", "skip").text


def test_a_guide_that_is_skipped_whole_still_says_something(chatting):
    assert chatting(one_step()).say(START, "skip").text == "That was the last question. Ask me anything else."


@pytest.mark.parametrize("words", ["Cancel", "stop, please", "Never mind.", "bye"])
def test_cancel_ends_it(chatting, words):
    answer = chatting().say(START, PROBLEM, words)
    assert (answer.outcome, answer.reason, answer.state) == ("greeted", "cancelled", None)


def test_a_new_question_is_answered_and_the_guide_can_be_resumed(chatting):
    reader = chatting()
    aside = reader.say(START, PROBLEM, NEW_QUESTION)
    assert (aside.outcome, aside.choices) == ("quoted", [RESUME])
    assert reader.say("thanks").choices == [RESUME]
    assert reader.say(RESUME).text == "Which operating system are you using?"
    assert PROBLEM in reader.say("macOS", "Acme", "no").text


def test_a_guide_that_is_passed_by_closes_and_says_so(chatting):
    reader = chatting()
    assert reader.say(START, *[NEW_QUESTION] * 3).choices == [RESUME]
    answer = reader.say(NEW_QUESTION)
    assert (answer.state, answer.choices) == (None, [])
    assert "now closed" in answer.notices[-1]
    assert reader.say(START, NEW_QUESTION, "cancel").state is None


def test_an_unknown_guide_is_named_and_nothing_is_lost(chatting):
    answer = chatting().say(START, "/guide other")
    assert (answer.reason, answer.suggestions, answer.choices) == ("no_guide", [START], [RESUME])


def test_a_diagnosis_offers_the_matching_guide_and_is_its_first_answer(chatting):
    reader = chatting(guides=["troubleshooting", "intake.toml"], gate={"decline": 0})
    offer = reader.say(DIAGNOSIS)
    assert (offer.outcome, offer.reason, offer.choices) == ("pointed", "diagnostic", [START])
    assert "one question at a time" in offer.html
    assert reader.say(START).text.endswith("Which operating system are you using?")
    assert DIAGNOSIS in reader.say("macOS", "Acme", "no").text
    other = reader.say(DIAGNOSIS.replace("backup", "upgrade"))
    assert other.choices == ["Start the guide: Troubleshooting"]
    assert (reader.say(NEW_QUESTION).choices, reader.state) == ([], None)


def test_no_guide_is_offered_unless_it_matches(chatting):
    answer = chatting().say(DIAGNOSIS.replace("backup", "upgrade"))
    assert (answer.choices, answer.state) == ([], None)


def test_an_ending_searches_the_docs(chatting):
    end = chatting(one_step('choices = ["rotate"]', 'search = "How do I {a} an API key?"')).say(START, "rotate")
    assert (end.outcome, end.sources[0].heading, end.choices) == ("quoted", "Rotate an API key", AT_THE_END)
    assert end.retrieved == []
    assert end.text.index("**Which?** rotate") < end.text.index("larder keys rotate")


def test_a_search_that_is_cut_says_so(chatting):
    end = chatting(one_step("", 'search = "{a} {a}"')).say(START, "Моя копия " * 300)
    assert "first 4000 characters" in end.notices[0]


def test_a_readers_words_stay_text(chatting):
    words = "# <img src=x> [a](https://example.org) **b** {summary} &x=1"
    reader = chatting(one_step("", 'say = "{a}"\nlink = "mailto:help@example.com?body={a}"'))
    end = reader.say(START, words)
    page = LexborHTMLParser((reader.say("Use what I wrote") if end.outcome == "asked" else end).html)
    assert [node.text() for node in page.css("p")][1:3] == [f"Which? {words}", words]
    assert [parse_qs(urlsplit(node.attributes["href"]).query) for node in page.css("a")] == [{"body": [words]}]


def test_a_pasted_credential_is_blocked_and_the_step_waits(chatting):
    reader = chatting()
    blocked = reader.say(START, "It fails with Authorization: Bearer " + "x9Kq2LmZ7vB4" * 3)
    assert (blocked.outcome, blocked.state) == ("blocked", reader.state)
    assert reader.say(PROBLEM).text == "Which operating system are you using?"


def test_answers_too_long_to_carry_end_the_guide_and_none_is_lost(chatting):
    steps = "".join(f'[[steps]]\nid = "s{n}"\nquestion = "Что?"\n' for n in range(9))
    reader = chatting(f'title = "Support intake"\ntopic = "t"\n{steps}[[endings]]\nlink = "https://a.example/{{s0}}"')
    answer, said = reader.say(START), []
    while answer.state:
        assert len(answer.state) <= STATE_CHARS
        said.append("".join(map(chr, random.Random(len(said)).choices(range(0x4E00, 0x9F00), k=3900))))
        answer = reader.say(said[-1])
    assert 1 < len(said) < 9
    assert all(words in answer.text for words in said)
    assert "too long to carry" in answer.notices[0]
    assert len(links(answer)[0]) <= LINK_CHARS
    assert "shortened" in answer.notices[1]


def test_templates_and_commands_can_be_translated(chatting):
    german = {"yes": "Ja", "no": "Nein", "cancel_words": "abbrechen", "cancelled": "Abgebrochen."}
    reader = chatting(strings={"reply": german, "guide": {"start": "Starte {title}"}})
    assert reader.say("starte support intake", "Der Export ist seit gestern nicht möglich und die App", "2").state
    assert reader.say("Acme").choices == ["Ja", "Nein", "Back"]
    assert links(reader.say("ja"))
    assert reader.say("/guide intake", "Abbrechen!").text == "Abgebrochen."
    assert reader.say("/guide intake", "cancel").reason == "cancelled"


MESSAGES = st.sampled_from(["yes", "2", "huh?", "No comment.", NEW_QUESTION, PROBLEM, "Use what I wrote", "™", RESUME])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["troubleshooting", "coaching"]), st.lists(MESSAGES | st.text(min_size=1).filter(str.strip)))
def test_whatever_was_said_a_reader_of_a_shipped_guide_can_skip_to_its_end(chatting, name, messages):
    reader = chatting(guides=[name])
    answer = reader.say(f"/guide {name}", *messages[:6])
    for _ in range(12):
        if answer.state:
            answer = reader.say("skip" if answer.outcome == "asked" else answer.choices[-1])
    assert answer.text
    assert answer.state is None
