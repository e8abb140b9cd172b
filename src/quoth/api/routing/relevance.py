"""How well each operation fits a question: by shared words and, with an embedder, by meaning."""

import hashlib
import json
import math
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from quoth.api.routing.question import Question
from quoth.core.resources import cache_folder
from quoth.language.sentences import sentences
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words
from quoth.markup.blocks import plain
from quoth.sources.api import Operation
from quoth.sources.api.operation import PLACEHOLDER

if TYPE_CHECKING:
    from quoth.models.encoders import LoadedEmbedder

Scores = NDArray[np.float64]
MAX_WORDS = 40
NEAR = 0.35
"""The cosine of two words below which they are taken to have nothing in common."""
WEIGHTS = {"covered": 5.0, "named": 2.5, "meaning": 8.0}
# A name is taken for a person's if it lies nearer to the first of these than to the second.
_PEOPLE = ("John Smith", "Maria Garcia", "David Chen", "Sarah Miller", "Ahmed Khan", "Anna Novak", "Kenji Sato")
_THINGS = ("The Long Road", "Northern Lights", "Summer Sale", "Acme Corp", "Blue Planet", "Project Apollo", "Legends")


@dataclass(frozen=True)
class Fit:
    """One question against every operation."""

    shares: Scores
    """By word and operation: how much of the question that word accounts for there."""
    named: Scores
    """The share of the operation's summary and path that the question asks for."""
    unasked: Scores
    """How far the question is from the least asked-for word of the operation's path."""
    meaning: Scores
    naming: Scores
    """How near the question's names are to the operation, in meaning."""
    person: float
    """From -1 to 1: whether those names are people's."""
    score: Scores
    """In units of log odds."""

    @property
    def covered(self) -> Scores:
        """The share of the question's words that each operation has."""
        covered: Scores = self.shares.sum(axis=0)
        return covered


def _words(text: str) -> list[str]:
    return [word for word in name_words(text) if word not in STOPWORDS and word.isalpha() and 1 < len(word) < 30]


def _purpose(operation: Operation) -> str:
    return " ".join(sentences(plain(operation.description[:600]))[:1])


def _vocabulary(operation: Operation) -> dict[str, float]:
    """Each word of an operation, with how much its place there says."""
    fields = [each for each in operation.response if each.name.count(".") <= 1]
    choices = (str(choice) for each in operation.parameters for choice in each.schema.get("enum", [])[:30])
    places = (
        (0.4, " ".join(each.name.rpartition(".")[2] for each in fields)),
        (0.4, plain(operation.description[:600])),
        (0.5, " ".join([*(each.name for each in operation.parameters), *choices, *operation.tags])),
        (0.6, " ".join(each.name for each in fields if "." not in each.name and each.type.startswith("array"))),
        (0.7, f"{_purpose(operation)} {operation.operation_id}"),
        (1.0, f"{operation.summary} {PLACEHOLDER.sub('', operation.path)}"),
    )
    return {word: weight for weight, text in places for word in _words(text)}


def _last_literal(operation: Operation) -> str:
    return PLACEHOLDER.sub("", operation.path).rstrip("/").rpartition("/")[2]


def _sentence(operation: Operation) -> str:
    path = " ".join(name_words(PLACEHOLDER.sub("", operation.path)))
    return f"{path}: {operation.summary}. {_purpose(operation)}"


