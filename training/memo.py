"""Keeps what the encoders computed on disk, since a refit puts the same texts to them several times."""

import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from quoth.models.encoders import LoadedEmbedder, LoadedReranker
from training.corpora import WORK


@contextmanager
def remembering() -> Iterator[None]:
    path = WORK / "readings.pickle"
    known = pickle.loads(path.read_bytes()) if path.is_file() else {}
    real_read, real_embed = LoadedReranker.read, LoadedEmbedder.embed

    def rows(about: object, texts: Sequence[str], compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        keys = [hashlib.sha256(repr((about, text)).encode()).digest()[:10] for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(new, compute(list(new.values())), strict=True))
        return np.array([known[key] for key in keys])

    def read(model: LoadedReranker, question: str, passages: Sequence[str]) -> np.ndarray:
        return rows((model.digest, question), passages, lambda new: real_read(model, question, new))

    def embed(model: LoadedEmbedder, texts: Sequence[str], max_tokens: int, *, queries: bool = False) -> np.ndarray:
        about = model.digest, max_tokens, queries
        return rows(about, texts, lambda new: real_embed(model, new, max_tokens, queries=queries))

    try:
        with patch.object(LoadedReranker, "read", read), patch.object(LoadedEmbedder, "embed", embed):
            yield
    finally:
        path.write_bytes(pickle.dumps(known))
