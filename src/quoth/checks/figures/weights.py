"""What each sign for or against a fact weighs. `python -m training.fit_figures` fits the weights."""

import re
from collections.abc import Iterable
from functools import cache

from quoth.core.resources import load_json, load_toml


def prior(sign: str) -> float:
    """What a sign is expected to weigh before any answer is seen."""
    expected = load_toml("figure_priors.toml").items()
    return next((float(weight) for pattern, weight in expected if re.fullmatch(pattern, sign)), 0.0)


class SignWeights(dict[str, float]):
    """Weights by sign. One that the fit never met has its prior."""

    def __missing__(self, sign: str) -> float:
        return self.setdefault(sign, prior(sign))

    def score(self, signs: Iterable[str]) -> float:
        return sum(map(self.__getitem__, signs))


@cache
def fitted() -> SignWeights:
    return SignWeights(load_json("figure_weights.json"))
