"""Converts a DeBERTa-v3 classifier once, and runs it."""

import json
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quoth.models.encoders.bert import Floats, on_all_cores, open_session
from quoth.models.encoders.files import ModelUnavailable, converted


def _convert(name: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from quoth.models.entailment.graph import build_graph

    try:
        config = json.loads((source / "config.json").read_bytes())
        stored = load_file(source / "model.safetensors")
        words = stored.pop("deberta.embeddings.word_embeddings.weight")
    except (ValueError, KeyError, SafetensorError) as error:
        raise ModelUnavailable(name, f"its files in {source} are damaged, or are another model's") from error
    weights = {key.removeprefix("deberta."): np.asarray(value, np.float32) for key, value in stored.items()}
    target.mkdir()
    (target / "model.onnx").write_bytes(build_graph(weights, config))
    np.save(target / "words.npy", np.asarray(words, np.float16))
    for file in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / file, target / file)


def distance_rows(tokens: int, buckets: int, longest: int) -> NDArray[np.int32]:
    """Each pair's row in the distance table. Near distances have a row each; far ones share on a log scale."""
    apart = np.subtract.outer(np.arange(tokens), np.arange(tokens))
    exact = buckets // 2
    far = np.ceil(np.log(np.maximum(abs(apart), 1) / exact) / np.log((longest - 1) / exact) * (exact - 1)) + exact
    return (np.where(abs(apart) <= exact, apart, np.sign(apart) * far) + buckets).astype(np.int32)


class EntailmentModel:
    def __init__(self, name: str, models_dir: Path | None) -> None:
        from tokenizers import Tokenizer

        folder = converted(name, models_dir, _convert)
        self._config = json.loads((folder / "config.json").read_bytes())
        self.labels: list[str] = list(self._config["id2label"].values())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._session = open_session(folder)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        """Logits for each pair, one for each of `labels`."""
        return list(on_all_cores(self._run, pairs))

    def _run(self, pair: tuple[str, str]) -> Floats:
        from tokenizers import Truncation

        longest = self._config["max_position_embeddings"]
        tokens = self._tokenizer.encode(pair, padding=None, truncation=Truncation(longest), encode_special_tokens=True)
        ids = np.asarray(tokens.ids)
        rows = distance_rows(len(ids), self._config["position_buckets"], longest)
        by_head = np.tile(rows - rows.min(), (self._config["num_attention_heads"], 1, 1))
        inputs = {
            "embeddings": np.asarray(self._words[ids], np.float32)[None],
            "used": np.arange(rows.min(), rows.max() + 1, dtype=np.int32),
            "from_query": by_head,
            "from_key": np.ascontiguousarray(by_head.transpose(0, 2, 1)),
        }
        logits: Floats = self._session.run(None, inputs)[0].ravel()
        return logits


@cache
def classifier(name: str, models_dir: Path | None, /) -> EntailmentModel:
    """Loaded once a process."""
    return EntailmentModel(name, models_dir)
