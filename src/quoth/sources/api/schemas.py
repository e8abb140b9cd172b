"""JSON Schemas as flat lists of fields."""

import json
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from quoth.sources.api.operation import Field
from quoth.sources.api.references import Node, RefResolver, is_true, text
from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import listed, table

MAX_LEVELS = 4
MAX_FIELDS = 300
MAX_PARTS = 200
"""Of one schema's allOf, however they are nested."""
MAX_STEPS = 3_000_000
"""Schemas visited in one description."""
MAX_EXAMPLE = 80
CUT = "…"
"""The name of a last field, which says that there are more."""

_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


@dataclass(frozen=True)
class _Place:
    schema: Any
    name: str = ""
    required: bool = False
    condition: str = ""
    example: Any = None
    above: tuple[str, ...] = ()
    """The named schemas that this one lies within."""
    order: tuple[int, ...] = ()


@dataclass
class StepLimit:
    """Stops a walk through a description that has visited too many of its parts."""

    parts: str
    taken: int = 0

    def take(self, count: int = 1) -> None:
        self.taken += count
        if self.taken > MAX_STEPS:
            raise Unreadable(f"its {self.parts} expand to more than {MAX_STEPS:,} parts; split it")


class Schemas:
    """Reads one description's schemas as types, constraints and fields, within a limit on the work."""

    def __init__(self, references: RefResolver) -> None:
        self._references = references
        self._steps = StepLimit("schemas")
        self._merged: dict[int, tuple[Any, Node, str]] = {}
        self._walked: dict[tuple[str, str, bool], tuple[Field, ...]] = {}

    def merged(self, schema: Any) -> tuple[Node, str]:
        """The schema with its allOf folded in, and its name."""
        self._steps.take()
        if id(schema) not in self._merged:
            self._merged[id(schema)] = (schema, *self._merge(schema))  # Holding the schema keeps its id its own.
        return self._merged[id(schema)][1:]

    def _merge(self, schema: Any) -> tuple[Node, str]:
        node, name = self._references.follow(schema)
        if not (parts := listed(node.get("allOf"))):
            return node, name
        whole: Node = {}
        properties: Node = {}
        required: list[Any] = []
        pending, seen = deque([node]), {name} if name else set()
        for _ in range(MAX_PARTS):
            part, part_name = self._references.follow(pending.popleft())
            if part_name not in seen:
                seen.update([part_name] if part_name else [])
                self._steps.take(1 + len(table(part.get("properties"))))
                whole = part | whole
                for key, value in table(part.get("properties")).items():
                    properties[key] = {"allOf": [value, properties[key]]} if key in properties else value
                required += listed(part.get("required"))
                pending.extendleft(reversed(listed(part.get("allOf"))[:MAX_PARTS]))
            if not pending:
                break
        name = name or (self._references.follow(parts[0])[1] if len(parts) == 1 else "")
        return whole | {"properties": properties, "required": required}, name

    def type_of(self, schema: Any, levels: int = 3) -> str:
        node, name = self.merged(schema)
        if levels and (options := _options(node)) and not node.get("properties"):
            shown = [self.type_of(option, levels - 1) for option in options[:8]] + ([CUT] if options[8:] else [])
            return " or ".join(dict.fromkeys(filter(None, shown)))
        kinds = _kinds(node)
        if "array" in kinds and levels and (inner := self.type_of(node.get("items"), levels - 1)):
            kinds[kinds.index("array")] = f"array of {inner}"
        return " or ".join(name or kind if kind == "object" else kind for kind in kinds) or name

    def constraints(self, schema: Any, levels: int = 1) -> Node:
        """A value's type, format, choices, default and bounds. Patterns are left out: one could run for ever."""
        node, _ = self.merged(schema)
        options = [self.merged(option)[0] for option in _options(node)]
        if len(real := [option for option in options if option.get("type") != "null"]) == 1:
            node = real[0] | node
        kept: Node = {key: number for key in _BOUNDS if (number := _number(node.get(key))) is not None}
        if len(kinds := [kind for kind in _kinds(node) if kind in _TYPES]) == 1:
            kept["type"] = kinds[0]
        listed_apart = [_choices(option) for option in real]
        if choices := _choices(node) or (all(listed_apart) and [each for some in listed_apart for each in some]):
            kept["enum"] = choices
        if written := text(node.get("format")):
            kept["format"] = written
        default = node.get("default")
        if all(isinstance(each, str | int | float) for each in listed(default) or [default]):
            kept["default"] = default
        if levels and "items" in node:
            kept["items"] = self.constraints(node["items"], levels - 1)
        return kept

    def members(self, schema: Any) -> tuple[Node, set[str], bool]:
        """The properties of a schema or of its alternatives, the required ones, and whether it is always an object."""
        node, _ = self.merged(schema)
        options = [option for each in _options(node) if (option := self.merged(each)[0]).get("type") != "null"]
        properties = {key: value for each in (*options, node) for key, value in table(each.get("properties")).items()}
        self._steps.take(len(properties))
        sure = [node, *options] if len(options) == 1 else [node]
        required = {text(name) for each in sure for name in listed(each.get("required"))}
        return properties, required, _is_object(node) or (bool(options) and all(map(_is_object, options)))

    def fields(self, schema: Any, location: str, *, required: bool = False, example: Any = None) -> tuple[Field, ...]:
        """A schema's root, then the fields that it holds. Past the limit, the deepest are left out."""
        reference = text(schema.get("$ref")) if len(table(schema)) == 1 and example is None else ""
        if known := self._walked.get((reference, location, required)):
            return known
        pending = deque([_Place(schema, required=required, example=example)])
        found: list[tuple[tuple[int, ...], Field]] = []
        while pending and len(found) < MAX_FIELDS:
            place = pending.popleft()
            if visited := self._visit(place, location):
                found.append((place.order, visited[0]))
                for at, child in zip(range(MAX_FIELDS + 1 - len(pending)), visited[1], strict=False):
                    pending.append(replace(child, order=(*place.order, at)))
        fields = tuple(field for _, field in sorted(found, key=lambda pair: pair[0]))
        fields += (Field(CUT, location),) if pending else ()
        if reference:
            self._walked[reference, location, required] = fields
        return fields

    def _visit(self, place: _Place, location: str) -> tuple[Field, Iterator[_Place]] | None:
        node, model = self.merged(place.schema)
        if is_true(node.get("readOnly" if location == "body" else "writeOnly")) and place.name:
            return None
        example = example_of(node) if place.example is None else place.example
        inner, prefix, inner_example = node, place.name, example
        if "items" in node:
            inner, model = self.merged(node["items"])
            prefix, inner_example = f"{prefix}[]", next(iter(listed(example)), None)
        kind = self.type_of(place.schema)
        repeats = model in place.above
        has_children = bool(inner.get("properties") or _options(inner))
        field = Field(
            place.name,
            location,
            f"{kind} (as above)" if repeats else kind,
            place.required,
            place.condition if place.required else "",
            "" if has_children and isinstance(example, dict | list) else shown(example),
            text(node.get("description")),
            model or text(inner.get("title")),
            self.constraints(place.schema),
        )
        if repeats or not has_children or len(place.order) >= MAX_LEVELS:
            return field, iter(())
        condition = place.name if place.name and not place.required else place.condition
        within = _Place(inner, prefix, False, condition, inner_example, (*place.above, model) if model else place.above)
        return field, self._children(inner, within)

    def _children(self, node: Node, parent: _Place, levels: int = 2) -> Iterator[_Place]:
        required = {name for name in listed(node.get("required")) if isinstance(name, str)}
        for key, value in table(node.get("properties")).items():
            name = f"{parent.name}.{text(key)}".removeprefix(".")
            yield _Place(value, name, key in required, parent.condition, table(parent.example).get(key), parent.above)
        options = [merged for option in _options(node) if (merged := self.merged(option))[0].get("type") != "null"]
        for number, (option, model) in enumerate(options if levels else [], 1):
            if model not in parent.above:
                label = model or text(option.get("title")) or f"alternative {number}"
                within = replace(
                    parent,
                    condition=label if len(options) > 1 else parent.condition,
                    above=(*parent.above, model) if model else parent.above,
                )
                if "items" in option:
                    option, within = self.merged(option["items"])[0], replace(within, name=f"{parent.name}[]")
                yield from self._children(option, within, levels - 1)


