"""The named measurements from which the gate judges the best match. To them, a page is one of `Topics`."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from quoth.core.resources import load_json
from quoth.search.features import coverage
from quoth.search.index import Index
from quoth.search.searcher import Hit, SearchResult, Weights, weighted
from quoth.search.semantic import RerankResult

Signals = dict[str, float]

# The same share of a longer question is more evidence, up to the lengths that the gate was fitted on.
COUNTED_TERMS = 12
MOST_MATCHED = 4.0
MOST_UNMATCHED = 3.0
AGREEING = 5
KEYWORDS = 3


def topic_shares(hits: Sequence[Hit]) -> dict[range, float]:
    """The chance that each topic is the best, in the order of the hits."""
    shares: dict[range, float] = defaultdict(float)
    for hit in hits:
        shares[hit.topic] += hit.share
    return shares


def topic_margin(hits: Sequence[Hit]) -> float:
    """How far the best topic leads its best rival. Sections of one topic agree; they don't compete."""
    leader, *rivals = topic_shares(hits).values()
    return leader - max(rivals, default=0.0)


def read_signals(found: SearchResult, index: Index, ranking: Weights) -> Signals:
    """The signals of the best hit. `ranking` is the weights that the gate was fitted with, whatever `tune` did."""
    top, worth = found.hits[0], found.worth
    in_section = index.lexicon.held(worth, index.section_passages(top.number))
    on_page = index.lexicon.held(worth, top.topic)
    if index.rehearsal:
        # What a section's questions say, its page says.
        asked = index.rehearsal.lexicon.held(worth, index.rehearsal.of_section(top.number))
        in_section, on_page = in_section | asked, on_page | asked
    # The worth of a term that the docs never use: the unit that makes small and large docs comparable.
    rarest = index.lexicon.idf("")
    share = topic_shares(found.hits)[top.topic]
    agreeing = sum(hit.topic == top.topic for hit in found.hits[:AGREEING])
    return {
        **top.features,
        "match": weighted(ranking, top.features),
        "lead": math.log((share + 0.01) / (1.01 - share)),
        "margin": topic_margin(found.hits),
        "page_coverage": coverage(worth, on_page),
        "missing_from_page": max((worth[term] for term in worth if term not in on_page), default=0.0) / rarest,
        "missing_name": coverage(worth, found.query.names - on_page),
        "matched": min(MOST_MATCHED, sum(worth[term] for term in worth if term in in_section) / rarest),
        "unmatched": min(MOST_UNMATCHED, sum(worth[term] for term in worth if term not in in_section) / rarest),
        "consensus": agreeing / AGREEING * top.features["heading_coverage"] * coverage(worth, on_page),
        "found": float(_is_found(found)),
        "size": rarest,
        "brevity": 1 / max(1, min(len(worth), COUNTED_TERMS)),
        "terms": math.log(1 + min(len(worth), COUNTED_TERMS)),
    }


def _is_found(found: SearchResult) -> bool:
    """Whether the question is all in a heading or a table's key, or is a few words that one passage holds.

    Docs seldom repeat a program's words, so for a pasted error it is enough that the best passage holds some.
    """
    if found.query.pasted and found.hits[0].features["coverage"]:
        return True
    is_short = len(found.query.text.split()) <= KEYWORDS
    return any(hit.features.get("named") or (is_short and hit.features.get("coverage") == 1) for hit in found.hits)


def reranker_signals(reading: RerankResult, reranker: str) -> Signals:
    """Probes of the reranker's last state, which tell better than its score whether the passage answers."""
    probes = _probes(reranker)
    signals = {name: bias + float(np.dot(reading.state, weights)) for name, (bias, weights) in probes.items()}
    return signals | {"rerank_excess": max(0.0, reading.score)}


@cache
def _probes(reranker: str) -> dict[str, tuple[float, NDArray[np.float32]]]:
    """The bias and weights of each probe. A reranker that they weren't fitted on has none."""
    fitted = load_json("probes.json").get(reranker, {})
    return {name: (bias, np.array(weights, np.float32)) for name, (bias, *weights) in fitted.items()}
