"""What `calibrate` and `tune` fitted. It is kept in a file beside quoth.toml, and copied into the index."""

import json
from pathlib import Path
from typing import Any

from quoth.config import Settings
from quoth.core.errors import QuothError
from quoth.search.index import Index
from quoth.search.location import is_address
from quoth.search.storage import MANIFEST, parse_manifest, writing

FITTED = ("calibration", "tuning")
"""Each is a field of the manifest, and a file quoth.NAME.json."""


def fitted_file(settings: Settings, name: str) -> Path:
    return settings.home / f"quoth.{name}.json"


def read_fitted(settings: Settings, name: str) -> dict[str, Any]:
    path = fitted_file(settings, name)
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig"))) if path.is_file() else {}
    except (ValueError, TypeError, RecursionError):
        raise QuothError(f"{path} isn't a JSON object. Delete it, and run the command that wrote it again.") from None


def save_fitted(settings: Settings, index: Index, name: str, content: dict[str, Any]) -> str:
    """Writes the file, updates the index as `quoth index` would, and returns a message that says what was done."""
    path, folder = fitted_file(settings, name), index.reader.folder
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