class Relevance:
    """An index of the operations' words and vectors, which scores them for a question."""

    def __init__(self, operations: Sequence[Operation], embedder: "LoadedEmbedder | None") -> None:
        self._count, self._embedder = len(operations), embedder
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        spelling: dict[str, str] = {}
        for at, operation in enumerate(operations):
            for word, weight in _vocabulary(operation).items():
                word = spelling.setdefault(stem(word), word)
                postings[word][at] = max(weight, postings[word].get(at, 0))
        self._numbers = {stem(word): number for number, word in enumerate(postings)}
        entries = [(n, at, weight) for n, found in enumerate(postings.values()) for at, weight in found.items()]
        table = np.array(entries, np.float64).reshape(-1, 3)
        self._word, self._owner, self._weight = table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]
        rarity = np.array([self._rarity(sum(found.values())) for found in postings.values()])
        self._naming = np.where(self._weight == 1, rarity[self._word], 0)
        last = [{stem(word) for word in _words(_last_literal(each))} for each in operations]
        stems = list(self._numbers)
        self._is_last = np.array([stems[n] in last[at] for n, at, _ in entries], bool)
        if embedder:
            vectors = _stored_vectors(embedder, [*_PEOPLE, *_THINGS, *map(_sentence, operations), *postings])
            people, things, self._sentences, self._words = np.split(
                vectors, np.cumsum([len(_PEOPLE), len(_THINGS), self._count])
            )
            self._person = people.mean(axis=0) - things.mean(axis=0)

    @property
    def has_vectors(self) -> bool:
        return self._embedder is not None

    def _rarity(self, count: float) -> float:
        return math.log(1 + self._count / (1 + count))

    def knows(self, word: str) -> bool:
        return stem(word) in self._numbers

    def fit(self, question: Question) -> Fit:
        words = list(dict.fromkeys(_words(question.topic)))[:MAX_WORDS]
        likeness = np.zeros((len(words), len(self._numbers)))
        meaning, naming, person = np.zeros(self._count), np.zeros(self._count), 0.0
        if self._embedder:
            texts = [question.topic, question.text, " ".join(question.names), *words]
            vectors = self._embedder.embed(texts, 96, queries=True)
            meaning += (self._sentences @ vectors[:2].T).mean(axis=1)
            likeness = np.clip((vectors[3:] @ self._words.T - NEAR) / (0.9 - NEAR), 0, 0.9).astype(np.float64)
            if question.names:
                naming += self._sentences @ vectors[2]
                person = math.tanh(10 * float(vectors[2] @ self._person))
        shares, whole = np.zeros((len(words), self._count)), 1e-9
        for row, best, word in zip(likeness, shares, words, strict=True):
            if self.knows(word):
                row *= 0.7  # The description uses this very word, so its neighbours say less.
                row[self._numbers[stem(word)]] = 1
            np.maximum.at(best, self._owner, row[self._word] * self._weight)
            weight = self._rarity(float((best**2).sum())) * max(0.3, best.max())
            best *= weight
            whole += weight
        shares /= whole
        asked = likeness.max(axis=0, initial=0)[self._word]
        in_name = np.bincount(self._owner, self._naming * asked, self._count)
        named = in_name / (np.bincount(self._owner, self._naming, self._count) + 1e-9)
        unasked = np.zeros(self._count)
        np.maximum.at(unasked, self._owner, self._is_last * (1 - asked))
        score = WEIGHTS["covered"] * shares.sum(axis=0) + WEIGHTS["named"] * named
        score = score + WEIGHTS["meaning"] * meaning if self._embedder else 1.4 * score
        return Fit(shares, named, unasked, meaning, naming, person, score)


def _stored_vectors(embedder: "LoadedEmbedder", texts: list[str]) -> NDArray[np.float32]:
    """The texts' vectors. They are embedded once, and then read from the user's cache folder."""
    key = hashlib.sha256(json.dumps([embedder.digest, texts]).encode()).hexdigest()[:32]
    folder = cache_folder() / "operations"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(folder / f"{key}.npy"), np.float32).reshape(len(texts), embedder.size)
    vectors = embedder.embed(texts, 96).astype(np.float16)
    with suppress(OSError):  # A cache that can't be written costs only time.
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            np.save(Path(scratch, "vectors.npy"), vectors)
            Path(scratch, "vectors.npy").replace(folder / f"{key}.npy")
    return vectors.astype(np.float32)
