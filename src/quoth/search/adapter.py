"""Moves a question's vector towards the passages that answer such questions in technical docs."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from quoth.core.resources import DATA


@dataclass(frozen=True)
class QueryAdapter:
    """A low-rank change to an embedder's vectors of questions. Those of passages stay, so no index is built again."""

    down: NDArray[np.float32]
    up: NDArray[np.float32]

    def __call__(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        # einsum starts no BLAS threads, whose spinning would slow the encoders.
        moved = vector + np.einsum("r,rj->j", np.einsum("i,ir->r", vector, self.down), self.up)
        return np.asarray(moved / np.sqrt(np.square(moved).sum()), np.float32)


@cache
def query_adapter(embedder: str) -> QueryAdapter | None:
    """The adapter that was fitted for the embedder with this digest."""
    with np.load(DATA / "adapter.npz") as stored:
        fits = stored["embedder"] == embedder
        return QueryAdapter(stored["down"].astype(np.float32), stored["up"].astype(np.float32)) if fits else None
