"""Walking JSON of any shape into rows of labels and numbers."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeGuard
from urllib.parse import parse_qsl, unquote

from quoth.checks.figures.numbers import number_in
from quoth.checks.figures.periods import period_of
from quoth.checks.figures.words import ABSENT, CUES, OPPOSITES, UNITS, has, key_stems, key_words, stem, stems
from quoth.language.units import Unit

MAX_VALUES = 500_000
MAX_DEPTH = 40
MAX_KEY = 1_000
KEY, REQUEST = "key", "request"
_SCALAR = (str, int, float)
_ERROR_CODES = frozenset(form for code in range(400, 600) for form in (code, str(code)))
_COUNTING = frozenset(map(stem, ("total", "count", "num", "nb")))
_ROWS = frozenset(stems("x odata of results items records entries elements hits rows size found matches"))
_MORE = re.compile(r"(has )?(more|next)( (page|cursor|url|link|token|offset|page token))?|(is )?truncated|incomplete.*")


class TooLarge(Exception):
    """Input past a stated limit, which the message names."""


@dataclass
class Row:
    labels: dict[str, str]
    numbers: dict[str, float | None] = field(default_factory=dict)


@dataclass
class RowGroup:
    """Rows that stand side by side in one response."""

    path: tuple[str, ...]
    kind: str  # list, record, map (a record's numbers, one a row) or failed
    shared: dict[str, str]
    rows: list[Row]
    more: bool = False
    total: float | None = None
    whole: bool = False  # The caller vouches that nothing is missing.


@lru_cache(maxsize=10_000)
def _is_id(key: str) -> bool:
    found = key_words(key.rpartition(".")[2])
    return bool(found) and (found[-1] in CUES["id"] or CUES["dating"].issuperset(found))


@lru_cache(maxsize=10_000)
def _flag(key: str, value: bool) -> str:
    name = " ".join(word for word in key_words(key.rpartition(".")[2]) if word not in ("is", "has"))
    other = [b if a == name else a for a, b in OPPOSITES if name in (a, b)]
    return name if value else "|".join([f"not {name}", f"un{name}", f"in{name}", *other])


def _failed(value: Mapping[str, Any]) -> bool:
    codes = [value.get(key) for key in ("status", "status_code", "statusCode", "code")]
    if any(code in _ERROR_CODES for code in codes if isinstance(code, int | str)):
        return True
    error = value.get("error") or value.get("errors") or None
    return (isinstance(error, str | Mapping | list) and not value.get("data")) or value.get("status") == "error"


def _request(text: str) -> dict[str, str]:
    """What a request names, as labels: its path, its query's values, or the words of a calculation."""
    target, _, query = re.sub(r"^(GET|HEAD) |https?://[^/]*", "", text[:2000]).partition("?")
    parts = [unquote(part) for part in re.split(r"[/\s,=()\"']+", target) if part and part.lower() not in CUES["stop"]]
    labels = {f"{REQUEST}.{n}": part for n, part in enumerate(parts)}
    for name, value in parse_qsl(query):
        if not set(key_words(name)) <= CUES["paging"] or period_of(value):
            labels[f"{REQUEST}.{name}"] = _flag(name, value == "true") if value in ("true", "false") else value
    return labels


def _keyed(value: Mapping[str, Any]) -> bool:
    """Whether the keys are names or periods over objects of one shape."""
    items = list(value.values())
    if len(items) < 2 or not all(isinstance(item, Mapping) and item for item in items if item is not None):
        return False
    if any(has(key_words(str(key)), "before") for key in value):
        return False
    shapes = [set(item) for item in items if item]
    return len(shapes) > 1 and all(len(shape & shapes[0]) * 2 >= len(shape | shapes[0]) for shape in shapes)


def _is_headed(value: object) -> TypeGuard[list[Any]]:
    """Whether a response is a pair: an object about the page, and then its rows."""
    return isinstance(value, list) and list(map(type, value)) == [dict, list]


