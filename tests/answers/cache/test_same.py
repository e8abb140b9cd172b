import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.answers.cache.equivalence import LONGEST_QUESTION, same_question, values_agree
from training.fit_rewordings import pairs_of

CASES = [pair[:4] for pair in pairs_of("development", "held_out") if pair.written]


def test_no_different_question_is_reused_either_way_round():
    wrong = [(a, b) for _, a, b, same in CASES if not same and (same_question(a, b) or same_question(b, a))]
    assert wrong == []


def test_many_rewordings_are_reused():
    reused = [same_question(a, b) for _, a, b, same in CASES if same]
    assert sum(reused) > 0.4 * len(reused)


def test_whatever_is_reused_has_values_that_agree():
    assert all(values_agree(a, b) for _, a, b, _ in CASES if same_question(a, b))


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        ("How do I delete a hook?", "Sorry to bother you, but how can I remove a hook? Thanks!"),
        ("List open pull requests", "Could you show me the open PRs?"),
        ("Orders over $2,500 in May", "orders above twenty five hundred dollars in May"),
        ("Show ticket #88", "SHOW TICKET 88"),
        ("Wie lösche ich ein Projekt?", "wie lösche ich ein projekt"),
    ],
)
def test_wording_courtesy_and_abbreviations_need_no_model(earlier, new, tmp_path):
    assert same_question(earlier, new, models_dir=tmp_path)


@pytest.mark.parametrize("new", ["Help me generate a report", "How do I generate a reprot?"])
def test_a_typo_or_another_kind_of_asking_takes_the_encoders(new, tmp_path):
    assert same_question("How do I generate a report?", new)
    assert not same_question("How do I generate a report?", new, models_dir=tmp_path, encoders=False)


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        ("Top 5 pages", "Top 6 pages"),
        ("What is new in 1.2?", "What is new in 1.20?"),
        ("Visits this week", "Visits last week"),
        ("What is the price?", "What was the price?"),
        ("Tickets from Acme", "Tickets from Globex"),
        ("tickets from acme", "tickets from globex"),
        ("What does -v do?", "What does -V do?"),
        ("Users with a key", "Users with no key"),
        ("Is it paid and not sent?", "Is it sent and not paid?"),
        ("Copy from staging to production", "Copy from production to staging"),
        ("How do I lock a page?", "How do I unlock a page?"),
        ("Show my tickets", "Show tickets"),
        ("How do I install Docker?", "Comment installer Docker sur le serveur ?"),
        ("如何删除项目", "如何创建项目"),
        ("", ""),
    ],
)
def test_values_that_differ_are_beyond_a_chat_models_say(earlier, new):
    assert not values_agree(earlier, new)
    assert not values_agree(new, earlier)
    assert not same_question(earlier, new)


def test_values_may_agree_where_the_wording_is_too_far_apart_for_code():
    pair = "How do I get my money back for order 12?", "How can I be refunded for order 12?"
    assert values_agree(*pair)
    assert not same_question(*pair)


def test_a_very_long_question_matches_only_itself():
    long = "why " * LONGEST_QUESTION
    assert same_question(long, long)
    assert not same_question(long, f"Please, {long}")


WORDS = "how do I not delete remove my Acme 5 days to from the last week PR pull request , ? $ `a`"
QUESTIONS = st.one_of(st.text(), st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))


@given(QUESTIONS, QUESTIONS)
def test_the_order_of_the_two_does_not_matter(one, other):
    assert same_question(one, other, encoders=False) == same_question(other, one, encoders=False)


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_questions_about_two_numbers_agree_only_if_the_numbers_do(one, other):
    assert same_question(f"Show order {one}", f"Display order {other}, please") == (one == other)
