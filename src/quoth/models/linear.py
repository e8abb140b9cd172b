"""Small logistic models over named features, stored as JSON that the browser can read too."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

SCALE = 20
"""Weights are whole numbers of 1/SCALE: they compress well, and sum to the same in any order and any language."""


@dataclass(frozen=True)
class LinearClassifier:
    """One yes-or-no model. A feature is present or absent, and one without a weight counts for nothing."""

    bias: int
    weights: Mapping[str, int]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["bias"], stored["weights"])

    def to_dict(self) -> dict[str, Any]:
        return {"bias": self.bias, "weights": dict(sorted(self.weights.items()))}

    def probability(self, features: Iterable[str]) -> float:
        total = self.bias + sum(self.weights.get(name, 0) for name in set(features))
        return (1 + math.tanh(total / SCALE / 2)) / 2  # The logistic function, in a form that cannot overflow.
