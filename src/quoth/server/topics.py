"""Grouping questions by what they are about."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from quoth.language.detection import is_english
from quoth.language.terms import chunk_terms, terms
from quoth.models.encoders import LoadedEmbedder

Floats = NDArray[np.float32]

QUESTION_TOKENS = 64
WORD_SIMILARITY = 0.5
VECTOR_SIMILARITY = 0.5
REMEMBERED = 10_000

_vectors: dict[tuple[LoadedEmbedder, str], Floats] = {}


def group(
    questions: Sequence[str],
    is_common: Callable[[str], bool],
    embedder: LoadedEmbedder | None,
    has_time: Callable[[], bool] = lambda: True,
) -> list[list[int]]:
    """The questions' numbers, in groups. A common term, such as the product's name, says nothing of a topic.

    Questions that there is no time to embed are compared by their words.
    """
    bare = [_without_common_words(question, is_common) for question in questions]
    similarity = _term_cosines(bare) / WORD_SIMILARITY
    if embedder and bare:
        vectors = np.zeros((len(bare), embedder.size), np.float32)
        for number, text in enumerate(bare):
            # To an English model, all text in another language looks the same.
            if is_english(questions[number]) and (vector := _vector(embedder, text, has_time)) is not None:
                vectors[number] = vector
        read = vectors.any(axis=1)
        similarity = np.where(np.outer(read, read), vectors @ vectors.T / VECTOR_SIMILARITY, similarity)
    groups = np.zeros(len(bare), np.intp)
    for number in range(1, len(bare)):
        # Likeness to a group's average, and not to its closest member, or one topic would chain into the next.
        means = np.bincount(groups[:number], similarity[number, :number]) / np.bincount(groups[:number])
        groups[number] = means.argmax() if means.max() >= 1 else len(means)
    return [np.flatnonzero(groups == own).tolist() for own in np.unique(groups)]


def _without_common_words(question: str, is_common: Callable[[str], bool]) -> str:
    words = question.split()[:QUESTION_TOKENS]
    kept = " ".join(word for word in words if not ((own := chunk_terms(word)) and all(map(is_common, own))))
    return kept if terms(kept) else question


def _vector(embedder: LoadedEmbedder, text: str, has_time: Callable[[], bool]) -> Floats | None:
    if (vector := _vectors.pop((embedder, text), None)) is None:
        if not has_time():
            return None
        vector = np.asarray(embedder.embed([text], QUESTION_TOKENS, queries=True)[0])
    _vectors[embedder, text] = vector  # Last in, so that the least recently used is the first.
    if len(_vectors) > REMEMBERED:
        _vectors.pop(next(iter(_vectors)), None)
    return vector


def _term_cosines(texts: Sequence[str]) -> Floats:
    """Cosines between the texts' sets of terms."""
    sets = [set(terms(text)) for text in texts]
    holders: dict[str, list[int]] = {}
    for number, own in enumerate(sets):
        for term in own:
            holders.setdefault(term, []).append(number)
    shared = np.zeros((len(sets), len(sets)), np.float32)
    for numbers in holders.values():
        shared[np.ix_(numbers, numbers)] += 1
    sizes = np.sqrt(np.maximum(shared.diagonal(), 1))
    return np.asarray(shared / np.outer(sizes, sizes))
