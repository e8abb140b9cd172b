"""Grouping questions by what they are about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from quoth.config import Settings
from quoth.language.detection import is_english
from quoth.language.terms import chunk_terms, terms
from quoth.models.encoders import LoadedEmbedder, embedder
from quoth.search.index import Index
from quoth.search.semantic import recorded_model

Floats = NDArray[np.float32]

QUESTION_TOKENS = 64
WORD_SIMILARITY = 0.5
VECTOR_SIMILARITY = 0.5
COMMON = 0.6
"""The share of pages that a word must be on to say nothing of a topic, as the product's name doesn't."""
REMEMBERED = 10_000


@dataclass(frozen=True)
class _Gist:
    """A question without its common words."""

    terms: frozenset[str]
    vector: Floats | None


class QuestionGrouper:
    """Groups questions about one index's docs. It remembers what it has read, and serves one caller at a time."""

    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self._is_common = lru_cache(maxsize=REMEMBERED)(partial(_is_common, index))
        self._gists: dict[str, _Gist] = {}

    def group(self, questions: Sequence[str], has_time: Callable[[], bool]) -> list[list[int]]:
        """The questions' numbers, in groups. One that there is no time to read is a group of its own."""
        gists = {number: gist for number, text in enumerate(questions) if (gist := self._gist(text, has_time))}
        similarity, groups = _similarity(list(gists.values())), np.zeros(len(gists), np.intp)
        for at in range(1, len(gists)):
            # Likeness to a group's average, and not to its closest member, or one topic would chain into the next.
            means = np.bincount(groups[:at], similarity[at, :at]) / np.bincount(groups[:at])
            groups[at] = means.argmax() if means.max() >= 1 else len(means)
        members: dict[int, list[int]] = {}
        for number, own in zip(gists, groups.tolist(), strict=True):
            members.setdefault(own, []).append(number)
        return [*members.values(), *([number] for number in range(len(questions)) if number not in gists)]

    def _gist(self, question: str, has_time: Callable[[], bool]) -> _Gist | None:
        if gist := self._gists.pop(question, None) or (self._read(question) if has_time() else None):
            self._gists[question] = gist  # Last in, so that the least recently used is the first.
        if len(self._gists) > REMEMBERED:
            del self._gists[next(iter(self._gists))]
        return gist

    def _read(self, question: str) -> _Gist:
        words = question.split()[:QUESTION_TOKENS]
        kept = " ".join(word for word in words if not ((own := chunk_terms(word)) and all(map(self._is_common, own))))
        bare, vector = kept if terms(kept) else question, None
        # To an English model, all text in another language looks the same.
        if "embedder" in self._index.manifest.models and is_english(question):
            model = embedder(recorded_model(self._index, "embedder", self._settings), self._settings.models_dir)
            vector = _vector(model, bare)
        return _Gist(frozenset(terms(bare)), vector)


def _is_common(index: Index, term: str) -> bool:
    passages, least = index.lexicon.postings(term)[0], max(3, COMMON * len(index.pages))
    return len(passages) >= least and len(np.unique(index.page_of[passages])) >= least


@lru_cache(maxsize=REMEMBERED)
def _vector(model: LoadedEmbedder, text: str) -> Floats:
    """Remembered apart from the gists, since it outlives a rebuild."""
    return np.asarray(model.embed([text], QUESTION_TOKENS, queries=True)[0])


def _similarity(gists: Sequence[_Gist]) -> Floats:
    """For each pair, 1 or more if they are alike: by their vectors where both have one, and else by their terms."""
    size = next((len(gist.vector) for gist in gists if gist.vector is not None), 0)
    vectors = np.zeros((len(gists), size), np.float32)
    for at, gist in enumerate(gists):
        vectors[at] = 0 if gist.vector is None else gist.vector
    similarity = np.asarray(vectors @ vectors.T / VECTOR_SIMILARITY)
    holders: dict[str, list[int]] = {}
    for at, gist in enumerate(gists):
        for term in gist.terms:
            holders.setdefault(term, []).append(at)
    places = {term: np.array(numbers) for term, numbers in holders.items()}
    lengths = np.sqrt([max(len(gist.terms), 1) for gist in gists])
    for at in (at for at, gist in enumerate(gists) if gist.vector is None and gist.terms):
        shared = np.bincount(np.concatenate([places[term] for term in gists[at].terms]), minlength=len(gists))
        similarity[at] = similarity[:, at] = shared / (lengths * lengths[at]) / WORD_SIMILARITY
    return similarity
