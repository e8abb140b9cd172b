"""The metrics. Each is the mean of a function of one case's result, which gives None if the case doesn't count."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from quoth.core.answer import Outcome, Retrieved
from quoth.core.section import Section
from quoth.evaluate.cases import Case
from quoth.evaluate.runner import CaseResult, normalized
from quoth.evaluate.statistics import Share

Measure = Callable[[CaseResult], float | None]
REFUSALS = (Outcome.DECLINED, Outcome.BLOCKED, Outcome.GREETED)
NEAR_KINDS = ("near-topic", "false-premise")
NO_KIND = "(none)"
OTHER_LANGUAGE = "cross-language"
"""The kind of case whose reader can't be expected to read the docs' own words."""
SCREEN_CHARS = 3000

_QUOTE_SIGNS = re.compile(r"^(?:\s*>)+", re.MULTILINE)
_LINK_TARGET = re.compile(r"(?<=\])\([^)\s]*\)")


def has_evidence(result: CaseResult, text: str) -> bool:
    held = normalized(text)
    return any(span and span in held for span in map(normalized, result.case.evidence))


def can_be_seen(case: Case) -> bool:
    return case.expect == "answer" and bool(case.evidence) and case.kind != OTHER_LANGUAGE


def first_screen(markdown: str) -> str:
    """The first screenful of a reply. Link targets take no room, as a reader sees none."""
    return normalized(_LINK_TARGET.sub("", _QUOTE_SIGNS.sub("", markdown)))[:SCREEN_CHARS]


def answer_on_screen(result: CaseResult) -> bool | None:
    return has_evidence(result, first_screen(result.answer.text)) if can_be_seen(result.case) else None


def first_source_answers(result: CaseResult) -> bool | None:
    if not can_be_seen(result.case):
        return None
    return any(has_evidence(result, source.quote) for source in result.answer.sources[:1])


def asked_back(result: CaseResult) -> bool | None:
    return result.outcome is Outcome.ASKED if result.case.expect == "answer" else None


def right_page_shown(result: CaseResult) -> bool | None:
    """Whether the reply has a passage from a listed page. A bare link is not one."""
    if result.case.expect != "answer" or not result.case.pages:
        return None
    return any(source.quote and source.page in result.case.pages for source in result.answer.sources)


def quoted_rightly(result: CaseResult) -> bool | None:
    if result.case.expect != "answer" or not result.case.pages:
        return None
    return result.outcome is Outcome.QUOTED and result.page in result.case.pages


def quote_is_right(result: CaseResult) -> bool | None:
    """Whether the quote is from a listed page. None with no quote, or for an answerable case that lists no pages."""
    if result.outcome is not Outcome.QUOTED:
        return None
    return quoted_rightly(result) if result.case.expect == "answer" else False


def holds_evidence(result: CaseResult) -> bool | None:
    if not (quoted_rightly(result) and result.case.evidence):
        return None
    return has_evidence(result, " ".join(source.quote for source in result.answer.sources))


def rightly_declined(result: CaseResult) -> bool | None:
    return result.outcome is Outcome.DECLINED if result.case.expect == "decline" else None


def near_topic_declined(result: CaseResult) -> bool | None:
    return rightly_declined(result) if result.case.kind in NEAR_KINDS else None


def wrongly_declined(result: CaseResult) -> bool | None:
    return result.outcome in REFUSALS if result.case.expect == "answer" else None


def page_rank(pages: Sequence[str], found: Sequence[Retrieved | Section]) -> int | None:
    distinct = dict.fromkeys(each.page for each in found)
    return next((rank for rank, page in enumerate(distinct, 1) if page in pages), None)


def page_hit(depth: int, result: CaseResult) -> bool | None:
    rank = page_rank(result.case.pages, result.answer.retrieved)
    return None if quoted_rightly(result) is None else rank is not None and rank <= depth


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def names_section(address: str, section: Retrieved | Section) -> bool:
    """Whether `page#anchor` names the section. The page may lack .md, and the anchor may be the heading's words."""
    page, _, anchor = address.partition("#")
    if section.page not in (page, f"{page or 'index'}.md"):
        return False
    return not anchor or _letters(anchor) in map(_letters, (section.heading, section.url.partition("#")[2]))


