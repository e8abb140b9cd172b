"""Keeping what `calibrate` and `tune` found: in a file beside quoth.toml, and in the index."""

import json
from pathlib import Path
from typing import Any, Literal

from quoth.config import Settings
from quoth.core.errors import QuothError
from quoth.search.index import Index
from quoth.search.location import is_address
from quoth.search.storage import MANIFEST, parse_manifest, writing

Name = Literal["calibration", "tuning"]


def file_of(settings: Settings, name: Name) -> Path:
    return settings.home / f"quoth.{name}.json"


def stored(settings: Settings, name: Name) -> dict[str, Any]:
    path = file_of(settings, name)
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig"))) if path.is_file() else {}
    except (ValueError, TypeError, RecursionError):
        raise QuothError(f"{path} isn't a JSON object. Delete it, and run the command that wrote it again.") from None


def save(settings: Settings, index: Index, name: Name, content: dict[str, Any]) -> str:
    """Leaves the index as `quoth index` would, and says what was done."""
    path, folder = file_of(settings, name), index.reader.folder
    path.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
    if is_address(settings.index):
        return f"Wrote {path}. Run `quoth index` and publish the index again to put it to use."
    try:
        with writing(folder) as writer:
            # Read again under the lock, since a build may have replaced the index meanwhile.
            manifest = parse_manifest((folder / MANIFEST).read_bytes(), folder)
            writer.files = manifest.files
            writer.commit(manifest.model_copy(update={name: content}))
    except QuothError:
        return f"Wrote {path}, but the index in {folder} can't be changed. Run `quoth index` to put it to use."
    return f"Wrote {path} and put it in the index. Keep the file with your docs: `quoth index` reads it."
