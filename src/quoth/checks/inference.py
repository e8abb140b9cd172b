"""What the entailment model makes of a claim. It is small, so no one of its verdicts decides: they are weighed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import exp
from pathlib import Path

from quoth.checks.conflicts import Swap, find_negation, opposite_polarity
from quoth.checks.evidence import Evidence
from quoth.checks.statements import Statement
from quoth.encoders.entailment import judge
from quoth.resources import load_json
from quoth.text.wording import Word

SWAPS_TRIED = 5
MAX_PREMISE_SENTENCES = 3
_AUXILIARIES = frozenset({"is", "are", "was", "were", "do", "does", "did", "can", "will", "should", "may", "would"})
_POINTING_BACK = frozenset({"it", "they", "this", "these", "that", "he", "she", "its", "their"})


@dataclass(frozen=True)
class Signs:
    """Signs that a claim alters what the passages say, each from 0 to 1."""

    closest_contradicts: float
    context_contradicts: float
    word_swapped: float
    negation_found: float
    reverse_follows: float
    """The passages entail the claim with a negation put in or taken out."""
    alignment: float
    """The share of the claim's words in its closest sentence."""

    @property
    def altered(self) -> float:
        """The probability of that, by a logistic regression that training/fit_claims.py fits."""
        weights = load_json("claim_weights.json")
        return 1 / (1 + exp(-weights["bias"] - sum(weights[name] * value for name, value in asdict(self).items())))


@dataclass(frozen=True)
class Reading:
    entailment: float
    signs: Signs
    why: str
    """The likeliest fault, if the claim has one."""


def infer(claim: Statement, swaps: Sequence[Swap], evidence: Evidence, models_dir: Path | None) -> Reading:
    premises = _premises(claim, evidence)
    found = judge([(premise, claim.prose) for premise in premises], models_dir)
    closest = evidence.sentences[evidence.closest(claim.keys, 1)[0]]
    alignment = len(claim.keys & closest.keys) / len(claim.keys)
    polar = list(opposite_polarity(claim, evidence))
    negation = find_negation(claim, evidence)
    in_place = [swap for swap in swaps if swap.in_place][:SWAPS_TRIED]
    swapped, swap_why = max(((_swapped(swap, premises, models_dir), swap.why) for swap in in_place), default=(0.0, ""))
    signs = Signs(
        closest_contradicts=found[0].contradiction,
        context_contradicts=found[-1].contradiction,
        word_swapped=swapped,
        negation_found=float(bool(negation)),
        reverse_follows=max((_reverse_follows(*pair, premises, models_dir) for pair in polar), default=0.0),
        alignment=alignment,
    )
    why = negation or (swap_why if swapped >= 0.5 else "the passages contradict this")
    return Reading(max(one.entailment for one in found), signs, why)


def _swapped(swap: Swap, premises: Sequence[str], models_dir: Path | None) -> float:
    """High if the passages' word goes against the claim's, and the claim holds once it has that word instead."""
    mended = _text([swap.other if word is swap.word else word for word in swap.clause])
    against = judge([(mended, _text(swap.clause))], models_dir)[0].contradiction
    if against < 0.2:
        return 0.0
    backing = judge([(premise, mended) for premise in (_text(swap.source), *premises)], models_dir)
    return against * max(one.entailment for one in backing)


def _reverse_follows(
    source: Sequence[Word], clause: Sequence[Word], premises: Sequence[str], models_dir: Path | None
) -> float:
    reverse = [word for word in clause if word.kind != "negator"]
    if len(reverse) == len(clause):
        verb = next((place for place, word in enumerate(clause) if word.key in _AUXILIARIES), None)
        if verb is None:
            return 0.0
        reverse.insert(verb + 1, Word("not", "not", "negator"))
    texts = (_text(source), *premises)
    said, reversed_ = (
        max(one.entailment for one in judge([(text, _text(words)) for text in texts], models_dir))
        for words in (clause, reverse)
    )
    return max(0.0, reversed_ - said)


def _text(words: Sequence[Word]) -> str:
    """A clause as a sentence, spaced as the model saw them in training."""
    text = "".join(word.text if word.kind == "mark" or word.key == "'s" else f" {word.text}" for word in words)
    return text.strip(" .,;").removeprefix("and ").removeprefix("but ") + "."


def _premises(claim: Statement, evidence: Evidence) -> list[str]:
    """The closest sentence alone; and under its heading, with those that supply the rest of the claim."""
    chosen: list[int] = []
    missing = claim.keys
    while len(chosen) < MAX_PREMISE_SENTENCES and (found := evidence.closest(missing, 1)):
        chosen += found
        missing -= evidence.sentences[found[0]].keys
    first = evidence.sentences[chosen[0]]
    # Another passage's sentence that happens to share a word would only mislead the model.
    places = {place for place in chosen if evidence.sentences[place].passage == first.passage}
    places |= {place for place in chosen if len((claim.keys - first.keys) & evidence.sentences[place].keys) > 1}
    places |= {place - 1 for place in places if place and evidence.sentences[place].words[0].key in _POINTING_BACK}
    texts = [first.topic.prose] if first.topic else []
    texts += [evidence.sentences[place].prose for place in sorted(places)]
    together = " ".join(f"{text.rstrip('.')}." for text in dict.fromkeys(texts))
    return list(dict.fromkeys([first.prose, together]))
