"""Fits one set of weights in src/quoth/data/claim_weights.json to model-labelled answers.

    python training/fit_claims.py               "prose", to claims/development.jsonl
    python training/fit_claims.py PAIRS.jsonl   "technical", to answers about software

A line of PAIRS.jsonl has `question`, `evidence`, `answer` and `supported`. Each true answer is followed by a twin
with one harmful change. The shipped weights were fitted to 88 such pairs on open-source projects' docs, which are
not in this repository.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
from measure_judgements import claim_cases
from sklearn.linear_model import LogisticRegression

from quoth.checks.claims import MAX_DOUBT, settle
from quoth.checks.designations import respelled
from quoth.checks.inference import TECHNICAL, WIDE, infer
from quoth.checks.sources import Sources
from quoth.core.resources import DATA

KEPT = 0.87
"""The share of true technical answers, of those that the model reads, that the threshold is set to keep."""
FOLDS = 8
TECHNICAL_ONLY = ("negation", "is_fragment")
PROSE_ONLY = ("conflict", "shared_words", "new_name")
"""On technical text these get weights of the wrong sign."""

Reading = dict[str, dict[str, float]] | None
"""The features of each claim that needs weighing. None if code alone fails the answer."""


def read(answer: str, passages: list[str], question: str, longest: int) -> Reading:
    sources = Sources(respelled(answer, [question, *passages]), passages, question)
    claims = settle(sources)
    if any(verdict and verdict[0] < 0.5 for *_, verdict in claims):
        return None
    parts = [part for part, _, verdict in claims if verdict is None]
    found = infer(parts, sources.evidence, None, longest)
    return {part.hypothesis: asdict(signs) for part, signs in zip(parts, found, strict=True)}


def regression(true: list[dict], false: list[dict], names: list[str]) -> dict[str, float]:
    rows = [[row[name] for name in names] for row in true + false]
    model = LogisticRegression(C=3).fit(rows, [False] * len(true) + [True] * len(false))
    return {"bias": model.intercept_[0], **dict(zip(names, model.coef_[0], strict=True))}


def least_entailed(claims: list[dict]) -> list[dict]:
    """A false answer may have true claims, so only one stands for it."""
    return sorted(claims, key=lambda signs: signs["context_entails"])[:1]


def doubt(reading: Reading, weights: dict[str, float]) -> float:
    """The log odds that an answer's worst claim is unsupported."""
    if reading is None:
        return 99.0
    odds = (weights["bias"] + sum(weights.get(name, 0) * signs[name] for name in signs) for signs in reading.values())
    return max(odds, default=-99.0)


def fit_prose() -> dict[str, float]:
    true, false = [], []
    for _, answer, passages, supported in claim_cases("development"):
        claims = list((read(answer, passages, "", WIDE) or {}).values())
        true += claims if supported else []
        false += [] if supported else least_entailed(claims)
    return regression(true, false, [name for name in true[0] if name not in TECHNICAL_ONLY])


def fit_technical(pairs: list[tuple[Reading, Reading]]) -> dict[str, float]:
    true, false = [], []
    for original, twin in pairs:
        true += (original or {}).values()
        false += least_entailed([signs for text, signs in (twin or {}).items() if original and text not in original])
    weights = regression(true, false, [name for name in true[0] if name not in PROSE_ONLY])
    doubts = [doubt(original, weights) for original, _ in pairs if original is not None]
    threshold = np.quantile(doubts, KEPT, method="higher") + 0.01
    return weights | {"bias": weights["bias"] - threshold + np.log(MAX_DOUBT / (1 - MAX_DOUBT))}


def cross_validate(pairs: list[tuple[Reading, Reading]]) -> None:
    passed = []
    for held in np.array_split(range(len(pairs)), FOLDS):
        weights = fit_technical([pair for at, pair in enumerate(pairs) if at not in held])
        passed += [[doubt(one, weights) <= np.log(MAX_DOUBT / (1 - MAX_DOUBT)) for one in pairs[at]] for at in held]
    kept, missed = np.mean(passed, axis=0)
    print(f"Cross-validated: kept {kept:.0%}, caught {1 - missed:.0%}, balanced {(kept + 1 - missed) / 2:.3f}")


def main() -> None:
    if sys.argv[1:]:
        cases = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
        readings = [read(case["answer"], case["evidence"], case["question"], TECHNICAL) for case in cases]
        pairs = list(zip(readings[::2], readings[1::2], strict=True))
        cross_validate(pairs)
        register, weights = "technical", fit_technical(pairs)
    else:
        register, weights = "prose", fit_prose()
    path = DATA / "claim_weights.json"
    stored = json.loads(path.read_text(encoding="utf-8"))
    stored[register] = {name: round(float(value), 2) for name, value in weights.items()}
    path.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    print(stored[register])


if __name__ == "__main__":
    main()
