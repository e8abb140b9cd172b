"""Fits and prunes the models that `quoth.models.linear` runs."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, groupby
from typing import Any, TypeVar

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from quoth.models.linear import SCALE, LinearClassifier

FOLDS = 5
Row = TypeVar("Row")


def fit(
    rows: Sequence[Collection[str]],
    labels: Sequence[bool],
    *,
    size: int,
    c: float = 1.0,
    min_count: int = 2,
    importance: Sequence[float] | None = None,
) -> LinearClassifier:
    """A model of at most `size` weights, from each example's feature names. A smaller `c` gives smaller weights.

    Features are dropped by halves, with a new fit each time, so that those left take over from their near-duplicates.
    """
    counts = Counter(name for row in rows for name in set(row))
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([{name: 1 for name in sorted(row) if counts[name] >= min_count} for row in rows])
    names = np.array(vectorizer.feature_names_)
    while True:
        model = LogisticRegression(C=c, max_iter=2000, tol=1e-6).fit(matrix, labels, importance)
        weights = model.coef_[0]
        if len(names) <= size:
            break
        # Rounded, so that the last bits of the arithmetic don't choose between twin features.
        kept = np.argsort(-np.abs(weights).round(4), kind="stable")[: max(size, len(names) // 2)]
        matrix, names = matrix[:, kept], names[kept]
    whole = {str(name): round(weight * SCALE) for name, weight in sorted(zip(names, weights, strict=True))}
    bias = round(model.intercept_[0] * SCALE)
    return LinearClassifier(bias, {name: weight for name, weight in whole.items() if weight})


def fit_heads(
    rows: Sequence[tuple[Collection[str], Mapping[str, bool | None]]], sizes: Mapping[str, int], **options: Any
) -> dict[str, LinearClassifier]:
    """A model for each label in `sizes`. A row is features and labels, and is left out where its label is None."""
    known = {label: [(names, labels[label]) for names, labels in rows if labels[label] is not None] for label in sizes}
    return {label: fit(*zip(*known[label], strict=True), size=size, **options) for label, size in sizes.items()}


def folds(rows: Sequence[Row], groups: Sequence[int]) -> Iterator[tuple[list[Row], list[Row]]]:
    """The rows to fit on and the rows to measure on, for each fold. A group is left out together."""
    for fold in range(FOLDS):
        held_out = [group % FOLDS == fold for group in groups]
        yield [row for row, out in zip(rows, held_out, strict=True) if not out], list(compress(rows, held_out))


def report(results: Iterable[tuple[str, str]]) -> None:
    """Prints each group's share of each prediction."""
    for group, members in groupby(sorted(results), lambda result: result[0]):
        counts = Counter(predicted for _, predicted in members)
        shares = ", ".join(f"{name} {count / counts.total():.1%}" for name, count in counts.most_common())
        print(f"{group:48}{counts.total():5}  {shares}")
