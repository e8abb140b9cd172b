"""JSON Schemas, loosened to what every provider takes. Replies are still validated against the whole schema."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from quoth.models.chat.messages import Json, Request


def with_portable_schemas(request: Request) -> Request:
    """The request with its reply's schema, and those of its tools, loosened."""
    tools = [replace(tool, parameters=_portable(tool.parameters)) for tool in request.tools]
    return replace(request, tools=tools or request.tools, schema=request.schema and _portable(request.schema))


def _portable(schema: Mapping[str, Any]) -> Json:
    """The schema with only enums of filled strings, the one kind that Gemini takes. No value is ruled out by it."""
    kept = dict(schema)
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            kept[keyword] = {name: _portable(inner) for name, inner in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
            kept[keyword] = [_portable(inner) for inner in value]
        elif keyword in ("items", "additionalProperties") and isinstance(value, Mapping):
            kept[keyword] = _portable(value)
    if "" in kept.get("enum", ()) and kept.get("default") == "":  # Leaving the field out says the same.
        kept["enum"] = [choice for choice in kept["enum"] if choice != ""]
        del kept["default"]
    if not (kept.get("enum") and all(choice and isinstance(choice, str) for choice in kept["enum"])):
        kept.pop("enum", None)
    return kept
