"""What kind of message is this: a lookup, or one that no bare quote can answer?

Four linear models read the message's form. `python -m training.fit_intent` writes data/intent.json.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from quoth.core.request import Kind
from quoth.core.resources import load_json
from quoth.language.tokens import UNSPACED
from quoth.models.messages import below, ends, load_classifier, ngrams, pairs, plain_tokens

FLAGS: tuple[Kind, ...] = ("generative", "diagnostic", "dependent", "vague")
"""In order of precedence."""

_EDGE = 600
_STOPS = {"?", ".", "!", ":", ";", ","}
_MARKS = {*_STOPS, '"', "```"}
_CONTENT = {"W", "C", "N", "X", "MAKE", "WORK", "FAIL", "FAULT", "DO"}
_POINTERS = {"IT", "THIS", "THEY", "OTHER"}


@dataclass(frozen=True)
class Intent:
    """The chance of each kind. They are independent: "rewrite that in Go" is both generative and dependent."""

    generative: float
    diagnostic: float
    vague: float
    dependent: float

    @property
    def kind(self) -> Kind:
        thresholds = load_json("intent.json")["thresholds"]
        return next((flag for flag in FLAGS if getattr(self, flag) >= thresholds[flag]), "lookup")


def read_intent(question: str, has_history: bool) -> Intent:
    intent = _read(question)
    return intent if has_history else replace(intent, dependent=0.0)


@lru_cache(maxsize=16)
def _read(question: str) -> Intent:
    """Several steps of a turn ask about the same message."""
    model = load_classifier("intent.json")
    return Intent(**model.probabilities(features(question, model.classes)))


def features(question: str, classes: Mapping[str, str]) -> set[str]:
    """N-grams of the words and of their classes, how each sentence opens, and the message's shape."""
    # Colons stand alone, even in "app.py:12": they are the mark of a pasted error.
    parts = [part for token in plain_tokens(ends(question, _EDGE)) for part in re.split("(:)", token) if part]
    tokens = ["." if part in ("\n", "...") else part for part in parts]
    tags = [classes.get(token) or _mask(token) for token in tokens]
    words = [token if token in classes else tag for token, tag in zip(tokens, tags, strict=True)]
    names = {*ngrams(words, tags), *_openings(words), *_openings(tags), *_shape(tags), *_pointers(words, tags)}
    for (word, tag), (next_word, next_tag) in pairwise([("^", "^"), *zip(words, tags, strict=True)]):
        names.update((f"{word} {next_tag}", f"{tag} {next_word}"))
    return names | pairs(tag for tag in tags if tag.isalpha() and len(tag) > 1)


def _mask(token: str) -> str:
    """A token's tag: N for a number, C for code, X for a letter of an unspaced script, W for any other word."""
    if token in _MARKS:
        return token
    if re.fullmatch("[0-9.]+", token):
        return "N"
    if re.search("[0-9_./`-]", token):
        return "C"
    return "X" if re.match(f"[{UNSPACED}]", token) else "W"


def _openings(view: Sequence[str]) -> Iterator[str]:
    for at, token in enumerate(view):
        if token not in _MARKS and (at == 0 or view[at - 1] in _STOPS):
            yield f">{token}"
            yield ">" + " ".join(view[at : at + 2])


def _shape(tags: Sequence[str]) -> Iterator[str]:
    length = sum(tag not in _MARKS for tag in tags)
    content = sum(tag in _CONTENT for tag in tags)
    topic = sum(tag in ("W", "C", "X") for tag in tags)
    yield from below("length", length, (2, 3, 4, 5, 7, 9, 12, 16, 24))
    yield from below("content", content, (1, 2, 3, 4, 6)) | below("topic", topic, (1, 2, 3, 4, 6))
    if content == length > 1:
        yield "keywords"
    if tags:
        yield f"^{tags[0]} topic={min(topic, 3)}"


def _pointers(words: Sequence[str], tags: Sequence[str]) -> Iterator[str]:
    """Where each pronoun stands. One with no content word before it has nothing in the message to point at."""
    before = 0
    for at, tag in enumerate(tags):
        if tag in _POINTERS:
            # "Is it possible to", "how long does it take to": this "it" points at nothing.
            empty = tag == "IT" and "EASY" in tags[at + 1 : at + 3] and not {"to", "that"}.isdisjoint(words[at + 2 :])
            noun = tag == "THIS" and at > 0 and tags[at - 1] == "W"
            place = "empty" if empty else f"{min(before, 3)}{'n' if noun else ''}"
            yield from (f"pointer@{place}", f"{tag}@{place}", f"{words[at]}@{place}")
        before += tag in ("W", "C", "X", "WORK", "FAULT", "GEN")
