"""A whole run of `calibrate`, and what may honestly be said of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from quoth.evaluate.cases import Case, fit_for_fitting
from quoth.evaluate.findings import some
from quoth.evaluate.metrics import METRICS, wrongly_declined
from quoth.evaluate.statistics import Share, flawless_needed
from quoth.evaluate.tables import Rows, percent, share_cells
from quoth.evaluate.thresholds import (
    FOLDS,
    Goal,
    better_as_they_are,
    from_cases,
    from_probes,
    gate_shares,
    probe,
    shortfall,
)
from quoth.evaluate.trials import Trial, TrialRunner
from quoth.gate.calibration import Calibration, basis_of
from quoth.gate.verdict import Thresholds
from quoth.search.index_writer import Progress


@dataclass(frozen=True)
class Calibrated:
    method: Literal["cases", "headings"]
    goal: Goal
    thresholds: Thresholds
    before: dict[str, Share]
    left_out: dict[str, Share]
    """The figures on cases that the thresholds were not fitted to. Empty if there are no cases."""
    account: list[str]
    """How the thresholds were found."""
    flattered: bool = False
    """Whether the quote threshold was kept from a calibration, which may have been fitted to these very cases."""

    def entry(self, examiner: TrialRunner) -> dict[str, Any]:
        basis = basis_of(examiner.lookup.searcher, examiner.profile)
        calibration = Calibration(quote=self.thresholds.quote, decline=self.thresholds.decline, basis=basis)
        return {"method": self.method, "precision": self.goal.precision} | calibration.model_dump()

    @property
    def shown(self) -> bool:
        """Whether the cases prove the precision that was asked for."""
        if self.flattered or not self.left_out:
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
        elif self.flattered:
            yield "The precision is not proven, since the quote threshold may have been fitted to these same cases."
        elif self.shown:
            yield f"On questions like these, precision is at least {low:.1%}, which meets {goal}."
        elif high < self.goal.precision:
            yield f"On questions like these, precision is at most {high:.1%}, which misses {goal}."
        else:
            yield (
                f"These cases are too few to prove {goal} precision: it may be as low as {low:.1%}. Proof takes "
                f"{flawless_needed(self.goal.precision)} quotes if none is wrong, and many more if some are."
            )
        if quotes.value is not None and quotes.value < self.goal.precision:
            yield "Read the wrong quotes in `quoth eval --report FILE`: a right page that a case omits counts as wrong."


def _always_declined(examiner: TrialRunner, trials: Sequence[Trial]) -> list[str]:
    return [trial.case.name for trial in trials if wrongly_declined(examiner.replay(trial, examiner.at(0, 0)))]


def _lost_its_pages(examiner: TrialRunner, case: Case) -> bool:
    """Such a case would count a right quote, or a right decline, as wrong."""
    return case.expect == "answer" and bool(case.pages) and not any(map(examiner.index.page_sections, case.pages))


def calibrate(examiner: TrialRunner, cases: Sequence[Case], goal: Goal, progress: Progress) -> Calibrated:
    usable = [case for case in fit_for_fitting(cases) if not _lost_its_pages(examiner, case)]
    trials = [trial for trial in examiner.run(usable, progress) if trial.adjustable]
    account = []
    if unused := len(cases) - len(trials):
        account.append(
            f"{unused:,} of {len(cases):,} cases say nothing of these thresholds and were not used: starters, "
            "repeats, those whose pages are gone, and questions that are pinned, screened out or in another language."
        )
    before = gate_shares(trials) if trials else {}
    if not (too_few := shortfall(trials)):
        held = better_as_they_are(examiner, trials, goal)
        thresholds, left_out = from_cases(examiner, trials, goal, held)
        account.append(
            f"Fitted to {len(trials):,} cases. For the figures, each of {FOLDS} parts was judged by thresholds "
            "fitted to the others."
        )
        account += [
            f"The {key} threshold stays at {value:g}: it meets the goal on these cases, and the fitted one does worse."
            for key, value in held.items()
        ]
        if not thresholds.decline and (lost := _always_declined(examiner, trials)):
            account.append(
                f"Answerable cases that are declined at any threshold, since nothing matches them: {some(lost)}. They "
                "use up the allowance, so no question is declined on its score. A higher --wrong-declines changes that."
            )
        flattered = "quote" in held and examiner.thresholds.calibrated
        return Calibrated("cases", goal, thresholds, before, gate_shares(left_out), account, flattered)
    whole, masked = probe(examiner, progress)
    thresholds = from_probes(examiner, whole, masked, goal)
    account += [too_few] if cases else []
    account.append(
        f"Fitted to the docs alone: {len(whole)} headings were asked as questions, then again with their page "
        "hidden. That can only make the shipped thresholds more careful."
    )
    after = gate_shares([examiner.replay(trial, thresholds) for trial in trials]) if trials else {}
    return Calibrated("headings", goal, thresholds, before, after, account)
