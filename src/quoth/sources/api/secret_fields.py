"""The fields that a description marks as secret, at any depth of a schema."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from quoth.sources.api.references import Node, RefResolver, is_true, text
from quoth.sources.api.schemas import StepLimit
from quoth.sources.yaml_values import listed, table

EVERYTHING = "*"
"""Stands for a field's name where the whole schema is marked."""
_FLAGS = ("writeOnly", "x-writeOnly", "x-secret", "x-sensitive", "x-ms-secret")


class MarkedFields:
    """Finds marked fields in one description. Each schema is read once, however many replies hold it."""

    def __init__(self, references: RefResolver) -> None:
        self._references = references
        self._steps = StepLimit("replies")
        self._read: dict[int, Node] = {}  # Holding a schema keeps its id its own.
        self._names: defaultdict[int, set[str]] = defaultdict(set)
        self._holders: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        """For each schema, those that hold it, each with its name there: `EVERYTHING` unless it is a property."""

    def within(self, schema: Any) -> set[str]:
        """The names of the marked properties that a value of this schema may hold."""
        root = self._references.follow(schema)[0]
        pending = [root]
        found: list[tuple[int, str]] = []
        while pending:
            if id(node := pending.pop()) in self._read:
                continue
            self._read[id(node)] = node
            if text(node.get("format")).lower() == "password" or any(is_true(node.get(flag)) for flag in _FLAGS):
                found.append((id(node), EVERYTHING))
            for name, written in [*table(node.get("properties")).items(), *((EVERYTHING, x) for x in _parts(node))]:
                part = self._references.follow(written)[0]
                self._steps.take(1 + len(self._names[id(part)]))
                self._holders[id(part)].append((id(node), name))
                found += [(id(node), name if mark == EVERYTHING else mark) for mark in self._names[id(part)]]
                pending.append(part)
        self._spread(found)
        return self._names[id(root)]

    def _spread(self, found: list[tuple[int, str]]) -> None:
        """Passes marks up to all that hold them. A schema that is marked whole marks the property that it is of."""
        while found:
            key, mark = found.pop()
            if mark not in self._names[key]:
                self._names[key].add(mark)
                self._steps.take(len(self._holders[key]))
                found += [(holder, name if mark == EVERYTHING else mark) for holder, name in self._holders[key]]


def _parts(node: Node) -> Iterator[Any]:
    for key in ("allOf", "oneOf", "anyOf", "prefixItems"):
        yield from listed(node.get(key))
    yield from table(node.get("patternProperties")).values()
    yield from (node[key] for key in ("items", "additionalProperties", "then", "else") if table(node.get(key)))
