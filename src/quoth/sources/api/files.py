"""JSON and YAML files as plain values, within limits."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from quoth.sources.files import Unreadable, decode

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


def load(path: Path) -> Any:
    try:
        if not path.is_file():
            raise Unreadable("there is no such file; check the path")
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB; split it")
        text = decode(path.read_bytes())
    except OSError as error:
        raise Unreadable(f"it can't be opened ({error.strerror})") from error
    if not text.strip():
        raise Unreadable("it is empty; export it again")
    if path.suffix.lower() != ".json" and (path.suffix.lower() in (".yaml", ".yml") or text.lstrip()[:1] != "{"):
        return _yaml(text)
    try:
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise Unreadable(TOO_DEEP) from error
    except ValueError as error:
        where = f"at line {getattr(error, 'lineno', 1)} ({getattr(error, 'msg', 'a number is too long')})"
        raise Unreadable(f"its JSON is not valid {where}; correct it") from error


def _scalar(text: str) -> Any:
    """YAML 1.2, where dates, NO and on are text. So is a number that would not be written back the same, as 1.10."""
    if match := _NUMBER.fullmatch(text):
        number = float(text) if match[1] else int(text)
        return number if str(number) == text else text
    return _WORDS.get(text, text)


@dataclass
class _Open:
    """A list or mapping that has not ended yet. A mapping's items are its keys and values in turn."""

    is_mapping: bool = False
    anchor: str | None = None
    items: list[Any] = field(default_factory=list)
    size: int = 1

    def close(self) -> Any:
        if not self.is_mapping:
            return self.items
        own = {key: value for key, value in zip(self.items[::2], self.items[1::2], strict=True) if isinstance(key, str)}
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            own = base | own if isinstance(base, dict) else own
        return own


def _yaml(text: str) -> Any:
    import yaml

    try:
        # Only libyaml's parser is used. It is fast enough for megabytes, and its events can be counted as they come.
        return _build(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        if "depth" in problem:  # The scanner reads ahead, and has a limit of its own.
            raise Unreadable(TOO_DEEP) from error
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise Unreadable(f"its YAML is not valid{where} ({problem}); correct it") from error


def _build(events: Any) -> Any:
    import yaml

    stack, aliased = [_Open()], 0
    anchors: dict[str | None, tuple[Any, int]] = {}
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(isinstance(event, yaml.MappingStartEvent), event.anchor))
            if len(stack) > MAX_DEPTH:
                raise Unreadable(TOO_DEEP)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            value, size = anchors[ended.anchor] = ended.close(), ended.size
        elif isinstance(event, yaml.ScalarEvent):
            is_key = stack[-1].is_mapping and len(stack[-1].items) % 2 == 0
            is_text = is_key or event.style or (event.tag or "").endswith(":str")
            value, size = anchors[event.anchor] = event.value if is_text else _scalar(event.value), 1
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Unreadable(f"its YAML alias *{event.anchor} has no finished anchor before it; use $ref")
            value, size = anchors[event.anchor]
            if (aliased := aliased + size) > MAX_ALIASED:
                raise Unreadable(f"its YAML aliases expand to more than {MAX_ALIASED:,} values; use $ref")
        else:
            continue
        stack[-1].items.append(value)
        stack[-1].size += size
    return next(iter(stack[0].items), None)
