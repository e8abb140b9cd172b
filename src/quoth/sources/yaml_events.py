"""Builds plain values from the YAML parser's events, which can be counted as they come. No tag is ever run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from quoth.sources.files import BadYaml, Unreadable

_CHARACTERS_PER_VALUE = 50
"""So that an alias of a long text counts for more than one of a word."""


@dataclass
class _Collection:
    """A list or mapping that has not ended yet. A mapping's items are its keys and values in turn."""

    start: Any = None
    is_mapping: bool = False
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


def parse_yaml(text: str, convert: Callable[[Any, str, bool], Any], *, max_depth: int, max_aliased: int) -> Any:
    """The first document. `convert` is given each value but a key, its tag, and whether it is an unquoted scalar.

    Raises RecursionError beyond `max_depth`.
    """
    stack, aliased = [_Collection()], 0
    anchors: dict[str | None, tuple[Any, int]] = {}
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.ScalarEvent):
                value, size = event.value, 1 + len(event.value) // _CHARACTERS_PER_VALUE
                if not stack[-1].is_mapping or len(stack[-1].items) % 2:
                    value = convert(value, event.tag or "", not event.style)
                anchors[event.anchor] = value, size
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append(_Collection(event, isinstance(event, yaml.MappingStartEvent)))
                if len(stack) > max_depth:
                    raise RecursionError
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = stack.pop()
                value = convert(ended.close(), ended.start.tag or "", False)
                anchors[ended.start.anchor] = value, (size := ended.size)
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise BadYaml(f"its YAML alias *{event.anchor} has no finished anchor before it")
                value, size = anchors[event.anchor]
                if (aliased := aliased + size) > max_aliased:
                    raise Unreadable(f"its YAML aliases expand to more than {max_aliased:,} values; use fewer")
            else:
                continue
            stack[-1].items.append(value)
            stack[-1].size += size
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        if "depth" in problem:  # The scanner reads ahead, and has a limit of its own.
            raise RecursionError from error
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise BadYaml(f"its YAML is not valid{where} ({problem})") from error
    return next(iter(stack[0].items), None)
