"""What went wrong in a trial, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.core.answer import Outcome
from quoth.evaluate import metrics
from quoth.evaluate.texts import wording
from quoth.evaluate.trials import Trial

FAULTS: Sequence[tuple[str, metrics.Measure, bool]] = (
    ("Broken quote", lambda trial: trial.verbatim, False),
    ("Wrong quote", metrics.quote_is_right, False),
    ("Wrongly declined", metrics.wrongly_declined, True),
    ("Quote without the evidence", metrics.holds_evidence, False),
    ("Not declined", metrics.rightly_declined, False),
    ("Not quoted", metrics.quoted_rightly, False),
)
"""The worst first: a name, a measure, and the value of it that is a miss."""


@dataclass(frozen=True)
class Miss:
    fault: str
    why: str
    trial: Trial


def misses(trials: Sequence[Trial]) -> list[Miss]:
    named = [(next((name for name, measure, bad in FAULTS if measure(t) is bad), None), t) for t in trials]
    return [Miss(name, explain(trial), trial) for name, _, _ in FAULTS for fault, trial in named if fault == name]


def explain(trial: Trial) -> str:
    if trial.verdict is None:
        return f"It never reached the gate: it was {trial.outcome} ({trial.answer.reason})."
    return " ".join(filter(None, (_labels(trial), _retrieval(trial), _gate(trial))))


def _labels(trial: Trial) -> str:
    if not trial.verbatim:
        return "The quote isn't the docs' own words within the size limit, which is a fault in Quoth."
    if metrics.holds_evidence(trial) is False:
        return "The page is right, but the quote holds none of the evidence."
    if trial.outcome is Outcome.ASKED:
        return f"It asked the reader to choose: {' or '.join(trial.answer.choices)}."
    if trial.outcome is not Outcome.QUOTED:
        return f"It ended as {trial.outcome}."
    labelled = {
        "answer": "which the case doesn't list. If that page answers it too, add it to the case's pages",
        "decline": "but the case says that the docs don't answer it",
    }
    return f"It quoted {trial.page}, {labelled.get(trial.case.expect, 'but the case says that no quote will do')}."


def _retrieval(trial: Trial) -> str:
    if trial.case.expect != "answer" or not trial.case.pages or metrics.quoted_rightly(trial):
        return ""
    rank = metrics.page_rank(trial.case.pages, trial.answer.retrieved)
    if rank is None:
        return "Search found none of its pages. Add a synonym or a pin, or use the reader's words on the page."
    return "Search put the right page first." if rank == 1 else f"Search put the right page at number {rank}."


def _gate(trial: Trial) -> str:
    assert trial.verdict is not None
    evidence, bar, reason = trial.verdict.evidence, trial.verdict.thresholds, trial.answer.reason
    if not evidence.signals:
        return "Nothing in the docs matched it."
    if trial.outcome is Outcome.DECLINED or (trial.case.expect == "decline" and trial.outcome is not Outcome.QUOTED):
        if not evidence.english:
            return "A question that isn't in English is never declined on its score."
        return f"Its chance of being covered was {evidence.covered:g}; below {bar.decline:g} is declined."
    said = wording()["reasons"].get(reason or trial.verdict.reason, "")
    return f"{said} Confidence was {evidence.confidence:g}; a quote needs {bar.quote:g}.".strip()
