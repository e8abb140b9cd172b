"""Postman collections, 2.0 and 2.1. They have examples and no schemas, and mark nothing as required."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from quoth.sources.api.files import MAX_DEPTH, TOO_DEEP
from quoth.sources.api.operation import (
    MAX_OPERATIONS,
    MAX_PARAMETERS,
    METHODS,
    Description,
    Field,
    Operation,
    bare_server,
    with_placeholders,
)
from quoth.sources.api.references import Node, RefResolver, text
from quoth.sources.api.schemas import Schemas, schema_of, shown
from quoth.sources.api.security import PostmanSchemes
from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import listed, table

_VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")
_ADDRESS = re.compile(r"((?:[^/?#:]*://)?[^/?#]*)([^?#]*)\??([^#]*)")
_BARE_VARIABLE = re.compile(r'"(?:[^"\\]|\\.)*+"?|(\{\{[^{}]+\}\})')
_PLUMBING = ("accept", "content-type", "authorization", "cookie")
_SECRET = re.compile("key|token|secret|passw|signature|credential|session|auth(?!or)|authoriz", re.IGNORECASE)
_GENERATED = re.compile(r"(?=[a-z]*\d)[a-z\d]{16}|://[^/\s]*:[^/\s]*@", re.IGNORECASE)


def read_postman(name: str, root: Node, references: RefResolver) -> Description:
    variables = {text(each.get("key")): text(each.get("value")) for each in map(table, listed(root.get("variable")))}
    schemas = Schemas(references)
    found: dict[str, Operation] = {}
    notices: list[str] = []
    schemes = PostmanSchemes()
    for folders, item, auth in _requests(root, (), {}):
        operation = replace(_operation(name, item, folders, variables, schemas), security=schemes.security(auth))
        if operation.method.lower() in METHODS:
            found[operation.key] = _joined(found[operation.key], operation) if operation.key in found else operation
        else:
            notices.append(f"{operation.key[:200]!r} was left out: Quoth doesn't know its method")
        if len(found) > MAX_OPERATIONS:
            break
    servers = Counter(operation.server for operation in found.values())
    title = text(table(root.get("info")).get("name"))
    server = max(servers, key=servers.__getitem__, default="")
    return Description(name, title, server, tuple(found.values()), tuple(notices), schemes.schemes)


def _requests(folder: Node, above: tuple[str, ...], auth: Node) -> Iterator[tuple[tuple[str, ...], Node, Node]]:
    """Each request, with the folders that it lies in and the authentication that it has or inherits."""
    if len(above) > MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    auth = _own_auth(folder) or auth
    for item in map(table, listed(folder.get("item"))):
        if item.get("request"):
            yield above, item, _own_auth(table(item["request"])) or auth
        else:
            yield from _requests(item, (*above, text(item.get("name"))), auth)


def _own_auth(holder: Node) -> Node:
    """The authentication that is set on a request or a folder, or else written by hand as a header."""
    auth = table(holder.get("auth"))
    kind = text(auth.get("type"))
    for header in map(table, listed(holder.get("header")) if kind in ("", "inherit", "noauth") else []):
        word = text(header.get("value")).partition(" ")[0].lower()
        if text(header.get("key")).lower() == "authorization" and not header.get("disabled"):
            is_known = word in ("bearer", "basic")
            return {"type": word} if is_known else {"type": "apikey", "apikey": {"key": "Authorization"}}
    return {} if kind in ("", "inherit") else auth


def _operation(
    api: str, item: Node, folders: tuple[str, ...], variables: dict[str, str], schemas: Schemas
) -> Operation:
    request = table(item["request"]) or {"url": item["request"]}
    url = table(request.get("url")) or {"raw": request.get("url")}
    host, path, query = _split(url)
    server = bare_server(_VARIABLE.sub(lambda slot: variables.get(slot[1]) or slot[0], host[:2000]))
    path = re.sub(r"(?<=/):([\w-]+)", r"{\1}", _VARIABLE.sub(r"{\1}", path))
    headers = [each for each in listed(request.get("header")) if text(table(each).get("key")).lower() not in _PLUMBING]
    parameters = [
        *_pairs(url.get("variable"), "path"),
        *_pairs(url.get("query") or [{"key": key, "value": value} for key, value in parse_qsl(query, True)], "query"),
        *_pairs(headers, "header"),
    ]
    body = table(request.get("body"))
    form = _pairs(body.get("urlencoded") or body.get("formdata"), "body")
    replies = [each for each in map(table, listed(item.get("response"))) if text(each.get("code", 200))[:1] == "2"]
    return Operation(
        api,
        text(request.get("method")).upper() or "GET",
        path,
        summary=" ".join(text(item.get("name")).split()),
        description=_prose(request.get("description") or item.get("description")),
        tags=tuple(filter(None, folders)),
        parameters=with_placeholders(path, parameters),
        body=(*_example_fields(body.get("raw"), "body", schemas), *form),
        response=_example_fields(replies[0].get("body"), "response", schemas) if replies else (),
        server="" if "{{" in server else server,
    )


def _split(url: Node) -> tuple[str, str, str]:
    """The host with its scheme, the path and the query."""
    raw = text(url.get("raw"))
    if not raw:
        host = text(url.get("host")) or ".".join(map(text, listed(url.get("host"))))
        path = text(url.get("path")) or "/".join(map(text, listed(url.get("path"))))
        scheme, port = text(url.get("protocol")), text(url.get("port"))
        raw = f"{scheme and scheme + '://'}{host}{port and ':' + port}/{path.lstrip('/')}"
    parts = _ADDRESS.match(raw)
    assert parts  # Every part of the pattern may be empty.
    return parts[1], parts[2] or "/", parts[3]


def _prose(value: Any) -> str:
    return text(value) or text(table(value).get("content"))


def _pairs(values: Any, location: str) -> list[Field]:
    named = {name: each for each in map(table, listed(values)) if (name := text(each.get("key")))}
    return [
        Field(
            name,
            location,
            required=location == "path",
            example=_example(name, shown(each.get("value"))),
            description=_prose(each.get("description")),
            separator="" if location == "query" else ",",
        )
        for name, each in named.items()
    ]


def _example(name: str, value: str) -> str:
    """The value, unless it may be a credential: a collection's values were really sent."""
    return "" if _SECRET.search(name) or "{{" in value or _GENERATED.search(value) else value


def _example_fields(raw: Any, location: str, schemas: Schemas) -> tuple[Field, ...]:
    try:
        example = json.loads(_BARE_VARIABLE.sub(lambda match: "null" if match[1] else match[0], text(raw)))
    except (ValueError, RecursionError):
        return ()
    fields = schemas.fields(schema_of(example), location, example=example)
    # A saved reply is somebody's real data, which the index must not hold.
    is_shown = location != "response"
    return tuple(replace(field, example=_example(field.name, field.example) if is_shown else "") for field in fields)


def _joined(first: Operation, other: Operation) -> Operation:
    """Merges two requests to one route, which are examples of one operation."""

    def union(own: tuple[Field, ...], more: tuple[Field, ...]) -> tuple[Field, ...]:
        known = {(field.name, field.location) for field in own}
        return (*own, *(field for field in more if (field.name, field.location) not in known))[:MAX_PARAMETERS]

    return replace(
        first,
        description=first.description or other.description,
        parameters=union(first.parameters, other.parameters),
        body=union(first.body, other.body),
        response=first.response or other.response,
        # A request without credentials is often there to show the refusal.
        security=max(first.security, other.security, key=any),
    )
