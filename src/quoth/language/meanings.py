"""A table of common words, with their vectors and families, that ships with Quoth."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.core.resources import DATA


class WordTable:
    """The stems of common English words and names. Each part is read when it is first needed."""

    @cached_property
    def places(self) -> dict[str, int]:
        """Each stem's place in the two arrays."""
        return {stem: place for place, stem in enumerate(_stored("stems").tobytes().decode().split())}

    @cached_property
    def vectors(self) -> NDArray[np.int8]:
        return _stored("vectors")

    @cached_property
    def families(self) -> NDArray[np.uint8]:
        return _stored("families")


def _stored(name: str) -> NDArray[Any]:
    with np.load(DATA / "words.npz") as stored:
        return np.asarray(stored[name])


WORDS = WordTable()


def is_common(stem: str) -> bool:
    return stem in WORDS.places


def family(stem: str) -> int | None:
    """The number that words of like meaning share, or None for an unknown word."""
    return int(WORDS.families[WORDS.places[stem]]) if stem in WORDS.places else None
