"""The reply gate's fitted model: a small hidden layer for kind and tone, and linear models of fit and polarity."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from quoth.conversation.replies.features import SLOTS, Features
from quoth.models.encoders.bert import Floats
from quoth.models.linear import logistic

Head = Literal["kind", "tone"]
HEADS: dict[Head, tuple[str, ...]] = {
    "kind": ("answer", "unclear", "explain", "boundary", "evasive", "tangent", "request"),
    "tone": ("plain", "hostile", "playful_evasive", "symbolic", "partial"),
}
LABELS = [label for labels in HEADS.values() for label in labels]
POLARITIES = ("neither", "no", "yes")


def softmax_by_head(scores: Floats) -> Floats:
    """Turns the last axis, a score for each of LABELS, into chances that add up to 1 within each head."""
    parts = np.split(scores, np.cumsum([len(labels) for labels in HEADS.values()])[:-1], axis=-1)
    return np.concatenate([_softmax(part) for part in parts], axis=-1)


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


@dataclass(frozen=True)
class ReplyNetwork:
    slots: Floats
    meaning: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    fit: Floats
    """Weights for `Features.fit`, and then a bias."""
    polarity: Floats
    """A column for each of POLARITIES. The rows are for the slots of `Features.stance`, then `fit`, then a bias."""

    def chances(self, found: Features) -> dict[str, float]:
        """The chance of each of LABELS and POLARITIES, and under "fits" that the reply bears on the question."""
        hidden = self.slots[found.slots].sum(axis=0) + found.meaning @ self.meaning + self.hidden_bias
        chances = softmax_by_head(np.maximum(hidden, 0) @ self.output + self.output_bias)
        fits = logistic(float(found.fit @ self.fit[:-1] + self.fit[-1]))
        leanings = self.polarity[found.stance].sum(axis=0) + found.fit @ self.polarity[SLOTS:-1] + self.polarity[-1]
        return dict(
            zip([*LABELS, *POLARITIES, "fits"], [*chances.tolist(), *_softmax(leanings).tolist(), fits], strict=True)
        )
