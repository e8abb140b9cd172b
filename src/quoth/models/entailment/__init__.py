"""Whether one text follows from another, by a natural-language-inference model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quoth.models.entailment.model import classifier

JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


@dataclass(frozen=True)
class Inference:
    """Probabilities that sum to 1."""

    entailment: float
    neutral: float
    contradiction: float


def judge(pairs: Sequence[tuple[str, str]], models_dir: Path | None) -> list[Inference]:
    """Each pair is a premise and what may follow from it."""
    model = classifier(JUDGE, models_dir)
    odds = map(np.exp, model.score(pairs))
    return [Inference(**dict(zip(model.labels, (row / row.sum()).tolist(), strict=True))) for row in odds]
