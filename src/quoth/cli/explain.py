"""`--explain`: what the gate saw, and what it was held against."""

from dataclasses import asdict
from typing import Any

from quoth.answers.lookup import LookupResult
from quoth.answers.templates import label
from quoth.markup.html import escape


def explain_dict(judged: LookupResult) -> dict[str, Any]:
    return {"searched": judged.found.query.whole, "terms": judged.found.worth, **asdict(judged.verdict)}


def explain_markdown(judged: LookupResult) -> str:
    found, verdict = judged.found, judged.verdict
    evidence, bar = verdict.evidence, verdict.thresholds
    needs = {"confidence": bar.quote, "covered": bar.decline, "margin": bar.margin}
    needs |= {"page_coverage": bar.coverage, "substance": bar.thin}
    values = {"confidence": evidence.confidence, "covered": evidence.covered, **evidence.signals}
    names = sorted(values, key=lambda name: name not in needs)
    return "\n".join(
        [
            f"\n**{verdict.action}** ({verdict.reason or 'no doubt'}), for a question of the kind {evidence.kind}.",
            f"The thresholds are {'calibrated' if bar.calibrated else 'provisional'}.",
            f"Searched for: {escape(found.query.whole)}\n",
            "| Signal | Value | Needs |\n| --- | ---: | ---: |",
            *(f"| {name} | {values[name]:.4g} | {needs.get(name, '')} |" for name in names),
            "\n| Section | Score | Share |\n| --- | ---: | ---: |",
            *(f"| {escape(label(hit.section))} | {hit.score:.2f} | {hit.share:.2f} |" for hit in found.sections),
        ]
    )
