"""Finds a model's files, on the Hugging Face hub or in a folder, and keeps a converted copy in the cache."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from quoth.core.errors import QuothError
from quoth.core.resources import cache_folder, load_json
from quoth.models.encoders.recipe import RECIPE_FILES, UnsupportedModel

FILES = ("config.json", "tokenizer.json", "model.safetensors")
ONNX = "onnx:"
"""Starts the name of a model that comes as a ready graph, which is run as it is."""
ONNX_FILES = ("model.onnx", "onnx/model.onnx")
CONVERSION = 1
"""Raised when a conversion or a pin would give other numbers, so that older copies are not used."""


class ModelUnavailable(QuothError):
    """A model's files can't be had, or are damaged."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(
            f"Can't get the model {name}: {cause}. Put its files in a folder and set QUOTH_MODELS_DIR, "
            "or index with --no-vectors, which needs no model."
        )


def cached_copy(name: str, models_dir: Path | None) -> Path:
    """Where the converted model is, or will be."""
    source, files = _local_folder(name, models_dir), _files(name)
    origin: object = name if name in pins() else (name, files)
    if source:
        stamps = [(str(path), path.stat().st_mtime_ns) for file in files if (path := source / file).is_file()]
        origin = stamps if name in pins() else (origin, stamps)
    key = hashlib.sha256(repr((CONVERSION, origin)).encode()).hexdigest()[:12]
    return cache_folder() / f"{Path(name.removeprefix(ONNX)).name}-{key}"


def converted(name: str, models_dir: Path | None) -> Path:
    """The folder of the ready-to-run model. Once that exists, no network is used."""
    target = cached_copy(name, models_dir)
    if not target.is_dir():
        from quoth.models.encoders.conversion import convert

        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            made = Path(scratch) / "model"
            convert(name, _source(name, models_dir), made)
            try:
                made.rename(target)
            except OSError:
                if not target.is_dir():  # Otherwise another process has just done the same.
                    raise
    return target


def pins() -> dict[str, Any]:
    """The revision of each default model, and the SHA-256 of its files."""
    return dict(load_json("models.json")["pinned"])


def sha256(path: Path) -> str:
    if path.suffix == ".json":  # Git may have changed its line ends.
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _source(name: str, models_dir: Path | None) -> Path:
    """The folder of the model's own files. Those of a default model are the pinned ones, wherever they came from."""
    folder = _local_folder(name, models_dir) or _download(name)
    pin = pins().get(name)
    if pin and (other := [file for file in FILES if sha256(folder / file) != pin["sha256"][file]]):
        cause = f"its files in {folder} are damaged, or not those of revision {pin['revision']} ({', '.join(other)})"
        raise ModelUnavailable(name, cause)
    return folder


def onnx_file(folder: Path) -> Path:
    return next(folder / file for file in ONNX_FILES if (folder / file).is_file())


def _files(name: str) -> tuple[str, ...]:
    """All the files that are read of a model, if it has them."""
    if name.startswith(ONNX):
        return ("config.json", "tokenizer.json", *ONNX_FILES, *RECIPE_FILES)
    return FILES if name in pins() else (*FILES, *RECIPE_FILES)


def _missing(name: str, has: Callable[[str], bool]) -> list[str]:
    """The files that a model needs and lacks."""
    needed = [("tokenizer.json",), ONNX_FILES] if name.startswith(ONNX) else [(file,) for file in FILES]
    return [choices[0] for choices in needed if not any(map(has, choices))]


def _local_folder(name: str, models_dir: Path | None) -> Path | None:
    """The folder that holds the model's own files, or None if they are to be downloaded."""
    path = name.removeprefix(ONNX)
    folders = [models_dir / path, models_dir / path.rpartition("/")[2]] if models_dir else []
    if name.startswith(ONNX) and (Path(path).is_absolute() or path.startswith((".", "~")) or Path(path).is_dir()):
        folders.append(Path(path).expanduser())
    for folder in folders:
        if not (missing := _missing(name, partial(_holds, folder))):
            return folder.resolve()
    if folders:
        raise ModelUnavailable(name, f"{folder} should hold {', '.join(missing)}")
    return None


def _holds(folder: Path, file: str) -> bool:
    return (folder / file).is_file()


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, model_info
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    repository = name.removeprefix(ONNX)

    def fetch(files: Sequence[str], revision: str | None) -> Path:
        paths = [hf_hub_download(repository, file, revision=revision) for file in files]
        return Path(paths[0]).parent

    try:
        if pin := pins().get(name):
            with suppress(EntryNotFoundError, HfHubHTTPError):
                return fetch(FILES, pin["revision"])
            return fetch(FILES, "main")  # Some mirrors serve nothing else.
        # Only the listing tells a file that the model lacks from one that failed to come.
        listing = model_info(repository)
        held = {file.rfilename for file in listing.siblings or []}
        if missing := _missing(name, held.__contains__):
            step = "Name another model under [encoders], or write onnx:NAME for one that has a model.onnx"
            raise UnsupportedModel(name, f"it has no {' and no '.join(missing)}", step)
        return fetch([file for file in _files(name) if file in held], listing.sha)
    except UnsupportedModel:
        raise
    except Exception as error:  # The hub's client has no common base for its network, HTTP and name errors.
        raise ModelUnavailable(name, f"the download failed ({type(error).__name__})") from error
