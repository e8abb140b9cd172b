"""Arguments to a request's path, query and headers. None can change the route."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from quoth.api.access import OVERRIDES, is_plain_segment, settable, wire_path
from quoth.api.client.result import Failure
from quoth.config.api import ApiSettings
from quoth.sources.api import Field, Operation
from quoth.sources.api.operation import PLACEHOLDER

MAX_VALUE = 2000
MAX_ITEMS = 200


@dataclass(frozen=True)
class Bound:
    path: str
    """Encoded."""
    query: tuple[tuple[str, str], ...]
    headers: Mapping[str, str]


def bind(operation: Operation, arguments: Mapping[str, Any], api: ApiSettings) -> Bound:
    fields = settable(operation, api)
    given = {name: value for name, value in arguments.items() if value not in (None, "", [], {})}
    if unknown := [str(name)[:60] for name in given if name not in fields]:
        raise Failure("unknown_argument", name=unknown[0], known=", ".join(fields) or "none")
    given = {name: f.schema["default"] for name, f in fields.items() if f.required and "default" in f.schema} | given
    if missing := [name for name, field in fields.items() if field.required and name not in given]:
        raise Failure("missing_argument", name=", ".join(missing))
    in_path: dict[str, str] = {}
    query: list[tuple[str, str]] = []
    headers: dict[str, str] = {}
    for name, value in given.items():
        field = fields[name]
        if field.style and (members := _as_object(field, value)) is not None:
            taken = {api.auth_name.lower(), *(each.name.lower() for each in operation.parameters if each is not field)}
            query += _object_pairs(field, members, taken)
            continue
        texts = _texts(field, value)
        joined = (field.separator or ",").join(texts)
        if field.location == "path":
            in_path[field.name] = _segment(field, joined, api)
        elif field.location == "query":
            query += [(field.name, text) for text in ([joined] if field.separator else texts)]
        elif joined.isascii():
            headers[field.name] = joined.strip()
        else:
            raise _bad(field, "a header must be ASCII")
    pieces = PLACEHOLDER.split(wire_path(operation))
    path = "".join(in_path[piece] if at % 2 else quote(piece, safe="/:@$,()='%") for at, piece in enumerate(pieces))
    written = parse_qsl(operation.path.partition("#")[0].partition("?")[2], keep_blank_values=True)
    fixed = [(key, PLACEHOLDER.sub(lambda slot: unquote(in_path.get(slot[1], "")), text)) for key, text in written]
    return Bound(path, (*fixed, *query), headers)


def _bad(field: Field, why: str) -> Failure:
    return Failure("bad_argument", name=field.name, why=why)


def _segment(field: Field, text: str, api: ApiSettings) -> str:
    if not all(map(is_plain_segment, text.split("/") if field.name in api.allow_slashes else [text])):
        raise _bad(field, "a value in the path can't be only dots, or hold a slash or a percent escape")
    return quote(text, safe=",")


def _as_object(field: Field, value: Any) -> Mapping[str, Any] | None:
    """The argument as an object, which may be written as JSON. None if it is of another type."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value[: MAX_VALUE + 1])
        except (ValueError, RecursionError):
            raise _bad(field, f"it must be a JSON object of at most {MAX_VALUE:,} characters") from None
    return value if isinstance(value, Mapping) else None


def _object_pairs(field: Field, members: Mapping[str, Any], taken: set[str]) -> list[tuple[str, str]]:
    """An object as the query has it. No member can pass for a parameter of the `taken` names, or for a method."""
    if len(members) > MAX_ITEMS:
        raise _bad(field, f"it has more than {MAX_ITEMS} items")
    if field.style == "json":
        try:
            written = json.dumps(dict(members), separators=(",", ":"), allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            raise _bad(field, "it must hold only what JSON can") from None
        return [(field.name, _typed(field, written, {}))]
    pairs: list[tuple[str, str]] = []
    for key, value in members.items():
        is_taken = field.style == "form" and (str(key).lower() in taken or OVERRIDES.fullmatch(str(key)))
        if is_taken or not re.fullmatch(r"[\w$][\w.-]{0,99}", str(key)):
            raise _bad(field, f"it can't have the key {str(key)[:60]!r}")
        name = f"{field.name}[{key}]" if field.style == "deepObject" else str(key)
        pairs += [(name, text) for text in _texts(replace(field, schema={}), value)]
    if field.style != "joined":
        return pairs
    if any(field.separator in text for _, text in pairs) or len(pairs) != len(members):
        raise _bad(field, f"each member must be one value, without {field.separator!r}")
    return [(field.name, field.separator.join(part for pair in pairs for part in pair))]


def _texts(field: Field, value: Any) -> list[str]:
    from jsonschema import Draft202012Validator

    schema = field.schema
    is_list = isinstance(value, list | tuple)
    if schema.get("type") == "array" or (is_list and "type" not in schema):
        items = list(value) if is_list else value.split(",") if isinstance(value, str) and field.separator else [value]
        if len(items) > MAX_ITEMS:
            raise _bad(field, f"it has more than {MAX_ITEMS} items")
        typed: Any = [_typed(field, item, schema.get("items", {})) for item in items]
    else:
        typed = _typed(field, value, schema)
    if fault := next(Draft202012Validator(_without_choices(schema)).iter_errors(typed), None):
        raise _bad(field, fault.message[-200:])
    return [_as_text(item) for item in (typed if isinstance(typed, list) else [typed])]


def _without_choices(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema without its enums. They are compared as text, since they are often listed in the wrong type."""
    return {key: _without_choices(item) if key == "items" else item for key, item in schema.items() if key != "enum"}


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _typed(field: Field, value: Any, schema: Mapping[str, Any]) -> Any:
    """The value in its schema's type, since readers and models write 3 and "3" alike."""
    if not isinstance(value, str | int | float) or (isinstance(value, float) and not math.isfinite(value)):
        raise _bad(field, "it must be one text, number or boolean")
    text = "" if isinstance(value, int) and value.bit_length() > 256 else _as_text(value)
    if not 0 < len(text) <= MAX_VALUE or not text.isprintable():
        raise _bad(field, f"it must be one line of at most {MAX_VALUE:,} characters")
    if (choices := [_as_text(choice) for choice in schema.get("enum", [])]) and text not in choices:
        text = next((choice for choice in choices if choice.lower() == text.lower()), "")
        if not text:
            raise _bad(field, f"it must be one of {', '.join(choices[:30])}")
    if schema.get("type") in ("integer", "number") and re.fullmatch(r"-?[0-9]{1,40}(\.[0-9]{1,40})?", text):
        return float(text) if "." in text else int(text)
    return {"true": True, "false": False}.get(text.lower(), text) if schema.get("type") == "boolean" else text
