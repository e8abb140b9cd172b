"""Evidence as tables of facts: columns of numbers, and the dimensions that say whose each number is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from quoth.checks.figures.flatten import REQUEST, RowGroup, TooLarge, Walker, join_names, subject_of
from quoth.checks.figures.numbers import PERCENT, POINTS, SCALES
from quoth.checks.figures.periods import Period, find_periods, period_of
from quoth.checks.figures.words import (
    CUE_WORDS,
    CUES,
    OPPOSITES,
    QUANTITIES,
    UNITS,
    has,
    key_stems,
    key_words,
    name_key,
    stem,
)
from quoth.language.units import Unit

MAX_RESPONSES = 1_000
MAX_FIELDS = 5_000
MAX_CELLS = 10_000_000
MAX_STATES = 50
MAX_EFFORT = 5_000_000
_SPAN = re.compile(r"(?<!\d)(\d{1,3})[ _-]?(?:request\.)?(?:[hdw]|hours?|days?|weeks?|months?)(?![a-z])")
Key = tuple[str, ...]
Rows = frozenset[int]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Sequence[float | None]
    words: tuple[str, ...] = ()
    terms: frozenset[str] = frozenset()  # Stems of the words that tell this column from others.
    unit: Unit | None = None
    scale: float = 1
    period: Period | None = None
    ratio: bool = False
    counts: bool = False  # A 1 for each row, so that a count is a sum.
    owner: "Dimension | None" = None  # The embedded object, such as an issue's milestone, whose number it is.
    _taken: dict[Rows, list[float]] = field(default_factory=dict, init=False)

    def cells(self, rows: Rows) -> list[float]:
        if rows not in self._taken:
            chosen: Iterable[int] = rows
            if self.owner:
                chosen = (members[0] for members in self.owner.labels.values() if not rows.isdisjoint(members))
            self._taken[rows] = [value for row in chosen if (value := self.values[row]) is not None]
        return self._taken[rows]

    @property
    def quantity(self) -> frozenset[str]:
        """What it may be called on the strength of its unit."""
        return frozenset(QUANTITIES.get(self.unit.family, ()) if self.unit else ())

    @property
    def is_nameless(self) -> bool:
        return not self.terms - {"actual"}

    @cached_property
    def is_signed(self) -> bool:
        return any(value < 0 for value in self.values if value)

    def factor(self, unit: Unit | None) -> float:
        """What turns the values into a figure's unit."""
        if unit in (PERCENT, POINTS):
            fraction = self.ratio and self.unit != PERCENT and all(abs(value) <= 1 for value in self.values if value)
            return 100 if fraction else 1
        same = unit and self.unit and unit.family == self.unit.family
        return self.scale * self.unit.size / unit.size if same and unit and self.unit else self.scale


@dataclass(frozen=True, eq=False)
class Dimension:
    name: str
    labels: dict[str, list[int]]
    index: dict[Key, list[str]]
    periods: dict[Period, list[int]]
    _steps: dict[int, list[tuple[Period, str, Rows]]] = field(default_factory=dict, init=False)
    _spans: dict[tuple[Period, Period], Rows] = field(default_factory=dict, init=False)

    def steps(self, size: int) -> list[tuple[Period, str, Rows]]:
        """The periods in order, cut to their first `size` parts, each with a label and its rows."""
        if size not in self._steps:
            groups: dict[Period, list[int]] = defaultdict(list)
            for period, rows in self.periods.items():
                groups[Period(*period[:size])] += rows
            names = {row: label for label, rows in self.labels.items() for row in rows}
            self._steps[size] = [(period, names[rows[0]], frozenset(rows)) for period, rows in groups.items() if rows]
        return self._steps[size]

    def during(self, first: Period, last: Period) -> Rows:
        if (first, last) not in self._spans:
            inside = (p for p in self.periods if p.compare(first) in (0, 1) and p.compare(last) in (0, -1))
            self._spans[first, last] = frozenset(row for period in inside for row in self.periods[period])
        return self._spans[first, last]

    def rows(self, key: Key) -> Rows:
        return frozenset(row for label in self.index.get(key, ()) for row in self.labels[label])

    @property
    def asked(self) -> bool:
        return self.name.startswith(f"{REQUEST}.")


