"""Whether passages support an answer, sentence by sentence, with no chat model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.checks.conflicts import Evidence, find_conflict
from quoth.checks.statements import Statement, claims_in, evidence_in
from quoth.errors import UsageError

MAX_ANSWER = 50_000
MAX_PASSAGES = 1_000_000
"""Both in characters."""
MIN_COVERAGE = 0.5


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
    claims: tuple[Claim, ...]

    @property
    def supported(self) -> bool:
        """True also of an answer that claims nothing."""
        return all(claim.supported for claim in self.claims)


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
    if isinstance(passages, str):
        raise UsageError("passages is one string: pass a list of strings.")
    if len(answer) > MAX_ANSWER or len(question) + sum(map(len, passages)) > MAX_PASSAGES:
        raise UsageError(
            f"Too much text to check: the limits are {MAX_ANSWER:,} characters of answer and {MAX_PASSAGES:,} "
            "of passages. Check it in parts."
        )
    evidence = Evidence(evidence_in(passages), question)
    return ClaimReport(tuple(_check(claim, evidence, models_dir, encoders) for claim in claims_in(answer)))


def _premises(claim: Statement, evidence: Evidence) -> list[str]:
    """The closest sentence alone, and with those that supply the rest of the claim."""
    chosen, missing = [], claim.keys
    while len(chosen) < 3 and (found := evidence.closest(missing, 1)):
        chosen += found
        missing -= evidence.sentences[found[0]].keys
    groups = [
        chosen[:1],
        sorted(chosen),
        [max(0, chosen[0] - 1), chosen[0]],
        evidence.closest(claim.keys, 2)[1:] or chosen[:1],
    ]
    return [" ".join(evidence.sentences[place].prose for place in dict.fromkeys(group)) for group in groups]


def _check(claim: Statement, evidence: Evidence, models_dir: Path | None, encoders: bool) -> Claim:
    closest = evidence.closest(claim.keys, 1)
    if not closest:
        return Claim(claim.text, False, 0.0, "the passages do not say this", None)
    passage = evidence.sentences[closest[0]].passage
    if conflict := find_conflict(claim, evidence):
        return Claim(claim.text, False, 0.0, conflict, passage)
    score = len(claim.keys & evidence.known) / len(claim.keys)
    why = "the passages do not say this"
    if encoders:
        from quoth.encoders.entailment import judge

        found = judge([(premise, claim.prose) for premise in dict.fromkeys(_premises(claim, evidence))], models_dir)
        entailment = max(one.entailment for one in found)
        if entailment < 0.5 < found[0].contradiction:
            score, why = entailment, "the passages contradict this"
        else:
            score = max(score, entailment)
    return Claim(claim.text, score >= 0.5, score, "" if score >= 0.5 else why, passage)
