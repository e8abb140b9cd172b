"""The two kinds of encoder: one text to a vector, and a pair of texts to scores."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from quoth.models.encoders.files import converted
from quoth.models.encoders.recipe import Recipe, UnsupportedModel

Floats = NDArray[np.float32]
Item = TypeVar("Item")


@cache
def _workers(_process: int) -> ThreadPoolExecutor:
    """One thread a core, and a new pool after a fork. Each runs a whole sequence, which beats splitting one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, thread_name_prefix="encoder")


def on_all_cores(work: Callable[[Item], Floats], items: Sequence[Item]) -> Iterable[Floats]:
    return map(work, items) if len(items) == 1 else _workers(os.getpid()).map(work, items)


def open_session(folder: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])


class _Encoder:
    def __init__(self, name: str, models_dir: Path | None) -> None:
        from tokenizers import Tokenizer

        folder = converted(name, models_dir)
        about = json.loads((folder / "about.json").read_bytes())
        self.name = name
        self.digest: str = about["digest"]
        """Names the weights and their recipe: two encoders with one digest give the same numbers."""
        self.labels: list[str] = about["labels"]
        self.recipe = Recipe(**about.get("recipe", {}))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._words, self._positions, self._types = (
            np.asarray(np.load(folder / f"{table}.npy", mmap_mode="r")) for table in ("words", "positions", "types")
        )
        self._session = open_session(folder)

    @property
    def size(self) -> int:
        return int(self._words.shape[1])

    def _run(self, text: str | tuple[str, str], max_tokens: int) -> Floats:
        from tokenizers import Truncation

        if self.recipe.lower_case:
            text = text.lower() if isinstance(text, str) else (text[0].lower(), text[1].lower())
        limit = Truncation(min(max_tokens, self.recipe.max_tokens or max_tokens, len(self._positions)))
        tokens = self._tokenizer.encode(text, padding=None, truncation=limit, encode_special_tokens=True)
        ids = np.asarray(tokens.ids)
        types = np.minimum(tokens.type_ids, len(self._types) - 1)
        embeddings = self._words[ids] + self._positions[: len(ids)] + self._types[types]
        output: Floats = self._session.run(None, {"embeddings": embeddings[None]})[0].ravel()
        return output


class Embedder(_Encoder):
    def __init__(self, name: str, models_dir: Path | None) -> None:
        super().__init__(name, models_dir)
        if self.labels:
            raise UnsupportedModel(name, "it gives scores, where an embedder gives a vector")

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token."""
        return len(self._tokenizer.encode(word, add_special_tokens=False, padding=None).ids) == 1

    def embed(self, texts: Sequence[str], max_tokens: int = 256, *, queries: bool = False) -> Floats:
        """A unit vector for each text. Some models prompt `queries` otherwise than passages."""
        prompt = self.recipe.query_prompt if queries else self.recipe.passage_prompt
        rows = list(on_all_cores(lambda text: self._run(prompt + text, max_tokens), texts))
        vectors = np.array(rows, np.float32).reshape(len(texts), self.size)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class CrossEncoder(_Encoder):
    def __init__(self, name: str, models_dir: Path | None) -> None:
        super().__init__(name, models_dir)
        if len(self.labels) != 1:
            gives = f"{len(self.labels)} scores ({', '.join(self.labels)})" if self.labels else "a vector"
            raise UnsupportedModel(name, f"it gives {gives}, where a reranker gives one score of relevance")

    def score(self, pairs: Sequence[tuple[str, str]], max_tokens: int = 256) -> Floats:
        """A row for each pair, which holds its logit."""
        return self.read(pairs, max_tokens)[:, : -self.size]

    def read(self, pairs: Sequence[tuple[str, str]], max_tokens: int) -> Floats:
        """A row for each pair: its logit, and then the vector that it was read from."""
        rows = list(on_all_cores(lambda pair: self._run(pair, max_tokens), pairs))
        return np.array(rows, np.float32).reshape(len(pairs), 1 + self.size)


@cache
def embedder(name: str, models_dir: Path | None, /) -> Embedder:
    """Loaded once a process."""
    return Embedder(name, models_dir)


@cache
def cross_encoder(name: str, models_dir: Path | None, /) -> CrossEncoder:
    """Loaded once a process."""
    return CrossEncoder(name, models_dir)
