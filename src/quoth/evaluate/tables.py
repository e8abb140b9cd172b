"""Figures as rows of text, for the terminal and the report alike. The first row is the header."""

from collections.abc import Sequence

from quoth.evaluate.metrics import GATE_METRICS, METRICS, by_kind, summary
from quoth.evaluate.runner import CaseResult
from quoth.evaluate.statistics import Share
from quoth.gate.verdict import Thresholds

Rows = list[list[str]]


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def share_cells(share: Share) -> list[str]:
    low, high = share.bounds
    return [percent(share.value), f"{share.hits} of {share.total}", f"{low:.1%} to {high:.1%}" if share.total else "-"]


def metric_rows(results: Sequence[CaseResult]) -> Rows:
    rows = [["Figure", "Value", "Cases", "95% interval"]]
    for metric in METRICS.values():
        if not metric.binary and (values := metric.values(results)):
            rows.append([metric.label, f"{metric.mean(results):.3f}", str(len(values)), "-"])
        elif metric.binary and (share := metric.share(results)).total:
            rows.append([metric.label, *share_cells(share)])
    return rows


def kind_rows(results: Sequence[CaseResult]) -> Rows:
    rows = [["Kind", "Cases", "On screen", "Quote rate", "Precision", "Declined", "Wrongly declined", "Hit@5"]]
    for kind, group in by_kind(results).items():
        shares = (METRICS[name].share(group) for name in ("answer_on_screen", *GATE_METRICS, "page_hit@5"))
        rows.append([kind, str(len(group)), *(f"{s.hits}/{s.total}" if s.total else "-" for s in shares)])
    return rows


def totals(results: Sequence[CaseResult], thresholds: Thresholds) -> str:
    counts = summary(results)
    return (
        f"{counts['broken_quotes']} broken quotes, {counts['quoted_instead_of_escalating']} quoted instead of "
        f"escalated. {counts['model_calls']:,} model calls, {counts['tokens']:,} tokens, {counts['median_ms']:g} ms "
        f"at the median. Thresholds: {describe(thresholds)}."
    )


def describe(thresholds: Thresholds) -> str:
    status = "calibrated" if thresholds.calibrated else "provisional"
    return f"quote {thresholds.quote:g}, decline {thresholds.decline:g} ({status})"


def as_text(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
