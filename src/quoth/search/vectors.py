"""Passage vectors, stored as one byte a dimension, and the search for the nearest."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from quoth.models.encoders import LoadedEmbedder
from quoth.search.storage import FolderReader, FolderWriter

BATCH = 64
PASSAGE_TOKENS = 128
"""A vector says what a passage is about, and its start says that as well as the whole does."""
SHORTLIST = 2000
"""Beyond this many passages, their sign bits choose the ones to compare exactly."""
COMPARED_AT_ONCE = 256
"""This many rows of floats stay in the processor's cache."""


def best(scores: NDArray[np.number], most: int) -> NDArray[np.intp]:
    """The places of the highest scores, best first. Ties go to the earlier place, on any machine."""
    floor = np.partition(scores, -most)[-most] if len(scores) > most else -np.inf
    places = np.flatnonzero(scores >= floor)
    return places[np.argsort(-scores[places], kind="stable")[:most]]


def best_matching(scores: NDArray[np.float64], most: int, allowed: NDArray[np.bool_] | None) -> NDArray[np.intp]:
    """As `best`, among the allowed places whose score isn't 0."""
    matching = np.flatnonzero(scores if allowed is None else scores * allowed)
    return matching[best(scores[matching], most)]


def text_keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(hashlib.sha256(text.encode()).digest()[:8] for text in texts), "<u8")


def _signs(vectors: NDArray[np.number]) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    return np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view("<u8")


def unit_rows(vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    rows = vectors.astype(np.float32)
    # einsum starts no BLAS threads, whose spinning would slow the encoders.
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None])


def embed_new(
    prefix: str,
    role: str,
    model: LoadedEmbedder,
    texts: Sequence[str],
    keys: NDArray[np.uint64],
    old: FolderReader | None,
    progress: Callable[[int, int], None],
) -> tuple[NDArray[np.int8], int]:
    """The texts' vectors, and how many of them `old` lacked. Only questions' files have a `prefix`."""
    distinct, first, places = np.unique(keys, return_index=True, return_inverse=True)
    vectors, new = np.empty((len(distinct), model.size), np.int8), np.ones(len(distinct), bool)
    if old and prefix + role in old.manifest.files and old.manifest.models[role].digest == model.digest:
        _, here, there = np.intersect1d(distinct, old.array(f"{prefix}keys"), return_indices=True)
        vectors[here], new[here] = old.array(prefix + role)[there], False
    wanted = np.flatnonzero(new)
    for start in range(0, len(wanted), BATCH):
        batch = wanted[start : start + BATCH]
        exact = model.embed([texts[at] for at in first[batch]], PASSAGE_TOKENS, queries=bool(prefix))
        vectors[batch] = np.round(exact * (127 / np.abs(exact).max(axis=1, keepdims=True)))
        progress(start + len(batch), len(wanted))
    return vectors[places], len(wanted)


def write_vectors(writer: FolderWriter, role: str, vectors: NDArray[np.int8]) -> None:
    writer.array(role, vectors)
    writer.array(f"{role}_signs", np.ascontiguousarray(_signs(vectors).T))


class Vectors:
    """An index's vectors of passages, or of questions, for one embedder."""

    def __init__(self, reader: FolderReader, role: str) -> None:
        self._vectors, self._signs = reader.array(role), reader.array(f"{role}_signs")
        self._lengths = np.zeros(len(self._vectors), np.float32)
        """0 until a vector is first compared."""

    def cosines(self, query: NDArray[np.float32], passages: NDArray[np.intp]) -> NDArray[np.float32]:
        products = np.empty(len(passages), np.float32)
        for start in range(0, len(passages), COMPARED_AT_ONCE):
            some = slice(start, start + COMPARED_AT_ONCE)
            rows = self._vectors.take(passages[some], axis=0).astype(np.float32)
            products[some] = np.einsum("ij,j->i", rows, query)
            if not self._lengths[passages[some]].all():
                self._lengths[passages[some]] = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        return products / self._lengths[passages]

    def nearest(self, query: NDArray[np.float32], most: int, allowed: NDArray[np.bool_] | None) -> NDArray[np.intp]:
        places = np.arange(len(self._vectors)) if allowed is None else np.flatnonzero(allowed)
        if len(places) > SHORTLIST:
            closeness = np.zeros(len(self._vectors), np.int16)
            for column, word in zip(self._signs, _signs(query[None])[0], strict=True):
                closeness -= np.bitwise_count(column ^ word)
            places = places[best(closeness[places], SHORTLIST)]
        return places[best(self.cosines(query, places), most)]
