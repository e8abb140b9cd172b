"""Fits the network that `quoth.conversation.replies.network` runs."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression

from quoth.conversation.replies.features import SLOTS, Features
from quoth.conversation.replies.network import HEADS, LABELS, ReplyNetwork, softmax_by_head
from training.reply_examples import Example

HIDDEN, EPOCHS, BATCH = 48, 12, 128
RATE, DECAY, DROPOUT = 3e-3, 0.05, 0.3
SLOT_VALUES = np.tile(np.float32([0.5, 0.25]), SLOTS // 2)
"""What a run of words, and a run of letters, counts for. The fitted weights have it multiplied in."""
HEAD_WEIGHTS = {"kind": 1.0, "tone": 0.3}
STOCK_WEIGHT = 0.6
"""A stock reply is seen twice, so each sight counts for less."""
TONED_WEIGHT = 2.0
"""An answer that jokes, swears or uses an image is rare, and the easiest to turn away."""


def fit_network(rows: Sequence[Example], found: Sequence[Features]) -> ReplyNetwork:
    # Shown one reply as both an answer and a mismatch, a hidden layer learns the pairs by heart.
    real = [at for at, row in enumerate(rows) if row.source != "mismatch"]
    layers = _fit_layers([rows[at] for at in real], [found[at] for at in real])
    return ReplyNetwork(*layers, _fit_relevance(rows, found), _fit_polarity(rows, found))


def _fit_relevance(rows: Sequence[Example], found: Sequence[Features]) -> np.ndarray:
    used = [at for at, row in enumerate(rows) if row.kind == "answer" or row.source == "mismatch"]
    weights = [1 if rows[at].source in ("small talk", "mismatch") else 4 for at in used]
    model = LogisticRegression(C=0.3, max_iter=500)
    model.fit([found[at].fit for at in used], [rows[at].kind == "answer" for at in used], weights)
    return np.append(model.coef_[0], model.intercept_)


def _fit_polarity(rows: Sequence[Example], found: Sequence[Features]) -> np.ndarray:
    used = [at for at, row in enumerate(rows) if row.polarity]
    matrix = hstack([_matrix([found[at].stance for at in used]), np.array([found[at].fit for at in used])])
    weights = [0.3 if rows[at].source == "small talk" else 1 for at in used]
    model = LogisticRegression(C=2, max_iter=500).fit(matrix.tocsr(), [rows[at].polarity for at in used], weights)
    return np.vstack([model.coef_.T, model.intercept_])


def _matrix(slots: Sequence[np.ndarray]) -> csr_matrix:
    starts = np.cumsum([0, *map(len, slots)])
    return csr_matrix((np.ones(starts[-1], np.float32), np.concatenate(slots), starts), (len(slots), SLOTS))


def _targets(row: Example) -> tuple[list[bool], list[float]]:
    """For each of LABELS: whether the row has it, and how much its head counts."""
    weight = (
        STOCK_WEIGHT if row.source == "stock" else TONED_WEIGHT if row.kind == "answer" and row.tone != "plain" else 1
    )
    counts = [weight * HEAD_WEIGHTS[head] for head in HEADS for _ in HEADS[head]]
    return [label in (row.kind, row.tone) for label in LABELS], counts


def _fit_layers(rows: Sequence[Example], found: Sequence[Features]) -> list[np.ndarray]:
    """Cross-entropy by AdamW, with dropout. A step moves only the slots that its batch has."""
    draw = np.random.default_rng(0)
    runs = _matrix([each.slots for each in found]).multiply(SLOT_VALUES).tocsr()
    meanings = np.array([each.meaning for each in found])
    wanted, counts = (np.array(part, np.float32) for part in zip(*map(_targets, rows), strict=True))
    shapes = [(SLOTS, HIDDEN), (meanings.shape[1], HIDDEN), (HIDDEN,), (HIDDEN, len(LABELS)), (len(LABELS),)]
    layers = [
        np.float32(draw.normal(0, spread, shape)) for shape, spread in zip(shapes, (0, 0.03, 0, 0.1, 0), strict=True)
    ]
    slots, meaning, hidden_bias, output, output_bias = layers
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))

    def kept(shape: tuple[int, ...], dropped: float) -> np.ndarray:
        return (draw.random(shape, np.float32) > dropped) / np.float32(1 - dropped)

    batches = [b for _ in range(EPOCHS) for b in np.array_split(draw.permutation(len(rows)), len(rows) // BATCH)]
    for step, batch in enumerate(batches, 1):
        part = runs[batch]
        used, columns = np.unique(part.indices, return_inverse=True)
        part = csr_matrix((part.data * kept(part.data.shape, DROPOUT), columns, part.indptr), (len(batch), len(used)))
        dense = meanings[batch] * kept(meanings[batch].shape, DROPOUT / 3)
        summed = part @ slots[used] + dense @ meaning + hidden_bias
        gate = (summed > 0) * kept(summed.shape, DROPOUT)
        hidden = summed * gate
        error = (softmax_by_head(hidden @ output + output_bias) - wanted[batch]) * counts[batch] / len(batch)
        back = error @ output.T * gate
        slopes = [part.T @ back, dense.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0)]
        rate = RATE * (1 - step / len(batches))
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            at = used if layer is slots else slice(None)
            mean[at] = pull = 0.9 * mean[at] + 0.1 * slope
            square[at] = size = 0.99 * square[at] + 0.01 * slope**2
            layer[at] -= rate * (pull / (np.sqrt(size / (1 - 0.99**step)) + 1e-4) + DECAY * layer[at])
    return [slots * SLOT_VALUES[:, None], *layers[1:]]
