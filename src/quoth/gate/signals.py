"""The named measurements from which the gate judges the best match."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from quoth.index.features import coverage
from quoth.index.index import Index
from quoth.index.search import Found, Hit

Signals = dict[str, float]


def page_shares(hits: Sequence[Hit]) -> dict[str, float]:
    """The chance that each page is the best, in the order of the hits."""
    shares: dict[str, float] = defaultdict(float)
    for hit in hits:
        shares[hit.section.page] += hit.share
    return shares


def page_margin(hits: Sequence[Hit]) -> float:
    """How far the best page leads its best rival. Sections of one page agree; they don't compete."""
    leader, *rivals = page_shares(hits).values()
    return leader - max(rivals, default=0.0)


def read_signals(found: Found, index: Index) -> Signals:
    top, worth = found.hits[0], found.worth
    close = [hit for hit in found.hits if "coverage" in hit.features]
    holders = {term: index.lexicon.postings(term)[0] for term in worth}
    in_section = {term for term in worth if (index.spans[holders[term], 0] == top.number).any()}
    on_page = {term for term in worth if np.any(index.page_of[holders[term]] == index.page_of[top.passage])}
    in_docs = {term for term in worth if len(holders[term])}
    names = found.query.names & set(worth)
    # The worth of a term that the docs never use: the unit that makes small and large docs comparable.
    rarest = index.lexicon.idf("")
    signals = {
        **top.features,
        "margin": page_margin(found.hits),
        "page_share": page_shares(found.hits)[top.section.page],
        "share": top.share,
        "section_coverage": coverage(worth, in_section),
        "page_coverage": coverage(worth, on_page),
        "docs_coverage": coverage(worth, in_docs),
        "missing_from_section": max((worth[t] for t in worth if t not in in_section), default=0.0) / rarest,
        "missing_from_page": max((worth[t] for t in worth if t not in on_page), default=0.0) / rarest,
        "missing_from_docs": max((worth[t] for t in worth if t not in in_docs), default=0.0) / rarest,
        "name_missing_from_section": max((worth[t] for t in names - in_section), default=0.0) / rarest,
        "name_missing_from_page": max((worth[t] for t in names - on_page), default=0.0) / rarest,
        "name_missing_from_docs": float(bool(names - in_docs)),
        "specificity": math.log(0.1 + sum(worth[term] for term in in_section) / rarest),
        "terms": math.log(1 + len(worth)),
        "best_bm25": max(hit.features["bm25"] for hit in found.hits),
        "best_coverage": max(hit.features["coverage"] for hit in close),
    }
    if found.profile == "vectors":
        rivals = [hit.features["rerank"] for hit in close if hit.section.page != top.section.page]
        signals |= {
            "best_rerank": max(hit.features["rerank"] for hit in close),
            "best_cosine": top.features["cosine"] + top.features["cosine_lag"],
            "rerank_margin": min(6.0, top.features["rerank"] - max(rivals, default=-math.inf)),
        }
    return signals
