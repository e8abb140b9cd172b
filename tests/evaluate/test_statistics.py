import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from quoth.evaluate.statistics import Share, lower_bound, min_flawless_sample, paired


@given(st.integers(1, 400).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total))))
def test_the_bounds_are_those_of_an_independent_implementation(counts):
    assert Share(*counts).bounds == pytest.approx(tuple(binomtest(*counts).proportion_ci(method="exact")), abs=1e-8)


def test_no_cases_leave_every_rate_possible():
    assert Share(0, 0).to_dict() == {"value": None, "hits": 0, "total": 0, "low": 0, "high": 1}


@pytest.mark.parametrize("rate", [0.5, 0.92, 0.99])
def test_the_flawless_count_is_the_least_that_proves_a_rate(rate):
    needed = min_flawless_sample(rate)
    assert lower_bound(needed - 1, needed - 1) < rate <= lower_bound(needed, needed)


@pytest.mark.parametrize(("gained", "clear"), [(0, False), (4, False), (12, True)])
def test_a_gain_is_clear_only_when_a_sign_test_would_agree(gained, clear):
    difference = paired([1] * 30 + [0] * 30, [1] * (30 + gained) + [0] * (30 - gained))
    assert difference.change == pytest.approx(gained / 60)
    assert difference.low <= difference.change <= difference.high
    assert difference.clear is clear


def test_a_case_counts_only_on_the_side_that_has_a_value():
    difference = paired([1, 0, None, None], [1, None, 1, None])
    assert (difference.before, difference.after, difference.clear) == (0.5, 1, False)
    assert paired([1, 0], [None, None]) is None
