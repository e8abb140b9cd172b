"""JSON and YAML files as plain values, within limits."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from quoth.sources.files import BadYaml, Unreadable, decode, project_of, read_bytes

MAX_BYTES = 50_000_000
MAX_DEPTH = 200
MAX_ALIASED = 2_000_000
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep; move the inner schemas behind $ref"

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


class DescriptionFiles:
    """Reads a description's files, which must lie within its project, and notes what each held."""

    def __init__(self, path: Path) -> None:
        self._given, self.root = path, path.resolve()
        self._project = project_of(self.root.parent)
        self.digests: dict[str, str] = {}
        """For each file that was asked for, by its way from the root's folder: a hash, or why there is none."""

    def locate(self, name: str) -> Path:
        """The real file that a reference names, or the root for no name."""
        if not name:
            return self.root
        return Path(os.path.realpath(self.root.parent / name.replace("\0", "")))

    def load(self, name: str = "") -> Any:
        return _parse(self._read(name), self.locate(name) if name else self._given)

    def note(self, name: str) -> None:
        """Notes a file under this name too, since a link by which it was reached may later lead elsewhere."""
        if self._key(name) not in self.digests:
            with suppress(Unreadable):
                self._read(name)

    def are_unchanged(self, digests: Mapping[str, str]) -> bool:
        for name in digests:
            self.note(name)
        return self.digests == digests

    def _key(self, name: str) -> str:
        return name and self._relative(self.root.parent / name.replace("\0", ""))

    def _read(self, name: str) -> bytes:
        path, key = self.locate(name), self._key(name)
        try:
            if not path.is_relative_to(self._project):
                raise Unreadable("it is outside the project")
            content = read_bytes(path, MAX_BYTES, f"it is larger than {MAX_BYTES // 1_000_000} MB; split it")
        except Unreadable as error:
            self.digests[key] = str(error)
            raise
        # Where a file really lies decides what its own references mean.
        self.digests[key] = (
            f"{hashlib.sha256(content).hexdigest()} {self._relative(path) if name else self._given.name}"
        )
        return content

    def _relative(self, path: Path) -> str:
        with suppress(ValueError):  # On Windows, no way leads to another drive.
            path = Path(os.path.relpath(path, self.root.parent))
        return path.as_posix()


def _parse(content: bytes, path: Path) -> Any:
    text = decode(content)
    if not text.strip():
        raise Unreadable("it is empty; export it again")
    try:
        if path.suffix.lower() != ".json" and (path.suffix.lower() in (".yaml", ".yml") or text.lstrip()[:1] != "{"):
            from quoth.sources.yaml_events import parse_yaml

            return parse_yaml(text, _typed, max_depth=MAX_DEPTH, max_aliased=MAX_ALIASED)
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise Unreadable(TOO_DEEP) from error
    except BadYaml as error:
        raise Unreadable(f"{error}; correct it") from error
    except ValueError as error:
        where = f"at line {getattr(error, 'lineno', 1)} ({getattr(error, 'msg', 'a number is too long')})"
        raise Unreadable(f"its JSON is not valid {where}; correct it") from error


def _typed(value: Any, tag: str, is_plain: bool) -> Any:
    """Types a scalar as YAML 1.2 does, where dates, NO and on are text. So is 1.10, which as a number would be 1.1."""
    if not is_plain or tag.endswith(":str"):
        return value
    if match := _NUMBER.fullmatch(value):
        number = float(value) if match[1] else int(value)
        return number if str(number) == value else value
    return _WORDS.get(value, value)
