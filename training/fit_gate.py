"""Refits the shipped ranking and gate: `python -m training.fit_gate`.

It needs Debian's apt-get and dpkg-deb to fetch the corpora, and about 20 minutes on two cores the first time.
It prints what each corpus scores under a gate and thresholds that were fitted on the others.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from quoth.config import Settings
from quoth.gate.lookup import Lookup
from quoth.gate.verdict import Action, Evidence, Thresholds, chance, decide
from quoth.index.search import Hit, Profile
from quoth.resources import DATA
from quoth.strings import Strings
from training.corpora import CORPORA, index_of
from training.fitting import Choice, fit_chance, fit_choice
from training.memo import remembering
from training.rows import Row, judge_all, under_scopes

_FUSE = ["bm25_relative", "page_relative"]
_RANK = ["bm25", "page_bm25", "coverage", "heading_coverage", "phrases", "title_fit", "changelog", "length", "opening"]
_COVERED = ["match", "terms", "missing_name"]
FEATURES: dict[Profile, dict[str, list[str]]] = {
    "lexical": {"fuse": _FUSE, "rank": _RANK, "right": [*_COVERED, "lead"], "covered": _COVERED},
    "vectors": {
        "fuse": [*_FUSE, "cosine"],
        "rank": [*_RANK, "cosine", "rerank"],
        "right": [*_COVERED, "lead"],
        "covered": _COVERED,
    },
}
PRECISION: dict[Profile, float] = {"vectors": 0.92, "lexical": 0.90}
WRONGLY_DECLINED = 0.025


def choices(rows: Sequence[Row], lookups: Mapping[str, Lookup], stage: str) -> list[Choice]:
    """Each answerable case twice: once to choose a right page, and once a passage that holds its evidence."""
    found = []
    for row in rows:
        hits: list[Hit] = [hit for hit in row.judged.found.hits if stage == "fuse" or "coverage" in hit.features]
        on_page = [hit.section.page in row.case["pages"] for hit in hits]
        bodies = (lookups[row.corpus].searcher.index.body(hit.passage) for hit in hits)
        holding = [any(span in body for span in row.case.get("evidence", ())) for body in bodies]
        for wanted in (on_page, [a and b for a, b in zip(on_page, holding, strict=True)]):
            if any(wanted):
                found.append(Choice([hit.features for hit in hits], wanted))
    return found


def fit_gate(rows: Sequence[Row], profile: Profile) -> dict[str, dict[str, float]]:
    usable = [row for row in rows if row.case["expect"] != "escalate" and row.judged.found.hits]
    signals = [row.judged.verdict.evidence.signals for row in usable]
    labels = {"right": [row.right for row in usable], "covered": [row.case["expect"] == "answer" for row in usable]}
    return {model: fit_chance(signals, labels[model], FEATURES[profile][model]) for model in labels}


def rescored(row: Row, gate: Mapping[str, Mapping[str, float]]) -> Evidence:
    evidence = row.judged.verdict.evidence
    confidence, covered = (chance(gate[model], evidence.signals) for model in ("right", "covered"))
    return replace(evidence, confidence=confidence, covered=covered)


def figures(rows: Sequence[Row], evidence: Sequence[Evidence], bar: Thresholds) -> dict[str, float]:
    actions = np.array([decide(item, bar, Settings().gate.follow_up).action for item in evidence])
    quoted, declined = actions == Action.QUOTE, actions == Action.DECLINE
    expect, right = np.array([row.case["expect"] for row in rows]), np.array([row.right for row in rows])
    return {
        "hit@1": right[expect == "answer"].mean(),
        "rate": (quoted & right)[expect == "answer"].mean(),
        "precision": right[quoted].mean() if quoted.any() else 1.0,
        "declined": declined[expect == "decline"].mean(),
        "wrongly declined": declined[expect == "answer"].mean(),
    }


def fit_thresholds(rows: Sequence[Row], evidence: Sequence[Evidence], profile: Profile) -> Thresholds:
    def passing(name: str, holds: Callable[[dict[str, float]], bool]) -> list[float]:
        steps = (step / 100 for step in range(100))
        return [value for value in steps if holds(figures(rows, evidence, replace(base, **{name: value})))]

    base = replace(rows[0].judged.verdict.thresholds, decline=0)
    quote = min(passing("quote", lambda got: got["precision"] >= PRECISION[profile]))
    decline = max(passing("decline", lambda got: got["wrongly declined"] <= WRONGLY_DECLINED))
    return replace(base, quote=quote, decline=decline)


def fit_profile(lookups: Mapping[str, Lookup], profile: Profile) -> tuple[dict[str, Any], dict[str, Any]]:
    """The ranking's weights, and the gate's. Each stage is fitted on what the newly fitted one before it gives."""
    ranking: dict[str, Any] = {"fuse": {"bm25_relative": 3, "page_relative": 1.5}, "rank": {}}
    ranking["fuse"] |= {"cosine": 12} if profile == "vectors" else {}
    for lookup in lookups.values():
        lookup.searcher.ranking = {**lookup.searcher.ranking, profile: ranking}
    for stage in ("fuse", "rank"):
        ranking[stage] = fit_choice(choices(judge_all(lookups), lookups, stage), FEATURES[profile][stage])
    rows = judge_all(lookups)
    taught = [*rows, *under_scopes(rows, lookups)]
    gates = {name: fit_gate([row for row in taught if row.corpus != name], profile) for name in lookups}
    held_out = [rescored(row, gates[row.corpus]) for row in rows]
    bar = fit_thresholds(rows, held_out, profile)
    for name in [*lookups, "all"]:
        kept = [at for at, row in enumerate(rows) if name in (row.corpus, "all")]
        got = figures([rows[at] for at in kept], [held_out[at] for at in kept], bar)
        print(f"{profile:8}{name:11}", *(f"{key} {value:.3f}" for key, value in got.items()), sep="  ", flush=True)
    return ranking, fit_gate(taught, profile) | {"thresholds": {"quote": bar.quote, "decline": bar.decline}}


def main() -> None:
    indexes = {name: index_of(name) for name in CORPORA}
    fitted = {}
    for profile in FEATURES:
        lookups = {
            name: Lookup(index, Settings(), Strings(), lexical=profile == "lexical") for name, index in indexes.items()
        }
        with remembering():
            fitted[profile] = fit_profile(lookups, profile)
    for at, name in enumerate(("ranking.json", "gate.json")):
        weights = {profile: both[at] for profile, both in fitted.items()}
        (DATA / name).write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