def _paging(value: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """An envelope's own entries, with those of the small objects beside its list."""
    found: dict[str, Any] = {}
    for key, item in value.items():
        name = " ".join(key_words(str(key)))
        if isinstance(item, Mapping) and depth < 2 and re.search("meta|pag|link|header|info|cursor", name):
            found |= _paging(item, depth + 1)
        else:
            found[name] = item.get("value") if name == "total" and isinstance(item, Mapping) else item
    return found


def _is_count(item: object) -> bool:
    """Whether a value is a whole number, or the digits of one, as headers give it."""
    return item.isdecimal() and len(item) < 16 if isinstance(item, str) else type(item) is int and abs(item) < 1e100


def _is_total(name: str, value: int, listed: str, rows: Sequence[Row]) -> bool:
    """Whether an entry beside a list counts its rows, as total_count, numFound or issue_count does."""
    found = set(stems(name))
    named = found - _COUNTING - _ROWS
    if not found & _COUNTING or not named <= set(map(stem, key_words(listed))):
        return False
    # Beside a list of sales, total_sales may be their sum.
    columns = rows[0].numbers if named and rows else ()
    return not any(math.isclose(sum(row.numbers.get(key) or 0 for row in rows), value) for key in columns)


def _extent(envelope: Mapping[str, Any], listed: str, rows: Sequence[Row]) -> tuple[bool, float | None]:
    """Whether more rows follow, and how many there are in all."""
    if not envelope:
        return False, None
    found = _paging(envelope)
    counts = {name: int(item) for name, item in found.items() if _is_count(item)}
    totals = {name: item for name, item in counts.items() if _is_total(name, item, listed, rows)}
    pages = max(counts.get(name, 1) for name in ("total pages", "pages", "page count", "last page"))
    more = any(item and _MORE.fullmatch(name) for name, item in found.items()) or found.get("complete") is False
    more = more or pages > counts.get("page", counts.get("current page", 1)) or 'rel="next"' in str(found.get("link"))
    paged = more or pages > 1 or len(rows) in totals.values() or bool(totals.keys() - {"total"})
    # A bare "total" beside a list may be an invoice's.
    paged = paged or any(set(name.split()) <= CUES["paging"] for name in found)
    paged = paged or (len(found) == 2 and has(found, "wrapper"))
    return more, max(totals.values()) if totals and paged else None


class Walker:
    def __init__(self) -> None:
        self.batches: list[RowGroup] = []
        self.units: dict[str, Unit] = {}
        self._values = 0
        self._strings: dict[str, tuple[float, Unit | None] | None] = {}

    def response(self, value: object) -> None:
        shared: dict[str, str] = {}
        first = len(self.batches)
        complete = None
        if isinstance(value, Mapping) and isinstance(value.get(REQUEST), str):
            shared, complete = _request(value[REQUEST]), value.get("complete")
            value = {key: item for key, item in value.items() if key not in (REQUEST, "complete")}
            if list(value) == ["data"] and isinstance(value["data"], Mapping):
                value = value["data"]
        if value is None or value == {"data": None} or (isinstance(value, Mapping) and _failed(value)):
            self.batches.append(RowGroup((), "failed", shared, []))
        elif _is_headed(value):
            self._record({**value[0], "data": value[1]}, shared)
        elif isinstance(value, list | tuple):
            self._list(value, (), shared, {})
        else:
            self._record(value if isinstance(value, Mapping) else {"value": value}, shared)
        for batch in self.batches[first:]:
            if batch.kind == "list" and len(batch.path) <= 1:
                batch.more, batch.whole = batch.more or complete is False, complete is True and batch.total is None

    def _count(self, values: int, depth: int = 0) -> None:
        self._values += values
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            raise TooLarge(f"the data may hold {MAX_VALUES:,} values, nested {MAX_DEPTH} deep")

    def _record(self, value: Mapping[str, Any], shared: dict[str, str]) -> None:
        first = len(self.batches)
        row = self._row(value, (), shared, top=True)
        # Under a name that fits any noun, so that "57 issues" finds a total that the API calls hits.
        if len(totals := [batch.total for batch in self.batches[first:] if batch.total and len(batch.path) == 1]) == 1:
            stated = [key for key, value in row.numbers.items() if value in totals and _COUNTING & set(key_stems(key))]
            row.numbers = {key: value for key, value in row.numbers.items() if key not in stated}
            row.numbers.setdefault("total_count", *totals)
        self.batches.append(RowGroup((), "record", shared, [row]))

    def _list(
        self, items: Sequence[Any], path: tuple[str, ...], shared: dict[str, str], envelope: Mapping[str, Any]
    ) -> None:
        # Each row copies the labels over it, which costs about a tenth of reading them.
        self._count(len(envelope) + len(shared) * len(items) // 10)
        names = _header(envelope, items)
        rows = []
        for n, item in enumerate(items):
            if isinstance(item, list | tuple):
                item = dict(zip(names or [f"value {i}" for i in range(len(item))], item, strict=False))
            elif not isinstance(item, Mapping):
                item = {"value": item} | ({KEY: names[n]} if len(names) == len(items) else {})
            rows.append(self._row(item, path, shared))
        more, total = _extent(envelope, path[-1] if path else "", rows)
        if rows or not total:  # An empty page of a longer list is not zero.
            self.batches.append(RowGroup(path, "list", shared, rows, more, total))

    def _row(self, value: Mapping[str, Any], path: tuple[str, ...], shared: dict[str, str], top: bool = False) -> Row:
        row = Row(dict(shared))
        nested: list[tuple[str, Any, Mapping[str, Any]]] = []
        self._fill(row, value, "", nested, len(path), top)
        # Payment APIs that name each `object` and write its currency in lower case give amounts in cents.
        if row.labels.get("currency") in CUES["decimal"] and not row.labels.keys().isdisjoint(("object", "^object")):
            self.units |= {name: UNITS["cents"] for name in row.numbers if has(key_words(name), "money", "outlay")}
        # A child's labels must not overwrite its parent's.
        handed = {name if name in shared else f"{'.'.join(path)}^{name}": text for name, text in row.labels.items()}
        for key, item, envelope in nested:
            below = (*path, key)
            if isinstance(item, list | tuple):
                # A row's own entries say nothing about the paging of a list in it.
                self._list(item, below, handed, envelope if top or envelope is not value else {})
            elif _keyed(item):
                rows = [{f"{KEY}{len(below)}": str(name), **(inner or {})} for name, inner in item.items()]
                self._list(rows, below, handed, {})
            else:
                self._count(len(handed) * len(item) // 10)
                entries = [
                    Row({**handed, KEY: str(name)}, {"value": row.numbers.get(f"{key}.{name}".lstrip("."))})
                    for name in item
                    if not has(key_words(str(name)), "total", "mean")
                ]
                if len(entries) > 1:
                    self.batches.append(RowGroup(below, "map", handed, entries))
        return row

    def _fill(self, row: Row, value: Mapping[str, Any], prefix: str, nested: list[Any], depth: int, top: bool) -> None:
        self._count(len(value) + 1, depth)
        if (top or prefix) and _keyed(value) and (top or any(period_of(str(key)) for key in value)):
            nested.append((prefix.rstrip("."), value, {}))
            return
        before = len(row.numbers)
        for key, item in value.items():
            if len(name := f"{prefix}{key}") > MAX_KEY:
                raise TooLarge(f"a key, with those over it, may have {MAX_KEY:,} characters")
            if item is None or isinstance(item, _SCALAR):
                self._scalar(row, name, item)
            elif isinstance(item, Mapping):
                self._fill(row, item, f"{name}.", nested, depth + 1, top)
            elif isinstance(item, list | tuple):
                self._inner(row, name, item, top)
                if top or (item and not isinstance(item[0], str)):
                    nested.append((name, item, value))
        flat = len(row.numbers) - before == len(value) > 1 and (top or prefix)
        flat = flat and not any(has(key_words(str(key)), "paging") for key in value)
        flat = flat and not any(word in UNITS for key in value for word in key_words(str(key))[1:])
        if flat and not any(isinstance(item, Mapping | list) for item in value.values()):
            nested.append((prefix.rstrip("."), value, {}))

    def _inner(self, row: Row, name: str, items: Sequence[Any], top: bool) -> None:
        if top:
            return
        row.numbers[f"{name}.count"] = len(items)
        tags = [item.get("name") if isinstance(item, Mapping) and len(items) < 20 else item for item in items[:50]]
        if names := [tag for tag in tags if isinstance(tag, str)]:
            row.labels[f"{name}[]"] = "|".join(names)

    def _scalar(self, row: Row, name: str, item: str | float | None) -> None:
        if item is None and name in ABSENT:
            row.labels[name] = ABSENT[name]
        elif item is None:
            row.numbers[name] = None
        elif isinstance(item, bool):
            row.labels[name] = _flag(name, item)
        elif not isinstance(item, str):
            if abs(item) > 1e100 or math.isnan(item):
                row.numbers[name] = None
            elif _is_id(name):
                row.labels[name] = str(item)
            else:
                row.numbers[name] = item
        elif len(item) <= 100 and "://" not in item:
            if item not in self._strings:
                self._strings[item] = number_in(item)
            if (read := self._strings[item]) and not _is_id(name) and not name.startswith(KEY):
                row.numbers[name] = read[0]
                if read[1]:
                    self.units[name] = read[1]
            else:
                row.labels[name] = item


def _header(envelope: Mapping[str, Any], items: Sequence[Any]) -> list[str]:
    """Names that stand beside a list: the columns of rows given as lists, or the labels of a series."""
    if not items or isinstance(items[0], Mapping | str):
        return []
    size = len(items[0]) if isinstance(items[0], list | tuple) else len(items)
    for other in envelope.values():
        if isinstance(other, list) and other is not items and len(other) == size:
            names = [name.get("name") if isinstance(name, Mapping) else name for name in other]
            if all(isinstance(name, str) for name in names):
                return [str(name) for name in names]
    return []


def subject_of(batch: RowGroup) -> list[str]:
    """What the rows are: the key over them, or else what the request ends with."""
    for key in reversed(batch.path[-1].split(".")) if batch.path else ():
        if named := [word for word in key_words(key) if word not in CUES["wrapper"]]:
            return named
    asked = [text for name, text in batch.shared.items() if re.fullmatch(rf"{REQUEST}\.\d+", name)]
    return list(key_words(asked[-1]) if asked else ())


def join_names(batches: list[RowGroup]) -> None:
    """Gives a row that refers to another by id, as with "teacher_id", that row's name."""
    keys = {key for batch in batches for row in batch.rows[:1] for key in row.labels}
    links = {key: key_words(key)[0] for key in keys if key_words(key)[1:] == ("id",) and not {".", "^"} & set(key)}
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for batch in batches if links else ():
        about = " ".join(map(stem, subject_of(batch)))
        for row in batch.rows:
            if "id" in row.labels and (name := row.labels.get("name") or row.labels.get("title")):
                names[about, row.labels["id"]].add(name)
    for row in (row for batch in batches for row in batch.rows) if names else ():
        for key in links.keys() & row.labels.keys():
            known = names.get((stem(links[key]), row.labels[key])) or names.get(("", row.labels[key]), set())
            if len(known) == 1 and row.labels.get("name") not in known:
                row.labels.setdefault(links[key], *known)
