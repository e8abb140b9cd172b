"""Whether one text follows from another, by a DeBERTa-v3 natural-language-inference model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quoth.models.encoders.bert import Floats, LocalModel, on_all_cores

JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


@dataclass(frozen=True)
class Inference:
    """Probabilities that sum to 1."""

    entailment: float
    neutral: float
    contradiction: float


def distance_rows(tokens: int, buckets: int, longest: int) -> NDArray[np.int32]:
    """Each pair's row in the distance table. Near distances have a row each; far ones share on a log scale."""
    apart = np.subtract.outer(np.arange(tokens), np.arange(tokens))
    exact = buckets // 2
    far = np.ceil(np.log(np.maximum(abs(apart), 1) / exact) / np.log((longest - 1) / exact) * (exact - 1)) + exact
    return (np.where(abs(apart) <= exact, apart, np.sign(apart) * far) + buckets).astype(np.int32)


class EntailmentModel(LocalModel):
    def __init__(self, name: str, models_dir: Path | None) -> None:
        super().__init__(name, models_dir)
        self._config = json.loads((self._folder / "config.json").read_bytes())
        self.labels: list[str] = list(self._config["id2label"].values())

    def logits(self, pair: tuple[str, str]) -> Floats:
        """A logit for each of `labels`."""
        longest = self._config["max_position_embeddings"]
        ids = np.asarray(self._tokens(pair, longest).ids)
        rows = distance_rows(len(ids), self._config["position_buckets"], longest)
        by_head = np.tile(rows - rows.min(), (self._config["num_attention_heads"], 1, 1))
        inputs = {
            "embeddings": np.asarray(self._tables["words"][ids], np.float32)[None],
            "used": np.arange(rows.min(), rows.max() + 1, dtype=np.int32),
            "from_query": by_head,
            "from_key": np.ascontiguousarray(by_head.transpose(0, 2, 1)),
        }
        logits: Floats = self._session.run(None, inputs)[0].ravel()
        return logits


_loaded = cache(EntailmentModel)


def judge(pairs: Sequence[tuple[str, str]], models_dir: Path | None) -> list[Inference]:
    """How likely the second text of each pair is to follow from the first, or to contradict it."""
    model = _loaded(JUDGE, models_dir)
    odds = map(np.exp, on_all_cores(model.logits, pairs))
    return [Inference(**dict(zip(model.labels, (row / row.sum()).tolist(), strict=True))) for row in odds]