def _options(node: Node) -> list[Any]:
    return listed(node.get("oneOf") or node.get("anyOf"))[:MAX_PARTS]


def _kinds(node: Node) -> list[str]:
    implied = "object" if node.get("properties") else "array" if "items" in node else ""
    written = ["null" if kind is None else text(kind) for kind in listed(node.get("type"))[:8]]
    kinds = [kind for kind in written or [text(node.get("type")) or implied] if kind]
    return [*kinds, "null"] if kinds and is_true(node.get("nullable")) else kinds


def _is_object(node: Node) -> bool:
    return set(_kinds(node)) - {"null"} == {"object"}


def _choices(node: Node) -> list[Any]:
    return [each for each in listed(node.get("enum")) or [node.get("const")] if isinstance(each, str | int | float)]


def _number(value: Any) -> float | None:
    try:
        number = float(text(value))
    except ValueError:
        return None
    return None if not math.isfinite(number) else int(number) if number.is_integer() else number


def example_of(node: Node) -> Any:
    """What the description calls an example, if anything. None is made up."""
    examples = node.get("examples")
    named = [table(each).get("value") for each in table(examples).values()]
    given = (node.get("example"), node.get("x-example"), *listed(examples)[:1], *named[:1])
    return next((each for each in given if each is not None), None)


def shown(example: Any) -> str:
    written = example if isinstance(example, str) else ""
    if example is not None and not isinstance(example, str):
        for piece in json.JSONEncoder(ensure_ascii=False).iterencode(example):
            if len(written := written + piece) > MAX_EXAMPLE:
                break
    return text(" ".join(written[:MAX_EXAMPLE].split())) + (CUT if written[MAX_EXAMPLE:] else "")


def schema_of(example: Any, levels: int = MAX_LEVELS + 2) -> Node:
    """The schema that an example suggests, for where there is no other."""
    if isinstance(example, dict) and levels:
        properties = {key: schema_of(value, levels - 1) for key, value in list(example.items())[: MAX_FIELDS + 1]}
        return {"type": "object", "properties": properties}
    if isinstance(example, list) and levels:
        return {"type": "array", "items": schema_of(example[0], levels - 1) if example else {}}
    kind = {bool: "boolean", int: "integer", float: "number", str: "string"}.get(type(example))
    return {"type": kind} if kind else {}
