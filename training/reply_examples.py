"""The labelled replies of training/replies/, each with a question and a fold."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from quoth.conversation.replies.features import takes_yes_or_no
from quoth.conversation.replies.network import HEADS, POLARITIES
from quoth.language.terms import terms, words
from training.examples import HERE, lines
from training.linear import FOLDS

TONES = {"!": "hostile", "^": "playful_evasive", "*": "symbolic", "~": "partial"}
SMALL_TALK = ("answers_indirect", "small_talk", "yes_no_everyday")
"""The files whose answers name things of their own, and so are no answer to a question on another topic."""
TROUBLE_QUESTIONS = ("What is going wrong?", "What do you need help with?", "What isn't working?")


@dataclass(frozen=True)
class Example:
    question: str
    topic: str
    reply: str
    kind: str
    polarity: str
    """Empty where it isn't marked."""
    tone: str
    source: str
    """"guide" or "small talk" if it was written for its question. Otherwise, how the pair was made."""
    fold: int


def fold_of(text: str) -> int:
    return zlib.crc32(text.encode()) % FOLDS


def written() -> Iterator[Example]:
    """Each line of each file. A question's replies share a fold, and a stock reply has its own."""
    for path in sorted((HERE / "replies").glob("*.txt")):
        question = topic = ""
        for line in lines(f"replies/{path.name}"):
            marked, _, text = line.partition(" ")
            if marked == "?":
                question, _, topic = text.partition(" | ")
                continue
            label = marked.rstrip("".join(TONES))
            kind, polarity = ("answer", label) if label in POLARITIES else (label, "")
            if kind not in HEADS["kind"] or not question:
                raise SystemExit(f"{path.name}: {line!r} needs a question above it, and a label from README.md.")
            source = "stock" if not topic else "small talk" if path.stem in SMALL_TALK else "guide"
            tone = TONES.get(marked[-1], "plain")
            yield Example(question, topic, text, kind, polarity, tone, source, fold_of(question if topic else text))


def examples() -> list[Example]:
    """The written replies, and pairs made from them. No pair joins two folds."""
    draw, every = random.Random(0), list(written())
    rows = []
    for fold in range(FOLDS):
        own = [row for row in every if row.fold == fold and row.source != "stock"]
        stock = [row for row in every if row.fold == fold and row.source == "stock"]
        rows += [*own, *_placed(stock, own, draw), *_mismatched(own, draw)]
    # The intent model's diagnoses are just what readers answer when they are asked what is wrong.
    troubles = [
        row for row in rows if row.question in TROUBLE_QUESTIONS and (row.kind, row.tone) == ("answer", "plain")
    ]
    for line in lines("intents/diagnostic.txt"):
        if "?" not in line:
            rows.append(replace(draw.choice(troubles), reply=line.replace("\\n", "\n"), source="diagnosis"))
    # People leave out question marks, and callers leave out the topic.
    asking = [row for row in rows if row.reply.endswith("?") and row.reply.strip("?")]
    rows += [replace(row, reply=row.reply.rstrip("?"), source="unmarked") for row in asking[::3]]
    return [replace(row, topic="") if draw.random() < 0.1 else row for row in rows]


def _placed(stock: Sequence[Example], own: Sequence[Example], draw: random.Random) -> Iterator[Example]:
    """Each stock reply after two questions of its form."""
    questions = sorted({(row.question, row.topic) for row in own})
    by_form = {
        "any": questions,
        "closed": [pair for pair in questions if takes_yes_or_no(pair[0])],
        "open": [pair for pair in questions if not takes_yes_or_no(pair[0])],
    }
    for row in stock:
        for question, topic in draw.sample(by_form[row.question], 2):
            reply = row.reply.replace("{word}", max(words(question), key=len))
            yield replace(row, question=question, topic=topic, reply=reply)


def _mismatched(own: Sequence[Example], draw: random.Random) -> Iterator[Example]:
    """Questions with the answer to one on another topic."""
    answers = [row for row in own if row.kind == "answer" and takes_yes_or_no(row.question)]
    telling = [row for row in answers if row.source == "small talk" and len(set(terms(row.reply))) >= 2]
    for row in answers:
        for other in draw.sample(telling, 2 if row.source == "small talk" else draw.random() < 0.2):
            if other.topic != row.topic:
                yield replace(row, reply=other.reply, kind="tangent", polarity="", tone="plain", source="mismatch")
