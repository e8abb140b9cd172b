"""Refits src/quoth/data/changes.json: `python -m training.fit_changes`. With `--check`, measures and writes nothing."""

import zlib
from collections.abc import Iterator, Mapping, Sequence

from quoth.api.routing.purpose import PURPOSES, features
from quoth.models.linear import LinearClassifier
from quoth.models.messages import MessageClassifier, word_classes
from training.examples import cases, lines, listed_classes, save, wants_check
from training.linear import fit_heads, folds, report

DOCS_KINDS = ("lookup", "paraphrase", "near-topic", "false-premise", "keyword", "diagnostic", "generative")
REPEATS = 4
"""How much more an example about an API counts than one of the far more numerous questions to docs."""

Example = tuple[str, str, str]
"""The text, its purpose and its source."""


def examples() -> Iterator[Example]:
    yield from ((line, purpose, "changes") for purpose in PURPOSES for line in lines(f"changes/{purpose}.txt"))
    yield from ((case["question"], "docs", "cases") for _, case in cases() if case["kind"] in DOCS_KINDS)


def fitted(rows: Sequence[Example], classes: Mapping[str, str]) -> dict[str, LinearClassifier]:
    repeated = [row for row in rows for _ in range(REPEATS if row[2] == "changes" else 1)]
    labelled = [(features(text, classes), {name: name == label for name in PURPOSES}) for text, label, _ in repeated]
    return fit_heads(labelled, dict.fromkeys(PURPOSES, 900), c=0.6, min_count=REPEATS + 1)


def held_out(rows: Sequence[Example], classes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each example's purpose by models that never saw it."""
    for seen, unseen in folds(rows, [zlib.crc32(row[0].encode()) for row in rows]):
        model = MessageClassifier(classes, fitted(seen, classes))
        for text, purpose, source in unseen:
            chances = model.probabilities(features(text, classes))
            yield f"{source} {purpose}", max(chances, key=chances.__getitem__)


def main() -> None:
    classes, rows = listed_classes("changes"), list(examples())
    if wants_check(__doc__):
        report(held_out(rows, word_classes(classes)))
    else:
        save("changes.json", {"classes": classes, "heads": fitted(rows, word_classes(classes))})


if __name__ == "__main__":
    main()
