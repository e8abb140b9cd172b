"""Whether passages support an answer, sentence by sentence, with no chat model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.checks.conflicts import find_absent_value, find_conflict, find_name, find_negation
from quoth.checks.designations import respelled
from quoth.checks.evidence import EvidenceIndex
from quoth.checks.sources import LocalVerdict as LocalVerdict
from quoth.checks.sources import Sources
from quoth.checks.statements import Statement, claims_in, content, evidence_in
from quoth.core.errors import UsageError

MAX_ANSWER = 20_000
MAX_PASSAGES = 500_000
"""Both in characters."""
MAX_CLAIMS = 200
"""The most that the entailment model is given to read in one call."""
MAX_DOUBT = 0.6
"""A claim fails if it is likelier than this to be unsupported. Over a half, since one failure costs a whole answer."""
MIN_OVERLAP = 0.35
"""The share of a claim's words that the passages must have, where no model reads it."""
LONG_CLAUSE = 5
"""A clause with this many content words needs that share by itself."""
CONTRADICTED = "the passages contradict this"
NOT_SAID = "the passages do not say this"

Verdict = tuple[float, str]
"""A score, and the reason to give if that is too low."""


@dataclass(frozen=True)
class Claim:
    sentence: str
    supported: bool
    score: float
    """From 0 to 1; a claim is supported from 0.5. It ranks claims, and is not a probability."""
    why: str
    """What is wrong with it. Empty if it is supported."""
    passage: int | None
    """The index of the passage that comes closest, if any shares a word with it."""


@dataclass(frozen=True)
class ClaimReport:
    """What `check_claims` found of each sentence."""

    claims: tuple[Claim, ...]

    @property
    def supported(self) -> bool:
        """Whether every claim is supported, as in an answer that claims nothing."""
        return all(claim.supported for claim in self.claims)


def triage(answer: str, passages: Sequence[str], *, question: str = "") -> list[LocalVerdict]:
    """Sorts the claims of a Markdown answer, in any language and with no model, into close, wrong and open."""
    return [verdict for _, verdict in _sources(answer, passages, question).verdicts()]


def _sources(answer: str, passages: Sequence[str], question: str) -> Sources:
    _check_input(answer, passages, question)
    return Sources(respelled(answer, [question, *passages]), passages, question)


def _check_input(answer: str, passages: Sequence[str], question: str) -> None:
    if isinstance(passages, str):
        raise UsageError("passages is one string: pass a list of strings.")
    if not all(isinstance(passage, str) for passage in passages):
        raise UsageError("A passage is not a string: pass the text of each, or use check_figures for JSON.")
    if len(answer) > MAX_ANSWER or len(question) + sum(map(len, passages)) > MAX_PASSAGES:
        raise UsageError(
            f"Too much text to check: the limits are {MAX_ANSWER:,} characters of answer and {MAX_PASSAGES:,} "
            "of passages. Check it in parts."
        )


def check_claims(
    answer: str,
    passages: Sequence[str],
    *,
    question: str = "",
    models_dir: Path | None = None,
    encoders: bool = True,
) -> ClaimReport:
    """Checks each sentence of a Markdown answer against English passages.

    Names and values in `question` may be repeated. Without `encoders`, only the checks in code run.
    """
    _check_input(answer, passages, question)
    evidence = EvidenceIndex(evidence_in(passages), question)
    claims = claims_in(respelled(answer, [question, *passages]))
    verdicts = {claim: _plain_verdict(claim, evidence) for claim in claims}
    left = [claim for claim, verdict in verdicts.items() if verdict is None]
    weighed = _by_model(left, evidence, models_dir) if encoders and left else [_by_rules(one, evidence) for one in left]
    found = dict(zip(left, weighed, strict=True))
    return ClaimReport(tuple(_claim(claim, verdicts[claim] or found[claim], evidence) for claim in claims))


def _claim(claim: Statement, verdict: Verdict, evidence: EvidenceIndex) -> Claim:
    score, why = verdict
    passage = next((evidence.sentences[place].passage for place in evidence.closest(claim.keys, 1)), None)
    return Claim(claim.prose, score >= 0.5, score, "" if score >= 0.5 else why, passage)


def _plain_verdict(claim: Statement, evidence: EvidenceIndex) -> Verdict | None:
    """The verdict on a sentence of the passages, or on a value that they lack. None if it needs weighing."""
    if not evidence.sentences:
        return 0.0, NOT_SAID
    if claim.wording in evidence.wordings:
        return 1.0, ""
    return (0.0, why) if (why := find_absent_value(claim, evidence)) else None


def _fault(claim: Statement, evidence: EvidenceIndex) -> str | None:
    return find_conflict(claim, evidence) or find_negation(claim, evidence) or find_name(claim, evidence)


def _by_model(claims: Sequence[Statement], evidence: EvidenceIndex, models_dir: Path | None) -> list[Verdict]:
    from quoth.checks.inference import NARROW, infer

    if len(claims) > MAX_CLAIMS:
        raise UsageError(f"Too many sentences to check: the limit is {MAX_CLAIMS}. Check the answer in parts.")
    read = dict(zip(claims, infer(claims, evidence, models_dir), strict=True))
    # A long premise can hide the sentence that matters, so a claim that fails is read once more against a short one.
    failed = [claim for claim, signs in read.items() if signs.unsupported > MAX_DOUBT]
    for claim, signs in zip(failed, infer(failed, evidence, models_dir, NARROW), strict=True):
        read[claim] = signs if signs.unsupported <= MAX_DOUBT else read[claim]
    return [
        (
            _centred(1 - signs.unsupported, 1 - MAX_DOUBT),
            _fault(claim, evidence) or (CONTRADICTED if signs.contradicted else NOT_SAID),
        )
        for claim, signs in read.items()
    ]


def _by_rules(claim: Statement, evidence: EvidenceIndex) -> Verdict:
    if not evidence.closest(claim.keys, 1):
        return 0.0, NOT_SAID
    if why := _fault(claim, evidence):
        return 0.0, why
    parts = [claim.keys, *(keys for clause in claim.clauses if len(keys := content(clause)) >= LONG_CLAUSE)]
    share = min(len(keys & evidence.known) / len(keys) for keys in parts)
    return _centred(share, MIN_OVERLAP), NOT_SAID


def _centred(value: float, threshold: float) -> float:
    """Keeps 0 and 1 where they are, and moves the threshold to 0.5."""
    return value * (1 - threshold) / (value * (1 - threshold) + (1 - value) * threshold)
