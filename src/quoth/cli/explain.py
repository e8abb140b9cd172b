"""`--explain`: what the gate saw, and what it was held against."""

from dataclasses import asdict, dataclass
from typing import Any

from quoth.answers.lookup import LookupResult
from quoth.answers.templates import label
from quoth.assistant import Assistant
from quoth.core.turn import AskRequest
from quoth.markup.html import escape
from quoth.understand.admission import admit


@dataclass(frozen=True)
class Explanation:
    judged: LookupResult

    def to_dict(self) -> dict[str, Any]:
        query = self.judged.found.query
        return {"searched": query.whole, "terms": self.judged.found.worth, **asdict(self.judged.verdict)}

    def to_markdown(self) -> str:
        found, verdict = self.judged.found, self.judged.verdict
        evidence, bar = verdict.evidence, verdict.thresholds
        held = {"confidence": bar.quote, "covered": bar.decline, "margin": bar.margin}
        held |= {"page_coverage": bar.coverage, "substance": bar.thin}
        values = {"confidence": evidence.confidence, "covered": evidence.covered, **evidence.signals}
        names = sorted(values, key=lambda name: name not in held)
        return "\n".join(
            [
                f"\n**{verdict.action}** ({verdict.reason or 'no doubt'}), for a question of the kind {evidence.kind}.",
                f"The thresholds are {'calibrated' if bar.calibrated else 'provisional'}.",
                f"Searched for: {escape(found.query.whole)}\n",
                "| Signal | Value | Needs |\n| --- | ---: | ---: |",
                *(f"| {name} | {values[name]:.4g} | {held.get(name, '')} |" for name in names),
                "\n| Section | Score | Share |\n| --- | ---: | ---: |",
                *(f"| {escape(label(hit.section))} | {hit.score:.2f} | {hit.share:.2f} |" for hit in found.sections),
            ]
        )


def explanation(assistant: Assistant, ask: AskRequest) -> Explanation:
    return Explanation(assistant.lookup.judge(admit(ask, assistant.strings)))
