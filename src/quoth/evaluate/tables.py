"""Figures as rows of text, for the terminal and the report alike. The first row is the header."""

from collections.abc import Sequence

from quoth.evaluate.comparison import COMPARED, COSTS, Comparison
from quoth.evaluate.metrics import GATE_FIGURES, METRICS, by_kind, summary
from quoth.evaluate.statistics import Share
from quoth.evaluate.trials import Trial
from quoth.gate.verdict import Thresholds

Rows = list[list[str]]


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def share_cells(share: Share) -> list[str]:
    low, high = share.bounds
    return [percent(share.value), f"{share.hits} of {share.total}", f"{low:.1%} to {high:.1%}" if share.total else "-"]


def figure_rows(trials: Sequence[Trial]) -> Rows:
    rows = [["Figure", "Value", "Cases", "95% interval"]]
    for figure in METRICS.values():
        if not figure.binary and (values := figure.values(trials)):
            rows.append([figure.label, f"{figure.mean(trials):.3f}", str(len(values)), "-"])
        elif figure.binary and (share := figure.share(trials)).total:
            rows.append([figure.label, *share_cells(share)])
    return rows


def kind_rows(trials: Sequence[Trial]) -> Rows:
    rows = [["Kind", "Cases", "Quote rate", "Precision", "Declined", "Wrongly declined", "Hit@5"]]
    for kind, some in by_kind(trials).items():
        shares = (METRICS[name].share(some) for name in (*GATE_FIGURES, "page_hit@5"))
        rows.append([kind, str(len(some)), *(f"{s.hits}/{s.total}" if s.total else "-" for s in shares)])
    return rows


def footing(trials: Sequence[Trial], thresholds: Thresholds) -> str:
    counts = summary(trials)
    return (
        f"{counts['broken_quotes']} broken quotes, {counts['quoted_instead_of_escalating']} quoted instead of "
        f"escalated. {counts['model_calls']:,} model calls, {counts['tokens']:,} tokens, {counts['median_ms']:g} ms "
        f"at the median. Thresholds: quote {thresholds.quote:g}, decline {thresholds.decline:g} "
        f"({'calibrated' if thresholds.calibrated else 'provisional'})."
    )


def comparison_rows(comparison: Comparison) -> Rows:
    rows = [["Figure", "A", "B", "B - A", "95% interval", "B is"]]
    for name, found in comparison.differences.items():
        figure = COMPARED[name]
        form = ".1%" if figure.binary else ",.2f" if name in COSTS else ".3f"
        verdict = "better" if (found.change > 0) == figure.more_is_better else "worse"
        numbers = [f"{found.before:{form}}", f"{found.after:{form}}", f"{found.change:+{form}}"]
        interval = f"{found.low:+{form}} to {found.high:+{form}}"
        doubt = "not clear" if found.low or found.high else "the same"
        rows.append([figure.label, *numbers, interval, verdict if found.clear else doubt])
    for name, label in (("median_ms", "Median ms"), ("p95_ms", "95th percentile ms")):
        first, second = (side[name] for side in comparison.costs)
        rows.append([label, f"{first:,.1f}", f"{second:,.1f}", f"{second - first:+,.1f}", "-", "-"])
    return rows


def as_text(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
