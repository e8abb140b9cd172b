"""The figures. Each is a mean over cases, so each is a function of one trial: None if it doesn't count."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from quoth.core.answer import Outcome, Retrieved
from quoth.core.section import Section
from quoth.evaluate.statistics import Share
from quoth.evaluate.trials import Trial, flat

Measure = Callable[[Trial], float | None]
REFUSALS = (Outcome.DECLINED, Outcome.BLOCKED, Outcome.GREETED)
NEAR_KINDS = ("near-topic", "false-premise")
NO_KIND = "(none)"


def quoted_rightly(trial: Trial) -> bool | None:
    if trial.case.expect != "answer" or not trial.case.pages:
        return None
    return trial.outcome is Outcome.QUOTED and trial.page in trial.case.pages


def quote_is_right(trial: Trial) -> bool | None:
    """A quote for an answerable case that lists no pages can't be judged."""
    if trial.outcome is not Outcome.QUOTED:
        return None
    return quoted_rightly(trial) if trial.case.expect == "answer" else False


def holds_evidence(trial: Trial) -> bool | None:
    if not (quoted_rightly(trial) and trial.case.evidence):
        return None
    quotes = flat(" ".join(source.quote for source in trial.answer.sources))
    return any(flat(span) in quotes for span in trial.case.evidence)


def rightly_declined(trial: Trial) -> bool | None:
    return trial.outcome is Outcome.DECLINED if trial.case.expect == "decline" else None


def near_topic_declined(trial: Trial) -> bool | None:
    return rightly_declined(trial) if trial.case.kind in NEAR_KINDS else None


def wrongly_declined(trial: Trial) -> bool | None:
    return trial.outcome in REFUSALS if trial.case.expect == "answer" else None


def page_rank(pages: Sequence[str], found: Sequence[Retrieved | Section]) -> int | None:
    distinct = dict.fromkeys(each.page for each in found)
    return next((rank for rank, page in enumerate(distinct, 1) if page in pages), None)


def page_hit(depth: int) -> Measure:
    def measure(trial: Trial) -> bool | None:
        rank = page_rank(trial.case.pages, trial.answer.retrieved)
        return None if quoted_rightly(trial) is None else rank is not None and rank <= depth

    return measure


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def names_section(address: str, section: Retrieved | Section) -> bool:
    """`page#anchor`, where the page may lack its .md and the anchor may be the heading, however punctuated."""
    page, _, anchor = address.partition("#")
    if section.page not in (page, f"{page or 'index'}.md"):
        return False
    return not anchor or _letters(anchor) in map(_letters, (section.heading, section.url.partition("#")[2]))


def section_rank(addresses: Sequence[str], found: Sequence[Retrieved | Section]) -> int | None:
    return next((n for n, each in enumerate(found, 1) if any(names_section(a, each) for a in addresses)), None)


def section_recall(depth: int) -> Measure:
    def measure(trial: Trial) -> float | None:
        if trial.case.expect != "answer" or not trial.case.sections:
            return None
        ranks = [section_rank([address], trial.answer.retrieved[:depth]) for address in trial.case.sections]
        return round(sum(rank is not None for rank in ranks) / len(ranks), 3)

    return measure


def section_reciprocal_rank(trial: Trial) -> float | None:
    if trial.case.expect != "answer" or not trial.case.sections:
        return None
    rank = section_rank(trial.case.sections, trial.answer.retrieved)
    return 1 / rank if rank else 0.0


@dataclass(frozen=True)
class Metric:
    label: str
    measure: Measure
    binary: bool = True
    """Whether each case is a plain hit or miss, so that binomial bounds apply."""
    more_is_better: bool = True

    def values(self, trials: Sequence[Trial]) -> list[float]:
        return [value for value in map(self.measure, trials) if value is not None]

    def share(self, trials: Sequence[Trial]) -> Share:
        values = self.values(trials)
        return Share(int(sum(values)), len(values))

    def mean(self, trials: Sequence[Trial]) -> float | None:
        values = self.values(trials)
        return round(sum(values) / len(values), 3) if values else None


METRICS = {
    "quote_rate": Metric("Quote rate", quoted_rightly),
    "quote_precision": Metric("Quote precision", quote_is_right),
    "right_quotes_with_evidence": Metric("Right quotes with evidence", holds_evidence),
    "uncovered_declined": Metric("Uncovered, declined", rightly_declined),
    "near_topic_declined": Metric("Near-topic, declined", near_topic_declined),
    "wrongly_declined": Metric("Wrongly declined", wrongly_declined, more_is_better=False),
    "page_hit@1": Metric("Page hit@1", page_hit(1)),
    "page_hit@5": Metric("Page hit@5", page_hit(5)),
    "section_recall@1": Metric("Section recall@1", section_recall(1), binary=False),
    "section_recall@8": Metric("Section recall@8", section_recall(8), binary=False),
    "section_mrr": Metric("Section MRR", section_reciprocal_rank, binary=False),
}
RATE, PRECISION = METRICS["quote_rate"], METRICS["quote_precision"]
GATE_FIGURES = ("quote_rate", "quote_precision", "uncovered_declined", "wrongly_declined")


def summary(trials: Sequence[Trial]) -> dict[str, Any]:
    quotes = PRECISION.share(trials)
    return {
        "cases": len(trials),
        "answerable": RATE.share(trials).total,
        "uncovered": sum(trial.case.expect == "decline" for trial in trials),
        "quotes": quotes.total,
        "right_quotes": quotes.hits,
        "broken_quotes": sum(not trial.verbatim for trial in trials),
        "quoted_instead_of_escalating": sum(t.case.expect == "escalate" for t in trials if t.outcome is Outcome.QUOTED),
        **{name: figure.mean(trials) for name, figure in METRICS.items()},
        **costs(trials),
    }


def costs(trials: Sequence[Trial]) -> dict[str, float]:
    times = sorted(trial.answer.ms for trial in trials)
    return {
        "model_calls": sum(trial.answer.model_calls for trial in trials),
        "tokens": sum(trial.answer.tokens for trial in trials),
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": times[int(0.95 * len(times))],
    }


def by_kind(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    kinds: dict[str, list[Trial]] = {}
    for trial in trials:
        kinds.setdefault(trial.case.kind or NO_KIND, []).append(trial)
    return dict(sorted(kinds.items()))
