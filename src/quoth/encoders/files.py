"""Finds a model's files, on the Hugging Face hub or in a folder, and keeps a converted copy in the cache."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from quoth.errors import QuothError
from quoth.resources import cache_folder

FILES = ("config.json", "tokenizer.json", "model.safetensors")
FAMILIES = ("bert", "roberta", "xlm-roberta")
CONVERSION = 1
"""Raised when a conversion would give other numbers, so that older copies are not used."""


class ModelUnavailable(QuothError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(
            f"Can't get the model {name}: {cause}. Put its files in a folder and set QUOTH_MODELS_DIR, "
            "or index with --no-vectors, which needs no model."
        )


def cached_copy(name: str, models_dir: Path | None) -> Path:
    """Where the converted model is, or will be."""
    source = _in_folder(name, models_dir) if models_dir else None
    origin = [(str(source / file), (source / file).stat().st_mtime_ns) for file in FILES] if source else name
    key = hashlib.sha256(repr((CONVERSION, origin)).encode()).hexdigest()[:12]
    return cache_folder() / f"{name.rpartition('/')[2]}-{key}"


def converted(name: str, models_dir: Path | None, convert: Callable[[str, Path, Path], None] | None = None) -> Path:
    """The folder of the ready-to-run model. Once that exists, no network is used.

    `convert` is for a model outside the BERT family.
    """
    target = cached_copy(name, models_dir)
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            made = Path(scratch) / "model"
            (convert or _convert)(name, _in_folder(name, models_dir) if models_dir else _download(name), made)
            try:
                made.rename(target)
            except OSError:
                if not target.is_dir():  # Otherwise another process has just done the same.
                    raise
    return target


def _in_folder(name: str, models_dir: Path) -> Path:
    for folder in (models_dir / name, models_dir / name.rpartition("/")[2]):
        if all((folder / file).is_file() for file in FILES):
            return folder.resolve()
    raise ModelUnavailable(name, f"{folder} should hold {', '.join(FILES)}")


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(name, file) for file in FILES]
    except Exception as error:  # The hub's client has no common base for its network, HTTP and name errors.
        raise ModelUnavailable(name, f"the download failed ({type(error).__name__})") from error
    return Path(paths[0]).parent


def _convert(name: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from quoth.encoders.graph import build_graph

    try:
        config = json.loads((source / "config.json").read_bytes())
        stored = load_file(source / "model.safetensors")
    except (ValueError, SafetensorError) as error:
        raise ModelUnavailable(name, f"its files in {source} are damaged") from error
    if config.get("model_type") not in FAMILIES:
        raise ModelUnavailable(name, f"it is a {config.get('model_type')} model, not one of {', '.join(FAMILIES)}")
    weights = {re.sub(r"^(ro)?berta?\.", "", key): np.asarray(value, np.float32) for key, value in stored.items()}
    target.mkdir()
    (target / "model.onnx").write_bytes(build_graph(weights, config))
    # RoBERTa counts positions from just after its padding id.
    first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    np.save(target / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    np.save(target / "positions.npy", weights["embeddings.position_embeddings.weight"][first_position:])
    np.save(target / "types.npy", weights["embeddings.token_type_embeddings.weight"])
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    with (source / "model.safetensors").open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    about = {"digest": f"{digest}.{CONVERSION}", "labels": list(config.get("id2label", {}).values())}
    (target / "about.json").write_text(json.dumps(about), encoding="utf-8")
