"""Whether one text follows from another, by a small natural-language-inference model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quoth.encoders.models import cross_encoder

JUDGE = "cross-encoder/nli-MiniLM2-L6-H768"


@dataclass(frozen=True)
class Inference:
    """Probabilities that sum to 1."""

    entailment: float
    neutral: float
    contradiction: float


def judge(pairs: Sequence[tuple[str, str]], models_dir: Path | None) -> list[Inference]:
    """Each pair is a premise and what may follow from it."""
    model = cross_encoder(JUDGE, models_dir)
    odds = np.exp(model.score(pairs))
    return [Inference(**dict(zip(model.labels, (row / row.sum()).tolist(), strict=True))) for row in odds]