@dataclass(frozen=True, eq=False)
class FactTable:
    kind: str
    about: frozenset[str]
    rows: Rows
    partial: Rows  # Rows of lists that were not fetched to their end.
    columns: list[Column]
    dimensions: list[Dimension]
    nested: bool  # Its rows are inside the rows of another table.
    under_partial: bool = False  # That other table was not fetched to its end.

    @cached_property
    def states(self) -> dict[str, Rows]:
        """The rows of each one-word label among a few, by its stem, which "engineers" shares with Engineering."""
        few = (d for d in self.dimensions if 1 < len(d.labels) <= MAX_STATES)
        return {
            stem(label.lower()): frozenset(rows) for d in few for label, rows in d.labels.items() if label.isalpha()
        }

    def marks(self, rows: Rows) -> list[str]:
        """What some rows give as their currency or unit."""
        stating = (d for d in self.dimensions if has(key_words(d.name), "denominating"))
        return [
            label.lower().lstrip("°") for d in stating for label, own in d.labels.items() if not rows.isdisjoint(own)
        ]


@dataclass(frozen=True)
class Facts:
    tables: list[FactTable]
    names: frozenset[Key]
    parts: frozenset[Key]  # Single words that stand for a longer name.
    terms: frozenset[str]  # Of columns and lists.
    vocabulary: frozenset[str]  # Of every key.
    spans: frozenset[int]  # The lengths of time that keys and labels give, such as the 24 of "24h".
    _effort: list[int] = field(default_factory=lambda: [0], init=False)

    def spend(self, rows: int) -> None:
        """Counts one pass over some rows, or work of that size, so that no check runs for minutes."""
        self._effort[0] += rows + 100
        if self._effort[0] > MAX_EFFORT:
            raise TooLarge("there are too many figures for this much data; give fewer")


def _terms(found: Iterable[str]) -> frozenset[str]:
    return frozenset(stem(word) for word in found if word not in CUES["generic"] and not word.isdigit())


def _column(name: str, values: list[float | None], unit: Unit | None, stated: tuple[str, ...]) -> Column:
    found = key_words(name)
    stated = () if "count" in found else stated
    dated = next(find_periods(" ".join(found).title()), None)
    own = found[: found.index("per")] if "per" in found else found
    marks = [word for word in (*own[1:], *stated, *own[:1]) if word not in ("min", "day", "week", "m", "s")]
    marks += [word for word in found[1:][-1:] if word in ("min", "s", "m") and not has(found, "per")]
    unit = unit or next((UNITS[word] for word in marks if word in UNITS), None)
    unit = PERCENT if has((*found, *stated), "percent") else unit
    scales = [SCALES.get(word.removesuffix("s")) for word in (*found, *stated) if len(word) > 2 or word == "k"]
    known = [value for value in values if value is not None]
    small = any(value % 1 for value in known) and all(abs(value) <= 1 for value in known)
    tariff = "rate" in found and (len(found) == 1 or has(found, "calendar", "charging"))
    ratio = unit == PERCENT or (not unit and (small or (has(found, "ratio") and not tariff)))
    plain = [word for word in found if word not in UNITS and word not in CUES["percent"] and not period_of(word)]
    terms = _terms(plain or ([] if dated else found))
    return Column(name, values, found, terms, unit, next(filter(None, scales), 1), dated[2] if dated else None, ratio)


def _dimension(name: str, labels: dict[str, list[int]]) -> Dimension:
    periods: dict[Period, list[int]] = defaultdict(list)
    for label, rows in labels.items():
        numbered = name == "week" and label.isdigit()
        period = period_of(f"week {label}" if numbered else re.sub(r"(?<=\d)[T ]\d\d:.*", "", label))
        if period is None or (label.isdigit() and key_words(name)[-1:] in (("id",), ("number",))):
            break
        periods[period] += rows
    else:
        return Dimension(name, labels, {}, dict(sorted(periods.items())))
    index: dict[Key, list[str]] = defaultdict(list)
    for label in labels:
        for alias in label.split("|"):
            index[name_key(alias)].append(label)
    return Dimension(name, labels, dict(index), {})


