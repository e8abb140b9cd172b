"""Keeps the reranker's readings on disk, since a refit reads the same pairs several times."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from quoth.models.encoders import CrossEncoder
from training.corpora import WORK


@contextmanager
def remembering() -> Iterator[None]:
    path = WORK / "readings.pickle"
    known = pickle.loads(path.read_bytes()) if path.is_file() else {}
    compute = CrossEncoder.read

    def read(encoder: CrossEncoder, pairs: Sequence[tuple[str, str]], max_tokens: int) -> np.ndarray:
        keys = [hashlib.sha256(repr((encoder.digest, max_tokens, pair)).encode()).hexdigest()[:20] for pair in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        known.update(zip(new, compute(encoder, list(new.values()), max_tokens), strict=True))
        return np.array([known[key] for key in keys])

    try:
        with patch.object(CrossEncoder, "read", read):
            yield
    finally:
        path.write_bytes(pickle.dumps(known))
