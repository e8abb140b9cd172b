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
PAIR_TOKENS = 256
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
        self.digest: str = about["digest"]
        """Names the weights and their recipe: two encoders with one digest give the same numbers."""
        self.labels: list[str] = about["labels"]
        self.recipe = Recipe(**about.get("recipe", {}))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._words, self._positions, self._types = (
            np.asarray(np.load(folder / f"{table}.npy", mmap_mode="r")) for table in ("words", "positions", "types")
        )
        self._session = open_session(folder)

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


class BertEmbedder(_Encoder):
    """Quoth's own `Embedder`."""

    def __init__(self, name: str, models_dir: Path | None) -> None:
        super().__init__(name, models_dir)
        if self.labels:
            raise UnsupportedModel(name, "it gives scores, where an embedder gives a vector")

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token."""
        return len(self._tokenizer.encode(word, add_special_tokens=False, padding=None).ids) == 1

    def embed(self, texts: Sequence[str], max_tokens: int, *, queries: bool) -> Floats:
        prompt = self.recipe.query_prompt if queries else self.recipe.passage_prompt
        return np.array(list(on_all_cores(lambda text: self._run(prompt + text, max_tokens), texts)))


class BertReranker(_Encoder):
    """Quoth's own `Reranker`."""

    def __init__(self, name: str, models_dir: Path | None) -> None:
        super().__init__(name, models_dir)
        if len(self.labels) != 1:
            gives = f"{len(self.labels)} scores ({', '.join(self.labels)})" if self.labels else "a vector"
            raise UnsupportedModel(name, f"it gives {gives}, where a reranker gives one score of relevance")

    def rerank(self, question: str, passages: Sequence[str]) -> Floats:
        return self.read(question, passages)[:, 0]

    def read(self, question: str, passages: Sequence[str]) -> Floats:
        """A row for each passage: its logit, and then the vector that it was read from."""
        return np.array(list(on_all_cores(lambda passage: self._run((question, passage), PAIR_TOKENS), passages)))