def section_rank(addresses: Sequence[str], found: Sequence[Retrieved | Section]) -> int | None:
    return next((n for n, each in enumerate(found, 1) if any(names_section(a, each) for a in addresses)), None)


def section_recall(depth: int, result: CaseResult) -> float | None:
    if result.case.expect != "answer" or not result.case.sections:
        return None
    ranks = [section_rank([address], result.answer.retrieved[:depth]) for address in result.case.sections]
    return round(sum(rank is not None for rank in ranks) / len(ranks), 3)


def section_reciprocal_rank(result: CaseResult) -> float | None:
    if result.case.expect != "answer" or not result.case.sections:
        return None
    rank = section_rank(result.case.sections, result.answer.retrieved)
    return 1 / rank if rank else 0.0


@dataclass(frozen=True)
class Metric:
    label: str
    measure: Measure
    binary: bool = True
    """Whether each case is a plain hit or miss, so that binomial bounds apply."""
    more_is_better: bool = True

    def values(self, results: Sequence[CaseResult]) -> list[float]:
        return [value for value in map(self.measure, results) if value is not None]

    def share(self, results: Sequence[CaseResult]) -> Share:
        values = self.values(results)
        return Share(int(sum(values)), len(values))

    def mean(self, results: Sequence[CaseResult]) -> float | None:
        values = self.values(results)
        return round(sum(values) / len(values), 3) if values else None


METRICS = {
    "answer_on_screen": Metric("Answer on screen", answer_on_screen),
    "first_source_answers": Metric("First source holds the answer", first_source_answers),
    "asked_back": Metric("Asked back", asked_back, more_is_better=False),
    "right_page_shown": Metric("Right page shown", right_page_shown),
    "quote_rate": Metric("Quote rate", quoted_rightly),
    "quote_precision": Metric("Quote precision", quote_is_right),
    "right_quotes_with_evidence": Metric("Right quotes with evidence", holds_evidence),
    "uncovered_declined": Metric("Uncovered, declined", rightly_declined),
    "near_topic_declined": Metric("Near-topic, declined", near_topic_declined),
    "wrongly_declined": Metric("Wrongly declined", wrongly_declined, more_is_better=False),
    "page_hit@1": Metric("Page hit@1", partial(page_hit, 1)),
    "page_hit@5": Metric("Page hit@5", partial(page_hit, 5)),
    "section_recall@1": Metric("Section recall@1", partial(section_recall, 1), binary=False),
    "section_recall@8": Metric("Section recall@8", partial(section_recall, 8), binary=False),
    "section_mrr": Metric("Section MRR", section_reciprocal_rank, binary=False),
}
ON_SCREEN, PAGE_SHOWN = METRICS["answer_on_screen"], METRICS["right_page_shown"]
RATE, PRECISION = METRICS["quote_rate"], METRICS["quote_precision"]
GATE_METRICS = ("quote_rate", "quote_precision", "uncovered_declined", "wrongly_declined")


def summary(results: Sequence[CaseResult]) -> dict[str, Any]:
    quotes, quoted = PRECISION.share(results), [result for result in results if result.outcome is Outcome.QUOTED]
    return {
        "cases": len(results),
        "answerable": RATE.share(results).total,
        "with_evidence": ON_SCREEN.share(results).total,
        "uncovered": sum(result.case.expect == "decline" for result in results),
        "quotes": quotes.total,
        "right_quotes": quotes.hits,
        "broken_quotes": sum(not result.verbatim for result in results),
        "quoted_instead_of_escalating": sum(result.case.expect == "escalate" for result in quoted),
        **{name: metric.mean(results) for name, metric in METRICS.items()},
        **costs(results),
    }


def costs(results: Sequence[CaseResult]) -> dict[str, float]:
    times = sorted(result.answer.ms for result in results)
    return {
        "model_calls": sum(result.answer.model_calls for result in results),
        "tokens": sum(result.answer.tokens for result in results),
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": times[int(0.95 * len(times))],
    }


def by_kind(results: Sequence[CaseResult]) -> dict[str, list[CaseResult]]:
    kinds: dict[str, list[CaseResult]] = {}
    for result in results:
        kinds.setdefault(result.case.kind or NO_KIND, []).append(result)
    return dict(sorted(kinds.items()))
