"""Choosing the quote and decline thresholds, from cases, from model-labelled questions or from the docs alone."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np

from quoth.core.errors import QuothError
from quoth.core.resources import load_json
from quoth.evaluate.cases import Case
from quoth.evaluate.headings import heading_probes
from quoth.evaluate.metrics import GATE_METRICS, METRICS, RATE, quote_is_right, wrongly_declined
from quoth.evaluate.runner import CaseResult, CaseRunner, with_progress
from quoth.evaluate.statistics import Share, lower_bound
from quoth.gate.calibration import find_calibration
from quoth.gate.verdict import Action, Assessment, Thresholds, Verdict, decide
from quoth.search.index_writer import Progress

FOLDS = 10
FEWEST_ANSWERABLE = 40
FEWEST_OTHERS = 10
PROBES = 120
FEWEST_PROBES = 10
MASKED_LEEWAY = 2.5
"""A question whose page is hidden is often answered by another, so this many quotes count as one wrong one."""
MOST_DECLINE = 0.5
"""A question that the docs more likely cover than not is never declined."""
STEPS = 10_000
"""The gate's scores are rounded to whole steps."""


@dataclass(frozen=True)
class Goal:
    """The share of quotes that must be right, and of answerable questions that may be declined."""

    precision: float
    wrong_declines: float


def shipped_thresholds(runner: CaseRunner) -> Thresholds:
    thresholds = load_json("gate.json")[runner.profile]["thresholds"]
    return runner.at(thresholds["quote"], thresholds["decline"])


def current_thresholds(runner: CaseRunner) -> Thresholds:
    """The thresholds that a new calibration takes the place of."""
    calibration, _ = find_calibration(runner.lookup.searcher, runner.profile)
    return runner.at(calibration.quote, calibration.decline) if calibration else shipped_thresholds(runner)


def why_too_few(results: Sequence[CaseResult], what: str = "cases") -> str:
    """Why thresholds can't be fitted to these. Empty if they can."""
    answerable = RATE.share(results).total
    others = sum(result.case.expect != "answer" for result in results)
    if answerable >= FEWEST_ANSWERABLE and others >= FEWEST_OTHERS:
        return ""
    return (
        f"Too few {what} to fit to: {answerable} answerable with pages and {others} to decline or escalate, "
        f"where {FEWEST_ANSWERABLE} and {FEWEST_OTHERS} are the least."
    )


def max_threshold(runner: CaseRunner, evidence: Assessment) -> float | None:
    """The highest quote threshold at which the gate would quote. None if it never would."""

    def holds_back(step: int) -> bool:
        verdict = decide(evidence, runner.at(step / STEPS, 0), runner.settings.gate.follow_up)
        return verdict.action is not Action.QUOTE

    first = bisect_left(range(STEPS + 1), True, key=holds_back)
    return (first - 1) / STEPS if first else None


@dataclass(frozen=True)
class ScoredCase:
    """A result, reduced to what fitting needs."""

    covered: float
    answerable: bool
    max_threshold: float | None
    right: bool | None
    """Whether its quote would be; None if that can't be judged."""


def score(runner: CaseRunner, result: CaseResult) -> ScoredCase:
    assert result.verdict is not None
    loosest = runner.replay(result, runner.at(0, 0))
    # Some questions are declined whatever the threshold, and some never are.
    covered = -1 if wrongly_declined(loosest) else result.verdict.evidence.covered
    if covered >= 0 and wrongly_declined(runner.replay(result, runner.at(0, 2))) is False:
        covered = 1
    answerable = result.case.expect == "answer"
    return ScoredCase(covered, answerable, max_threshold(runner, result.verdict.evidence), quote_is_right(loosest))


def fit_decline(covered: Sequence[float], allowed: float, fallback: float) -> float:
    """The highest threshold that keeps wrong declines within `allowed`, even if the next question were one."""
    place = math.floor(allowed * (len(covered) + 1) + 1e-9) - 1
    # Cases that are all worded like their headings would otherwise have every other wording declined.
    return min(MOST_DECLINE, max(0.0, sorted(covered)[place] if place >= 0 else min(fallback, *covered)))


