"""Parsed descriptions as lines of JSON, which the index keeps so that a question needn't wait for the parsing.

Each description has two lines: what it was read from, then what was read. None of the owner's settings is among them.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from quoth.core.resources import DATA
from quoth.sources.api.files import DescriptionFiles
from quoth.sources.api.operation import Description, Field, Flow, Operation, Requirement, Scheme

ROLE = "catalog"
"""Its name among the index's files."""
_READERS = ("sources/api/*.py", "sources/yaml_*.py", "sources/files.py")
_FIELD_LISTS = ("parameters", "body", "response")


@cache
def _reader_digest() -> str:
    """A hash of the code that reads a description, so that no other code's result is used."""
    files = (file for pattern in _READERS for file in sorted(DATA.parent.glob(pattern)))
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()[:16]


def stored_lines(descriptions: Iterable[Description]) -> Iterator[str]:
    for each in descriptions:
        yield _dumped({"name": each.name, "reader": _reader_digest(), "files": dict(each.files)})
        yield _dumped(_packed(each))


def restore(lines: Sequence[str], path: Path, name: str) -> Description | None:
    """The stored description of this name. None unless reading `path` now would give the very same."""
    for at in range(0, len(lines) - 1, 2):
        head = json.loads(lines[at])
        if (head.get("name"), head.get("reader")) == (name, _reader_digest()):
            is_current = DescriptionFiles(path).are_unchanged(head["files"])
            return _unpacked(json.loads(lines[at + 1]), name, head["files"]) if is_current else None
    return None


def _dumped(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _packed(description: Description) -> dict[str, Any]:
    """The description as plain values. Operations share most of their fields, so each is written once."""
    fields: dict[str, int] = {}
    numbered: dict[int, list[int]] = {}

    def numbers(some: tuple[Field, ...]) -> list[int]:
        if id(some) not in numbered:
            numbered[id(some)] = [fields.setdefault(_dumped([*vars(each).values()]), len(fields)) for each in some]
        return numbered[id(some)]

    operations = [
        vars(each)
        | {key: numbers(getattr(each, key)) for key in _FIELD_LISTS}
        | {"secret_fields": sorted(each.secret_fields)}
        for each in description.operations
    ]
    return {
        "title": description.title,
        "server": description.server,
        "notices": description.notices,
        "schemes": description.schemes,
        "operations": operations,
        "fields": [json.loads(field) for field in fields],
    }


def _unpacked(packed: dict[str, Any], name: str, files: dict[str, str]) -> Description:
    fields = [Field(*values) for values in packed["fields"]]
    for each in packed["operations"]:
        each.update({key: tuple(map(fields.__getitem__, each[key])) for key in _FIELD_LISTS})
        security = tuple(tuple(map(Requirement._make, _tuples(together))) for together in each["security"])
        each.update(tags=tuple(each["tags"]), secret_fields=frozenset(each["secret_fields"]), security=security)
    operations = tuple(Operation(**each) for each in packed["operations"])
    plain = map(Scheme._make, _tuples(packed["schemes"]))
    schemes = tuple(each._replace(flows=tuple(map(Flow._make, each.flows))) for each in plain)
    return Description(name, packed["title"], packed["server"], operations, tuple(packed["notices"]), schemes, files)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
