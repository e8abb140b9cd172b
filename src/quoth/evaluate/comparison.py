"""Two set-ups on the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.evaluate.cases import Case
from quoth.evaluate.metrics import METRICS, Metric, costs
from quoth.evaluate.statistics import Difference, paired
from quoth.evaluate.trials import TrialRunner, counted
from quoth.search.index_writer import Progress
from quoth.understand.turn import Turn

COSTS = {
    "ms": Metric("Milliseconds a case", lambda trial: trial.answer.ms, False, False),
    "model_calls": Metric("Model calls a case", lambda trial: trial.answer.model_calls, False, False),
    "tokens": Metric("Tokens a case", lambda trial: trial.answer.tokens, False, False),
}
COMPARED = METRICS | COSTS


@dataclass(frozen=True)
class Comparison:
    differences: dict[str, Difference]
    """From A to B, for each figure that both have."""
    costs: tuple[dict[str, float], dict[str, float]]
    changed: list[str]
    """The cases that ended in another outcome."""


def compare(first: TrialRunner, second: TrialRunner, cases: Sequence[Case], progress: Progress) -> Comparison:
    """Both are warmed up and then asked by turns, so that the machine's load weighs on both alike."""
    for examiner in (first, second):
        examiner.lookup.judge(Turn("How do I get started?"))
    pairs = [(first.put(case), second.put(case)) for case in counted(cases, progress, "Asking both")]
    before, after = zip(*pairs, strict=True)
    differences = {
        name: difference
        for name, figure in COMPARED.items()
        if (difference := paired(list(map(figure.measure, before)), list(map(figure.measure, after))))
    }
    changed = [f"{a.case.name}: {a.outcome} to {b.outcome}" for a, b in pairs if a.outcome is not b.outcome]
    return Comparison(differences, (costs(before), costs(after)), changed)
