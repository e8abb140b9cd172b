"""Small logistic models over named features, stored as JSON that the browser can read too."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat

SCALE = 20
"""Weights are whole numbers of 1/SCALE: they compress well, and sum to the same in any order and any language."""


def logistic(log_odds: float) -> float:
    """The probability that has these log odds, in a form that cannot overflow."""
    return (1 + math.tanh(log_odds / 2)) / 2


@dataclass(frozen=True)
class LinearClassifier:
    """One yes-or-no model. A feature is present or absent, and one without a weight counts for nothing."""

    bias: int
    weights: Mapping[str, int]

    def probability(self, features: Iterable[str]) -> float:
        return logistic((self.bias + sum(map(self.weights.get, set(features), repeat(0)))) / SCALE)
