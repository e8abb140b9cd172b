"""Retrieval: BM25 and vectors are fused, then the best passages are read closely and ranked again."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from quoth.config import Settings
from quoth.config.search import Retrieval
from quoth.index.features import text_features
from quoth.index.index import Index
from quoth.index.meaning import Meaning, open_meaning
from quoth.index.passages import with_path
from quoth.index.query import Query, make_query, with_synonyms
from quoth.index.vectors import best
from quoth.resources import load_json
from quoth.section import Section
from quoth.text.terms import is_english

Profile = Literal["vectors", "lexical"]
Weights = Mapping[str, float]

CHANNEL_DEPTH = 40
"""The passages that each of BM25 and the vectors put forward."""
POOL = 30
PASSAGES_OF_A_SECTION = 2
SECTIONS_SHOWN = 8


@dataclass(frozen=True)
class Hit:
    passage: int
    number: int
    """Of the section."""
    section: Section
    features: Mapping[str, float]
    score: float
    share: float = 0.0
    """The chance that this passage is the best, among those that were read closely. 0 for the others."""


@dataclass(frozen=True)
class Found:
    query: Query
    worth: Mapping[str, float]
    """Each term's weight times its rarity."""
    profile: Profile
    hits: Sequence[Hit]
    """Passages, best first."""

    @property
    def sections(self) -> list[Hit]:
        """The best passage of each of the best sections."""
        distinct: dict[tuple[str, str, str], Hit] = {}
        for hit in self.hits:
            distinct.setdefault((hit.section.page, hit.section.url, hit.section.heading), hit)
        return list(distinct.values())[:SECTIONS_SHOWN]


def weighted(weights: Weights, features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 0.0) for name, weight in weights.items())


class Searcher:
    def __init__(self, index: Index, settings: Settings, *, lexical: bool = False) -> None:
        self.index = index
        self.settings = Retrieval.model_validate(
            index.manifest.tuning | settings.retrieval.model_dump(exclude_unset=True)
        )
        self.ranking: Mapping[str, Mapping[str, Weights]] = load_json("ranking.json")
        """By profile, then by stage: `fuse` or `rank`."""
        self.meaning = None if lexical else open_meaning(index, "", settings.models_dir)
        self._settings, self._lexical = settings, lexical

    def correct(self, question: str) -> str:
        question = with_synonyms(question, self._settings.synonyms)
        if not is_english(question):
            return question
        return self.index.speller.correct(question, self.meaning.embedder.knows if self.meaning else lambda _: False)

    def search(self, question: str, context: str = "", pages: NDArray[np.bool_] | None = None) -> Found:
        """`pages` marks those in scope, as `Index.pages_in` does."""
        query = make_query(self.correct(question), context, self.settings.context_weight)
        meaning, profile = self._meaning_for(query)
        worth = {term: weight * self.index.lexicon.idf(term) for term, weight in query.weights.items()}
        pool = self.fuse(query, meaning, profile, None if pages is None else pages[self.index.page_of])
        close = self.read_closely(query, worth, pool, meaning if profile == "vectors" else None)
        return Found(query, worth, profile, [*self._rank(close, profile), *pool[len(close) :]])

    def _meaning_for(self, query: Query) -> tuple[Meaning | None, Profile]:
        """English models can still find the English names in another language's question, but not judge a match."""
        if self.meaning and not query.english:
            multilingual = open_meaning(self.index, "multilingual_", self._settings.models_dir)
            return (multilingual, "vectors") if multilingual else (self.meaning, "lexical")
        return self.meaning, "vectors" if self.meaning else "lexical"

    def fuse(
        self, query: Query, meaning: Meaning | None, profile: Profile, allowed: NDArray[np.bool_] | None
    ) -> list[Hit]:
        scores = self.index.lexicon.score(query.weights)
        matching = np.flatnonzero(scores.passages if allowed is None else scores.passages * allowed)
        places = matching[best(scores.passages[matching], CHANNEL_DEPTH)]
        columns: dict[str, NDArray[np.floating]] = {}
        if meaning:
            vector = meaning.vector(query, self.settings.context_weight)
            places = np.union1d(places, meaning.vectors.nearest(vector, CHANNEL_DEPTH, allowed))
            cosines = meaning.vectors.cosines(vector, places).astype(float)
            columns = {"cosine": cosines, "cosine_lag": cosines.max(initial=-1) - cosines}
        passages, pages = scores.passages[places], scores.pages[self.index.page_of[places]]
        columns |= {"bm25": passages, "bm25_relative": passages / (passages.max(initial=0) or 1)}
        columns |= {"page_bm25": pages, "page_relative": pages / (pages.max(initial=0) or 1)}
        weights = self._weights(profile, "fuse")
        fused = np.sum([weights[name] * columns[name] for name in weights], axis=0)
        pool: list[Hit] = []
        taken = Counter[int]()
        for at in np.lexsort((places, columns.get("cosine_lag", places), -fused)):
            number = int(self.index.spans[places[at], 0])
            taken[number] += 1
            if taken[number] <= PASSAGES_OF_A_SECTION and len(pool) < POOL:
                features = {name: float(column[at]) for name, column in columns.items()}
                pool.append(Hit(int(places[at]), number, self.index.section(number), features, float(fused[at])))
        return pool

    def read_closely(self, query: Query, worth: Weights, pool: Sequence[Hit], meaning: Meaning | None) -> list[Hit]:
        """The head of the pool, with the features that need the passage's text."""
        hits = pool[: self.settings.depth]
        bodies = [self.index.body(hit.passage) for hit in hits]
        close = []
        for hit, body in zip(hits, bodies, strict=True):
            opening = float(self.index.spans[hit.passage, 1] == 0)
            close.append({**hit.features, **text_features(hit.section, body, worth), "opening": opening})
        if meaning:
            texts = [with_path(hit.section, body) for hit, body in zip(hits, bodies, strict=True)]
            for features, score in zip(close, meaning.rerank(query, texts), strict=True):
                features["rerank"] = score
        return [replace(hit, features=features) for hit, features in zip(hits, close, strict=True)]

    def _rank(self, hits: Sequence[Hit], profile: Profile) -> list[Hit]:
        weights = self._weights(profile, "rank")
        scores = [weighted(weights, hit.features) for hit in hits]
        odds = [math.exp(score - max(scores)) for score in scores]
        ranked = (replace(hit, score=s, share=o / sum(odds)) for hit, s, o in zip(hits, scores, odds, strict=True))
        return sorted(ranked, key=lambda hit: -hit.score)

    def _weights(self, profile: Profile, stage: str) -> dict[str, float]:
        page = self.settings.page_weight
        scales = {"cosine": self.settings.vector_weight, "page_relative": page, "page_bm25": page}
        return {name: weight * scales.get(name, 1) for name, weight in self.ranking[profile][stage].items()}
