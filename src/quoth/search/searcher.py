"""Retrieval: BM25 and vectors are fused, the best passages are ranked by their text, and the contenders reranked."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from quoth.config import Settings
from quoth.config.search import RetrievalSettings
from quoth.core.deadlines import checkpoint
from quoth.core.resources import load_json
from quoth.core.section import Section
from quoth.language.detection import is_english
from quoth.search.candidates import candidates
from quoth.search.features import PassageTerms, Worth, coverage, text_features
from quoth.search.index import Index
from quoth.search.passages import with_path
from quoth.search.query import SearchQuery, make_query, with_synonyms
from quoth.search.semantic import RerankResult, SemanticSearch, open_semantic
from quoth.search.topics import Topics
from quoth.search.traits import is_legacy, speaks_of_legacy

Profile = Literal["vectors", "lexical"]
Weights = Mapping[str, float]

POOL = 30
PASSAGES_OF_A_SECTION = 2
SECTIONS_SHOWN = 8
PAGES_SHOWN = 4
REMEMBERED = 1024
"""The passages whose terms and traits are kept between questions."""
CONTENDER_LAG = 1.0
"""The reranker reads the passages that lag the best by this at most. Reading more gave no better answers."""


@dataclass(frozen=True)
class Hit:
    passage: int
    number: int
    """Of the section."""
    section: Section
    features: Mapping[str, float]
    score: float
    share: float = 0.0
    """The chance that this passage is the best, among those that were ranked by their text. 0 for the others."""
    reading: RerankResult | None = None
    topic: range = range(0)
    """The passages of its topic, which is its page unless that is very long. Empty if no search found it."""


@dataclass(frozen=True)
class SearchResult:
    query: SearchQuery
    worth: Mapping[str, float]
    """Each term's weight times its rarity."""
    profile: Profile
    hits: Sequence[Hit]
    """Passages, best first."""

    @property
    def sections(self) -> list[Hit]:
        """The best passage of each of the best sections, from several pages where several match."""
        numbers = [hit.number for hit in self.hits]
        firsts = [hit for at, hit in enumerate(self.hits) if hit.number not in numbers[:at]]
        pages = [hit.section.page for hit in firsts]
        crowding = [at for at, page in enumerate(pages) if page in pages[:at]][SECTIONS_SHOWN - PAGES_SHOWN :]
        distinct: dict[tuple[str, str, str], int] = {}
        for at in sorted(range(len(firsts)), key=lambda at: at in crowding):
            distinct.setdefault((pages[at], firsts[at].section.url, firsts[at].section.heading), at)
        return [firsts[at] for at in sorted(list(distinct.values())[:SECTIONS_SHOWN])]


def weighted(weights: Weights, features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 0.0) for name, weight in weights.items())


def _log_total(hits: Sequence[Hit]) -> float:
    return float(np.logaddexp.reduce([hit.score for hit in hits]))


def with_shares(hits: Sequence[Hit]) -> list[Hit]:
    """Best first, each with the softmax of its score."""
    top = max((hit.score for hit in hits), default=0.0)
    odds = [math.exp(hit.score - top) for hit in hits]
    shared = (replace(hit, share=own / sum(odds)) for hit, own in zip(hits, odds, strict=True))
    return sorted(shared, key=lambda hit: -hit.score)


