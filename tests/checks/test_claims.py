import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.timing import allowed

from quoth.checks.claims import MAX_ANSWER, MAX_CLAIMS, MAX_PASSAGES, check_claims
from quoth.core.errors import QuothError, UsageError
from training.measure_judgements import claim_cases

PASSAGES = [
    "# Billing\n\nInvoices are issued monthly. A receipt is sent by email.",
    "# Archives\n\nArchives are kept for 14 days on the Team plan. The Business plan keeps them for 90 days. "
    "They are stored in Oslo and are encrypted before upload. Archives cannot be renamed. "
    "Pass `--dry-run` to preview a restore. The tool needs Python 3.10. Lists are sorted alphabetically.\n\n"
    "| Tier | Price |\n| --- | --- |\n| Warm | $8 |\n| Cold | $2 |\n\n```sh\narc restore --latest\n```",
]
both_modes = pytest.mark.parametrize("encoders", [True, False])


def sentences(answer):
    return [claim.sentence for claim in check_claims(answer, PASSAGES, encoders=False).claims]


@both_modes
@pytest.mark.parametrize(
    "answer",
    [
        "On the Team plan, archives are retained for **14 days** [2].",
        "You can't rename an archive [2].",
        "To preview a restore, pass `--dry-run`. [2]",
        "The Cold tier costs $2 [1, 2].",
        "Your archives are stored in Oslo.",
    ],
)
def test_a_reworded_claim_is_supported_and_names_its_passage(answer, encoders):
    (claim,) = check_claims(answer, PASSAGES, encoders=encoders).claims
    assert (claim.supported, claim.why, claim.passage) == (True, "", 1)


@both_modes
@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ("Archives are kept for 15 days on the Team plan.", '"15"'),
        ("Archives are kept for 14 hours on the Team plan.", '"hours"'),
        ("Archives are kept for 90 days on the Team plan.", '"14"'),
        ("The tool needs Python 3.1.", '"3.1"'),
        ("The Cold tier costs $8.", '"2"'),
        ("Archives are stored in Lisbon.", '"Lisbon"'),
        ("Pass `--dry` to preview a restore.", '"--dry"'),
        ("Archives are encrypted after upload.", '"before"'),
        ("Invoices are issued weekly.", '"monthly"'),
        ("Archives can be renamed.", "deny"),
        ("A receipt is not sent by email.", "denies"),
        ("Penguins huddle for warmth.", "do not say"),
    ],
)
def test_a_changed_claim_fails_and_says_why(answer, why, encoders):
    report = check_claims(answer, PASSAGES, encoders=encoders)
    assert not report.supported
    assert why in report.claims[0].why


def test_an_unlisted_opposite_takes_the_encoder():
    assert check_claims("Lists are sorted randomly.", PASSAGES, encoders=False).supported
    assert not check_claims("Lists are sorted randomly.", PASSAGES).supported


def test_an_amount_may_change_its_unit():
    assert check_claims("The Team plan keeps archives for two weeks.", PASSAGES, encoders=False).supported


def test_a_name_from_the_question_may_be_repeated():
    answer = "In Larkspur, archives cannot be renamed."
    assert not check_claims(answer, PASSAGES, encoders=False).supported
    assert check_claims(answer, PASSAGES, question="Can I rename one in Larkspur?", encoders=False).supported


def test_labels_hedges_and_pleasantries_are_not_claims():
    answer = (
        "Sure! Here are the steps:\n\n## Steps\n\n"
        "1. Archives cannot be renamed [2].\n\nThe docs don't say why. Would you like an example? I hope this helps!"
    )
    assert sentences(answer) == ["Archives cannot be renamed."]


def test_a_claim_cannot_hide_behind_a_hedge_or_in_a_lead_in():
    assert sentences("I'm not sure, but archives are free.") == ["archives are free."]
    assert sentences("It takes two days:") == ["It takes two days:"]
    assert sentences("Here is how to keep them for 400 days:") == ["Here is how to keep them for 400 days:"]


def test_list_numbers_are_not_figures_and_table_rows_are_claims():
    assert sentences("Steps: 1. Open billing 2. Pay it") == ["Open billing", "Pay it"]
    assert sentences("| Tier | Cost |\n| - | - |\n| Cold | $2 |") == ["Cold, $2"]


def test_a_byte_order_mark_and_crlf_change_nothing():
    answer = "Sure!\n\n- The Cold tier costs $8.\n- Archives cannot be renamed."
    saved = ["\ufeff" + text.replace("\n", "\r\n") for text in (answer, *PASSAGES)]
    assert check_claims(saved[0], saved[1:], encoders=False) == check_claims(answer, PASSAGES, encoders=False)


