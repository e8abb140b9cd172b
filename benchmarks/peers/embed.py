"""`embed.py quoth|fastembed PASSAGES` prints the seconds that embedding takes, with the model already loaded.

Both read the same first tokens of each passage.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EXPORT = "Xenova/all-MiniLM-L6-v2"
TOKENS = 128


def quoth() -> Callable[[list[str]], object]:
    from quoth.models.encoders import embedder

    model = embedder(MODEL, None)
    return lambda texts: model.embed(texts, TOKENS)


def fastembed() -> Callable[[list[str]], object]:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    # The same weights, from the ONNX export that the hub's mirrors carry too.
    TextEmbedding.add_custom_model(EXPORT, PoolingType.MEAN, True, ModelSource(hf=EXPORT), 384)
    model = TextEmbedding(EXPORT)
    model.model.tokenizer.enable_truncation(TOKENS)
    return lambda texts: list(model.embed(texts))


if __name__ == "__main__":
    embed = {"quoth": quoth, "fastembed": fastembed}[sys.argv[1]]()
    passages = json.loads(Path(sys.argv[2]).read_bytes())
    embed(passages[:8])
    started = time.perf_counter()
    embed(passages)
    print(time.perf_counter() - started)
