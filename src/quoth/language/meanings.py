"""How near two words are in meaning, by a table of word vectors that ships with Quoth."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from quoth.core.resources import DATA


@cache
def _vectors() -> dict[str, NDArray[np.int8]]:
    with np.load(DATA / "words.npz") as stored:
        return dict(zip(stored["stems"].tobytes().decode().split(), stored["vectors"], strict=True))


def is_common(stem: str) -> bool:
    return stem in _vectors()


@lru_cache(maxsize=50_000)
def nearness(first: str, second: str) -> float:
    """The cosine of two stems, or 0 if the table lacks one."""
    if not (is_common(first) and is_common(second)):
        return 0
    one, other = (_vectors()[stem].astype(float) for stem in (first, second))
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other)))
