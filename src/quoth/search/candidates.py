"""The passages that BM25, the vectors and the rehearsed questions put forward, with what each makes of them."""

import numpy as np
from numpy.typing import NDArray

from quoth.search.index import Index
from quoth.search.query import SearchQuery
from quoth.search.rehearsed import QuestionMatch
from quoth.search.semantic import SemanticSearch
from quoth.search.topics import Topics
from quoth.search.vectors import best_matching

CHANNEL_DEPTH = 40
"""The passages that each of BM25 and the vectors put forward."""


def candidates(
    index: Index,
    topics: Topics,
    query: SearchQuery,
    semantic: SemanticSearch | None,
    context_weight: float,
    allowed: NDArray[np.bool_] | None,
) -> tuple[NDArray[np.intp], dict[str, NDArray[np.float64]]]:
    """The passages in order, and a column for each of their scores."""
    scores, dense = index.lexicon.score(query.weights, topics.groups), None
    found = set(best_matching(scores.passages, CHANNEL_DEPTH, allowed).tolist())
    if semantic:
        vector = semantic.vector(query, context_weight)
        adapted, dense = semantic.adapted(vector), (semantic.questions, vector) if semantic.questions else None
        found.update(semantic.vectors.nearest(adapted, CHANNEL_DEPTH, allowed).tolist())
    if match := index.rehearsal and QuestionMatch(index.rehearsal, query.weights, dense):
        found.update(match.passages(allowed))
    places = np.array(sorted(found), np.intp)
    passages, pages = scores.passages[places], scores.pages[topics.groups.of[places]]
    columns = {"bm25": passages, "bm25_relative": passages / (passages.max(initial=0) or 1)}
    columns |= {"page_bm25": pages, "page_relative": pages / (pages.max(initial=0) or 1)}
    if semantic:
        cosines = semantic.vectors.cosines(adapted, places).astype(float)
        columns |= {"cosine": cosines, "cosine_lag": cosines.max(initial=-1) - cosines}
    return places, columns | (match.features(index.spans[places, 0]) if match else {})
