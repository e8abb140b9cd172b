"""Choosing the quote and decline thresholds, from cases or from the docs alone."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from quoth.core.errors import QuothError
from quoth.core.resources import load_json
from quoth.evaluate.headings import heading_probes
from quoth.evaluate.metrics import GATE_FIGURES, METRICS, RATE, quote_is_right, wrongly_declined
from quoth.evaluate.statistics import Share
from quoth.evaluate.trials import Trial, TrialRunner
from quoth.gate.calibration import find_calibration
from quoth.gate.verdict import Action, Assessment, Thresholds, decide
from quoth.search.index_writer import Progress

FOLDS = 10
FEWEST_ANSWERABLE = 40
FEWEST_OTHERS = 10
PROBES = 120
FEWEST_PROBES = 10
MASKED_LEEWAY = 2.5
"""A question whose page is hidden is often answered by another, so this many quotes count as one wrong one."""
STEPS = 10_000
"""The gate's scores are rounded to whole steps."""


@dataclass(frozen=True)
class Goal:
    precision: float
    wrong_declines: float


def shipped(examiner: TrialRunner) -> Thresholds:
    thresholds = load_json("gate.json")[examiner.profile]["thresholds"]
    return examiner.at(thresholds["quote"], thresholds["decline"])


def replaced(examiner: TrialRunner) -> Thresholds:
    """The thresholds that a new calibration takes the place of."""
    calibration, _ = find_calibration(examiner.lookup.searcher, examiner.profile)
    return examiner.at(calibration.quote, calibration.decline) if calibration else shipped(examiner)


def shortfall(trials: Sequence[Trial]) -> str:
    """Why thresholds can't be fitted to these. Empty if they can."""
    answerable = RATE.share(trials).total
    others = sum(trial.case.expect != "answer" for trial in trials)
    if answerable >= FEWEST_ANSWERABLE and others >= FEWEST_OTHERS:
        return ""
    return (
        f"Too few cases to fit to: {answerable} answerable with pages and {others} to decline or escalate, "
        f"where {FEWEST_ANSWERABLE} and {FEWEST_OTHERS} are the least."
    )


def ceiling(examiner: TrialRunner, evidence: Assessment) -> float | None:
    """The highest quote threshold at which the gate would quote. None if it never would."""

    def holds_back(step: int) -> bool:
        verdict = decide(evidence, examiner.at(step / STEPS, 0), examiner.settings.gate.follow_up)
        return verdict.action is not Action.QUOTE

    first = bisect_left(range(STEPS + 1), True, key=holds_back)
    return (first - 1) / STEPS if first else None


@dataclass(frozen=True)
class Scored:
    """A trial, reduced to what fitting needs."""

    covered: float
    answerable: bool
    ceiling: float | None
    right: bool | None
    """Whether its quote would be; None if that can't be judged."""


def score(examiner: TrialRunner, trial: Trial) -> Scored:
    assert trial.verdict is not None
    loosest = examiner.replay(trial, examiner.at(0, 0))
    # Some questions are declined whatever the threshold, and some never are.
    covered = -1 if wrongly_declined(loosest) else trial.verdict.evidence.covered
    if covered >= 0 and wrongly_declined(examiner.replay(trial, examiner.at(0, 2))) is False:
        covered = 1
    answerable = trial.case.expect == "answer"
    return Scored(covered, answerable, ceiling(examiner, trial.verdict.evidence), quote_is_right(loosest))


def fit_decline(covered: Sequence[float], allowed: float, fallback: float) -> float:
    """The highest threshold that keeps wrong declines within `allowed`, even if the next question were one."""
    place = math.floor(allowed * (len(covered) + 1) + 1e-9) - 1
    return max(0.0, sorted(covered)[place] if place >= 0 else min(fallback, *covered))


def fit_quote(quotes: Sequence[tuple[float, bool]], precision: float, fallback: float) -> float:
    """The lowest threshold that keeps the precision, even if the next quote were wrong.

    Failing that, the lowest that keeps it as it stands, but none below `fallback`. Failing that too, 1.
    """
    right = total = 0
    sure, hopeful = None, 1.0
    for threshold, group in groupby(sorted(quotes, reverse=True), key=lambda quote: quote[0]):
        marks = [mark for _, mark in group]
        right, total = right + sum(marks), total + len(marks)
        if any(marks) and right / (total + 1) >= precision:
            sure = threshold
        if any(marks) and right / total >= precision:
            hopeful = max(threshold, fallback)
    return hopeful if sure is None else sure


