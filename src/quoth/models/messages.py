"""What the classifiers of a reader's message share: its tokens, the features of its form, and the stored model.

They mask the words that name a topic, so what they learnt on some products holds for others.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise
from typing import Any, Self

from quoth.core.resources import load_json
from quoth.language.tokens import tokenize
from quoth.models.linear import LinearClassifier


@dataclass(frozen=True)
class MessageClassifier:
    """One yes-or-no model for each label, over the same features."""

    classes: Mapping[str, str]
    """The class of each word that isn't masked."""
    heads: Mapping[str, LinearClassifier]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        heads = {label: LinearClassifier(**head) for label, head in stored["heads"].items()}
        return cls(word_classes(stored["classes"]), heads)

    def probabilities(self, features: Collection[str]) -> dict[str, float]:
        return {label: head.probability(features) for label, head in self.heads.items()}


@cache
def load_classifier(name: str) -> MessageClassifier:
    return MessageClassifier.from_dict(load_json(name))


def word_classes(stored: Mapping[str, str]) -> dict[str, str]:
    """Each word's class, from each class's space-separated words."""
    return {word: name for name, words in stored.items() for word in words.split()}


def ends(text: str, edge: int) -> str:
    """Both ends of a long text. Its middle is usually pasted code or a log."""
    return f"{text[:edge]}\n{text[-edge:]}" if len(text) > 2 * edge else text


def plain_tokens(text: str) -> list[str]:
    """Words and marks in lower case, without apostrophes. Quoted words count as any other, and code is one backtick."""
    plain = re.sub("['‘’]", "", unicodedata.normalize("NFKC", text).lower()).replace("。", ".")
    tokens: list[str] = []
    for part in re.split('["“”]', plain.strip()):
        tokens += ['"', *("`" if token.kind == "code" else token.text for token in tokenize(part))]
    return tokens[1:]


def ngrams(*views: Sequence[str]) -> set[str]:
    """The runs of one to three tokens in each view of a message. ^ and $ are its ends, and a repeat counts once."""
    names = {token for view in views for token in view}
    for view in views:
        run = ["^", *(b for a, b in pairwise(["^", *view]) if a != b), "$"]
        names.update(" ".join(run[at : at + size]) for size in (2, 3) for at in range(len(run) - size + 1))
    return names


def pairs(tags: Iterable[str]) -> set[str]:
    """Each two tags that occur together, however far apart."""
    return {f"{a}&{b}" for a, b in combinations(sorted(set(tags)), 2)}


def below(name: str, count: int, bounds: Iterable[int]) -> set[str]:
    """A count as features: one for each bound that it is under."""
    return {f"{name}<{bound}" for bound in bounds if count < bound}
