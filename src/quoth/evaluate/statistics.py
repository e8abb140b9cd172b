"""Confidence intervals for proportions and paired differences. Each is two-sided, at 95%."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TAIL = 0.025
ROUNDS = 2000


def lower_bound(hits: int, total: int) -> float:
    """The Clopper-Pearson lower bound: the rate at which so many hits, or more, would be as rare as TAIL."""
    if not hits:
        return 0.0
    counts = np.arange(hits, total + 1)
    ways = np.array([math.lgamma(total + 1) - math.lgamma(k + 1) - math.lgamma(total - k + 1) for k in counts])
    low, high = 0.0, 1.0
    for _ in range(40):
        rate = (low + high) / 2
        rarer = np.exp(ways + counts * math.log(rate) + (total - counts) * math.log1p(-rate)).sum() < TAIL
        low, high = (rate, high) if rarer else (low, rate)
    return low


@dataclass(frozen=True)
class Share:
    """A proportion, with its exact binomial interval."""

    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def bounds(self) -> tuple[float, float]:
        return lower_bound(self.hits, self.total), 1 - lower_bound(self.total - self.hits, self.total)

    def to_dict(self) -> dict[str, float | None]:
        low, high = (round(bound, 3) for bound in self.bounds)
        return {"value": self.value and round(self.value, 3), **vars(self), "low": low, "high": high}


def min_flawless_sample(rate: float) -> int:
    """The smallest sample, all of it hits, whose lower bound reaches `rate`."""
    return math.ceil(math.log(TAIL) / math.log(rate))


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    low: float
    high: float
    clear: bool
    """Whether chance is an unlikely cause."""

    @property
    def change(self) -> float:
        return self.after - self.before


def paired(before: Sequence[float | None], after: Sequence[float | None]) -> Difference | None:
    """The change in a mean over the same cases. None marks a case that doesn't count on that side."""
    first, second = _sums_and_counts(before), _sums_and_counts(after)
    if not (first[1].any() and second[1].any()):
        return None
    random, size = np.random.default_rng(0), len(before)
    whole_first, whole_second = first.sum(axis=1), second.sum(axis=1)
    resampled, shuffled = [], []
    with np.errstate(invalid="ignore", divide="ignore"):
        for _ in range(ROUNDS):
            drawn = np.bincount(random.integers(size, size=size), minlength=size)
            resampled.append(_mean(second @ drawn) - _mean(first @ drawn))
            swapped = (second - first) @ (random.random(size) < 0.5)
            shuffled.append(_mean(whole_second - swapped) - _mean(whole_first + swapped))
    low, high = np.nanquantile(resampled, [TAIL, 1 - TAIL]).tolist()
    means = _mean(whole_first), _mean(whole_second)
    # A bootstrap is too sure of itself when few cases differ, so a permutation test must agree with it.
    by_chance = 1 - np.mean(np.abs(shuffled) < abs(means[1] - means[0]) - 1e-12)
    return Difference(*means, low, high, clear=bool(by_chance < 2 * TAIL and (low > 0 or high < 0)))


def _sums_and_counts(values: Sequence[float | None]) -> NDArray[np.float64]:
    return np.array([[value or 0 for value in values], [value is not None for value in values]], float)


def _mean(sum_and_count: NDArray[np.float64]) -> float:
    return float(sum_and_count[0] / sum_and_count[1])
