"""Fits src/quoth/data/claim_weights.json to the model-labelled answers in claims/development.jsonl."""

import json
from dataclasses import asdict

from measure_judgements import claim_cases
from sklearn.linear_model import LogisticRegression

from quoth.checks.conflicts import find_conflict, find_swaps
from quoth.checks.evidence import Evidence
from quoth.checks.inference import infer
from quoth.checks.statements import claims_in, evidence_in
from quoth.resources import DATA


def main() -> None:
    rows, altered = [], []
    for kind, answer, passages, supported in claim_cases("development"):
        if kind == "false":  # These invent rather than alter, and mix true sentences with false ones.
            continue
        evidence = Evidence(evidence_in(passages), "")
        for claim in claims_in(answer):
            swaps = find_swaps(claim, evidence)
            # The weights only ever see the claims that code has let through.
            if evidence.closest(claim.keys, 1) and not find_conflict(claim, swaps, evidence):
                rows.append(asdict(infer(claim, swaps, evidence, None).signs))
                altered.append(not supported)
    model = LogisticRegression(C=10).fit([list(row.values()) for row in rows], altered)
    weights = {"bias": model.intercept_[0], **dict(zip(rows[0], model.coef_[0], strict=True))}
    text = json.dumps({name: round(float(value), 2) for name, value in weights.items()}, indent=2)
    (DATA / "claim_weights.json").write_text(text + "\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
