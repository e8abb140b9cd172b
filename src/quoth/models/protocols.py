"""What Quoth asks of an embedder and a reranker, its own or another package's. Several threads may call at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Embedder(Protocol):
    """Turns texts into vectors. An optional `digest` string names its weights, so that an index notices a change."""

    def embed(self, texts: Sequence[str], max_tokens: int, *, queries: bool) -> ArrayLike:
        """A vector for each text, to be compared by cosine. Reading past `max_tokens` of a text is not needed."""


class Reranker(Protocol):
    """Orders the best passages for a question."""

    def rerank(self, question: str, passages: Sequence[str]) -> ArrayLike:
        """A score for each passage, higher for a better one. Log-odds suit best."""
