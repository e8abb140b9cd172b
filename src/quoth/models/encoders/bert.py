"""Runs local models. An embedder turns a text into a vector, and a reranker a pair of texts into a score."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from quoth.core.resources import CORES
from quoth.core.snapshot import as_array, snapshot
from quoth.models.encoders.files import converted
from quoth.models.encoders.recipe import Recipe, UnsupportedModel

Floats = NDArray[np.float32]
PAIR_TOKENS = 256
Item = TypeVar("Item")


@cache
def thread_pool(name: str, _process: int) -> ThreadPoolExecutor:
    """A pool of one thread a core, new after a fork. Each runs a whole sequence, which beats splitting one."""
    return ThreadPoolExecutor(CORES, thread_name_prefix=name)


def on_all_cores(work: Callable[[Item], Floats], items: Sequence[Item]) -> Iterable[Floats]:
    return map(work, items) if len(items) == 1 else thread_pool("encoder", os.getpid()).map(work, items)


class LocalModel:
    """A converted model's tokenizer, graph and embedding tables."""

    def __init__(self, name: str, models_dir: Path | None) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._folder = converted(name, models_dir)
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()
        self._tables = {path.stem: as_array(snapshot(path)[0]) for path in self._folder.glob("*.npy")}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        if self._tables:  # Quoth's own graphs are already as they should run.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(self._folder / "model.onnx", options, ["CPUExecutionProvider"])

    def _tokens(self, text: str | tuple[str, str], most: int) -> Any:
        from tokenizers import Truncation

        return self._tokenizer.encode(text, padding=None, truncation=Truncation(most), encode_special_tokens=True)


class _Encoder(LocalModel):
    def __init__(self, name: str, models_dir: Path | None) -> None:
        super().__init__(name, models_dir)
        about = json.loads((self._folder / "about.json").read_bytes())
        self.digest: str = about["digest"]
        """Names the weights and their recipe: two encoders with one digest give the same numbers."""
        self.labels: list[str] = about["labels"]
        self.recipe = Recipe(**about.get("recipe", {}))

    def _run(self, text: str | tuple[str, str], max_tokens: int) -> Floats:
        if self.recipe.lower_case:
            text = text.lower() if isinstance(text, str) else (text[0].lower(), text[1].lower())
        most = min(max_tokens, self.recipe.max_tokens or max_tokens)
        if not self._tables:
            return self._run_ready_graph(self._tokens(text, most))
        words, positions, types = (self._tables[table] for table in ("words", "positions", "types"))
        tokens = self._tokens(text, min(most, len(positions)))
        ids = np.asarray(tokens.ids)
        embeddings = words[ids] + positions[: len(ids)] + types[np.minimum(tokens.type_ids, len(types) - 1)]
        output: Floats = self._session.run(None, {"embeddings": embeddings[None]})[0].ravel()
        return output

    def _run_ready_graph(self, tokens: Any) -> Floats:
        """Runs a Transformers export, which takes token ids, and gives logits or a vector for each token."""
        known = {"input_ids": tokens.ids, "token_type_ids": tokens.type_ids, "attention_mask": [1] * len(tokens.ids)}
        inputs = {each.name: np.array([known[each.name]], np.int64) for each in self._session.get_inputs()}
        output = self._session.run(None, inputs)[0][0]
        if output.ndim == 2:
            output = {"cls": output[0], "mean": output.mean(axis=0), "max": output.max(axis=0)}[self.recipe.pooling]
        return np.asarray(output, np.float32)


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
        """A row for each passage: its logit, and then, from Quoth's own graphs, the vector that it was read from."""
        longest_first = sorted(set(passages), key=len, reverse=True)  # So that the cores finish together.
        rows = on_all_cores(lambda passage: self._run((question, passage), PAIR_TOKENS), longest_first)
        read = dict(zip(longest_first, rows, strict=True))
        return np.array([read[passage] for passage in passages])
