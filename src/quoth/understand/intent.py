"""What kind of message is this: a lookup, or one that no bare quote can answer?

Four linear models read the message's form. Words that name a topic are masked, so what they learnt on some products'
docs holds for others. `python -m training.fit_intent` writes data/intent.json.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

from quoth.core.turn import Kind
from quoth.models.linear import LinearClassifier

FLAGS: tuple[Kind, ...] = ("generative", "diagnostic", "dependent", "vague")
"""In order of precedence."""

_EDGE = 600  # Of a long message only both ends are read: the middle is usually pasted code or a log.
_LETTER = "a-z0-9\u00c0-\u0dff\u1000-\u1fff\uac00-\ud7af"
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
_TOKEN = re.compile(rf'```|`[^`\n]{{1,80}}`|[{_LETTER}]+(?:[_./-]+[{_LETTER}]+)*|[{_UNSPACED}]|[?.!,:;"\n]')
_STOPS = {"?", ".", "!", ":", ";", "\n"}
_MARKS = {*_STOPS, ",", '"', "```"}
_CONTENT = {"W", "C", "N", "X", "MAKE", "WORK", "FAIL", "FAULT", "DO"}
_POINTERS = {"IT", "THIS", "THEY", "OTHER"}


@dataclass(frozen=True)
class Intent:
    """Independent probabilities: "rewrite that in Go" is both generative and dependent."""

    generative: float
    diagnostic: float
    vague: float
    dependent: float

    @property
    def kind(self) -> Kind:
        thresholds = _model().thresholds
        return next((flag for flag in FLAGS if getattr(self, flag) >= thresholds[flag]), "lookup")


@dataclass(frozen=True)
class _Model:
    classes: Mapping[str, str]
    heads: Mapping[str, LinearClassifier]
    thresholds: Mapping[str, float]


def read_intent(question: str, has_history: bool) -> Intent:
    model = _model()
    names = features(question, model.classes)
    chances = {flag: head.probability(names) for flag, head in model.heads.items()}
    return Intent(**chances) if has_history else Intent(**chances | {"dependent": 0.0})


def word_classes(stored: Mapping[str, str]) -> dict[str, str]:
    """Each unmasked word's class, from each class's space-separated words."""
    return {word: name for name, words in stored.items() for word in words.split()}


def features(question: str, classes: Mapping[str, str]) -> set[str]:
    """N-grams of the words and of their classes, how each sentence opens, and the message's shape."""
    tokens = _tokens(question)
    tags = [classes.get(token) or _mask(token) for token in tokens]
    words = [token if token in classes else tag for token, tag in zip(tokens, tags, strict=True)]
    names = {*words, *tags, *_shape(words, tags), *_pointers(words, tags)}
    for view in (words, tags):
        run = ["^", *(b for a, b in pairwise(["^", *view]) if a != b), "$"]
        names.update(" ".join(run[at : at + size]) for size in (2, 3) for at in range(len(run) - size + 1))
        names.update(_openings(view))
    for (word, tag), (next_word, next_tag) in pairwise([("^", "^"), *zip(words, tags, strict=True)]):
        names.update((f"{word} {next_tag}", f"{tag} {next_word}"))
    present = sorted(tag for tag in set(tags) if tag.isalpha() and len(tag) > 1)
    names.update(f"{a}&{b}" for at, a in enumerate(present) for b in present[at + 1 :])
    return names


def _tokens(question: str) -> list[str]:
    if len(question) > 2 * _EDGE:
        question = f"{question[:_EDGE]}\n{question[-_EDGE:]}"
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", question).lower()).replace("。", ".")
    return ["." if token == "\n" else token for token in _TOKEN.findall(plain.strip(" \t\r\n"))]


def _mask(token: str) -> str:
    """A mark stands for itself. N is a number, C code, X a character of a script without spaces, W any other word."""
    if token in _MARKS:
        return token
    if re.fullmatch("[0-9.]+", token):
        return "N"
    if re.search("[0-9_./`-]", token):
        return "C"
    return "X" if re.match(f"[{_UNSPACED}]", token) else "W"


def _openings(view: Sequence[str]) -> Iterator[str]:
    for at, token in enumerate(view):
        if token not in _MARKS and (at == 0 or view[at - 1] in _STOPS or view[at - 1] == ","):
            yield f">{token}"
            yield ">" + " ".join(view[at : at + 2])


def _shape(words: Sequence[str], tags: Sequence[str]) -> Iterator[str]:
    length = sum(tag not in _MARKS for tag in tags)
    content = sum(tag in _CONTENT for tag in tags)
    topic = sum(tag in ("W", "C", "X") for tag in tags)
    yield from (f"length<{bound}" for bound in (2, 3, 4, 5, 7, 9, 12, 16, 24) if length < bound)
    yield from (f"content<{bound}" for bound in (1, 2, 3, 4, 6) if content < bound)
    yield from (f"topic<{bound}" for bound in (1, 2, 3, 4, 6) if topic < bound)
    if content == length > 1:
        yield "keywords"
    if words:
        yield f"^{tags[0]} topic={min(topic, 3)}"


def _pointers(words: Sequence[str], tags: Sequence[str]) -> Iterator[str]:
    """A pronoun with no content word before it has nothing in the message to point at."""
    before = 0
    for at, tag in enumerate(tags):
        if tag in _POINTERS:
            # "Is it possible to", "how long does it take to": this "it" points at nothing.
            empty = tag == "IT" and "EASY" in tags[at + 1 : at + 3] and not {"to", "that"}.isdisjoint(words[at + 2 :])
            noun = tag == "THIS" and at > 0 and tags[at - 1] == "W"
            place = "empty" if empty else f"{min(before, 3)}{'n' if noun else ''}"
            yield from (f"pointer@{place}", f"{tag}@{place}", f"{words[at]}@{place}")
        before += tag in ("W", "C", "X", "WORK", "FAULT", "GEN")


@cache
def _model() -> _Model:
    stored = json.loads(files("quoth").joinpath("data/intent.json").read_text(encoding="utf-8"))
    heads = {flag: LinearClassifier.from_dict(head) for flag, head in stored["heads"].items()}
    return _Model(word_classes(stored["classes"]), heads, stored["thresholds"])