def fit(examiner: TrialRunner, scored: Sequence[Scored], goal: Goal, held: Mapping[str, float]) -> Thresholds:
    fallback = shipped(examiner)
    covered = [each.covered for each in scored if each.answerable]
    decline = held.get("decline", fit_decline(covered, goal.wrong_declines, fallback.decline))
    judged = (each for each in scored if each.covered >= decline)
    quotes = [(each.ceiling, each.right) for each in judged if each.ceiling is not None and each.right is not None]
    return examiner.at(held.get("quote", fit_quote(quotes, goal.precision, fallback.quote)), decline)


def declines_worse(old: Mapping[str, Share], new: Mapping[str, Share], goal: Goal) -> bool:
    """Whether the old threshold keeps the allowance, and the new loses more right declines than it saves wrong ones."""
    lost, saved = (old[name].hits - new[name].hits for name in ("uncovered_declined", "wrongly_declined"))
    return (old["wrongly_declined"].value or 0) <= goal.wrong_declines and lost > max(saved, 0)


def quotes_worse(old: Share, new: Share, goal: Goal) -> bool:
    """Whether the old threshold keeps the precision, and so do the quotes that the new one gives up."""
    lost, given_up = old.hits - new.hits, old.total - new.total
    return lost > 0 and min(old.value or 0, lost / given_up) >= goal.precision


def better_as_they_are(examiner: TrialRunner, trials: Sequence[Trial], goal: Goal) -> dict[str, float]:
    """The thresholds in use that do better on these trials than their fitted values would."""

    def shares(quote: float, decline: float) -> dict[str, Share]:
        return gate_shares([examiner.replay(trial, examiner.at(quote, decline)) for trial in trials])

    scored, old, held = [score(examiner, trial) for trial in trials], replaced(examiner), dict[str, float]()
    new = fit(examiner, scored, goal, held)
    if declines_worse(shares(new.quote, old.decline), shares(new.quote, new.decline), goal):
        held["decline"] = old.decline
        new = fit(examiner, scored, goal, held)
    before, after = (shares(quote, new.decline)["quote_precision"] for quote in (old.quote, new.quote))
    return held | ({"quote": old.quote} if quotes_worse(before, after, goal) else {})


def from_cases(
    examiner: TrialRunner, trials: Sequence[Trial], goal: Goal, held: Mapping[str, float]
) -> tuple[Thresholds, list[Trial]]:
    """The thresholds that fit all the trials, and each trial under thresholds that were fitted without it.

    A threshold in `held` is not fitted.
    """
    scored = [score(examiner, trial) for trial in trials]
    left_out = []
    for fold in range(FOLDS):
        thresholds = fit(examiner, [each for at, each in enumerate(scored) if at % FOLDS != fold], goal, held)
        left_out += [examiner.replay(trial, thresholds) for trial in trials[fold::FOLDS]]
    return fit(examiner, scored, goal, held), left_out


def probe(examiner: TrialRunner, progress: Progress) -> tuple[list[Assessment], list[Assessment]]:
    """What the gate makes of each heading as a question: with its page, and with that page hidden."""
    searcher, gate = examiner.lookup.searcher, examiner.lookup.gate
    probes = heading_probes(examiner.index.sections(), PROBES)
    names = np.array([page[0] for page in examiner.index.pages])
    whole, masked = [], []
    for done, each in enumerate(probes, 1):
        verdict = gate.judge(searcher.search(each.question), "lookup", follow_up=False)
        if examiner.governs(verdict):
            whole.append(verdict.evidence)
            found = searcher.search(each.question, "", names != each.page)
            masked.append(gate.judge(found, "lookup", follow_up=False).evidence)
        progress("Asking the headings", done, len(probes))
    if len(whole) < FEWEST_PROBES or len(names) < 2:
        raise QuothError(
            f"The docs are too small to calibrate on alone: that takes {FEWEST_PROBES} headings that make a question, "
            f"on two pages or more, and {len(whole)} do. Write cases, or keep the shipped thresholds."
        )
    return whole, masked


def from_probes(
    examiner: TrialRunner, whole: Sequence[Assessment], masked: Sequence[Assessment], goal: Goal
) -> Thresholds:
    """Headings are easier than readers' questions, so they may only make the shipped thresholds more careful."""
    floor = shipped(examiner)
    ceilings = sorted((ceiling(examiner, evidence) or 0.0 for evidence in masked), reverse=True)
    allowed = min(len(ceilings) - 1, math.floor(MASKED_LEEWAY * (1 - goal.precision) * len(ceilings) + 1e-9))
    quote = min(1.0, round(ceilings[allowed] + 1 / STEPS, 4))
    decline = fit_decline([evidence.covered for evidence in whole], goal.wrong_declines, floor.decline)
    return examiner.at(max(quote, floor.quote), min(decline, floor.decline))


def gate_shares(trials: Sequence[Trial]) -> dict[str, Share]:
    return {name: METRICS[name].share(trials) for name in GATE_FIGURES}
