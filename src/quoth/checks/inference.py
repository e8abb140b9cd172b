"""What the entailment model makes of claims. No one of its verdicts decides: they are weighed with what code finds."""

import os
import threading
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import asdict, dataclass
from math import log
from pathlib import Path
from typing import Literal

from quoth.checks.conflicts import find_conflict, find_name, find_negation
from quoth.checks.evidence import EvidenceIndex
from quoth.checks.parts import AnswerPart
from quoth.core.deadlines import checkpoint, off_the_clock
from quoth.core.resources import CORES, load_json
from quoth.models.encoders.bert import thread_pool
from quoth.models.entailment import Inference, judge
from quoth.models.linear import logistic

WIDE, TECHNICAL, NARROW = 1200, 900, 400
"""The characters of passage that the model reads for a claim. Its time grows with them."""
MANY_WORDS = 8
"""A claim with this many words of its own is as foreign to the passages as one with more."""
Register = Literal["prose", "technical"]
"""The model reads plain sentences far better than text about code, so each has weights of its own."""
_loading = threading.Lock()


@dataclass(frozen=True)
class ClaimFeatures:
    """A claim's features, each between about -1 and 1.

    The context resolves pronouns; the closest sentence shows one changed word.
    """

    context_entails: float
    context_contradicts: float
    closest_entails: float
    closest_contradicts: float
    conflict: float
    shared_words: float
    new_words: float
    new_name: float
    negation: float
    is_fragment: float
    """Whether it is a heading, row or lead-in, which the model often takes for a contradiction."""

    def unsupported(self, register: Register) -> float:
        """The probability that the claim is unsupported, by a regression that training/fit_claims.py fits."""
        weights, values = load_json("claim_weights.json")[register], asdict(self)
        return logistic(weights["bias"] + sum(weights.get(name, 0) * value for name, value in values.items()))

    @property
    def contradicted(self) -> bool:
        return self.context_contradicts > 0 and self.shared_words > 0


def _odds(probability: float) -> float:
    """Log odds, bounded so that a model that is very sure can't drown the other signs."""
    return log((probability + 0.005) / (1.005 - probability)) / 5


def _judged(pairs: Sequence[tuple[str, str]], models_dir: Path | None) -> list[Inference]:
    """Judges a few pairs at a time, so that checks take turns and one that is overdue leaves nothing queued."""

    def judge_one(pair: tuple[str, str]) -> list[Inference]:
        checkpoint()
        return judge([pair], models_dir)

    # The first use may have to fetch the model, which says nothing of the answer.
    with off_the_clock(), _loading:
        judge([], models_dir)
    # In the encoders' pool, this model would hold up every search.
    found, workers = [], thread_pool("entailment", os.getpid())
    for start in range(0, len(pairs), CORES):
        batch = [workers.submit(copy_context().run, judge_one, pair) for pair in pairs[start : start + CORES]]
        found += [inference for future in batch for inference in future.result()]
    return found


def infer(
    parts: Sequence[AnswerPart], evidence: EvidenceIndex, models_dir: Path | None, longest: int = WIDE
) -> list[ClaimFeatures]:
    """The features of each claim. The evidence must have a sentence."""
    claims = [part.statement for part in parts]
    premises = [
        (evidence.context(claim.keys, longest), evidence.sentences[evidence.source(claim.keys)].prose)
        for claim in claims
    ]
    pairs = [(premise, part.hypothesis) for part, both in zip(parts, premises, strict=True) for premise in both]
    found = _judged(pairs, models_dir)
    return [
        ClaimFeatures(
            context_entails=_odds(context.entailment),
            context_contradicts=_odds(context.contradiction),
            closest_entails=_odds(closest.entailment),
            closest_contradicts=closest.contradiction,
            conflict=bool(find_conflict(claim, evidence)),
            shared_words=len(claim.keys & evidence.known) / len(claim.keys),
            new_words=min(len(claim.keys - evidence.known) / MANY_WORDS, 1),
            new_name=bool(find_name(claim, evidence)),
            negation=bool(find_negation(claim, evidence)),
            is_fragment=part.role != "sentence",
        )
        for part, claim, context, closest in zip(parts, claims, found[::2], found[1::2], strict=True)
    ]