def fit_quote(quotes: Sequence[tuple[float, bool]], precision: float, fallback: float) -> float:
    """The lowest threshold that keeps the precision, even if the next quote were wrong.

    Failing that, the lowest that keeps it as it stands, but none below `fallback`. Failing that too, 1.
    """
    right = total = 0
    proven, unproven = None, 1.0
    for threshold, group in groupby(sorted(quotes, reverse=True), key=lambda quote: quote[0]):
        outcomes = [is_right for _, is_right in group]
        right, total = right + sum(outcomes), total + len(outcomes)
        if any(outcomes) and right / (total + 1) >= precision:
            proven = threshold
        if any(outcomes) and right / total >= precision:
            unproven = max(threshold, fallback)
    return unproven if proven is None else proven


def judged_quotes(scored: Sequence[ScoredCase], decline: float) -> list[tuple[float, bool]]:
    """For each case that could get a quote, the highest threshold at which it does, and whether the quote is right."""
    judged = (each for each in scored if each.covered >= decline)
    return [(s.max_threshold, s.right) for s in judged if s.max_threshold is not None and s.right is not None]


def fit(runner: CaseRunner, scored: Sequence[ScoredCase], goal: Goal, kept: Mapping[str, float]) -> Thresholds:
    fallback = shipped_thresholds(runner)
    covered = [each.covered for each in scored if each.answerable]
    decline = kept.get("decline", fit_decline(covered, goal.wrong_declines, fallback.decline))
    quotes = judged_quotes(scored, decline)
    return runner.at(kept.get("quote", fit_quote(quotes, goal.precision, fallback.quote)), decline)


def declines_worse(old: Mapping[str, Share], new: Mapping[str, Share], goal: Goal) -> bool:
    """Whether the old threshold keeps the allowance, and the new loses more right declines than it saves wrong ones."""
    lost, saved = (old[name].hits - new[name].hits for name in ("uncovered_declined", "wrongly_declined"))
    return (old["wrongly_declined"].value or 0) <= goal.wrong_declines and lost > max(saved, 0)


def quotes_worse(old: Share, new: Share, goal: Goal) -> bool:
    """Whether the old threshold keeps the precision, and so do the quotes that the new one gives up."""
    lost, given_up = old.hits - new.hits, old.total - new.total
    return lost > 0 and min(old.value or 0, lost / given_up) >= goal.precision


def thresholds_to_keep(runner: CaseRunner, results: Sequence[CaseResult], goal: Goal) -> dict[str, float]:
    """The thresholds in use that do better on these results than their fitted values would."""

    def shares(quote: float, decline: float) -> dict[str, Share]:
        return gate_shares([runner.replay(result, runner.at(quote, decline)) for result in results])

    scored, old, kept = [score(runner, result) for result in results], current_thresholds(runner), dict[str, float]()
    new = fit(runner, scored, goal, kept)
    if declines_worse(shares(new.quote, old.decline), shares(new.quote, new.decline), goal):
        kept["decline"] = old.decline
        new = fit(runner, scored, goal, kept)
    before, after = (shares(quote, new.decline)["quote_precision"] for quote in (old.quote, new.quote))
    return kept | ({"quote": old.quote} if quotes_worse(before, after, goal) else {})


def from_cases(
    runner: CaseRunner, results: Sequence[CaseResult], goal: Goal, kept: Mapping[str, float]
) -> tuple[Thresholds, list[CaseResult]]:
    """The thresholds that fit all the results, and each result under thresholds that were fitted without it.

    A threshold in `kept` is not fitted.
    """
    scored = [score(runner, result) for result in results]
    left_out = []
    for fold in range(FOLDS):
        thresholds = fit(runner, [each for at, each in enumerate(scored) if at % FOLDS != fold], goal, kept)
        left_out += [runner.replay(result, thresholds) for result in results[fold::FOLDS]]
    return fit(runner, scored, goal, kept), left_out


def _judge(runner: CaseRunner, question: str, hidden: Sequence[str] = ()) -> Verdict:
    """The gate's verdict on a plain question, in docs without the hidden pages."""
    pages = runner.lookup.editions.choose(question).pages
    if hidden:
        shown = np.array([page[0] not in hidden for page in runner.index.pages])
        pages = shown if pages is None else shown & pages
    searcher, gate = runner.lookup.searcher, runner.lookup.gate
    return gate.judge(searcher.search(question, "", pages, gate.is_settled), "lookup", follow_up=False)


