"""Error analysis: which cases failed, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.core.answer import Outcome
from quoth.core.resources import load_toml
from quoth.evaluate import metrics
from quoth.evaluate.runner import CaseResult

FAULTS: Sequence[tuple[str, metrics.Measure, bool]] = (
    ("Broken quote", lambda result: result.verbatim, False),
    ("Wrong quote", metrics.quote_is_right, False),
    ("Wrongly declined", metrics.wrongly_declined, True),
    ("Quote without the evidence", metrics.holds_evidence, False),
    ("Answer not on screen", metrics.answer_on_screen, False),
    ("Not declined", metrics.rightly_declined, False),
    ("Not quoted", metrics.quoted_rightly, False),
)
"""The worst first: a name, a measure, and the value of it that is a failure."""


@dataclass(frozen=True)
class FailedCase:
    fault: str
    why: str
    result: CaseResult


def failed_cases(results: Sequence[CaseResult]) -> list[FailedCase]:
    """The cases that failed, each under its worst fault, the worst first."""
    worst = [(next((name for name, measure, bad in FAULTS if measure(r) is bad), None), r) for r in results]
    return [FailedCase(name, explain(r), r) for name, _, _ in FAULTS for fault, r in worst if fault == name]


def explain(result: CaseResult) -> str:
    if result.verdict is None:
        return f"It never reached the gate: it was {result.outcome} ({result.answer.reason})."
    return " ".join(filter(None, (_labels(result), _screen(result), _retrieval(result), _gate(result))))


def _labels(result: CaseResult) -> str:
    if not result.verbatim:
        return "The quote isn't the docs' own words within the size limit, which is a fault in Quoth."
    if metrics.holds_evidence(result) is False:
        return "The page is right, but the quote holds none of the evidence."
    if result.outcome is Outcome.ASKED:
        return f"It asked the reader to choose: {' or '.join(result.answer.choices)}."
    if result.outcome is not Outcome.QUOTED:
        return f"It ended as {result.outcome}."
    labelled = {
        "answer": "which the case doesn't list. If that page answers it too, add it to the case's pages",
        "decline": "but the case says that the docs don't answer it",
    }
    return f"It quoted {result.page}, {labelled.get(result.case.expect, 'but the case says that no quote will do')}."


def _screen(result: CaseResult) -> str:
    if metrics.answer_on_screen(result) is not False or metrics.holds_evidence(result) is False:
        return ""
    if result.outcome is Outcome.WRITTEN:
        return "The model's answer doesn't hold the evidence word for word. Read it to judge it."
    if any(metrics.has_evidence(result, source.quote) for source in result.answer.sources):
        return f"A source holds the evidence, but the reply's first {metrics.SCREEN_CHARS:,} characters don't."
    return "The answer wasn't on screen."


def _retrieval(result: CaseResult) -> str:
    if metrics.quoted_rightly(result) is not False:
        return ""
    rank = metrics.page_rank(result.case.pages, result.answer.retrieved)
    if rank is None:
        return "Search found none of its pages. Add a synonym or a pin, or use the reader's words on the page."
    return "Search put the right page first." if rank == 1 else f"Search put the right page at number {rank}."


def _gate(result: CaseResult) -> str:
    assert result.verdict is not None
    evidence, thresholds, reason = result.verdict.evidence, result.verdict.thresholds, result.answer.reason
    if not evidence.signals:
        return "Nothing in the docs matched it."
    if result.outcome is Outcome.DECLINED or (result.case.expect == "decline" and result.outcome is not Outcome.QUOTED):
        if not evidence.english:
            return "A question that isn't in English is never declined on its score."
        return f"Its chance of being covered was {evidence.covered:g}; below {thresholds.decline:g} is declined."
    why = load_toml("evaluate/wording.toml")["reasons"].get(reason or result.verdict.reason, "")
    return f"{why} Confidence was {evidence.confidence:g}; a quote needs {thresholds.quote:g}.".strip()
