"""Finds a model's files, on the Hugging Face hub or in a folder, and keeps a converted copy in the cache."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from quoth.core.errors import QuothError
from quoth.core.resources import cache_folder, load_json
from quoth.models.encoders.recipe import RECIPE_FILES, Recipe, UnsupportedModel, embedder_recipe, reranker_recipe

FILES = ("config.json", "tokenizer.json", "model.safetensors")
FAMILIES = ("bert", "roberta", "xlm-roberta")
ARITHMETIC = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False, "auto_map": None}
"""What the graph takes for granted of config.json."""
CONVERSION = 1
"""Raised when a conversion or a pin would give other numbers, so that older copies are not used."""


class ModelUnavailable(QuothError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(
            f"Can't get the model {name}: {cause}. Put its files in a folder and set QUOTH_MODELS_DIR, "
            "or index with --no-vectors, which needs no model."
        )


def cached_copy(name: str, models_dir: Path | None) -> Path:
    """Where the converted model is, or will be."""
    source = _in_folder(name, models_dir) if models_dir else None
    files = FILES if name in _pins() else (*FILES, *RECIPE_FILES)
    origin: object = name if name in _pins() else (name, files)
    if source:
        stamps = [(str(path), path.stat().st_mtime_ns) for file in files if (path := source / file).is_file()]
        origin = stamps if name in _pins() else (origin, stamps)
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
            (convert or _convert)(name, _source(name, models_dir), made)
            try:
                made.rename(target)
            except OSError:
                if not target.is_dir():  # Otherwise another process has just done the same.
                    raise
    return target


def _pins() -> dict[str, Any]:
    """The revision of each default model, and the SHA-256 of its files."""
    return dict(load_json("models.json")["pinned"])


def _sha256(path: Path) -> str:
    if path.suffix == ".json":  # Git may have changed its line ends.
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _source(name: str, models_dir: Path | None) -> Path:
    """The folder of the model's own files. Those of a default model are the pinned ones, wherever they came from."""
    folder = _in_folder(name, models_dir) if models_dir else _download(name)
    pin = _pins().get(name)
    if pin and (other := [file for file in FILES if _sha256(folder / file) != pin["sha256"][file]]):
        cause = f"its files in {folder} are damaged, or not those of revision {pin['revision']} ({', '.join(other)})"
        raise ModelUnavailable(name, cause)
    return folder


def _in_folder(name: str, models_dir: Path) -> Path:
    for folder in (models_dir / name, models_dir / name.rpartition("/")[2]):
        if all((folder / file).is_file() for file in FILES):
            return folder.resolve()
    raise ModelUnavailable(name, f"{folder} should hold {', '.join(FILES)}")


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, model_info
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    def fetch(files: Sequence[str], revision: str | None) -> Path:
        paths = [hf_hub_download(name, file, revision=revision) for file in files]
        return Path(paths[0]).parent

    try:
        if pin := _pins().get(name):
            with suppress(EntryNotFoundError, HfHubHTTPError):
                return fetch(FILES, pin["revision"])
            return fetch(FILES, "main")  # Some mirrors serve nothing else.
        # Only the listing tells a file that the model lacks from one that failed to come.
        listing = model_info(name)
        held = {file.rfilename for file in listing.siblings or []}
        if missing := [file for file in FILES if file not in held]:
            raise UnsupportedModel(name, f"it has no {' and no '.join(missing)}")
        return fetch([file for file in (*FILES, *RECIPE_FILES) if file in held], listing.sha)
    except UnsupportedModel:
        raise
    except Exception as error:  # The hub's client has no common base for its network, HTTP and name errors.
        raise ModelUnavailable(name, f"the download failed ({type(error).__name__})") from error


def _convert(name: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError

    try:
        _write_converted(name, source, target)
    except (ValueError, TypeError, AttributeError, SafetensorError) as error:
        raise ModelUnavailable(name, f"its files in {source} are damaged ({error})") from error
    except KeyError as error:
        raise UnsupportedModel(name, f"its files lack {error}, which Quoth needs") from error


def _write_converted(name: str, source: Path, target: Path) -> None:
    from safetensors.numpy import load_file

    from quoth.models.encoders.graph import build_graph, classifier_layers

    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") not in FAMILIES:
        raise UnsupportedModel(name, f"it is a {config.get('model_type')} model, not one of {', '.join(FAMILIES)}")
    for key, usual in ARITHMETIC.items():
        if config.get(key, usual) != usual:
            raise UnsupportedModel(name, f"its config.json sets {key} to {config[key]}, which Quoth doesn't compute")
    stored = load_file(source / "model.safetensors")
    weights = {re.sub(r"^(ro)?berta?\.", "", key): np.asarray(value, np.float32) for key, value in stored.items()}
    head, hashes = classifier_layers(weights), {file: _sha256(source / file) for file in FILES}
    is_default = any(hashes == pin["sha256"] for pin in _pins().values())
    if name in _pins() or (is_default and not (source / "modules.json").is_file()):
        recipe = Recipe()
    else:
        recipe = (reranker_recipe if head else embedder_recipe)(name, source)
    target.mkdir()
    (target / "model.onnx").write_bytes(build_graph(weights, config, recipe.pooling))
    # RoBERTa counts positions from just after its padding id.
    first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    np.save(target / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    np.save(target / "positions.npy", weights["embeddings.position_embeddings.weight"][first_position:])
    np.save(target / "types.npy", weights["embeddings.token_type_embeddings.weight"])
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    scores = len(weights[f"{head[1]}.bias"]) if head else 0
    about = {
        "digest": f"{hashes['model.safetensors'][:16]}.{CONVERSION}{recipe.mark}",
        "labels": [config.get("id2label", {}).get(str(number), f"LABEL_{number}") for number in range(scores)],
        "recipe": asdict(recipe),
    }
    (target / "about.json").write_text(json.dumps(about), encoding="utf-8")
