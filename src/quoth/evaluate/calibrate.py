"""`quoth calibrate`: fits the thresholds, and says what the cases prove about them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from quoth.core.listing import first_few
from quoth.evaluate.cases import Case, distinct_cases
from quoth.evaluate.metrics import METRICS, PRECISION, RATE, wrongly_declined
from quoth.evaluate.rehearsed import MODEL_LABELLED, unrehearsed_cases
from quoth.evaluate.runner import CaseResult, CaseRunner
from quoth.evaluate.statistics import Share, min_flawless_sample
from quoth.evaluate.tables import Rows, percent, share_cells
from quoth.evaluate.thresholds import (
    FOLDS,
    Goal,
    ask_masked,
    from_cases,
    from_model_labels,
    from_probes,
    gate_shares,
    probe,
    thresholds_to_keep,
    why_too_few,
)
from quoth.gate.calibration import Calibration, basis_of
from quoth.gate.verdict import Thresholds
from quoth.search.index_writer import Progress

Method = Literal["cases", "model-labelled", "headings"]
"""What thresholds are fitted to, from the most telling to the least."""
MOST_HELD_OUT = 400
MOST_UNANSWERED = 200


@dataclass(frozen=True)
class CalibrationResult:
    method: Method
    goal: Goal
    thresholds: Thresholds
    before: dict[str, Share]
    left_out: dict[str, Share]
    """The figures on cases that the thresholds were not fitted to. Empty if there are no cases."""
    notes: list[str]
    """How the thresholds were found."""
    overfitted: bool = False
    """Whether the quote threshold was kept from a calibration, which may have been fitted to these very cases."""
    model_labelled: dict[str, int] = field(default_factory=dict)
    """How many `held_out` and `unanswered` questions the thresholds were fitted to, if any."""

    def is_weaker_than(self, method: object) -> bool:
        methods = get_args(Method)
        return method in methods[: methods.index(self.method)]

    def entry(self, runner: CaseRunner) -> dict[str, Any]:
        basis = basis_of(runner.lookup.searcher, runner.profile)
        calibration = Calibration(quote=self.thresholds.quote, decline=self.thresholds.decline, basis=basis)
        used = {"model_labelled": self.model_labelled} if self.model_labelled else {}
        return {"method": self.method, "precision": self.goal.precision} | used | calibration.model_dump()

    @property
    def proven(self) -> bool:
        """Whether the cases prove the precision that was asked for."""
        if self.overfitted or not self.left_out:
            return False
        return self.left_out["quote_precision"].bounds[0] >= self.goal.precision

    def rows(self) -> Rows:
        return [
            ["Figure", "Before", "Now", "Cases", "95% interval"],
            *([METRICS[n].label, percent(self.before[n].value), *share_cells(s)] for n, s in self.left_out.items()),
        ]

    def conclusions(self) -> Iterator[str]:
        goal, quotes = f"{self.goal.precision * 100:g}%", self.left_out.get("quote_precision", Share(0, 0))
        low, high = quotes.bounds
        if self.thresholds.quote == 1:
            yield f"No threshold gave {goal} precision, so next to nothing will be quoted. Try a lower --precision."
        if not quotes.total:
            yield "The precision is not measured: that takes cases in readers' own words, some of which get a quote."
        elif self.overfitted:
            yield "The precision is not proven, since the quote threshold may have been fitted to these same cases."
        elif self.proven:
            yield f"On questions like these, precision is at least {low:.1%}, which meets {goal}."
        elif high < self.goal.precision:
            yield f"On questions like these, precision is at most {high:.1%}, which misses {goal}."
        else:
            yield (
                f"These cases are too few to prove {goal} precision: it may be as low as {low:.1%}. Proof takes "
                f"{min_flawless_sample(self.goal.precision)} quotes if none is wrong, and many more if some are."
            )
        if quotes.value is not None and quotes.value < self.goal.precision:
            yield "Read the wrong quotes in `quoth eval --report FILE`: a right page that a case omits counts as wrong."


def calibrate(
    runner: CaseRunner,
    cases: Sequence[Case],
    goal: Goal,
    progress: Progress,
    model_labelled: Callable[[], Sequence[Case]] = list,
) -> CalibrationResult:
    """Fits the thresholds to the first that has enough: the cases, the model-labelled cases, the docs' headings."""
    usable = [case for case in distinct_cases(cases) if not case.lost_its_pages(runner.index)]
    results = [result for result in runner.run(unrehearsed_cases(runner.index, usable), progress) if result.adjustable]
    notes = []
    if unused := len(cases) - len(results):
        notes.append(
            f"{unused:,} of {len(cases):,} cases say nothing of these thresholds and were not used: starters, "
            "repeats, those whose pages are gone, and questions that are rehearsed, pinned, screened out or in "
            "another language."
        )
    before = gate_shares(results) if results else {}
    if not (too_few := why_too_few(results)):
        kept = thresholds_to_keep(runner, results, goal)
        thresholds, left_out = from_cases(runner, results, goal, kept)
        notes.append(
            f"Fitted to {len(results):,} cases. For the figures, each of {FOLDS} parts was judged by thresholds "
            "fitted to the others."
        )
        notes += [
            f"The {key} threshold stays at {value:g}: it meets the goal on these cases, and the fitted one does worse."
            for key, value in kept.items()
        ]
        lost = [each.case.name for each in results if wrongly_declined(runner.replay(each, runner.at(0, 0)))]
        if lost and not thresholds.decline:
            notes.append(
                f"Answerable cases that are declined at any threshold, since nothing matches them: {first_few(lost)}. "
                "They use up the allowance, so no question is declined on its score. "
                "A higher --wrong-declines changes that."
            )
        overfitted = "quote" in kept and runner.thresholds.calibrated
        return CalibrationResult("cases", goal, thresholds, before, gate_shares(left_out), notes, overfitted)
    notes += [too_few] if cases else []
    fitted = _without_cases(runner, model_labelled(), goal, progress)
    after = gate_shares([runner.replay(result, fitted.thresholds) for result in results]) if results else {}
    return replace(fitted, before=before, left_out=after, notes=[*notes, *fitted.notes])


