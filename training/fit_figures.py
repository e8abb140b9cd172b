"""Refits src/quoth/data/figure_weights.json, by which `check_figures` ranks the facts that a figure may state.

    python -m training.fit_figures

Only whole answers are labelled. The fit makes it likely that every figure of a right answer means a fact that it
equals, and that some figure of a wrong one doesn't. It prints the accuracy on each fifth of the data, left out in turn.
"""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from quoth.checks.figures import read_sentences
from quoth.checks.figures.measures import Measure
from quoth.checks.figures.tables import read_facts
from quoth.checks.figures.verdicts import CERTAIN, weigh
from quoth.checks.figures.weights import SignWeights, prior

HERE = Path(__file__).parent
OUT = HERE.parent / "src/quoth/data/figure_weights.json"
AGAINST = re.compile("doubt|left:|left own|dropped:\\w+$|farther|passed over|foreign|ignored|unsaid")
"""Signs that can never speak for a fact."""
VETO = -5
PENALTY = 0.6
WRONG_WEIGHT = 2.0
"""How much worse it is to pass a wrong answer than to fail a right one."""
FOLDS = 5


class FigureCase(NamedTuple):
    answer: str
    evidence: list[Any]
    supported: bool
    question: str = ""


def cases_of(path: Path) -> Iterator[FigureCase]:
    for group in tomllib.loads(path.read_text(encoding="utf-8")).values():
        for label in ("supported", "unsupported"):
            yield from (FigureCase(each, json.loads(group["evidence"]), label == "supported") for each in group[label])


def ceiling(sign: str) -> float | None:
    """The most that a sign may weigh, so that equalling the figure never outweighs words that mean another fact."""
    if sign.startswith("fits") or (sign.startswith("doubt") and prior(sign) <= VETO):
        return prior(sign)
    return 0 if AGAINST.match(sign) else None


class Options:
    """The facts that each figure of some answers may state, as found under the weights so far."""

    def __init__(self, cases: Sequence[FigureCase], weights: Mapping[str, float]) -> None:
        rows, fitting, figures, answers = [], [], [], list[int]()
        known = SignWeights(weights)
        for at, case in enumerate(cases):
            facts, tied = read_facts(case.evidence), list[Measure]()
            for sentence in read_sentences(case.answer, facts, case.question):
                for each in weigh(sentence, facts, tied, known):
                    # The first option is that it states no fact, which fails a figure and lets a word pass.
                    rows += [Counter[str](), *(Counter(each.signs(fact) + each.doubts(fact)) for fact in each.facts)]
                    fitting += [each.claim.is_word, *map(each.fits, each.facts)]
                    figures += [len(answers)] * (len(each.facts) + 1)
                    answers.append(at)
        vectorizer = DictVectorizer()
        self.matrix, self.names = vectorizer.fit_transform(rows), vectorizer.feature_names_
        self.doubting = np.array([name.startswith("doubt") for name in self.names])
        self.fitting, self.figures, self.answers = np.array(fitting), np.array(figures), np.array(answers)
        self.labels = np.array([case.supported for case in cases])

    def chances(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each option's chance, each figure's of being borne out, and each option's of bearing it out."""
        odds = np.exp(np.clip(self.matrix @ (weights * ~self.doubting), -50, 50))
        shares = odds / np.bincount(self.figures, odds)[self.figures]
        bearing = shares * self.fitting * np.exp(self.matrix @ (weights * self.doubting))
        return shares, np.bincount(self.figures, bearing), bearing

    def passed(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.answers, self.chances(weights)[1] <= CERTAIN, len(self.labels)) == 0

    def fit(self, used: np.ndarray) -> np.ndarray:
        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            shares, held, bearing = self.chances(weights)
            held = held + 1e-9
            whole = np.exp(np.bincount(self.answers, np.log(held), len(self.labels))).clip(0, 1 - 1e-6)
            pull = used * np.where(self.labels, -1, WRONG_WEIGHT * whole / (1 - whole))
            pull = (pull[self.answers] * (held > 2e-9))[self.figures]  # A figure that equals no fact teaches nothing.
            slope = (pull * bearing / held[self.figures]) @ self.matrix - (pull * shares) @ self.matrix * ~self.doubting
            cost = -used @ np.where(self.labels, np.log(whole + 1e-300), WRONG_WEIGHT * np.log(1 - whole))
            moved = weights - start
            return cost + PENALTY * moved @ moved, slope + 2 * PENALTY * moved

        start = np.array(list(map(prior, self.names)))
        bounds = [(None, ceiling(name)) for name in self.names]
        return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": 80}).x

    def named(self, weights: np.ndarray) -> dict[str, float]:
        return {
            name: round(w, 1)
            for name, w in zip(self.names, weights.tolist(), strict=True)
            if abs(w - prior(name)) > 0.05
        }

    def left_out(self, folds: np.ndarray) -> np.ndarray:
        """Whether each answer passes under weights that were fitted without its fold."""
        return np.choose(folds, [self.passed(self.fit(1.0 * (folds != fold))) for fold in range(FOLDS)])


def folds_of(cases: Sequence[FigureCase]) -> np.ndarray:
    """Answers about the same data share a fold."""
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(json.dumps(case.evidence), len(seen)) % FOLDS for case in cases])


def main() -> None:
    cases = [case for path in sorted((HERE / "figures").glob("*.toml")) for case in cases_of(path)]
    weights = json.loads(OUT.read_text(encoding="utf-8"))
    # The weights choose which facts are looked at, so the fit is run again on what it finds.
    for _ in range(2):
        options = Options(cases, weights)
        weights = options.named(options.fit(np.ones(len(cases))))
    OUT.write_text(json.dumps(weights, indent=0) + "\n", encoding="utf-8")
    passed, labels = options.left_out(folds_of(cases)), options.labels
    print(f"right ones kept: {passed[labels].mean():.1%}; wrong ones caught: {1 - passed[~labels].mean():.1%}")


if __name__ == "__main__":
    main()