def test_no_passages_support_no_claim():
    (claim,) = check_claims("Archives are free.", []).claims
    assert (claim.supported, claim.passage) == (False, None)


def test_only_the_encoder_needs_a_model(tmp_path):
    assert check_claims("You can't rename archives.", PASSAGES, models_dir=tmp_path, encoders=False).supported
    with pytest.raises(QuothError, match="Can't get the model"):
        check_claims("You can't rename archives.", PASSAGES, models_dir=tmp_path)


def test_a_sentence_of_the_passages_and_an_absent_value_need_no_model(tmp_path):
    report = check_claims("Archives cannot be renamed. A team gets 77 archives.", PASSAGES, models_dir=tmp_path)
    assert [claim.score for claim in report.claims] == [1, 0]


def test_an_addition_to_a_true_sentence_takes_the_encoder():
    answer = "A receipt is sent by email and printed for your accountant."
    assert check_claims(answer, PASSAGES, encoders=False).supported
    assert not check_claims(answer, PASSAGES).supported


def test_a_claim_may_draw_on_distant_sentences_and_on_two_passages():
    filler = " ".join(f"Room {n} has a desk and a window." for n in range(100))
    passages = [f"The gym opens at dawn. {filler} The sauna is for members.", "Parking permits are free."]
    answer = "The gym opens at dawn, the sauna is for members, and parking permits are free."
    assert check_claims(answer, passages).supported


def test_too_many_sentences_for_the_encoder_are_refused():
    answer = " ".join(f"Archives are {'x' * (n % 20 + 1)} and {'y' * (n // 20 + 1)}." for n in range(MAX_CLAIMS + 1))
    with pytest.raises(UsageError, match="Too many sentences"):
        check_claims(answer, PASSAGES)


@pytest.mark.parametrize(
    ("answer", "passages"),
    [("a", "one string"), ("a" * (MAX_ANSWER + 1), []), ("a", ["a" * (MAX_PASSAGES + 1)])],
    ids=["string", "answer", "passages"],
)
def test_wrong_or_oversized_input_is_refused(answer, passages):
    with pytest.raises(UsageError):
        check_claims(answer, passages)


@pytest.mark.parametrize("unit", ["a", "1,", "`", "[1", "yes, and ", " ", "x-", "not Oslo 4 "])
def test_repetitive_text_is_checked_quickly(unit):
    text = unit * (MAX_ANSWER // len(unit))
    start = time.process_time()
    check_claims(text, [text], encoders=False)
    assert time.process_time() - start < allowed(10)


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_gets_scores_that_agree_with_the_verdicts(answer, passages):
    for claim in check_claims(answer, passages, encoders=False).claims:
        assert 0 <= claim.score <= 1
        assert claim.supported == (claim.score >= 0.5) == (not claim.why)


@given(st.integers(2, 10**6), st.integers(2, 10**6))
def test_a_figure_is_supported_only_if_it_is_the_passages_figure(said, written):
    report = check_claims(f"A team can have {said:,} seats.", [f"Teams have {written} seats."], encoders=False)
    assert report.supported == (said == written)


def test_most_development_corruptions_are_caught_and_most_originals_pass():
    cases = [case for case in claim_cases("development") if case[0] not in ("true", "false")][:200:25]
    right = [label for _, answer, passages, label in cases if check_claims(answer, passages).supported == label]
    assert right.count(True) >= 3
    assert right.count(False) >= 3


@pytest.mark.parametrize(
    "answer",
    [
        "Archive können umbenannt werden.",
        "Archives can be renamed, это совсем просто.",
        "## Можно переименовать",
        "```sh\narc restore  # это удаляет архив\n```",
    ],
)
def test_what_the_model_cannot_read_fails(answer, tmp_path):
    (claim,) = check_claims(answer, PASSAGES, models_dir=tmp_path).claims
    assert "not in English" in claim.why


def test_a_false_heading_fails():
    assert not check_claims("## Archives can be renamed", PASSAGES).supported


@pytest.mark.parametrize(
    ("code", "supported"),
    [("arc restore --dry-run photos/", True), ("arc restore --newest", False), ("arc revive --latest", False)],
)
def test_code_may_be_adapted_but_not_invented(code, supported, tmp_path):
    assert check_claims(f"```sh\n{code}\n```", PASSAGES, models_dir=tmp_path).supported == supported


def test_a_passage_that_is_not_text_is_refused():
    with pytest.raises(UsageError, match="not a string"):
        check_claims("Archives are kept.", [{"text": "Archives are kept."}])
