"""Refits src/quoth/data/intent.json: `python -m training.fit_intent`. With `--check`, measures and writes nothing."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from quoth.models.linear import LinearClassifier
from quoth.models.messages import word_classes
from quoth.understand.intent import FLAGS, features
from training.examples import HERE, cases, lines, listed_classes, save, wants_check
from training.linear import fit_heads, folds, report

SIZES = {"generative": 400, "diagnostic": 550, "dependent": 600, "vague": 600}
THRESHOLDS = {"generative": 0.4, "diagnostic": 0.3, "dependent": 0.25, "vague": 0.6}
CASE_LABELS = {
    "generative": "generative",
    "diagnostic": "diagnostic",
    "underspecified": "vague",
    "context-dependent": "dependent",
}


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    has_history: bool
    source: str
    names: frozenset[str]

    def target(self, flag: str) -> bool | None:
        """What a head should say of this example, or None if the example can't tell."""
        leans = self.label in ("vague", "dependent")
        if flag == "dependent":
            # A first message may well call the product "it", so a case with no history is no evidence either way.
            if not leans and not self.has_history and self.source != "intents" and "IT@0" in self.names:
                return None
            return leans or self.label in ("product", "generative-dependent")
        if flag == "vague":
            return None if self.label == "generative-dependent" else leans
        return None if leans and flag == "diagnostic" and "FAIL" in self.names else self.label.startswith(flag)


def examples(classes: Mapping[str, str]) -> Iterator[Example]:
    for path in sorted((HERE / "intents").glob("*.txt")):
        follows = path.stem in ("dependent", "generative-dependent", "follow-up")
        for text in (line.replace("\\n", "\n") for line in lines(f"intents/{path.name}")):
            yield Example(text, path.stem, follows, "intents", frozenset(features(text, classes)))
    for corpus, case in cases():
        # Off-topic cases mix trivia, chat and requests to write, and carry no label for which.
        if case["kind"] != "off-topic":
            text, follows = case["question"], bool(case.get("history"))
            label = CASE_LABELS.get(case["kind"], "follow-up" if follows else "lookup")
            yield Example(text, label, follows, corpus, frozenset(features(text, classes)))


def fitted(rows: Sequence[Example]) -> dict[str, LinearClassifier]:
    return fit_heads([(row.names, {flag: row.target(flag) for flag in FLAGS}) for row in rows], SIZES, min_count=3)


def held_out(rows: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """Each example's kind by models that never saw it. A corpus's cases are left out together."""
    corpora = sorted({row.source for row in rows})
    groups = [zlib.crc32(row.text.encode()) if row.source == "intents" else corpora.index(row.source) for row in rows]
    for seen, unseen in folds(rows, groups):
        heads = fitted(seen)
        for row in unseen:
            flags = (flag for flag in FLAGS if row.has_history or flag != "dependent")
            kind = next((flag for flag in flags if heads[flag].probability(row.names) >= THRESHOLDS[flag]), "lookup")
            yield f"{'intents' if row.source == 'intents' else 'cases'} {row.label}", kind


def main() -> None:
    classes = listed_classes("intents")
    rows = list(examples(word_classes(classes)))
    if wants_check(__doc__):
        report(held_out(rows))
    else:
        save("intent.json", {"thresholds": THRESHOLDS, "classes": classes, "heads": fitted(rows)})


if __name__ == "__main__":
    main()
