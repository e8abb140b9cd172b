"""How alike two texts are, by a table of word vectors that ships with Quoth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from quoth.language.meanings import WORDS
from quoth.language.terms import terms
from quoth.models.encoders.bert import Floats
from quoth.search.query import LIGHT_TERMS, LIGHT_WEIGHT


@dataclass(frozen=True)
class Similarity:
    whole: float
    """The cosine of the two texts."""
    closest: float
    """The cosine of their two nearest words, less for light words."""
    says: float
    """How much the second text says, in words of substance. What says little can't be far from anything."""


def similarity(first: str, second: str) -> Similarity:
    ours, theirs = _weighted(first), _weighted(second)
    says = float(np.linalg.norm(theirs, axis=1).sum())
    if not (len(ours) and len(theirs)):
        return Similarity(0.0, 0.0, says)
    one, other = ours.sum(axis=0), theirs.sum(axis=0)
    whole = one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1)
    return Similarity(float(whole), float((ours @ theirs.T).max()), says)


def mean_vectors(texts: Sequence[str]) -> Floats:
    """A unit vector for each text, from its words alone. It is zero if none of them is known."""
    sums = [_weighted(text).sum(axis=0) for text in texts]
    return np.array([vector / (np.linalg.norm(vector) or 1) for vector in sums], np.float32)


def _weighted(text: str) -> NDArray[np.float64]:
    known = sorted(term for term in set(terms(text)) if term in WORDS.places)
    vectors = WORDS.vectors[[WORDS.places[term] for term in known]].astype(float)
    says = np.array([LIGHT_WEIGHT if term in LIGHT_TERMS else 1 for term in known])
    weighted: NDArray[np.float64] = vectors * (says / np.linalg.norm(vectors, axis=1))[:, None]
    return weighted
