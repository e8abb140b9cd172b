"""Refits src/quoth/data/replies.npz: `python -m training.fit_replies`. With `--check`, measures and writes nothing.

Thresholds and figures come from cross-validation, in which each question is left out with all its replies.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, replace
from functools import cache
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from quoth.conversation.replies import features
from quoth.conversation.replies.local import EMBEDDER, KINDS, ReplyThresholds
from quoth.core.resources import DATA
from quoth.models.encoders import embedder
from training.examples import wants_check
from training.linear import FOLDS, report
from training.reply_examples import Example, examples
from training.reply_network import fit_network

ACCEPTED = 0.968
"""The share of real answers to a guide's questions that must be accepted."""
SMALL_TALK_FITS = 0.87
"""The share of indirect answers in small talk that must pass the test of fit. They are the hardest to tell."""
POLARITY_PRECISION = 0.88
"""A reading is said aloud, and "Back" undoes it."""

Judged = Sequence[tuple[Example, Mapping[str, float]]]


@cache
def vector(text: str) -> np.ndarray:
    return embedder(EMBEDDER, None).embed([text])[0]


EMBEDS = {"words": None, "vectors": lambda texts: np.array([vector(text) for text in texts])}


def held_out(rows: Sequence[Example], found: Sequence[features.Features]) -> Iterator[tuple[Example, dict[str, float]]]:
    """Each example's chances by a network that never saw its question."""
    pairs = list(zip(rows, found, strict=True))
    for fold in range(FOLDS):
        network = fit_network(*zip(*(pair for pair in pairs if pair[0].fold != fold), strict=True))
        yield from ((row, network.chances(each)) for row, each in pairs if row.fold == fold)


def thresholds_for(judged: Judged) -> ReplyThresholds:
    def answers(source: str) -> list[Mapping[str, float]]:
        return [chances for row, chances in judged if (row.kind, row.source) == ("answer", source)]

    fits = np.quantile([chances["fits"] for chances in answers("small talk")], 1 - SMALL_TALK_FITS)
    answer = np.quantile([chances["answer"] * (chances["fits"] >= fits) for chances in answers("guide")], 1 - ACCEPTED)
    loose = ReplyThresholds(float(answer), float(fits), 0.5)
    tried = (replace(loose, polarity=percent / 100) for percent in range(51, 100))
    return next(
        (each for each in tried if polarity_figures(judged, each)[1] >= POLARITY_PRECISION), replace(loose, polarity=1)
    )


def polarity_figures(judged: Judged, thresholds: ReplyThresholds) -> tuple[float, float]:
    """Of the marked answers to a guide's questions: the share read as a yes or a no, and the share of those right."""
    read = [
        (thresholds.yes_or_no(chances), row.polarity)
        for row, chances in judged
        if row.polarity and row.source == "guide"
    ]
    right = [got == wanted for got, wanted in read if got]
    return len(right) / len(read), fmean(right or [0])


def show(profile: str, judged: Judged, thresholds: ReplyThresholds) -> None:
    statuses = [(row.source, KINDS[row.kind][0], KINDS[thresholds.kind(chances)][0]) for row, chances in judged]
    report((f"{profile:8}{source:12}{wanted}", got) for source, wanted, got in statuses)
    recalls = [
        fmean(got == wanted for source, wanted, got in statuses if (source, wanted) == ("guide", status))
        for status in {status for status, _, _ in KINDS.values()}
    ]
    read, right = polarity_figures(judged, thresholds)
    print(f"{profile}: balanced {fmean(recalls):.3f}; yes or no read in {read:.0%}, {right:.0%} rightly; {thresholds}")


def packed(name: str, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Weights as whole numbers of a step. The slots are most of the file, and lose nothing by a coarse one."""
    step = np.float32(np.abs(weights).max() / (31 if name.endswith("slots") else 2047))
    return {
        name: np.round(weights / step).astype(np.int8 if name.endswith("slots") else np.int16),
        f"{name}.step": step,
    }


def main() -> None:
    check, rows, stored = wants_check(__doc__), examples(), {}
    for profile, embed in EMBEDS.items():
        found = [features.read(row.question, row.reply, row.topic, embed) for row in rows]
        judged = list(held_out(rows, found))
        thresholds = thresholds_for(judged)
        show(profile, judged, thresholds)
        if not check:
            stored[f"{profile}.thresholds"] = np.round(astuple(thresholds), 3)
            for name, weights in asdict(fit_network(rows, found)).items():
                stored |= packed(f"{profile}.{name}", weights)
    if not check:
        np.savez_compressed(DATA / "replies.npz", **stored)


if __name__ == "__main__":
    with threadpool_limits(1):  # The matrices are small, so more threads only wait for each other.
        main()
