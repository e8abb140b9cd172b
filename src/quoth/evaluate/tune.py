"""`quoth tune`: sweeps the retrieval settings on half of the cases, and keeps a change if the other half agrees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from quoth.answers.lookup import Lookup
from quoth.config import Settings
from quoth.config.search import RetrievalSettings
from quoth.core.errors import QuothError
from quoth.core.strings import Strings
from quoth.evaluate.cases import Case, distinct_cases
from quoth.evaluate.metrics import page_rank, section_rank
from quoth.evaluate.runner import with_progress
from quoth.evaluate.statistics import Difference, paired
from quoth.search.index import Index
from quoth.search.index_writer import Progress
from quoth.search.query import SearchQuery
from quoth.search.semantic import RerankResult, SemanticSearch
from quoth.understand.admission import admit, why_blocked

FEWEST = 40
SWEEP: Mapping[str, Sequence[float]] = {
    "depth": (5, 10, 20),
    "rerank": (4, 10),
    "vector_weight": (0.5, 1.0, 2.0),
    "page_weight": (0.0, 0.5, 1.0, 2.0),
    "context_weight": (0.3, 0.6, 0.9),
}


@dataclass(frozen=True)
class Tuning:
    chosen_on: int
    left_out: int
    current: dict[str, float]
    """The settings that were swept, as they stand."""
    tried: dict[str, dict[float, float]]
    """The mean reciprocal rank of each value of each, on the choosing half."""
    change: dict[str, float]
    held_out: Difference | None

    @property
    def kept(self) -> bool:
        return self.held_out is not None and self.held_out.clear and self.held_out.change > 0


@dataclass(frozen=True)
class _CachedReranking(SemanticSearch):
    """Caches the reranker's scores, which take nearly all of a search's time and repeat across settings."""

    scores: dict[tuple[str, str], RerankResult] = field(default_factory=dict)

    def rerank(self, query: SearchQuery, texts: Sequence[str]) -> list[RerankResult]:
        if new := [text for text in texts if (query.whole, text) not in self.scores]:
            self.scores.update(zip(((query.whole, text) for text in new), super().rerank(query, new), strict=True))
        return [self.scores[query.whole, text] for text in texts]


def tune(index: Index, settings: Settings, cases: Sequence[Case], progress: Progress) -> Tuning:
    labelled = (case for case in distinct_cases(cases) if case.expect == "answer" and (case.pages or case.sections))
    usable = [case for case in labelled if not why_blocked(case)]
    if len(usable) < FEWEST:
        raise QuothError(f"Too few cases to tune on: {len(usable)} answerable with pages. Write at least {FEWEST}.")
    choosing, left_out = usable[::2], usable[1::2]
    strings = Strings(settings.strings)
    lookup = Lookup(index, settings, strings)
    searcher, start = lookup.searcher, lookup.searcher.settings
    searcher.semantic = searcher.semantic and _CachedReranking(**vars(searcher.semantic))

    def ranks(half: Sequence[Case], change: Mapping[str, float], stage: str) -> list[float]:
        searcher.settings = RetrievalSettings.model_validate(start.model_dump() | dict(change))
        places = []
        for case in with_progress(half, progress, stage):
            found = [hit.section for hit in lookup.judge(admit(case, strings)).found.sections]
            places.append(section_rank(case.sections, found) if case.sections else page_rank(case.pages, found))
        return [1 / place if place else 0.0 for place in places]

    no_effect = dict.fromkeys(("rerank", "vector_weight"), not searcher.semantic)
    no_effect["context_weight"] = not any(case.history or case.selection for case in usable)
    free = (key for key in SWEEP if key not in settings.retrieval.model_fields_set and not no_effect.get(key))
    current = {key: getattr(start, key) for key in free}
    best = fmean(ranks(choosing, {}, "As it is"))
    tried: dict[str, dict[float, float]] = {}
    change: dict[str, float] = {}
    for key, now in current.items():
        others = (value for value in SWEEP[key] if value != now)
        tried[key] = {now: best} | {v: fmean(ranks(choosing, change | {key: v}, f"{key} = {v}")) for v in others}
        if (winner := max(tried[key], key=tried[key].__getitem__)) != now:
            change[key], best = winner, tried[key][winner]
    held_out = paired(ranks(left_out, {}, "Left out"), ranks(left_out, change, "Left out, changed")) if change else None
    return Tuning(len(choosing), len(left_out), current, tried, change, held_out)
