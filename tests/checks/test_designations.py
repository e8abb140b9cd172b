import pytest

from quoth.checks.claims import check_claims
from quoth.checks.literals import unfounded

SENTENCE = "You can move the {} record to a new account."


@pytest.mark.parametrize(
    "spellings",
    [
        ("401(k)", "401k"),
        ("401(k)", "401K"),
        ("501(c)(3)", "501c3"),
        ("W-2", "W2"),
        ("SHA-256", "SHA256"),
        ("HTTP/2", "HTTP2"),
        ("1099-MISC", "1099MISC"),
        ("U.S.", "US"),
    ],
    ids=str,
)
def test_a_name_may_change_its_punctuation(spellings):
    for answer, passage in (map(SENTENCE.format, pair) for pair in (spellings, spellings[::-1])):
        assert unfounded(answer, [passage]) == []
        assert check_claims(answer, [passage], encoders=False).supported


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("401(a)", "401(k)"),
        ("403b", "401(k)"),
        ("51(2)", "5(1)(2)"),
        ("SHA512", "SHA-256"),
        ("V12", "V1.2"),
        ("eu-west1", "eu-west-1"),
        ("`SHA256`", "SHA-256"),
        ("-O2", "-O-2"),
    ],
)
def test_another_name_or_code_may_not(written, known):
    assert unfounded(SENTENCE.format(written), [SENTENCE.format(known)])
