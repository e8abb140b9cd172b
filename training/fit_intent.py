"""Refits src/quoth/data/intent.json: `python -m training.fit_intent`. With `--check`, measures and writes nothing."""

import argparse
import json
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.models.linear import LinearClassifier
from quoth.understand.intent import FLAGS, features, word_classes
from training.linear import fit

HERE = Path(__file__).parent
OUT = HERE.parent / "src/quoth/data/intent.json"
SIZES = {"generative": 400, "diagnostic": 550, "dependent": 600, "vague": 600}
THRESHOLDS = {"generative": 0.4, "diagnostic": 0.3, "dependent": 0.25, "vague": 0.6}
CASE_LABELS = {
    "generative": "generative",
    "diagnostic": "diagnostic",
    "underspecified": "vague",
    "context-dependent": "dependent",
}
FOLDS = 5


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
        for line in path.read_text(encoding="utf-8-sig").splitlines():
            if line.strip() and not line.startswith("#"):
                text = line.replace("\\n", "\n")
                follows = path.stem in ("dependent", "generative-dependent", "follow-up")
                yield Example(text, path.stem, follows, "intents", frozenset(features(text, classes)))
    for path in sorted((HERE / "cases").glob("*.jsonl")):
        for case in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
            # Off-topic cases mix trivia, chat and requests to write, and carry no label for which.
            if case["kind"] != "off-topic":
                text, follows = case["question"], bool(case.get("history"))
                label = CASE_LABELS.get(case["kind"], "follow-up" if follows else "lookup")
                yield Example(text, label, follows, path.stem, frozenset(features(text, classes)))


def fit_heads(rows: Sequence[Example]) -> dict[str, LinearClassifier]:
    heads = {}
    for flag in FLAGS:
        known = [row for row in rows if row.target(flag) is not None]
        labels = [bool(row.target(flag)) for row in known]
        heads[flag] = fit([row.names for row in known], labels, size=SIZES[flag], c=1.0, min_count=3)
    return heads


def predict(heads: Mapping[str, LinearClassifier], row: Example) -> str:
    flags = (flag for flag in FLAGS if row.has_history or flag != "dependent")
    return next((flag for flag in flags if heads[flag].probability(row.names) >= THRESHOLDS[flag]), "lookup")


def held_out(rows: Sequence[Example]) -> Iterator[tuple[Example, str]]:
    """Each example's kind by models that never saw it. A corpus's cases are left out together."""
    corpora = sorted({row.source for row in rows})
    folds = [
        (zlib.crc32(row.text.encode()) if row.source == "intents" else corpora.index(row.source)) % FOLDS
        for row in rows
    ]
    for fold in range(FOLDS):
        heads = fit_heads([row for row, own in zip(rows, folds, strict=True) if own != fold])
        yield from ((row, predict(heads, row)) for row, own in zip(rows, folds, strict=True) if own == fold)


def report(results: Iterator[tuple[Example, str]]) -> None:
    table: dict[tuple[str, str], Counter[str]] = {}
    for row, kind in results:
        table.setdefault(("intents" if row.source == "intents" else "cases", row.label), Counter())[kind] += 1
    for (source, label), kinds in sorted(table.items()):
        shares = ", ".join(f"{kind} {count / kinds.total():.1%}" for kind, count in kinds.most_common())
        print(f"{source:8}{label:21}{kinds.total():5}  {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="cross-validate")
    check = parser.parse_args().check
    listed = tomllib.loads((HERE / "intents/classes.toml").read_text(encoding="utf-8-sig"))
    classes = {name: " ".join(sorted(words.split())) for name, words in listed.items()}
    rows = list(examples(word_classes(classes)))
    if check:
        report(held_out(rows))
        return
    heads = {flag: head.to_dict() for flag, head in fit_heads(rows).items()}
    stored = {"thresholds": THRESHOLDS, "classes": classes, "heads": heads}
    OUT.write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
