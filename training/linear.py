"""Fits and prunes the models that `quoth.models.linear` runs."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from quoth.models.linear import SCALE, LinearClassifier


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
    whole = {str(name): round(weight * SCALE) for name, weight in zip(names, weights, strict=True)}
    return LinearClassifier(
        round(model.intercept_[0] * SCALE), {name: weight for name, weight in whole.items() if weight}
    )
