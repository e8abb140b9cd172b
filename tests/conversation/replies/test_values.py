"""Choices and typed values in a reader's words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.conversation.replies.values import ReplyParser
from quoth.core.pending import GuideOffer, Pending
from quoth.core.strings import Strings

READER = ReplyParser(Strings())


def asking(expects):
    if isinstance(expects, list):
        return Pending(GuideOffer(guide="intake", diagnosis=""), "Which?", expects)
    return Pending(
        GuideOffer(guide="intake", diagnosis=""), "Which?", ["Yes", "No"] * (expects == "yes_no"), expects=expects
    )


@pytest.mark.parametrize(
    ("expects", "reply", "value"),
    [
        ("yes_no", "YEP!", "Yes"),
        ("yes_no", "Well, not really.", "No"),
        ("yes_no", "It did, until Monday", "Yes"),
        ("yes_no", "yes, no errors", "Yes"),
        ("yes_no", "no errors until Monday", None),
        ("yes_no", "it is broken", None),
        ("yes_no", "yes and no", None),
        ("number", "-2.5", "-2.5"),
        ("number", "about 1,200 or so.", "1200"),
        ("number", "Three, I think", "3"),
        ("number", "two hundred", None),
        ("number", "twenty-one", None),
        ("number", "3 or 4", None),
        ("number", "1,5", None),
        ("number", "v2.3.1", None),
        ("email", "It's <O'Neil+q@mail.example.org>.", "O'Neil+q@mail.example.org"),
        ("email", "sam@example", None),
        ("date", "on 2030/1/9, I think", "2030-01-09"),
        ("date", "2030-02-30", None),
        ("date", "01/02/2030", None),
        ("id", "It's #A-1042.", "A-1042"),
        ("id", "apollo", "apollo"),
        ("id", "12 or 13", None),
        (["C", "C++", "C#"], "c++", "C++"),
        (["Pro", "Pro Plus"], "We pay for pro plus these days", "Pro Plus"),
        (["Linux", "Windows"], "It isn't Windows", None),
        (["Linux", "Windows"], "not Windows but Linux", "Linux"),
        (["Linux", "Windows"], "my current one runs Linux", "Linux"),
        (["Linux", "Windows"], "Linux and Windows", None),
        (["Linux", "Windows"], "the second one", "Windows"),
        (["10 or more", "Fewer"], "2", None),
    ],
)
def test_a_value_is_read_only_where_there_is_no_doubt(expects, reply, value):
    pending = asking(expects)
    assert (READER.bare_value(reply, pending) or READER.value_in(reply, pending)) == value


@given(st.text(min_size=1).filter(str.strip), st.sampled_from(["yes_no", ["a b", "™", "?"]]))
def test_whatever_is_typed_a_pick_is_one_of_the_choices(reply, expects):
    pending = asking(expects)
    assert {READER.bare_value(reply, pending), READER.value_in(reply, pending)} <= {None, *pending.choices}


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        *((f"I {denial} use Java", None) for denial in ("don't", "dont", "can't", "cannot", "won’t", "didn't")),
        ("I want Java for my account", "Java"),
        ("My current font editor is in Java", "Java"),
        ("I use Java and JavaScript", None),
        ("I don't use Java, I use JavaScript", "JavaScript"),
    ],
)
def test_a_choice_that_is_denied_or_one_of_two_is_not_picked(reply, named):
    assert READER.value_in(reply, asking(["Java", "JavaScript"])) == named
