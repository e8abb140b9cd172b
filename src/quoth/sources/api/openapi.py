"""OpenAPI 3.0 and 3.1, and Swagger 2.0."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from quoth.sources.api.operation import (
    MAX_OPERATIONS,
    MAX_PARAMETERS,
    METHODS,
    PLACEHOLDER,
    Description,
    Field,
    Operation,
    bare_server,
    with_placeholders,
)
from quoth.sources.api.references import Node, RefResolver, is_true, text
from quoth.sources.api.schemas import Schemas, example_of, schema_of, shown
from quoth.sources.api.secret_fields import MarkedFields
from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import listed, table

_SEPARATORS = {"csv": ",", "ssv": " ", "tsv": "\t", "pipes": "|", "spaceDelimited": " ", "pipeDelimited": "|"}


class OpenApi:
    """Reads a parsed OpenAPI or Swagger document into a `Description`."""

    def __init__(self, name: str, root: Node, references: RefResolver) -> None:
        self._name, self._root, self._references = name, root, references
        self._schemas = Schemas(references)
        self._marked = MarkedFields(references)
        self._is_swagger = "swagger" in root
        self.server = self._swagger_server() if self._is_swagger else _server(root)

    def read(self) -> Description:
        title = text(table(self._root.get("info")).get("title"))
        return Description(self._name, title, self.server, tuple(islice(self._operations(), MAX_OPERATIONS + 1)))

    def _follow(self, value: Any) -> Node:
        return self._references.follow(value)[0]

    def _swagger_server(self) -> str:
        host, base = text(self._root.get("host")), text(self._root.get("basePath")).rstrip("/")
        schemes = [text(scheme) for scheme in listed(self._root.get("schemes"))]
        return f"{'http' if schemes == ['http'] else 'https'}://{host}{base}" if host else base

    def _operations(self) -> Iterator[Operation]:
        for path, value in self._follow(self._root.get("paths")).items():
            item = {} if path.startswith("x-") else self._follow(value)
            for method, node in item.items():
                if method.lower() in METHODS and isinstance(node, dict):
                    yield self._operation(method.upper(), text(path), item, self._follow(node))

    def _operation(self, method: str, path: str, item: Node, node: Node) -> Operation:
        written = [*listed(item.get("parameters")), *listed(node.get("parameters"))]
        if len(written) > MAX_PARAMETERS:
            raise Unreadable(f"{method} {path[:200]!r} has more than {MAX_PARAMETERS} parameters; leave some out")
        by_place = {(text(each.get("name")), text(each.get("in"))): each for each in map(self._follow, written)}
        fields = [self._parameter(each) for (name, place), each in by_place.items() if name and place != "body"]
        request = self._follow(node.get("requestBody")) or next(
            (each for (_, place), each in by_place.items() if place == "body"), {}
        )
        form = [replace(field, location="body") for field in fields if field.location == "formData"]
        successes = [each for code, each in sorted(table(node.get("responses")).items()) if code[:1] in ("2", "d")]
        return Operation(
            self._name,
            method,
            path,
            text(node.get("operationId")),
            " ".join(text(node.get("summary") or item.get("summary")).split()),
            text(node.get("description") or item.get("description")),
            tuple(filter(None, map(text, listed(node.get("tags"))))),
            with_placeholders(path, [field for field in fields if field.location != "formData"]),
            (*self._content(request, "body"), *form),
            self._content(self._follow(successes[0]), "response") if successes else (),
            _server(node) or _server(item) or self.server,
            is_true(node.get("deprecated")),
            self._secret_fields(successes) if method == "GET" else frozenset(),
        )

    def _secret_fields(self, responses: list[Any]) -> frozenset[str]:
        holders = (
            each for reply in map(self._follow, responses) for each in (reply, *table(reply.get("content")).values())
        )
        schemas = filter(None, (table(holder).get("schema") for holder in holders))
        return frozenset(name for schema in schemas for name in self._marked.within(schema))

    def _parameter(self, node: Node) -> Field:
        location = text(node.get("in"))
        schema = node.get("schema") or _media(node).get("schema") or node
        merged, _ = self._schemas.merged(schema)
        if self._is_swagger:
            separator = _SEPARATORS.get(text(node.get("collectionFormat")) or "csv", "")
        else:
            style = text(node.get("style")) or ("form" if location in ("query", "cookie") else "simple")
            explodes = is_true(node.get("explode", style == "form")) and location == "query"
            separator = "" if explodes else _SEPARATORS.get(style, ",")
        example = example_of(node)
        return Field(
            text(node.get("name")),
            location,
            self._schemas.type_of(schema),
            required=location == "path" or is_true(node.get("required")),
            example=shown(example_of(merged) if example is None else example),
            description=text(node.get("description") or merged.get("description")),
            schema=self._schemas.constraints(schema),
            separator=separator,
        )

    def _content(self, holder: Node, location: str) -> tuple[Field, ...]:
        media = _media(holder) or holder
        examples = list(table(media.get("examples")).values())[:1]
        named = (each if self._is_swagger else self._follow(each).get("value") for each in examples)
        example = media.get("example", next(named, None))
        if not (schema := media.get("schema") or schema_of(example)):
            return ()
        return self._schemas.fields(schema, location, required=is_true(holder.get("required")), example=example)


def _media(holder: Node) -> Node:
    content = table(holder.get("content"))
    return table(content[min(content, key=lambda kind: "json" not in kind)]) if content else {}


def _server(node: Node) -> str:
    first = table(next(iter(listed(node.get("servers"))), None))
    variables = table(first.get("variables"))
    url = PLACEHOLDER.sub(
        lambda slot: text(table(variables.get(slot[1])).get("default", slot[0])), text(first.get("url"))
    )
    return bare_server(url)
