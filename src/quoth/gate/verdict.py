"""Quote, escalate or decline: two fitted chances, their thresholds, and the reasons never to quote."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from quoth.config.search import GateSettings
from quoth.core.request import Kind
from quoth.core.resources import load_json
from quoth.core.section import Section
from quoth.gate.calibration import find_calibration
from quoth.gate.signals import Signals, read_signals, reranker_signals
from quoth.markup.blocks import link_share, plain
from quoth.markup.examples import without_marks
from quoth.models.linear import logistic
from quoth.search.searcher import Profile, Searcher, SearchResult, weighted

OPENING_CHARS = 1500
SURELY_RIGHT = 0.85
SURELY_UNCOVERED = 0.03


class Action(StrEnum):
    QUOTE = "quote"
    ESCALATE = "escalate"
    DECLINE = "decline"


class Reason(StrEnum):
    NOT_COVERED = "not_covered"
    UNDERSPECIFIED = "underspecified"
    GENERATIVE = "generative"
    DIAGNOSTIC = "diagnostic"
    CONTEXT_DEPENDENT = "context_dependent"
    OTHER_LANGUAGE = "other_language"
    WEAK_MATCH = "weak_match"
    AMBIGUOUS = "ambiguous"
    MISSING_TERMS = "missing_terms"
    THIN_SECTION = "thin_section"
    PINNED = "pinned"
    REHEARSED = "rehearsed"
    ESCALATED = "escalated"


NEVER_QUOTED: Mapping[Kind, Reason] = {
    "vague": Reason.UNDERSPECIFIED,
    "generative": Reason.GENERATIVE,
    "diagnostic": Reason.DIAGNOSTIC,
    "dependent": Reason.CONTEXT_DEPENDENT,
}


@dataclass(frozen=True)
class Thresholds:
    quote: float
    decline: float
    margin: float
    coverage: float
    thin: int
    calibrated: bool


@dataclass(frozen=True)
class Assessment:
    """All that a verdict rests on, so that other thresholds can be tried without searching again."""

    confidence: float
    """The chance that a quote would be right."""
    covered: float
    """The chance that the docs answer the question at all."""
    signals: Signals
    kind: Kind
    english: bool
    follow_up: bool


@dataclass(frozen=True)
class Verdict:
    action: Action
    reason: Reason | None
    evidence: Assessment
    thresholds: Thresholds


def chance(weights: Mapping[str, float], signals: Signals) -> float:
    """A fitted model's probability, rounded so that the score which is shown is the one that meets the threshold."""
    return round(logistic(weights["bias"] + weighted(weights, signals)), 4)


def chances(models: Mapping[str, Mapping[str, float]], signals: Signals) -> tuple[float, float]:
    """That a quote would be right, and that the docs cover the question. What they plainly hold is covered."""
    return chance(models["right"], signals), 1.0 if signals["found"] else chance(models["covered"], signals)


@lru_cache(maxsize=1024)
def substance(section: Section) -> float:
    """The characters of a section's opening that are neither markup nor links."""
    opening = without_marks(section.text)[:OPENING_CHARS]
    return len(plain(opening)) * (1 - link_share(opening))


def decide(evidence: Assessment, thresholds: Thresholds, follow_up: float) -> Verdict:
    """The verdict on the evidence. A later turn must go `follow_up` of the way from the threshold to certainty."""
    if evidence.follow_up:
        thresholds = replace(thresholds, quote=round(thresholds.quote + follow_up * (1 - thresholds.quote), 4))
    if not evidence.signals or (evidence.english and evidence.covered < thresholds.decline):
        return Verdict(Action.DECLINE, Reason.NOT_COVERED, evidence, thresholds)
    reason = NEVER_QUOTED.get(evidence.kind) or _doubt(evidence, thresholds)
    return Verdict(Action.ESCALATE if reason else Action.QUOTE, reason, evidence, thresholds)


def _doubt(evidence: Assessment, thresholds: Thresholds) -> Reason | None:
    signals, weak = evidence.signals, evidence.confidence < thresholds.quote
    if signals["page_coverage"] < thresholds.coverage:
        return Reason.MISSING_TERMS if evidence.english else Reason.OTHER_LANGUAGE
    if weak and evidence.covered < 0.5:
        return Reason.WEAK_MATCH
    if signals["margin"] < thresholds.margin:
        return Reason.AMBIGUOUS
    if signals["substance"] < thresholds.thin:
        return Reason.THIN_SECTION
    if weak:
        return Reason.MISSING_TERMS if signals["missing_from_page"] >= 0.5 else Reason.WEAK_MATCH
    return None


def leaves_no_doubt(confidence: float, covered: float) -> bool:
    return confidence >= SURELY_RIGHT or covered < SURELY_UNCOVERED


def _profile(found: SearchResult) -> Profile:
    """Only the lexical signals mean the same in a language that the gate wasn't fitted for."""
    return found.profile if found.query.english else "lexical"


class Gate:
    """Judges a search's best match, by the thresholds that hold for its index."""

    def __init__(self, searcher: Searcher, settings: GateSettings) -> None:
        self._searcher, self._settings = searcher, settings
        self._fitted = load_json("gate.json")
        profiles: tuple[Profile, ...] = ("vectors", "lexical")
        self.thresholds = {profile: self._thresholds(searcher, profile) for profile in profiles}

    def _thresholds(self, searcher: Searcher, profile: Profile) -> Thresholds:
        calibration, _ = find_calibration(searcher, profile)
        measured = calibration.model_dump() if calibration else self._fitted[profile]["thresholds"]
        own = self._settings
        quote = measured["quote"] if own.quote is None else own.quote
        decline = measured["decline"] if own.decline is None else own.decline
        return Thresholds(quote, decline, own.margin, own.coverage, own.thin, calibrated=calibration is not None)

    def judge(self, found: SearchResult, kind: Kind, follow_up: bool) -> Verdict:
        signals, confidence, covered = self._measure(found) if found.hits else ({}, 0.0, 0.0)
        evidence = Assessment(confidence, covered, signals, kind, found.query.english, follow_up)
        return decide(evidence, self.thresholds[_profile(found)], self._settings.follow_up)

    def is_settled(self, found: SearchResult) -> bool:
        """Whether the rehearsed questions leave so little doubt, either way, that the reranker needn't read."""
        if not (found.query.english and found.hits[0].features.get("rehearsed")):
            return False
        return leaves_no_doubt(*self._measure(found)[1:])

    def _measure(self, found: SearchResult) -> tuple[Signals, float, float]:
        profile, top, index = _profile(found), found.hits[0], self._searcher.index
        signals = read_signals(found, index, self._searcher.ranking[profile]["rank"])
        signals["substance"] = substance(top.section)
        if profile == "vectors" and top.reading:
            signals |= reranker_signals(top.reading, index.manifest.models["reranker"].digest)
        models = self._fitted[profile]
        if signals.get("rehearsed"):
            models = models["unread" if profile == "vectors" and not top.reading else "rehearsed"]
        return signals, *chances(models, signals)
