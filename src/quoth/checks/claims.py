"""Whether passages support an answer, sentence by sentence, with no chat model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.checks.conflicts import find_conflict, find_negation, find_swaps
from quoth.checks.evidence import Evidence
from quoth.checks.statements import Statement, claims_in, content, evidence_in
from quoth.errors import UsageError

MAX_ANSWER = 20_000
MAX_PASSAGES = 500_000
"""Both in characters."""
MIN_OVERLAP = 0.35
"""The share of its words that the passages must have, for a claim that is neither entailed nor in conflict."""
LONG_CLAUSE = 5
"""A clause with this many content words needs that share by itself."""
MAX_ALTERED = 0.4
"""A claim fails if it is likelier than this to alter what the passages say."""
SURE = 0.9
"""The entailment that excuses a name that the passages lack, or a long clause that shares no word with them."""
NOT_SAID = "the passages do not say this"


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


def _check(claim: Statement, evidence: Evidence, models_dir: Path | None, encoders: bool) -> Claim:
    closest = evidence.closest(claim.keys, 1)
    if not closest:
        return Claim(claim.prose, False, 0.0, NOT_SAID, None)
    swaps = find_swaps(claim, evidence)
    if conflict := find_conflict(claim, swaps, evidence):
        score, why = 0.0, conflict
    elif encoders:
        from quoth.checks.inference import infer

        reading = infer(claim, swaps, evidence, models_dir)
        # The model finds many a fair summary neutral, so shared words may stand in for entailment.
        said, why = _overlap(claim, evidence)
        faithful = _centred(1 - reading.signs.altered, 1 - MAX_ALTERED)
        score, why = min((max(said, _centred(reading.entailment, 0.5 if said else SURE)), why), (faithful, reading.why))
    elif negation := find_negation(claim, evidence):
        score, why = 0.0, negation
    else:
        score, why = _overlap(claim, evidence)
    return Claim(claim.prose, score >= 0.5, score, "" if score >= 0.5 else why, evidence.sentences[closest[0]].passage)


def _overlap(claim: Statement, evidence: Evidence) -> tuple[float, str]:
    for word in claim.words:
        if word.kind == "name" and not evidence.has(word):
            return 0.0, f'"{word.text}" is not in the passages'
    parts = [claim.keys, *(keys for clause in claim.clauses if len(keys := content(clause)) >= LONG_CLAUSE)]
    share = min(len(keys & evidence.known) / len(keys) for keys in parts)
    return _centred(share, MIN_OVERLAP), NOT_SAID


def _centred(value: float, threshold: float) -> float:
    """Keeps 0 and 1 where they are, and moves the threshold to 0.5."""
    return value * (1 - threshold) / (value * (1 - threshold) + (1 - value) * threshold)