class Searcher:
    def __init__(self, index: Index, settings: Settings, *, lexical: bool = False) -> None:
        self.index = index
        self.settings = RetrievalSettings.model_validate(
            index.manifest.tuning | settings.retrieval.model_dump(exclude_unset=True)
        )
        self.ranking: Mapping[str, Mapping[str, Weights]] = load_json("ranking.json")
        """By profile, then by stage: `fuse`, `rank` or `rerank`, and what questions add to the first two."""
        self.semantic = None if lexical else open_semantic(index, "", settings)
        self._settings, self._lexical = settings, lexical
        self.topics = Topics(index)
        self._terms_of = lru_cache(maxsize=REMEMBERED)(partial(PassageTerms.of, index))
        self._traits_of = lru_cache(maxsize=REMEMBERED)(self.topics.traits)

    def correct(self, question: str) -> str:
        question = with_synonyms(question, self._settings.synonyms)
        if not is_english(question):
            return question
        return self.index.speller.correct(question, self.semantic.embedder.knows if self.semantic else lambda _: False)

    def search(
        self,
        question: str,
        context: str = "",
        pages: NDArray[np.bool_] | None = None,
        is_settled: Callable[[SearchResult], bool] = lambda _: False,
    ) -> SearchResult:
        """`pages` marks those in scope, as `Index.pages_in` does. A result that `is_settled` skips the reranker."""
        checkpoint()
        query = make_query(self.correct(question), context, self.settings.context_weight)
        semantic, profile = self._semantic_for(query)
        worth = {term: weight * self.index.lexicon.idf(term) for term, weight in query.weights.items()}
        pool = self._fuse(query, semantic, profile, None if pages is None else pages[self.index.page_of])
        ranked, rest = self._rank(pool, query, worth, profile)
        found = SearchResult(query, worth, profile, [*ranked, *rest])
        if not (ranked and semantic and profile == "vectors") or is_settled(found):
            return found
        checkpoint()
        return replace(found, hits=[*self._rerank(ranked, query, semantic), *rest])

    def _semantic_for(self, query: SearchQuery) -> tuple[SemanticSearch | None, Profile]:
        """English models can still find the English names in another language's question, but not judge a match."""
        if self.semantic and not query.english:
            multilingual = open_semantic(self.index, "multilingual_", self._settings)
            return (multilingual, "vectors") if multilingual else (self.semantic, "lexical")
        return self.semantic, "vectors" if self.semantic else "lexical"

    def _fuse(
        self, query: SearchQuery, semantic: SemanticSearch | None, profile: Profile, allowed: NDArray[np.bool_] | None
    ) -> list[Hit]:
        places, columns = candidates(self.index, self.topics, query, semantic, self.settings.context_weight, allowed)
        fused, pool, taken = self._scorer(profile, "fuse")(columns), list[Hit](), Counter[int]()
        for at in np.lexsort((places, columns.get("cosine_lag", places), -fused)):
            number = int(self.index.spans[places[at], 0])
            taken[number] += 1
            if taken[number] <= PASSAGES_OF_A_SECTION and len(pool) < POOL:
                features = {name: float(column[at]) for name, column in columns.items()}
                passage, section = int(places[at]), self.index.section(number)
                topic = self.topics.passages(passage)
                pool.append(Hit(passage, number, section, features, float(fused[at]), topic=topic))
        return pool

    def _rank(
        self, pool: Sequence[Hit], query: SearchQuery, worth: Worth, profile: Profile
    ) -> tuple[list[Hit], list[Hit]]:
        """The best of the pool, ranked by their text too, and the rest. Of passages that say the same, one is kept."""
        score, waiting = self._scorer(profile, "rank"), list(pool)
        in_topic = Counter(hit.topic for hit in pool)
        distinct: list[tuple[PassageTerms, Hit]] = []
        while waiting and len(distinct) < self.settings.depth:
            hit = waiting.pop(0)
            text = self._terms_of(hit.passage)
            features = {**hit.features, **self._features(hit, text, query, worth)}
            features["support"] = math.log(in_topic[hit.topic])
            hit = replace(hit, features=features, score=score(features))
            twin = next((at for at, (other, _) in enumerate(distinct) if text.repeats(other)), None)
            if twin is None:
                distinct.append((text, hit))
            elif hit.score > distinct[twin][1].score:
                distinct[twin] = text, hit
        return with_shares([hit for _, hit in distinct]), waiting

    def _features(self, hit: Hit, text: PassageTerms, query: SearchQuery, worth: Worth) -> dict[str, float]:
        """A changelog or a deprecated section is held back, unless the question asks for it."""
        features = self._traits_of(hit.passage) | text_features(text, worth)
        wanted = features["named"] or speaks_of_legacy(query.text)
        names_release = any("." in term and term in worth for term in text.path)
        held = partial(self.index.lexicon.held, worth)
        return features | {
            "coverage": coverage(worth, held(range(hit.passage, hit.passage + 1))),
            "section_coverage": coverage(worth, held(self.index.section_passages(hit.number))),
            "changelog": float(self.topics.is_changelog(hit.passage) and not names_release),
            "legacy": float(is_legacy(hit.section) and not wanted),
        }

    def _rerank(self, hits: Sequence[Hit], query: SearchQuery, semantic: SemanticSearch) -> list[Hit]:
        """The reranker reads only the contenders, and deals out again the chance that they hold between them."""
        most = self.settings.rerank
        close = sum(hit.score >= hits[0].score - CONTENDER_LAG for hit in hits)
        fewest = 1 if hits[0].features.get("rehearsed") else 2
        # The words of another language say little about which passages contend.
        head = hits[: min(most, max(fewest, close))] if query.english else hits
        texts = [with_path(hit.section, self.index.body(hit.passage)) for hit in head]
        read = []
        for hit, reading in zip(head, semantic.rerank(query, texts), strict=True):
            features = {**hit.features, "ranked": hit.score, "rerank": reading.score}
            score = self._scorer("vectors", "rerank")(features)
            read.append(replace(hit, features=features, score=score, reading=reading))
        shift = _log_total(head) - _log_total(read)
        return with_shares([*(replace(hit, score=hit.score + shift) for hit in read), *hits[len(head) :]])

    def _scorer(self, profile: Profile, stage: str) -> Callable[[Mapping[str, Any]], Any]:
        """Scores one passage's features, or columns of them, at a stage of the ranking.

        Rehearsed questions correct the score of their own section, up or down, so the others compete on equal terms.
        """
        page = self.settings.page_weight
        scales = {"cosine": self.settings.vector_weight, "page_relative": page, "page_bm25": page}
        weights = {name: weight * scales.get(name, 1) for name, weight in self.ranking[profile][stage].items()}
        correction = self.ranking[profile].get(f"{stage}_rehearsed", {})

        def score(features: Mapping[str, Any]) -> Any:
            base = weighted(weights, features)
            return base + features.get("rehearsed", 0) * weighted(correction, {**features, "base": base})

        return score