def probe(runner: CaseRunner, progress: Progress) -> tuple[list[Assessment], list[Assessment]]:
    """What the gate makes of each heading as a question: with its page, and with that page hidden."""
    probes = heading_probes(runner.index.sections(), PROBES)
    visible, masked = [], []
    for done, each in enumerate(probes, 1):
        verdict = _judge(runner, each.question)
        if runner.uses_thresholds(verdict):
            visible.append(verdict.evidence)
            masked.append(_judge(runner, each.question, [each.page]).evidence)
        progress("Asking the headings", done, len(probes))
    if len(visible) < FEWEST_PROBES or len(runner.index.pages) < 2:
        raise QuothError(
            f"The docs are too small to calibrate on alone: that takes {FEWEST_PROBES} headings that make a question, "
            f"on two pages or more, and {len(visible)} do. Write cases, or keep the shipped thresholds."
        )
    return visible, masked


def fit_masked(runner: CaseRunner, masked: Sequence[Assessment], precision: float) -> float:
    """The lowest quote threshold at which few enough questions get a quote while their page is hidden."""
    limits = sorted((max_threshold(runner, evidence) or 0.0 for evidence in masked), reverse=True)
    allowed = min(len(limits) - 1, math.floor(MASKED_LEEWAY * (1 - precision) * len(limits) + 1e-9))
    return min(1.0, round(limits[allowed] + 1 / STEPS, 4))


def from_probes(
    runner: CaseRunner, visible: Sequence[Assessment], masked: Sequence[Assessment], goal: Goal
) -> Thresholds:
    """Thresholds fitted to headings. Those are easier than real questions, so they only tighten the shipped ones."""
    shipped, quote = shipped_thresholds(runner), fit_masked(runner, masked, goal.precision)
    decline = fit_decline([evidence.covered for evidence in visible], goal.wrong_declines, shipped.decline)
    return runner.at(max(quote, shipped.quote), min(decline, shipped.decline))


def fit_quote_to_bound(quotes: Sequence[tuple[float, bool]], precision: float, least: float) -> float:
    """The lowest threshold, from `least` up, at which the lower confidence bound of the precision meets the goal.

    Failing that, the one with the highest bound among those that meet the goal as it stands. Failing that too, 1.
    """
    if all(is_right for limit, is_right in quotes if limit >= least):
        return least
    bounds = {}
    for threshold in sorted({least} | {limit for limit, is_right in quotes if is_right and limit > least}):
        passed = [is_right for limit, is_right in quotes if limit >= threshold]
        if sum(passed) / len(passed) >= precision:
            bounds[threshold] = lower_bound(sum(passed), len(passed))
            if bounds[threshold] >= precision:
                return threshold
    return max(bounds, key=bounds.__getitem__, default=1.0)


def ask_masked(runner: CaseRunner, cases: Sequence[Case], progress: Progress) -> list[Assessment]:
    """What the gate makes of some of the answerable cases, each with its pages hidden."""
    answerable = list(islice((case for case in cases if case.expect == "answer"), PROBES))
    asked = with_progress(answerable, progress, "Asking with the page hidden")
    return [_judge(runner, case.question, case.pages).evidence for case in asked]


def from_model_labels(
    runner: CaseRunner, results: Sequence[CaseResult], masked: Sequence[Assessment], goal: Goal
) -> Thresholds:
    """Thresholds fitted to a model's questions. Those are easier than people's, so they only tighten the shipped."""
    shipped, scored = shipped_thresholds(runner), [score(runner, result) for result in results]
    covered = [each.covered for each in scored if each.answerable]
    decline = min(shipped.decline, fit_decline(covered, goal.wrong_declines, shipped.decline))
    least = max(shipped.quote, fit_masked(runner, masked, goal.precision))
    return runner.at(fit_quote_to_bound(judged_quotes(scored, decline), goal.precision, least), decline)


def gate_shares(results: Sequence[CaseResult]) -> dict[str, Share]:
    return {name: METRICS[name].share(results) for name in GATE_METRICS}
