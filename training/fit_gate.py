"""Refits the shipped ranking and gate: `python -m training.fit_gate`.

It needs Debian's apt-get and dpkg-deb to fetch the corpora, and about 40 minutes on two cores the first time.
It prints what each corpus scores under a gate that was fitted on the others. Run `fit_rehearsed` after it.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any
from unittest.mock import patch

import numpy as np

from quoth.answers.lookup import Lookup
from quoth.config import Settings
from quoth.core.resources import DATA
from quoth.core.strings import Strings
from quoth.gate.verdict import Action, Assessment, Thresholds, chances, decide
from quoth.search.searcher import Profile, Searcher
from training.adapter import fit_adapter, pairs_of
from training.corpora import CORPORA, index_of
from training.fitting import Choice, fit_chance, fit_choice, fit_probe
from training.memo import remembering
from training.rows import Row, judge_all, misdirected, under_scopes

Ranking = dict[str, dict[str, float]]

_FUSE = {"bm25_relative": 3, "page_relative": 1.5}
_RANK = [
    *("bm25", "page_bm25", "support", "coverage", "section_coverage", "heading_coverage", "title_coverage", "phrases"),
    *("title_match", "heading_match", "key_match", "page_name", "named"),
    *("changelog", "opening", "length", "depth", "place", "links", "code"),
]
UNFITTED = {"rank": {"legacy": -4.0}}
"""Too few cases meet a deprecated section to fit its weight. This one sends it last, and costs no case its answer."""
STAGES: dict[Profile, dict[str, dict[str, float]]] = {
    "lexical": {"fuse": _FUSE, "rank": dict.fromkeys(_RANK, 1)},
    "vectors": {
        "fuse": _FUSE | {"cosine": 12},
        "rank": dict.fromkeys(_RANK, 1) | {"cosine": 12},
        "rerank": {"ranked": 0.5, "rerank": 0.25},
    },
}
"""The features of each stage of the ranking, with the weights that the fit starts from."""
_WORDS = ["match", "matched", "unmatched", "missing_name", "missing_from_page", "changelog", "brevity", "size"]
SIGNALS: dict[Profile, dict[str, list[str]]] = {
    "lexical": {"right": [*_WORDS, "lead", "consensus"], "covered": [*_WORDS, "terms"]},
    "vectors": {"right": [*_WORDS, "lead", "consensus", "rerank_excess"], "covered": [*_WORDS, "rerank_excess"]},
}
PRECISION: dict[Profile, float] = {"vectors": 0.965, "lexical": 0.95}
"""Above what Quoth promises, since thresholds lose some precision on docs of another kind."""
WRONGLY_DECLINED = 0.018
FOLDS = 3


@dataclass(frozen=True)
class Fitted:
    weights: dict[str, dict[str, float]]
    probes: dict[str, list[float]]

    def rescored(self, row: Row) -> Assessment:
        evidence = row.judged.verdict.evidence
        if not teaches(row):
            return evidence
        probed = {name: bias + np.dot(_state(row), weights) for name, (bias, *weights) in self.probes.items()}
        confidence, covered = chances(self.weights, evidence.signals | probed)
        return replace(evidence, confidence=confidence, covered=covered)


def teaches(row: Row) -> bool:
    return bool(row.judged.found.hits) and row.judged.found.query.english


def _state(row: Row) -> np.ndarray:
    return row.judged.found.hits[0].reading.state


def choices(rows: Sequence[Row], lookups: Mapping[str, Lookup], names: Sequence[str]) -> list[Choice]:
    """Each answerable case twice: once to choose a right page, and once a passage that holds its evidence."""
    found = []
    for row in rows:
        hits = [hit for hit in row.judged.found.hits if hit.features.keys() >= set(names)]
        on_page = [hit.section.page in row.case["pages"] for hit in hits]
        bodies = (lookups[row.corpus].searcher.index.body(hit.passage) for hit in hits)
        holding = [any(span in body for span in row.case.get("evidence", ())) for body in bodies]
        for wanted in (on_page, [a and b for a, b in zip(on_page, holding, strict=True)]):
            if any(wanted):
                found.append(Choice([hit.features for hit in hits], wanted))
    return found


def fit_gate(rows: Sequence[Row], profile: Profile) -> Fitted:
    usable = [row for row in rows if row.case["expect"] != "escalate" and teaches(row)]
    signals = [row.judged.verdict.evidence.signals for row in usable]
    labels = {"right": [row.right for row in usable], "covered": [row.case["expect"] == "answer" for row in usable]}
    fitted = Fitted({}, {})
    for model, names in SIGNALS[profile].items():
        if profile == "lexical":
            fitted.weights[model] = fit_chance(signals, labels[model], names)
        else:
            states = np.array([_state(row) for row in usable], float)
            weights, fitted.probes[f"probe_{model}"] = fit_probe(signals, states, labels[model], names)
            fitted.weights[model] = weights | {f"probe_{model}": 1}
    return fitted


def figures(rows: Sequence[Row], evidence: Sequence[Assessment], bar: Thresholds) -> dict[str, float]:
    follow_up = Settings().gate.follow_up
    actions = np.array([decide(item, bar, follow_up).action for item in evidence])
    quoted, declined = actions == Action.QUOTE, actions == Action.DECLINE
    expect, right = np.array([row.case["expect"] for row in rows]), np.array([row.right for row in rows])
    return {
        "hit@1": right[expect == "answer"].mean(),
        "rate": (quoted & right)[expect == "answer"].mean(),
        "precision": right[quoted].mean() if quoted.any() else 1.0,
        "declined": declined[expect == "decline"].mean(),
        "wrongly declined": declined[expect == "answer"].mean(),
    }


def fit_thresholds(rows: Sequence[Row], evidence: Sequence[Assessment], profile: Profile) -> Thresholds:
    def passing(name: str, holds: Callable[[dict[str, float]], bool]) -> list[float]:
        steps = (step / 100 for step in range(100))
        return [value for value in steps if holds(figures(rows, evidence, replace(base, **{name: value})))]

    base = replace(rows[0].judged.verdict.thresholds, decline=0)
    quote = min(passing("quote", lambda got: got["precision"] >= PRECISION[profile]))
    decline = max(passing("decline", lambda got: got["wrongly declined"] <= WRONGLY_DECLINED))
    return replace(base, quote=quote, decline=decline)


def adapt(lookups: Mapping[str, Lookup]) -> None:
    """Saves the adapter of all the corpora. Each is then searched with one that others gave, as new docs will be."""
    pairs = {name: pairs_of(name, lookup.searcher) for name, lookup in lookups.items()}
    for fold in (list(lookups)[start::FOLDS] for start in range(FOLDS)):
        adapter = fit_adapter([each for name, each in pairs.items() if name not in fold])
        for searcher in (lookups[name].searcher for name in fold):
            searcher.semantic = replace(searcher.semantic, adapter=adapter)
    halves = {name: half.astype(np.float16) for name, half in vars(fit_adapter(list(pairs.values()))).items()}
    np.savez(DATA / "adapter.npz", embedder=searcher.semantic.embedder.digest, **halves)


def ranked_rows(lookups: Mapping[str, Lookup], stage: str) -> list[Row]:
    with nullcontext() if stage == "rerank" else patch.object(Searcher, "_rerank", lambda _, hits, *__: hits):
        return judge_all(lookups, answerable_only=True)


def share(lookups: Mapping[str, Lookup], profile: Profile, ranking: Ranking) -> Ranking:
    """Has every lookup search by `ranking`, and by each later change to it."""
    for lookup in lookups.values():
        lookup.searcher.ranking = {**lookup.searcher.ranking, profile: ranking}
    return ranking


def fit_ranking(lookups: Mapping[str, Lookup], profile: Profile) -> Ranking:
    """Each stage is fitted on what the newly fitted one before it gives."""
    ranking = share(lookups, profile, dict(STAGES[profile]))
    for stage, start in STAGES[profile].items():
        found = choices(ranked_rows(lookups, stage), lookups, list(start))
        ranking[stage] = fit_choice(found, list(start)) | UNFITTED.get(stage, {})
    return ranking


def fit_verdict(lookups: Mapping[str, Lookup], profile: Profile) -> tuple[Fitted, Thresholds]:
    rows = judge_all(lookups)
    taught = [*rows, *under_scopes(rows, lookups), *misdirected(lookups)]
    gates = {name: fit_gate([row for row in taught if row.corpus != name], profile) for name in lookups}
    held_out = [gates[row.corpus].rescored(row) for row in rows]
    bar = fit_thresholds(rows, held_out, profile)
    report(profile, {name: [name] for name in lookups} | {"all": lookups}, rows, held_out, bar)
    return fit_gate(taught, profile), bar


def report(
    profile: Profile,
    groups: Mapping[str, Collection[str]],
    rows: Sequence[Row],
    evidence: Sequence[Assessment],
    bar: Thresholds,
) -> None:
    for name, corpora in groups.items():
        kept = [at for at, row in enumerate(rows) if row.corpus in corpora]
        got = figures([rows[at] for at in kept], [evidence[at] for at in kept], bar)
        print(f"{profile:8}{name:24}", *(f"{key} {value:.3f}" for key, value in got.items()), sep="  ", flush=True)


def save(files: Mapping[str, Any]) -> None:
    for name, content in files.items():
        text = json.dumps(content, indent=None if name == "probes" else 1)
        (DATA / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def main() -> None:
    indexes = {name: index_of(name) for name in CORPORA}
    reranker = next(iter(indexes.values())).manifest.models["reranker"].digest
    files: dict[str, dict[str, Any]] = {"ranking": {}, "gate": {}, "probes": {reranker: {}}}
    for profile in STAGES:
        lookups = {
            name: Lookup(index, Settings(), Strings(), lexical=profile == "lexical") for name, index in indexes.items()
        }
        with remembering():
            if profile == "vectors":
                adapt(lookups)
            files["ranking"][profile] = fit_ranking(lookups, profile)
            fitted, bar = fit_verdict(lookups, profile)
        files["gate"][profile] = fitted.weights | {"thresholds": {"quote": bar.quote, "decline": bar.decline}}
        files["probes"][reranker] |= fitted.probes
    save(files)


if __name__ == "__main__":
    main()
