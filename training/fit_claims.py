"""Fits src/quoth/data/claim_weights.json to the model-labelled answers in claims/development.jsonl."""

import json
from dataclasses import asdict

from measure_judgements import claim_cases
from sklearn.linear_model import LogisticRegression

from quoth.checks.conflicts import find_absent_value
from quoth.checks.evidence import EvidenceIndex
from quoth.checks.inference import infer
from quoth.checks.statements import claims_in, evidence_in
from quoth.core.resources import DATA


def main() -> None:
    rows, unsupported = [], []
    for _, answer, passages, supported in claim_cases("development"):
        evidence, claims = EvidenceIndex(evidence_in(passages), ""), claims_in(answer)
        # The weights only ever see the claims that code has let through.
        if not claims or any(find_absent_value(claim, evidence) for claim in claims):
            continue
        found = infer(claims, evidence, None)
        # A false answer may have true sentences, so only its least entailed one stands for it.
        for signs in found if supported else [min(found, key=lambda signs: signs.context_entails)]:
            rows.append(asdict(signs))
            unsupported.append(not supported)
    model = LogisticRegression(C=3).fit([list(row.values()) for row in rows], unsupported)
    weights = {"bias": model.intercept_[0], **dict(zip(rows[0], model.coef_[0], strict=True))}
    text = json.dumps({name: round(float(value), 2) for name, value in weights.items()}, indent=2)
    (DATA / "claim_weights.json").write_text(text + "\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