def _add_parts(dimension: Dimension, taken: frozenset[str]) -> list[Key]:
    """Lets "Acme" stand for "Acme Corp" where no other label has that word."""
    owners: dict[str, list[Key]] = defaultdict(list)
    for key in dimension.index:
        if 1 < len(key) <= 4 and key[0] != "not":
            for word in set(key):
                owners[word].append(key)
    parts: dict[Key, list[str]] = {
        (word,): dimension.index[keys[0]]
        for word, keys in owners.items()
        if len(keys) == 1
        and len(word) > 2
        and word.isalpha()
        and stem(word) not in taken
        and (word,) not in dimension.index
    }
    dimension.index.update(parts)
    return list(parts)


def _add_opposites(dimension: Dimension, batches: list[RowGroup]) -> None:
    """Lets "closed" pick no rows where every row is open, unless only the open ones were asked for."""
    if len(dimension.labels) == 1 and (state := next(iter(dimension.labels)).lower()).isalpha():
        others = [b if a == state else a for a, b in OPPOSITES if state in (a, b)]
        if others and not any(state in key_words(text) for batch in batches for text in batch.shared.values()):
            dimension.index.update({name_key(other): [] for other in others})


def _partial(batches: list[RowGroup]) -> Rows:
    """The rows of lists that were fetched only in part. Pages of one list count together."""
    if not any(batch.more or batch.total for batch in batches):
        return frozenset()
    names = {name for batch in batches for name in batch.shared}
    paging = {name for name in names if "more" in name or has(key_words(name), "paging", "page")}
    lists: dict[object, list[tuple[RowGroup, range]]] = defaultdict(list)
    start = 0
    for batch in batches:
        source = tuple(item for item in batch.shared.items() if item[0] not in paging)
        lists[source].append((batch, range(start, start + len(batch.rows))))
        start += len(batch.rows)
    partial: set[int] = set()
    for pages in lists.values():
        size, total = sum(len(rows) for _, rows in pages), max(batch.total or 0 for batch, _ in pages)
        if size < total or (total < size and all(batch.more and not batch.whole for batch, _ in pages)):
            partial.update(row for _, rows in pages for row in rows)
    return frozenset(partial)


def _table(batches: list[RowGroup], units: dict[str, Unit]) -> FactTable:
    rows = [row for batch in batches for row in batch.rows]
    labels: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    numbers: dict[str, list[float | None]] = defaultdict(lambda: [None] * len(rows))
    for batch in batches:
        for name, text in batch.shared.items():
            labels[name][text] = []
    for n, row in enumerate(rows):
        for name, text in row.labels.items():
            labels[name][text].append(n)
        for name, value in row.numbers.items():
            numbers[name][n] = value
    stated = [next(iter(found)) for name, found in labels.items() if len(found) == 1 and re.search("units?$", name)]
    kind, about = batches[0].kind, [word for batch in batches for word in subject_of(batch)]
    # Rows that only wrap an object, as {"track": {...}} does, are rows of that object.
    if not about and len(wrapped := {name.rpartition(".")[0].partition(".")[0] for name in numbers}) == 1:
        about = [word for word in key_words(*wrapped) if word not in CUES["wrapper"] and kind == "list"]
    prefix = f"{batches[0].path[-1]}." if batches[0].path and list(numbers) == ["value"] else ""
    columns = [
        _column(prefix + name, values, units.get(name), key_words(" ".join(stated).replace("%", "percent")))
        for name, values in numbers.items()
        if name not in labels or any(value is not None for value in values)
    ]
    entities = len(rows) > 1 and any(has(key_words(name), "identity", "id") for name in labels) and columns
    if kind != "record" or entities:
        columns.append(Column("count", [1] * len(rows), counts=True))
    dimensions = [_dimension(name, dict(found)) for name, found in labels.items()]
    for dimension in dimensions if kind == "list" else ():
        _add_opposites(dimension, batches)
    owners = {d.name.rpartition(".")[0]: d for d in dimensions if has(d.name.split(".")[1:][-1:], "identity")}
    columns = [replace(column, owner=owners.get(column.name.rpartition(".")[0])) for column in columns]
    nested = kind == "list" and any("^" in name[1:] for name in labels)
    return FactTable(kind, _terms(about), frozenset(range(len(rows))), _partial(batches), columns, dimensions, nested)


