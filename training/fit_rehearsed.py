"""Refits what rehearsed questions add to the ranking and the gate: `python -m training.fit_rehearsed`.

It prints what the corpora score under a gate that was fitted on the others, at the thresholds that `fit_gate` chose.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from scipy.special import logit

from quoth.answers.lookup import Lookup
from quoth.config import Settings
from quoth.core.resources import load_json
from quoth.core.strings import Strings
from quoth.gate.verdict import Gate, chances, leaves_no_doubt
from quoth.search.searcher import Profile, weighted
from training.corpora import REHEARSED, corpus_of, index_of
from training.fit_gate import WRONGLY_DECLINED, Ranking, choices, ranked_rows, report, save, share, teaches
from training.fitting import Choice, Features, fit_chance, fit_choice
from training.memo import remembering
from training.rows import Row, judge_all, misdirected, under_scopes

Models = dict[str, dict[str, float]]

CORRECTIONS: dict[Profile, dict[str, float]] = {
    "lexical": {"rehearsed": 1, "base": -0.3, "question_bm25": 7, "questions_bm25": 6},
    "vectors": {"rehearsed": 0, "base": -0.25, "question_bm25": 2, "questions_bm25": 3, "question_cosine": 6},
}
"""The features, with the weights that the fit starts from."""
PARTLY = {"django+questions", "git+questions", *(name for name in REHEARSED if name.endswith("+half"))}
_WORDS = ["match", "matched", "unmatched", "missing_name", "missing_from_page", "brevity", "size", "question_bm25"]
_LEXICAL = {"right": [*_WORDS, "questions_bm25", "lead", "consensus"], "covered": [*_WORDS, "page_coverage", "terms"]}
_UNREAD = {model: [*names, "question_cosine"] for model, names in _LEXICAL.items()}
_READ = {model: [*names, "rerank_excess", f"probe_{model}"] for model, names in _UNREAD.items()}
SIGNALS: dict[Profile, dict[str, dict[str, list[str]]]] = {
    "lexical": {"rehearsed": _LEXICAL},
    "vectors": {"rehearsed": _READ, "unread": _UNREAD},
}


def fit_corrections(lookups: Mapping[str, Lookup], profile: Profile, ranking: Ranking) -> None:
    """Fits what questions add to a section's score. Docs that are rehearsed in part teach it to favour none."""

    def option(features: Features, stage: str) -> Features:
        base = weighted(ranking[stage], features)
        own = {**features, "base": base}
        return {"offset": base} | {name: own[name] * own["rehearsed"] for name in CORRECTIONS[profile]}

    for stage in ("fuse", "rank"):
        found = choices(ranked_rows(lookups, stage), lookups, list(ranking[stage]))
        found = [Choice([option(features, stage) for features in each.options], each.wanted) for each in found]
        ranking[f"{stage}_rehearsed"] = fit_choice(found, list(CORRECTIONS[profile]))


def is_rehearsed(row: Row) -> bool:
    return teaches(row) and bool(row.judged.verdict.evidence.signals["rehearsed"])


def fit_models(rows: Sequence[Row], signals: Mapping[str, Sequence[str]]) -> Models:
    usable = [row for row in rows if row.case["expect"] != "escalate" and is_rehearsed(row)]
    labels = {"right": [row.right for row in usable], "covered": [row.case["expect"] == "answer" for row in usable]}
    measured = [row.judged.verdict.evidence.signals for row in usable]
    return {model: fit_chance(measured, labels[model], names) for model, names in signals.items()}


def rescored(row: Row, models: Models) -> Row:
    if not is_rehearsed(row):
        return row
    verdict = row.judged.verdict
    confidence, covered = chances(models, verdict.evidence.signals)
    evidence = replace(verdict.evidence, confidence=confidence, covered=covered)
    return replace(row, judged=replace(row.judged, verdict=replace(verdict, evidence=evidence)))


def decline_shift(rows: Sequence[Row], threshold: float) -> float:
    """What to add to the bias of `covered`, so that the one threshold wrongly declines as few as elsewhere."""
    answerable = (row for row in rows if row.case["expect"] == "answer" and is_rehearsed(row))
    lowest = np.quantile([row.judged.verdict.evidence.covered for row in answerable], WRONGLY_DECLINED)
    return float(logit(threshold) - logit(lowest))


def fit_gates(lookups: Mapping[str, Lookup], profile: Profile) -> dict[str, Models]:
    """The gate for a rehearsed best match and, with vectors, the one that judges it before the reranker has read."""
    fitted, held_out, bar = {}, {}, next(iter(lookups.values())).gate.thresholds[profile]
    for name, signals in SIGNALS[profile].items():
        with patch.object(Gate, "is_settled", return_value=name == "unread"):
            rows = judge_all(lookups)
            taught = [*rows, *under_scopes(rows, lookups), *misdirected(lookups)]
        fitted[name] = fit_models(taught, signals)
        without = {
            corpus: fit_models([row for row in taught if corpus_of(row.corpus) != corpus], signals)
            for corpus in set(map(corpus_of, lookups))
        }
        shift = decline_shift([rescored(row, without[corpus_of(row.corpus)]) for row in rows], bar.decline)
        for models in (fitted[name], *without.values()):
            models["covered"]["bias"] = round(models["covered"]["bias"] + shift, 3)
        held_out[name] = [rescored(row, without[corpus_of(row.corpus)]) for row in rows]
    rows = held_out["rehearsed"]
    for at, row in enumerate(held_out.get("unread", ())):
        evidence = row.judged.verdict.evidence
        if is_rehearsed(row) and leaves_no_doubt(evidence.confidence, evidence.covered):
            rows[at] = row
    groups = {name: [name] for name in lookups} | {"in full": lookups.keys() - PARTLY, "in part": PARTLY}
    report(profile, groups, rows, [row.judged.verdict.evidence for row in rows], bar)
    return fitted


def main() -> None:
    indexes = {name: index_of(name) for name in REHEARSED}
    ranking, gate = load_json("ranking.json"), load_json("gate.json")
    for profile, start in CORRECTIONS.items():
        lookups = {
            name: Lookup(index, Settings(), Strings(), lexical=profile == "lexical") for name, index in indexes.items()
        }
        ranking[profile] |= {"fuse_rehearsed": start, "rank_rehearsed": start}
        # Until they are fitted, rehearsed matches are judged as others are.
        gate[profile] |= {name: {model: gate[profile][model] for model in _LEXICAL} for name in SIGNALS[profile]}
        with remembering():
            fit_corrections(lookups, profile, share(lookups, profile, ranking[profile]))
            gate[profile] |= fit_gates(lookups, profile)
    save({"ranking": ranking, "gate": gate})


if __name__ == "__main__":
    main()
