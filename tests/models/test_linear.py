import json
import math
from dataclasses import asdict

import pytest

from quoth.models.linear import SCALE, LinearClassifier
from training.linear import fit


def test_the_probability_is_the_logistic_of_the_weights_of_distinct_known_features():
    model = LinearClassifier(-SCALE, {"a": 3 * SCALE, "b": -SCALE})
    assert model.probability(["a", "a", "b", "unknown"]) == pytest.approx(1 / (1 + math.exp(-1)))


def test_huge_weights_do_not_overflow():
    assert (LinearClassifier(-(10**9), {}).probability([]), LinearClassifier(10**9, {}).probability([])) == (0, 1)


def test_a_fit_keeps_the_features_that_matter_and_survives_storage():
    rows = [["yes" if n % 2 else "no", f"noise{n % 7}"] for n in range(140)]
    model = fit(rows, [n % 2 == 1 for n in range(140)], size=2)
    assert set(model.weights) == {"yes", "no"}
    assert model.probability(["no"]) < 0.1 < 0.9 < model.probability(["yes"])
    assert LinearClassifier(**json.loads(json.dumps(asdict(model)))) == model