def _group(batches: list[RowGroup]) -> list[list[RowGroup]]:
    """Groups the batches of one shape, so that pages add up and responses can be compared."""
    groups: dict[object, list[RowGroup]] = defaultdict(list)
    homes: dict[object, object] = {}
    for n, batch in enumerate(sorted(batches, key=lambda batch: not batch.rows)):
        asked = frozenset(name for name in batch.shared if name.startswith(f"{REQUEST}."))
        top = batch.rows and len(batch.path) <= 1 and not any("^" in name[1:] for name in batch.shared)
        shape = frozenset(batch.rows[0].numbers.keys() | batch.rows[0].labels.keys()) if top else frozenset()
        shape = frozenset(name for name in shape if "^" not in name and "[" not in name and "." not in name)
        family = (batch.path, batch.kind, asked)
        if batch.rows:
            homes.setdefault((family, *subject_of(batch)), (family, shape))
            groups[family, shape].append(batch)
        else:
            groups[
                homes.get((family, *subject_of(batch)), (family, *subject_of(batch))) if batch.kind == "list" else n
            ].append(batch)
    return list(groups.values())


def _check_size(groups: list[list[RowGroup]]) -> None:
    fields = cells = 0
    for group in groups:
        rows = [row for batch in group for row in batch.rows]
        width = len({name for row in rows for name in (*row.numbers, *row.labels)})
        fields, cells = fields + width + 1, cells + width * len(rows)
    if fields > MAX_FIELDS or cells > MAX_CELLS:
        raise TooLarge(f"the data may have {MAX_FIELDS:,} different fields, and {MAX_CELLS:,} rows times fields")


def read_facts(evidence: Sequence[object]) -> Facts:
    if len(evidence) > MAX_RESPONSES:
        raise TooLarge(f"the data may hold {MAX_RESPONSES:,} responses")
    walker = Walker()
    for n, response in enumerate(evidence):
        # Walking comes first, since it refuses what is too deep to compare.
        before = len(walker.batches)
        walker.response(response)
        if response in evidence[:n]:
            del walker.batches[before:]
    join_names(walker.batches)
    groups = _group(walker.batches)
    _check_size(groups)
    tables = [_table(group, walker.units) for group in groups]
    paths = [group[0].path for group in groups]
    cut = {path for path, table in zip(paths, tables, strict=True) if table.partial}
    tables = [
        replace(table, under_partial=table.nested and any(path[:n] in cut for n in range(len(path))))
        for path, table in zip(paths, tables, strict=True)
    ]
    # An envelope's total counts the rows of its list.
    listed = frozenset[str]().union(*(table.about for table in tables if table.kind == "list"))
    tables = [replace(table, about=table.about | listed) if table.kind == "record" else table for table in tables]
    terms = frozenset(term for table in tables for column in table.columns for term in column.terms) | listed
    dimensions = [dimension for table in tables for dimension in table.dimensions]
    names = frozenset(key for dimension in dimensions for key in dimension.index)
    taken = terms | {stem(word) for word in CUE_WORDS} | {stem(w) for d in dimensions for w in key_words(d.name)}
    parts = frozenset(key for dimension in dimensions for key in _add_parts(dimension, taken))
    keys = [d.name for d in dimensions] + [column.name for table in tables for column in table.columns]
    measured = (column.quantity for table in tables for column in table.columns)
    stated = [*keys, *(f"{label} {d.name}" for d in dimensions if len(d.labels) == 1 for label in d.labels)]
    spans = frozenset(int(found[1]) for text in stated if (found := _SPAN.search(text)))
    return Facts(tables, names, parts - names, terms, terms.union(*map(key_stems, keys), *measured), spans)
