"""Fits the model of `same_question` on rewordings/, and writes data/rewordings.json.

    python -m training.fit_rewordings

A line is one topic: a question, its rewordings, and near misses. The thresholds lie a margin above the best score
that any near miss got from a model that hadn't seen its topic. held_out.jsonl is only measured.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from quoth.answers.cache.equivalence import features_of, same_question
from quoth.core.resources import DATA, load_json

FOLDS = 8
MARGIN = 0.25
WRONG_REUSE_COST = 6
DERIVED_WEIGHT = 0.4
LEAST_WEIGHT = 0.1
SHOWN = 5


class Pair(NamedTuple):
    topic: str
    earlier: str
    new: str
    same: bool
    written: bool
    """Whether it was written as a pair. The others pair a rewording with another, or with a near miss."""


def pairs_of(*names: str) -> Iterator[Pair]:
    for name in names:
        for line in (Path(__file__).parent / f"rewordings/{name}.jsonl").read_text(encoding="utf-8").splitlines():
            group = json.loads(line)
            topic = group["earlier"]
            alike = [topic, *group["same"]]
            yield from (Pair(topic, a, b, True, a == topic) for a, b in combinations(alike, 2))
            yield from (Pair(topic, a, b["text"], False, a == topic) for a in alike for b in group["different"])


def fit(pairs: Sequence[Pair], rows: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    vectorizer = DictVectorizer()
    matrix, same = vectorizer.fit_transform(rows), np.array([pair.same for pair in pairs])
    importance = np.where(same, 1, WRONG_REUSE_COST) * [1 if pair.written else DERIVED_WEIGHT for pair in pairs]
    folds = np.unique([pair.topic for pair in pairs], return_inverse=True)[1] % FOLDS

    def weights_from(chosen: np.ndarray) -> np.ndarray:
        model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=1000)
        weights = model.fit(matrix[chosen], same[chosen], importance[chosen]).coef_[0]
        return np.where(abs(weights) < LEAST_WEIGHT, 0, weights.round(2))

    scores = np.zeros(len(pairs))
    for fold in range(FOLDS):
        scores[folds == fold] = matrix[folds == fold] @ weights_from(folds != fold)
    swaps = np.array([bool(row["swap"]) for row in rows])
    kinds = {"swap": swaps, "other": ~swaps}
    thresholds = {name: round(float(scores[~same & kind].max()) + MARGIN, 2) for name, kind in kinds.items()}
    passed = scores >= np.where(swaps, thresholds["swap"], thresholds["other"])
    plain = np.array([same_question(pair.earlier, pair.new, encoders=False) for pair in pairs])
    reused = (passed | plain) & same & [pair.written for pair in pairs]
    print(f"cross-validated: {reused.sum()} rewordings reused, at {thresholds}. The closest near misses:")
    for at in sorted(np.flatnonzero(~same), key=lambda at: -scores[at])[:SHOWN]:
        print(f"  {scores[at]:.2f} {pairs[at].earlier} / {pairs[at].new}")
    named = zip(vectorizer.feature_names_, weights_from(folds >= 0), strict=True)
    return {"thresholds": thresholds, "weights": {name: weight for name, weight in named if weight}}


def main() -> None:
    rows = {pair: features_of(pair.earlier, pair.new) for pair in pairs_of("development", "products")}
    print(f"{sum(pair.same and pair.written for pair in rows)} rewordings, {len(rows)} pairs in all")
    judged = [pair for pair in rows if rows[pair]]
    model = fit(judged, [rows[pair] for pair in judged])
    (DATA / "rewordings.json").write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")
    load_json.cache_clear()
    held_out = [pair for pair in pairs_of("held_out") if pair.written]
    for encoders in (True, False):
        for same in (True, False):
            said = [same_question(pair.earlier, pair.new, encoders=encoders) for pair in held_out if pair.same == same]
            print(f"held out, {encoders=}: {sum(said)} of {len(said)} {'rewordings' if same else 'near misses'} reused")


if __name__ == "__main__":
    main()
