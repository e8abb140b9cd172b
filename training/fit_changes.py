"""Refits src/quoth/data/changes.json: `python -m training.fit_changes`. With `--check`, measures and writes nothing."""

import argparse
import json
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from quoth.api.routing.purpose import PURPOSES, features, word_classes
from quoth.models.linear import LinearClassifier
from training.linear import fit

HERE = Path(__file__).parent
OUT = HERE.parent / "src/quoth/data/changes.json"
DOCS_KINDS = ("lookup", "paraphrase", "near-topic", "false-premise", "keyword", "diagnostic", "generative")
REPEATS = 4
"""How much more an example about an API counts than one of the far more numerous questions to docs."""
FOLDS = 5

Example = tuple[str, str, str]
"""The text, its purpose and its source."""


def examples() -> Iterator[Example]:
    for purpose in PURPOSES:
        lines = (HERE / "changes" / f"{purpose}.txt").read_text(encoding="utf-8-sig").splitlines()
        yield from ((line, purpose, "changes") for line in lines if line.strip() and not line.startswith("#"))
    for path in sorted((HERE / "cases").glob("*.jsonl")):
        cases = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
        yield from ((case["question"], "docs", "cases") for case in cases if case["kind"] in DOCS_KINDS)


def fit_heads(rows: Sequence[Example], classes: Mapping[str, str]) -> dict[str, LinearClassifier]:
    repeated = [row for row in rows for _ in range(REPEATS if row[2] == "changes" else 1)]
    names = [features(text, classes) for text, _, _ in repeated]
    return {
        purpose: fit(names, [row[1] == purpose for row in repeated], size=900, c=0.6, min_count=REPEATS + 1)
        for purpose in PURPOSES
    }


def report(rows: Sequence[Example], classes: Mapping[str, str]) -> None:
    table: dict[tuple[str, str], Counter[str]] = {}
    for fold in range(FOLDS):
        held_out = {row for row in rows if zlib.crc32(row[0].encode()) % FOLDS == fold}
        heads = fit_heads([row for row in rows if row not in held_out], classes)
        for text, purpose, source in held_out:
            chances = {name: head.probability(features(text, classes)) for name, head in heads.items()}
            table.setdefault((source, purpose), Counter())[max(chances, key=chances.__getitem__)] += 1
    for (source, purpose), found in sorted(table.items()):
        shares = ", ".join(f"{name} {count / found.total():.1%}" for name, count in found.most_common())
        print(f"{source:8}{purpose:8}{found.total():5}  {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="cross-validate")
    listed = tomllib.loads((HERE / "changes/classes.toml").read_text(encoding="utf-8-sig"))
    classes = {name: " ".join(sorted(words.split())) for name, words in listed.items()}
    rows = list(examples())
    if parser.parse_args().check:
        report(rows, word_classes(classes))
        return
    heads = {name: head.to_dict() for name, head in fit_heads(rows, word_classes(classes)).items()}
    OUT.write_text(json.dumps({"classes": classes, "heads": heads}, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
