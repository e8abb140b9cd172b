"""Refits src/quoth/data/changes.json: `python -m training.fit_changes`. With `--check`, measures and writes nothing."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from quoth.api.routing.purpose import PURPOSES, ApiWords, features
from quoth.language.terms import STOPWORDS, stem
from quoth.models.linear import LinearClassifier
from quoth.models.messages import MessageClassifier, word_classes
from training.examples import cases, lines, listed_classes, save, wants_check
from training.linear import fit_heads, folds, report

DOCS_KINDS = ("lookup", "paraphrase", "near-topic", "false-premise", "keyword", "diagnostic", "generative")
IMPORTANCE = 3
"""How much more an example about an API counts than one of the far more numerous questions to docs."""

THINGS = 12
"""How many things the API of a documented product is taken to have."""

Example = tuple[str, str, str, ApiWords]
"""The text, its purpose, its source and the API that it is put to."""


def imagined_api(texts: Iterable[str], size: int | None = None) -> ApiWords:
    """An API that lists what the texts most often name in the plural, since docs and data speak of the same things."""
    classes = word_classes(listed_classes("changes"))
    plurals = (word for text in texts for word in re.findall(r"\b[a-z]{3,}[^\Wisu]s\b", text))
    counts = Counter(stem(word) for word in plurals if word not in classes and word not in STOPWORDS)
    return ApiWords(things=frozenset(thing for thing, count in counts.most_common(size) if count > 1))


def examples() -> Iterator[Example]:
    written = [(line, purpose) for purpose in PURPOSES for line in lines(f"changes/{purpose}.txt")]
    written += [(line.strip(), "change") for line in lines("changes/writes.txt") if line.startswith(" ")]
    api = imagined_api(text for text, purpose in written if purpose == "data")
    yield from ((text, purpose, "changes", api) for text, purpose in written)
    for _, corpus in groupby(cases(), lambda named: named[0]):
        questions = [case["question"] for _, case in corpus if case["kind"] in DOCS_KINDS]
        api = imagined_api(questions, THINGS)
        yield from ((question, "docs", "cases", api) for question in questions)


def fitted(rows: Sequence[Example], classes: Mapping[str, str]) -> dict[str, LinearClassifier]:
    labelled = [(features(text, classes, api), {name: name == own for name in PURPOSES}) for text, own, _, api in rows]
    importance = [IMPORTANCE if source == "changes" else 1 for _, _, source, _ in rows]
    return fit_heads(labelled, dict.fromkeys(PURPOSES, 3000), c=0.15, min_count=2, importance=importance)


def held_out(rows: Sequence[Example], classes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each example's purpose by models that never saw it."""
    for seen, unseen in folds(rows, [zlib.crc32(row[0].encode()) for row in rows]):
        model = MessageClassifier(classes, fitted(seen, classes))
        for text, purpose, source, api in unseen:
            chances = model.probabilities(features(text, classes, api))
            yield f"{source} {purpose}", max(chances, key=chances.__getitem__)


def main() -> None:
    classes, rows = listed_classes("changes"), list(examples())
    if wants_check(__doc__):
        report(held_out(rows, word_classes(classes)))
    else:
        save("changes.json", {"classes": classes, "heads": fitted(rows, word_classes(classes))})


if __name__ == "__main__":
    main()
