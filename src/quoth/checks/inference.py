"""What the entailment model makes of claims. No one of its verdicts decides: they are weighed with what code finds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import exp, log
from pathlib import Path

from quoth.checks.conflicts import find_conflict, find_name
from quoth.checks.evidence import Evidence
from quoth.checks.statements import Statement
from quoth.encoders.entailment import judge
from quoth.resources import load_json

WIDE, NARROW = 1200, 400
"""The characters of passage that the model reads for a claim. Its time grows with them."""
MANY_WORDS = 8
"""A claim with this many words of its own is as foreign to the passages as one with more."""


@dataclass(frozen=True)
class Signs:
    """Each is between about -1 and 1. The context resolves pronouns; the closest sentence shows one changed word."""

    context_entails: float
    context_contradicts: float
    closest_entails: float
    closest_contradicts: float
    conflict: float
    shared_words: float
    new_words: float
    new_name: float

    @property
    def unsupported(self) -> float:
        """The probability of that, by a logistic regression that training/fit_claims.py fits."""
        weights = load_json("claim_weights.json")
        return 1 / (1 + exp(-weights["bias"] - sum(weights[name] * value for name, value in asdict(self).items())))

    @property
    def contradicted(self) -> bool:
        return self.context_contradicts > 0 and self.shared_words > 0


def _odds(probability: float) -> float:
    """Log odds, bounded so that a model that is very sure can't drown the other signs."""
    return log((probability + 0.005) / (1.005 - probability)) / 5


def infer(claims: Sequence[Statement], evidence: Evidence, models_dir: Path | None, longest: int = WIDE) -> list[Signs]:
    """The evidence must have a sentence."""
    premises = [
        (evidence.context(claim.keys, longest), evidence.sentences[evidence.source(claim.keys)].prose)
        for claim in claims
    ]
    pairs = [(premise, claim.prose) for claim, both in zip(claims, premises, strict=True) for premise in both]
    found = judge(pairs, models_dir)
    return [
        Signs(
            context_entails=_odds(context.entailment),
            context_contradicts=_odds(context.contradiction),
            closest_entails=_odds(closest.entailment),
            closest_contradicts=closest.contradiction,
            conflict=bool(find_conflict(claim, evidence)),
            shared_words=len(claim.keys & evidence.known) / len(claim.keys),
            new_words=min(len(claim.keys - evidence.known) / MANY_WORDS, 1),
            new_name=bool(find_name(claim, evidence)),
        )
        for claim, context, closest in zip(claims, found[::2], found[1::2], strict=True)
    ]
