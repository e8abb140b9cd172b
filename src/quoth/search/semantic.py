"""The encoders that an index was built with, together with their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quoth.core.errors import QuothError
from quoth.models.encoders import CrossEncoder, Embedder, cross_encoder, embedder
from quoth.search.index import Index
from quoth.search.query import Query
from quoth.search.vectors import Vectors

QUESTION_TOKENS = 96
PAIR_TOKENS = 256


@dataclass(frozen=True)
class RerankResult:
    """What the reranker made of one passage, given the question."""

    score: float
    state: NDArray[np.float32] = field(compare=False)


@dataclass(frozen=True)
class SemanticSearch:
    embedder: Embedder
    reranker: CrossEncoder
    vectors: Vectors

    def vector(self, query: Query, context_weight: float) -> NDArray[np.float32]:
        if not query.context:
            return np.asarray(self.embedder.embed([query.text], QUESTION_TOKENS, queries=True)[0])
        alone, whole = self.embedder.embed([query.text, query.whole], 2 * QUESTION_TOKENS, queries=True)
        mixed = (1 - context_weight) * alone + context_weight * whole
        return np.asarray(mixed / np.linalg.norm(mixed), np.float32)

    def rerank(self, query: Query, texts: Sequence[str]) -> list[RerankResult]:
        rows = self.reranker.read([(query.whole, text) for text in texts], PAIR_TOKENS)
        return [RerankResult(float(row[0]), row[-self.reranker.size :]) for row in rows]


def open_semantic(index: Index, prefix: str, models_dir: Path | None) -> SemanticSearch | None:
    """None if the index was built without the models whose roles start with `prefix`."""
    role = f"{prefix}embedder"
    if role not in index.manifest.models:
        return None
    recorded = index.manifest.models[role], index.manifest.models[f"{prefix}reranker"]
    models = embedder(recorded[0].name, models_dir), cross_encoder(recorded[1].name, models_dir)
    for then, now in zip(recorded, models, strict=True):
        if now.digest != then.digest:
            raise QuothError(
                f"{then.name} isn't the model that this index was built with: its weights, pooling or prompts "
                "differ. Run `quoth index` again."
            )
    return SemanticSearch(*models, Vectors(index.reader, role))
