"""Linear fits over named numbers: which of several is best, and how likely is a yes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

Features = Mapping[str, float]

DIRECTIONS = 32
DIRECTION_SCALE = 0.3
"""Small inputs need large weights, so the penalty holds a probe back more than a named signal."""


@dataclass(frozen=True)
class Choice:
    options: Sequence[Features]
    wanted: Sequence[bool]


def _matrix(rows: Sequence[Features], names: Sequence[str]) -> np.ndarray:
    return np.array([[row[name] for name in names] for row in rows])


def _named(names: Sequence[str], weights: np.ndarray) -> dict[str, float]:
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def fit_choice(choices: Sequence[Choice], names: Sequence[str], penalty: float = 5.0) -> dict[str, float]:
    """The weights under which a softmax over each choice's options gives most to the wanted ones.

    An option's `offset`, if it has one, is added to its score as it is.
    """
    offsets = np.array([option.get("offset", 0.0) for choice in choices for option in choice.options])
    matrix = _matrix([option for choice in choices for option in choice.options], names)
    spread = matrix.std(axis=0) + 1e-9
    matrix = (matrix - matrix.mean(axis=0)) / spread
    wanted = np.concatenate([choice.wanted for choice in choices])
    group = np.repeat(np.arange(len(choices)), [len(choice.options) for choice in choices])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights + offsets)
        total, good = np.bincount(group, odds), np.bincount(group, odds * wanted)
        slope = (odds / total[group] - odds * wanted / good[group]) @ matrix
        return np.log(total / good).sum() + penalty * weights @ weights, slope + 2 * penalty * weights

    return _named(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / spread)


def _logistic(matrix: np.ndarray, labels: Sequence[bool]) -> LogisticRegression:
    return LogisticRegression(C=0.1, max_iter=1000).fit(matrix, labels)


def fit_chance(rows: Sequence[Features], labels: Sequence[bool], names: Sequence[str]) -> dict[str, float]:
    matrix = _matrix(rows, names)
    mean, spread = matrix.mean(axis=0), matrix.std(axis=0) + 1e-9
    model = _logistic((matrix - mean) / spread, labels)
    weights = model.coef_[0] / spread
    return _named(["bias", *names], np.array([model.intercept_[0] - weights @ mean, *weights]))


def fit_probe(
    rows: Sequence[Features], states: np.ndarray, labels: Sequence[bool], names: Sequence[str]
) -> tuple[dict[str, float], list[float]]:
    """As `fit_chance`, together with a bias and weights for `states`, kept to their main directions."""
    centre = states.mean(axis=0)
    _, sizes, directions = np.linalg.svd(states - centre, full_matrices=False)
    basis = directions[:DIRECTIONS].T / sizes[:DIRECTIONS] * np.sqrt(len(states)) * DIRECTION_SCALE
    matrix = _matrix(rows, names)
    mean, spread = matrix.mean(axis=0), matrix.std(axis=0) + 1e-9
    model = _logistic(np.hstack([(matrix - mean) / spread, (states - centre) @ basis]), labels)
    weights, probe = model.coef_[0, : len(names)] / spread, basis @ model.coef_[0, len(names) :]
    named = _named(["bias", *names], np.array([model.intercept_[0] - weights @ mean, *weights]))
    return named, np.round([-probe @ centre, *probe], 4).tolist()
