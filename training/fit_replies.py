"""Refits src/quoth/data/replies.json: `python -m training.fit_replies`. With `--check`, measures and writes nothing."""

import random
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from quoth.conversation.replies import features
from quoth.conversation.replies.local import EMBEDDER, FORMS, KINDS, TONES, ReplyClassifier
from quoth.language.terms import STOPWORDS, words
from quoth.models.encoders import embedder
from quoth.models.linear import LinearClassifier
from quoth.models.messages import MessageClassifier, word_classes
from training.examples import lines, listed_classes, save, wants_check
from training.linear import fit, fit_heads, folds, report

MARKS = {"!": "hostile", "^": "playful_evasive", "*": "symbolic", "~": "partial"}
BENEFITS = {"words": 1.7, "vectors": 1.5}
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
    def group(self) -> int:
        """What is left out together in cross-validation, such as a question's own answers."""
        return zlib.crc32((self.question if self.source in MISMATCHES else self.reply).encode())


def marked(name: str) -> Iterator[tuple[str, str]]:
    """Each line without its mark, and the tone that the mark gives."""
    yield from ((line[1:], MARKS[line[0]]) if line[0] in MARKS else (line, "") for line in lines(f"replies/{name}.txt"))


def answers(name: str) -> Iterator[Example]:
    question = topic = ""
    for line, tone in marked(name):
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
    for line, _ in marked("../intents/diagnostic"):
        if "?" not in line and features.asks_for(line) == "tell" and not line.lower().startswith(("tell", "help")):
            rows.append(replace(draw.choice(troubles), reply=line.replace("\\n", "\n"), tone="", source="diagnosis"))
    for name in ("any_closed", "unclear", "explain", "boundary", "evasive", "tangent", "request"):
        for line, tone in marked(name):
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


def fitted(rows: Sequence[Example], classes: Mapping[str, str], profile: str) -> dict[str, LinearClassifier]:
    @cache
    def read(row: Example) -> features.Features:
        return features.read(row.question, row.reply, row.topic, classes, EMBEDS[profile])

    written = [row for row in rows if row.source != "mismatch"]
    # People leave out marks, so a question is also learnt without its question mark.
    written += [replace(row, reply=bare) for row in written[::2] if "?" in row.reply and (bare := row.reply.strip("?"))]
    forms = [(read(row).form, {name: name in (row.form, row.tone) for name in (*FORMS, *TONES)}) for row in written]
    c = 0.3 if EMBEDS[profile] else 1.0
    heads = fit_heads(forms, dict.fromkeys(FORMS, 1500), c=c) | fit_heads(forms, dict.fromkeys(TONES, 400), c=3 * c)
    statements = [row for row in rows if row.form == "statement"]
    fits = [read(row).fit for row in statements]
    return heads | {"fits": fit(fits, [row.kind == "answer" for row in statements], size=200, c=0.2, min_count=5)}


def held_out(rows: Sequence[Example], classes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each example's status by models that never saw it."""
    for seen, unseen in folds(rows, [row.group for row in rows]):
        models = []
        for profile, benefit in BENEFITS.items():
            models.append(MessageClassifier(classes, fitted(seen, classes, profile)))
            classifier = ReplyClassifier(models, benefit, EMBEDS[profile])
            for row in unseen:
                name = f"{profile:8}{KINDS[row.kind][0]:24}{row.source}"
                if row.source == "mismatch":
                    name += " closed" if features.asks_for(row.question) == "whether" else " open"
                yield name, classifier.judge(row.question, row.reply, row.topic).status


def main() -> None:
    listed, rows = listed_classes("replies"), examples()
    classes = word_classes(listed)
    if wants_check(__doc__):
        report(held_out(rows, classes))
    else:
        profiles = {name: {"benefit": BENEFITS[name], "heads": fitted(rows, classes, name)} for name in BENEFITS}
        save("replies.json", {"classes": listed, **profiles})


if __name__ == "__main__":
    main()
