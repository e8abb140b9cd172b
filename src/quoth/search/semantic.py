"""The encoders that an index was built with, together with their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from quoth.config import Settings
from quoth.core.errors import QuothError
from quoth.models.encoders import LoadedEmbedder, LoadedReranker, cross_encoder, embedder
from quoth.models.encoders.loading import PREFIXED
from quoth.search.adapter import QueryAdapter, query_adapter
from quoth.search.index import Index
from quoth.search.query import SearchQuery
from quoth.search.vectors import Vectors

QUESTION_TOKENS = 96


@dataclass(frozen=True)
class RerankResult:
    """What the reranker made of one passage, given the question."""

    score: float
    state: NDArray[np.float32] = field(compare=False)
    """The vector that the score was read from. Empty for a reranker that gives only scores."""


@dataclass(frozen=True)
class SemanticSearch:
    """Embeds questions and reranks passages, for one index."""

    embedder: LoadedEmbedder
    reranker: LoadedReranker
    vectors: Vectors
    adapter: QueryAdapter | None
    questions: Vectors | None
    """Those of the rehearsed questions."""

    def vector(self, query: SearchQuery, context_weight: float) -> NDArray[np.float32]:
        if not query.context:
            return np.asarray(self.embedder.embed([query.text], QUESTION_TOKENS, queries=True)[0])
        alone, whole = self.embedder.embed([query.text, query.whole], 2 * QUESTION_TOKENS, queries=True)
        mixed = (1 - context_weight) * alone + context_weight * whole
        return np.asarray(mixed / np.linalg.norm(mixed), np.float32)

    def adapted(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """A question's vector, as it is compared with those of passages."""
        return self.adapter(vector) if self.adapter else vector

    def rerank(self, query: SearchQuery, texts: Sequence[str]) -> list[RerankResult]:
        return [RerankResult(float(row[0]), row[1:]) for row in self.reranker.read(query.whole, texts)]


def recorded_model(index: Index, role: str, settings: Settings) -> str:
    """The name of the index's model for a role. An index may come from anywhere, so it alone can't choose code."""
    name = index.manifest.models[role].name
    if PREFIXED.fullmatch(name) and name != getattr(settings.encoders, role):
        raise QuothError(
            f"This index was built with the {role} {name!r}, which is loaded only if the settings name it. "
            f"If you trust it, set {role} to that under [encoders]. Otherwise run `quoth index` again."
        )
    return name


def open_semantic(index: Index, prefix: str, settings: Settings) -> SemanticSearch | None:
    """Loads the models whose roles start with `prefix`. None if the index was built without them."""
    role = f"{prefix}embedder"
    if role not in index.manifest.models:
        return None
    recorded = index.manifest.models[role], index.manifest.models[f"{prefix}reranker"]
    models = (
        embedder(recorded_model(index, role, settings), settings.models_dir),
        cross_encoder(recorded_model(index, f"{prefix}reranker", settings), settings.models_dir),
    )
    for then, digest in zip(recorded, (models[0].digest, models[1].digest), strict=True):
        if digest != then.digest:
            raise QuothError(
                f"{then.name} isn't the model that this index was built with: its weights, pooling or prompts "
                "differ. Run `quoth index` again."
            )
    questions = index.rehearsal.vectors(role) if index.rehearsal else None
    return SemanticSearch(*models, Vectors(index.reader, role), query_adapter(models[0].digest), questions)
