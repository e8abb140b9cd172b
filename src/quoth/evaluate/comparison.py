"""`quoth bench`: compares two set-ups on the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.evaluate.cases import Case
from quoth.evaluate.metrics import METRICS, Metric, costs
from quoth.evaluate.runner import CaseRunner, with_progress
from quoth.evaluate.statistics import Difference, paired
from quoth.evaluate.tables import Rows
from quoth.search.index_writer import Progress
from quoth.understand.turn import Turn

COSTS = {
    "ms": Metric("Milliseconds a case", lambda result: result.answer.ms, False, False),
    "model_calls": Metric("Model calls a case", lambda result: result.answer.model_calls, False, False),
    "tokens": Metric("Tokens a case", lambda result: result.answer.tokens, False, False),
}
COMPARED = METRICS | COSTS


@dataclass(frozen=True)
class Comparison:
    differences: dict[str, Difference]
    """From A to B, for each figure that both have."""
    costs: tuple[dict[str, float], dict[str, float]]
    changed: list[str]
    """The cases that ended in another outcome."""


def compare(first: CaseRunner, second: CaseRunner, cases: Sequence[Case], progress: Progress) -> Comparison:
    """Runs each case on both. They are warmed up and alternate, so that the machine's load weighs on both alike."""
    for runner in (first, second):
        runner.lookup.judge(Turn("How do I get started?"))
    pairs = [(first.run_case(case), second.run_case(case)) for case in with_progress(cases, progress, "Asking both")]
    before, after = zip(*pairs, strict=True)
    differences = {
        name: difference
        for name, metric in COMPARED.items()
        if (difference := paired(list(map(metric.measure, before)), list(map(metric.measure, after))))
    }
    changed = [f"{a.case.name}: {a.outcome} to {b.outcome}" for a, b in pairs if a.outcome is not b.outcome]
    return Comparison(differences, (costs(before), costs(after)), changed)


def comparison_rows(comparison: Comparison) -> Rows:
    rows = [["Figure", "A", "B", "B - A", "95% interval", "B is"]]
    for name, found in comparison.differences.items():
        metric = COMPARED[name]
        form = ".1%" if metric.binary else ",.2f" if name in COSTS else ".3f"
        verdict = "better" if (found.change > 0) == metric.more_is_better else "worse"
        numbers = [f"{found.before:{form}}", f"{found.after:{form}}", f"{found.change:+{form}}"]
        interval = f"{found.low:+{form}} to {found.high:+{form}}"
        doubt = "not clear" if found.low or found.high else "the same"
        rows.append([metric.label, *numbers, interval, verdict if found.clear else doubt])
    for name, label in (("median_ms", "Median ms"), ("p95_ms", "95th percentile ms")):
        first, second = (side[name] for side in comparison.costs)
        rows.append([label, f"{first:,.1f}", f"{second:,.1f}", f"{second - first:+,.1f}", "-", "-"])
    return rows
