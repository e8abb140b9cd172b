"""Refits src/quoth/data/routes.json: `python -m training.fit_routes FOLDER`, where FOLDER has the API descriptions.

With `--check`, cross-validates, by question and by API, and writes nothing.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from quoth import Catalog
from quoth.api.routing.chains import Chain, as_last, covering, softmax
from quoth.api.routing.question import read_question

ROOT = Path(__file__).parent.parent
OUT = ROOT / "src/quoth/data/routes.json"
FILES = {
    "adyen": "adyen-balance-platform.openapi.json",
    "gitea": "gitea.swagger.json",
    "spotify": "spotify.openapi.json",
    "tmdb": "tmdb.openapi.json",
}
FOLDS = 5
PENALTY = 1.0
"""On the squares of the weights, for features scaled to a spread of 1."""


@dataclass(frozen=True)
class Case:
    api: str
    question: str
    wanted: Chain
    chains: list[Chain]
    names: list[str]
    features: np.ndarray


def questions() -> Iterator[tuple[str, str, list[str]]]:
    for line in (ROOT / "tests/api/routes.txt").read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            api, question, paths = (part.strip() for part in line.split("|"))
            yield api, question, [re.sub("^R", "/repos/{owner}/{repo}", path) for path in paths.split()]


def cases(folder: Path, vectors: bool) -> Iterator[Case]:
    load = cache(lambda api: Catalog.load(folder / FILES[api], vectors=vectors))
    for api, question, paths in questions():
        catalog = load(api)
        read = read_question(question, catalog._relevance.knows)
        fit = catalog._relevance.fit(read)
        chains, features = catalog._candidates(read, fit)
        wanted = tuple(catalog.operations.index(catalog.find(f"GET {path}")) for path in paths)
        yield Case(api, question, wanted, chains, list(features), np.array(list(features.values())).T)


def fit(every: Sequence[Case]) -> np.ndarray:
    """The weights under which the labelled chains are likeliest."""
    usable = [(case.features, case.chains.index(case.wanted)) for case in every if case.wanted in case.chains]
    spread = np.concatenate([features - features.mean(axis=0) for features, _ in usable]).std(axis=0).clip(0.1)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = PENALTY * scaled @ scaled, 2 * PENALTY * scaled
        for features, right in usable:
            chances = softmax(features @ (scaled / spread))
            total -= np.log(chances[right] + 1e-300)
            slope += (chances @ features - features[right]) / spread
        return total, slope

    return minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", tol=1e-6).x / spread


def report(name: str, every: Sequence[Case], groups: Sequence[object]) -> None:
    first = whole = 0
    for group in set(groups):
        weights = fit([case for case, own in zip(every, groups, strict=True) if own != group])
        for case in (case for case, own in zip(every, groups, strict=True) if own == group):
            chances = softmax(case.features @ weights)
            best = int(as_last(case.chains, chances).argmax())
            first += best == case.wanted[-1]
            whole += set(case.wanted) <= set(covering(case.chains, chances, best, 8))
    print(f"{name:22} last step first {first / len(every):.0%}, whole path in the top 8 {whole / len(every):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check", action="store_true", help="cross-validate")
    arguments = parser.parse_args()
    heads = {}
    for name in ("vectors", "words"):
        every = list(cases(arguments.folder, name == "vectors"))
        if arguments.check:
            report(f"{name}, by question", every, [at % FOLDS for at in range(len(every))])
            report(f"{name}, by API", every, [case.api for case in every])
        else:
            heads[name] = dict(zip(every[0].names, fit(every).round(2).tolist(), strict=True))
    if heads:
        OUT.write_text(json.dumps(heads, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
