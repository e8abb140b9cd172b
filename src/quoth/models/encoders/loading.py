"""Loads the embedder or reranker that a name stands for, and checks what it returns."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from quoth.core.errors import QuothError
from quoth.core.extensions import load_extension
from quoth.models.encoders.bert import BertEmbedder, BertReranker, Floats
from quoth.models.encoders.files import ONNX
from quoth.models.protocols import Embedder, Reranker

PREFIXED = re.compile(r"([\w.-]{2,}):(.*)", re.DOTALL)
"""`NAME:model`. One letter before a colon is a drive."""
SCORE_SPREAD = 20.0
"""About as far apart as the default reranker's scores get, which the ranking was fitted on."""


def _plugin(name: str) -> re.Match[str] | None:
    return None if name.startswith(ONNX) else PREFIXED.fullmatch(name)


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except QuothError:
        raise
    except Exception as error:
        raise QuothError(f"The model {name} failed: {error!r}. Mend it, or name another under [encoders].") from error


class LoadedEmbedder:
    """Any `Embedder`, giving unit vectors of one size. Two with one `digest` give the same vectors."""

    def __init__(self, name: str, models_dir: Path | None) -> None:
        self.name, plugin = name, _plugin(name)
        with _blamed_on(name):
            self.model: Embedder = (
                load_extension("embedders", plugin[1])(plugin[2]) if plugin else BertEmbedder(name, models_dir)
            )
        digest = getattr(self.model, "digest", "")
        self.digest = f"{name} {self.size} {digest}" if plugin else str(digest)

    @cached_property
    def size(self) -> int:
        with _blamed_on(self.name):
            return int(np.shape(self.model.embed(["size"], 8, queries=False))[1])

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token. A plugin's vocabulary is unknown."""
        return isinstance(self.model, BertEmbedder) and self.model.knows(word)

    def embed(self, texts: Sequence[str], max_tokens: int = 256, *, queries: bool = False) -> Floats:
        with _blamed_on(self.name):
            rows = self.model.embed(texts, max_tokens, queries=queries) if texts else np.empty(0)
            vectors = np.array(rows, np.float32).reshape(len(texts), self.size)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            if not (np.isfinite(lengths).all() and lengths.all()):
                raise ValueError("a vector is zero, or not finite")
        vectors /= lengths
        return vectors


class LoadedReranker:
    """Any `Reranker`, giving scores that the ranking and the gate can take."""

    def __init__(self, name: str, models_dir: Path | None) -> None:
        self.name, plugin = name, _plugin(name)
        with _blamed_on(name):
            self.model: Reranker = (
                load_extension("rerankers", plugin[1])(plugin[2]) if plugin else BertReranker(name, models_dir)
            )
        digest = getattr(self.model, "digest", "")
        self.digest = f"{name} {digest}" if plugin else str(digest)

    def read(self, question: str, passages: Sequence[str]) -> Floats:
        """A row for each passage: its score, and then the state that it was read from, if the model shows one."""
        if isinstance(self.model, BertReranker) and not self.name.startswith(ONNX):
            return self.model.read(question, passages)
        with _blamed_on(self.name):
            scores = np.array(self.model.rerank(question, passages), np.float32).reshape(len(passages), 1)
            if not np.isfinite(scores).all():
                raise ValueError("a score is not finite")
        # The gate takes a score above 0 as evidence. On an unknown scale, scores may only order the passages.
        scores -= scores.max()
        scores /= max(1, -scores.min() / SCORE_SPREAD)
        return scores


@cache
def embedder(name: str, models_dir: Path | None, /) -> LoadedEmbedder:
    """The embedder of this name, loaded once a process."""
    return LoadedEmbedder(name, models_dir)


@cache
def cross_encoder(name: str, models_dir: Path | None, /) -> LoadedReranker:
    """The reranker of this name, loaded once a process."""
    return LoadedReranker(name, models_dir)
