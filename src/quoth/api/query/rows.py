"""JSON of any shape as flat rows, and which of their fields are worth showing."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from quoth.api.client.result import CallResult
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words

Row = dict[str, Any]
MAX_DEPTH = 3
FEW = 4
"""Of a reply with more fields than this, addresses are shown only when asked for."""
NAMES = ("full_name", "title", "login", "username", "name", "display_name", "label", "subject")
KEYS = ("number", "id", "key", "code", "sha")
_INFORMATIVE = frozenset(map(stem, ("state", "status", "description", "message", "amount", "total", "count", "date")))


def stems(text: str) -> set[str]:
    return {stem(word) for word in name_words(text) if word not in STOPWORDS}


def rows_of(result: CallResult) -> list[Row]:
    return [as_row(item) for item in ([result.data] if result.rows is None else result.rows)]


def as_row(item: Any) -> Row:
    """An item as one row. Nested objects give dotted names, as `user.login`; a list gives its items' names."""
    return dict(_fields(item, "", 0)) if isinstance(item, Mapping) else {"value": _value(item)}


def _fields(item: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in item.items():
        if isinstance(value, Mapping) and depth < MAX_DEPTH:
            yield from _fields(value, f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", _value(value)


def _value(value: Any) -> Any:
    return [_name(item) for item in value] if isinstance(value, list) else _name(value)


def _name(item: Any) -> Any:
    if not isinstance(item, Mapping | list):
        return item
    for name in map(item.get, NAMES) if isinstance(item, Mapping) else ():
        if name and isinstance(name, str):
            return name
    return json.dumps(item, ensure_ascii=False)


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def field_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def asked_fields(names: Sequence[str], asked: Collection[str]) -> list[str]:
    """The fields whose own name has words of the question, the most fully named first."""
    shares = {name: len(stems(name) & set(asked)) / max(1, len(stems(name))) for name in names}
    found = [
        name
        for name in names
        if all(stems(part) & set(asked) for part in name.split(".")) or (shares[name] and _is_its_name(name))
    ]
    return sorted(found, key=lambda name: -shares[name])


def _is_its_name(name: str) -> bool:
    return name.count(".") == 1 and name.partition(".")[2] in NAMES


def needed_fields(rows: Sequence[Row], asked: Collection[str]) -> list[str]:
    """The fields that must be shown: a row's name and state, and those asked for. Of a few bare facts, all."""
    names = field_names(rows)
    filled = [name for name in names if any(as_text(row.get(name)) for row in rows)]
    naming = [name for kind in (KEYS, NAMES) for name in [each for each in kind if each in filled][:1]]
    if not naming and (len(names) == 1 or (len(rows) == 1 and len(names) <= FEW)):
        return names
    return [*naming, *asked_fields(names, asked), *(name for name in ("state", "status") if name in filled)]


def best_fields(rows: Sequence[Row], asked: Collection[str]) -> list[str]:
    """The filled fields, best first: what names a row, what the question names, then what tells rows apart."""
    values = {name: {as_text(row.get(name)) for row in rows} for name in field_names(rows)}
    filled = [name for name, found in values.items() if found - {""}]
    key = [name for name in KEYS if name in filled][:1]
    label = [name for name in NAMES if name in filled][:1]

    def is_address(name: str) -> bool:
        return any("://" in value[:12] for value in values[name])

    def dullness(name: str) -> tuple[bool, ...]:
        is_deep = "." in name and not _is_its_name(name)
        is_same = len(values[name]) == 1 and (len(rows) > 1 or values[name] <= {"true", "false"})
        is_repeat = any(values[name] == values[other] for other in label) or name in (*KEYS, *NAMES)
        parent, _, own = name.rpartition(".")
        is_repeat |= own in NAMES and any(f"{parent}.{other}" in filled for other in NAMES[: NAMES.index(own)])
        return is_address(name), is_repeat, is_same, is_deep, not stems(name.rpartition(".")[2]) & _INFORMATIVE

    named = [name for name in asked_fields(filled, asked) if not is_address(name) or stems(name) <= set(asked)]
    lead = [*key, *label] if key != ["id"] else [*label, *key]
    rest = [name for name in sorted(filled, key=dullness) if len(filled) <= FEW or not is_address(name)]
    return list(dict.fromkeys([*lead, *named, *rest]))