def _without_cases(runner: CaseRunner, labelled: Sequence[Case], goal: Goal, progress: Progress) -> CalibrationResult:
    held_out = [case for case in labelled if case.expect == "answer"][:MOST_HELD_OUT]
    unanswered = [case for case in labelled if case.expect != "answer"][:MOST_UNANSWERED]
    results = [result for result in runner.run([*held_out, *unanswered], progress) if result.adjustable]
    if not (too_few := why_too_few(results, f"{MODEL_LABELLED} questions")):
        return _from_model_labels(runner, results, goal, progress)
    visible, masked = probe(runner, progress)
    notes = [too_few] if labelled else []
    notes.append(
        f"Fitted to the docs alone: {len(visible)} headings were asked as questions, then again with their page "
        "hidden. That can only make the shipped thresholds more careful."
    )
    return CalibrationResult("headings", goal, from_probes(runner, visible, masked, goal), {}, {}, notes)


def _from_model_labels(
    runner: CaseRunner, results: Sequence[CaseResult], goal: Goal, progress: Progress
) -> CalibrationResult:
    masked = ask_masked(runner, [result.case for result in results], progress)
    thresholds = from_model_labels(runner, results, masked, goal)
    replayed = [runner.replay(result, thresholds) for result in results]
    rate, quotes = RATE.share(replayed), PRECISION.share(replayed)
    used = {"held_out": rate.total, "unanswered": len(results) - rate.total}
    notes = [
        f"Fitted to {len(results):,} {MODEL_LABELLED} questions: {used['held_out']:,} held out and "
        f"{used['unanswered']:,} unanswered. {len(masked):,} were asked again with their page hidden.",
        f"They got {quotes.total:,} quotes, {quotes.hits:,} of them right. A model's questions are easier than "
        "people's, so they can only make the shipped thresholds more careful.",
    ]
    return CalibrationResult("model-labelled", goal, thresholds, {}, {}, notes, model_labelled=used)
