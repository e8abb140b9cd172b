"""Writing an export into a folder that may hold other things too. This needs only the standard library."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from quoth.core.errors import UsageError

LEFT_OUT = b"// The Quoth widget was left out of this build. The build's log says why.\n"
_ENTRIES = ("export.json", "index.html", "quoth.js")
_HASHED = re.compile(r"(?:index|widget)-[0-9a-f]{12}")


def write_folder(files: Mapping[str, bytes], out: Path) -> None:
    """Writes the files. Entry points go last and old folders after them, so a site being served keeps working."""
    if out.is_file():
        raise UsageError(f"{out} is a file. Name a folder for the export.")
    if not _is_an_export(out) and (taken := [name for name in _ENTRIES if (out / name).exists()]):
        raise UsageError(
            f"{out / taken[0]} isn't Quoth's. Give the export a folder of its own, such as {out / 'quoth'}."
        )
    for name in sorted(files, key=_ENTRIES.__contains__):
        path = out / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.part")
        draft.write_bytes(files[name])
        draft.replace(path)
    kept = {name.partition("/")[0] for name in files}
    for path in out.iterdir():
        if path.name not in kept and _HASHED.fullmatch(path.name):
            shutil.rmtree(path)
        elif path.name not in kept and path.name in _ENTRIES:
            path.unlink()


def _is_an_export(out: Path) -> bool:
    script = out / "quoth.js"
    hashed = any(_HASHED.fullmatch(path.name) for path in out.glob("*-*"))
    return hashed or (script.is_file() and script.read_bytes() == LEFT_OUT)


def leave_out(out: Path) -> None:
    """Writes an empty script in place of the export, since the pages already name it."""
    write_folder({"quoth.js": LEFT_OUT}, out)
