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
from quoth.sources.api.security import openapi_schemes, openapi_security
from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import listed, table

_SEPARATORS = {"csv": ",", "ssv": " ", "tsv": "\t", "pipes": "|", "spaceDelimited": " ", "pipeDelimited": "|"}
MAX_MEMBERS = 100
"""Of an object in the query. One with more stays a single parameter."""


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
        operations = tuple(islice(self._operations(), MAX_OPERATIONS + 1))
        schemes = openapi_schemes(self._root, self._references)
        return Description(self._name, title, self.server, operations, schemes=schemes)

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
        fields = self._parameters({key: each for key, each in by_place.items() if key[0] and key[1] != "body"})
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
            openapi_security(self._root, node),
        )

    def _secret_fields(self, responses: list[Any]) -> frozenset[str]:
        holders = (
            each for reply in map(self._follow, responses) for each in (reply, *table(reply.get("content")).values())
        )
        schemas = filter(None, (table(holder).get("schema") for holder in holders))
        return frozenset(name for schema in schemas for name in self._marked.within(schema))

    def _parameters(self, by_place: dict[tuple[str, str], Node]) -> list[Field]:
        found: dict[tuple[str, str], Field] = {}
        for place, node in by_place.items():
            for field in () if self._is_reserved(*place, node) else self._spread(node):
                # A parameter that is declared itself outranks an object's member of the same name.
                if (key := (field.name, field.location)) == place or key not in by_place:
                    found.setdefault(key, field)
        return list(found.values())

    def _is_reserved(self, name: str, location: str, node: Node) -> bool:
        """Whether it is a header that the media types decide. Swagger, unlike OpenAPI 3, may give it a value."""
        is_given = self._is_swagger and ("default" in node or "enum" in node)
        return location == "header" and name.lower() in ("accept", "content-type") and not is_given

    def _spread(self, node: Node) -> list[Field]:
        """A parameter as it is sent: an object in the query becomes its members, as `page` or `filter[status]`."""
        field, schema = self._parameter(node), _schema(node)
        properties, _, is_object = self._schemas.members(schema)
        if field.location != "query" or not (properties or is_object):
            return [field]
        style = text(node.get("style")) or "form"
        if "content" in node:
            style = "json"
        elif style != "deepObject":
            style = "form" if is_true(node.get("explode", style == "form")) else "joined"
        if style in ("json", "joined"):
            return [replace(field, style=style)]
        members = list(islice(self._members(field, schema, style == "deepObject"), MAX_MEMBERS + 1))
        if not 0 < len(members) <= MAX_MEMBERS:
            # An empty object adds nothing to the query, so it can't be missed.
            return [replace(field, style=style, required=field.required and not is_object)]
        return members if is_object else [replace(field, required=False), *members]

    def _members(self, holder: Field, schema: Any, is_deep: bool, levels: int = 2) -> Iterator[Field]:
        properties, required, _ = self._schemas.members(schema)
        for key, value in properties.items():
            name = f"{holder.name}[{text(key)}]" if is_deep else text(key)
            is_required = holder.required and key in required
            field = self._parameter({"name": name, "in": "query", "schema": value, "required": is_required})
            if is_deep:
                field = replace(field, description=field.description or holder.description)
            if not self._schemas.members(value)[2]:
                yield replace(field, separator="")
            if is_deep and levels:
                yield from self._members(field, value, is_deep, levels - 1)

    def _parameter(self, node: Node) -> Field:
        location, schema = text(node.get("in")), _schema(node)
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


def _schema(parameter: Node) -> Any:
    return parameter.get("schema") or _media(parameter).get("schema") or parameter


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
