"""Refits src/quoth/data/replies.json: `python -m training.fit_replies`. With `--check`, measures and writes nothing."""

import argparse
import json
import random
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from quoth.conversation.replies import features
from quoth.conversation.replies.local import FORMS, KINDS, TONES, ReplyClassifier
from quoth.conversation.replies.similarity import EMBEDDER
from quoth.language.terms import STOPWORDS, words
from quoth.models.encoders import embedder
from quoth.models.linear import LinearClassifier
from quoth.understand.intent import word_classes
from training.linear import fit

HERE = Path(__file__).parent / "replies"
OUT = HERE.parent.parent / "src/quoth/data/replies.json"
MARKS = {"!": "hostile", "^": "playful_evasive", "*": "symbolic", "~": "partial"}
BENEFITS = {"words": 1.7, "vectors": 1.5}
FOLDS = 5
TROUBLE_QUESTIONS = ("What is going wrong?", "What do you need help with?", "What isn't working?")
MISMATCHES = {"closed": 1.5, "open": 0.1}
"""Unrelated replies for each real one. Nearly anything can answer an open question, so it gets fewer."""


@dataclass(frozen=True)
class Example:
    question: str
    topic: str
    reply: str
    kind: str
    tone: str
    source: str

    @property
    def form(self) -> str:
        return "statement" if self.kind in ("answer", "tangent") else self.kind

    @property
    def fold(self) -> int:
        """A question's own answers are left out together."""
        return zlib.crc32((self.question if self.source in MISMATCHES else self.reply).encode()) % FOLDS


def lines(name: str) -> Iterator[tuple[str, str]]:
    """Each line without its mark, and the tone that the mark gives."""
    for line in (HERE / f"{name}.txt").read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("# "):
            yield (line[1:], MARKS[line[0]]) if line[0] in MARKS else (line, "")


def answers(name: str) -> Iterator[Example]:
    question = topic = ""
    for line, tone in lines(name):
        if line.startswith("? "):
            question, topic = line[2:].split(" | ")
        else:
            yield Example(question, topic, line, "answer", tone, name)


def examples() -> list[Example]:
    draw = random.Random(0)
    real = {name: list(answers(name)) for name in MISMATCHES}
    rows = [*real["closed"], *real["open"]]
    anywhere = list(rows)
    # The intent model's diagnoses are just what readers answer when they are asked what is wrong.
    troubles = [row for row in real["open"] if row.question in TROUBLE_QUESTIONS]
    for line, _ in lines("../intents/diagnostic"):
        if "?" not in line and features.asks_for(line) == "tell" and not line.lower().startswith(("tell", "help")):
            rows.append(replace(draw.choice(troubles), reply=line.replace("\\n", "\n"), tone="", source="diagnosis"))
    for name in ("any_closed", "unclear", "explain", "boundary", "evasive", "tangent", "request"):
        for line, tone in lines(name):
            for asked in draw.sample(real["closed"] if name == "any_closed" else anywhere, 2):
                word = max(words(asked.question), key=lambda word: (word not in STOPWORDS, len(word)))
                kind = "answer" if name == "any_closed" else name
                rows.append(Example(asked.question, asked.topic, line.replace("{word}", word), kind, tone, name))
    for name, share in MISMATCHES.items():
        for asked in draw.choices(real[name], k=round(share * len(real[name]))):
            # Only a reply that names something of its own is sure to be no answer here.
            others = [row for row in real["closed"] if row.topic != asked.topic and not row.tone]
            other = draw.choice([row for row in others if len(set(words(row.reply)) - STOPWORDS) >= 2])
            rows.append(replace(asked, reply=other.reply, kind="tangent", tone="", source="mismatch"))
    return rows


@cache
def vector(text: str) -> np.ndarray:
    return embedder(EMBEDDER, None).embed([text])[0]


EMBEDS = {"words": None, "vectors": lambda texts: np.array([vector(text) for text in texts])}


def fit_heads(rows: Sequence[Example], classes: Mapping[str, str], profile: str) -> dict[str, LinearClassifier]:
    @cache
    def read(row: Example) -> features.Features:
        return features.read(row.question, row.reply, row.topic, classes, EMBEDS[profile])

    written = [row for row in rows if row.source != "mismatch"]
    # People leave out marks, so a question is also learnt without its question mark.
    written += [replace(row, reply=bare) for row in written[::2] if "?" in row.reply and (bare := row.reply.strip("?"))]
    forms = [read(row).form for row in written]
    c = 0.3 if EMBEDS[profile] else 1.0
    heads = {name: fit(forms, [row.form == name for row in written], size=1500, c=c) for name in FORMS}
    heads |= {name: fit(forms, [row.tone == name for row in written], size=400, c=3 * c) for name in TONES}
    statements = [row for row in rows if row.form == "statement"]
    fits = [read(row).fit for row in statements]
    return heads | {"fits": fit(fits, [row.kind == "answer" for row in statements], size=200, c=0.2, min_count=5)}


def report(rows: Sequence[Example], classes: Mapping[str, str], profile: str) -> None:
    """Each example's status by models that never saw it."""
    table: dict[str, Counter[str]] = {}
    for fold in range(FOLDS):
        seen = [row for row in rows if row.fold != fold]
        heads = [fit_heads(seen, classes, each) for each in dict.fromkeys(["words", profile])]
        classifier = ReplyClassifier(classes, heads, BENEFITS[profile], EMBEDS[profile])
        for row in (row for row in rows if row.fold == fold):
            name = f"{KINDS[row.kind][0]:24}{row.source}"
            if row.source == "mismatch":
                name += " closed" if features.asks_for(row.question) == "whether" else " open"
            table.setdefault(name, Counter())[classifier.judge(row.question, row.reply, row.topic).status] += 1
    for name, got in sorted(table.items()):
        shares = ", ".join(f"{status} {count / got.total():.0%}" for status, count in got.most_common())
        print(f"{profile:8}{name:40}{got.total():5}  {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="cross-validate")
    check = parser.parse_args().check
    listed = tomllib.loads((HERE / "classes.toml").read_text(encoding="utf-8-sig"))
    classes = {name: " ".join(sorted(members.split())) for name, members in listed.items()}
    rows, stored = examples(), {"classes": classes}
    for profile, benefit in BENEFITS.items():
        if check:
            report(rows, word_classes(classes), profile)
        else:
            heads = fit_heads(rows, word_classes(classes), profile)
            stored[profile] = {"benefit": benefit, "heads": {name: head.to_dict() for name, head in heads.items()}}
    if not check:
        OUT.write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
