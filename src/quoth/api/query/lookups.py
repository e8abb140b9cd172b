"""Fetches the rows that a question's values are looked up in, and the names that ids stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.query.model import Query, QueryError, QueryResult
from quoth.api.query.reading.subject import Subject, is_key_of, joined_name, meaning, nouns_of, spelling
from quoth.api.query.rows import NAMES, Row, field_names
from quoth.api.query.runner import run_query
from quoth.language.tokens import name_words
from quoth.sources.api import Operation

MOST_RELATED = 3


@dataclass(frozen=True)
class Lookups:
    """One turn's look-ups, among the reads that are `offered`."""

    catalog: Catalog
    caller: Caller
    offered: Sequence[Operation]

    async def everything(self, operation: Operation, path: Mapping[str, str]) -> QueryResult | None:
        """All that an operation gives, with its narrowing defaults lifted."""
        try:
            query = Query(operation=operation.key, api=operation.api, path=dict(path))
            return await run_query(query, self.catalog, self.caller)
        except QueryError:
            return None

    async def names(self, field: str, api: str) -> dict[Any, str]:
        """The names of the things that a field such as `customer_id` refers to, by id. Empty unless all are known."""
        *words, last = map(meaning, name_words(field) or [""])
        for each in self.offered if words and last == "id" else ():
            is_plain = each.api == api and not any(parameter.required for parameter in each.parameters)
            if is_plain and any(tuple(words[-len(noun) :]) == noun for noun in nouns_of(each)[:1]):
                result = await self.everything(each, {})
                rows = result.rows if result and result.complete else []
                keys = [name for name in field_names(rows) if is_key_of(name, nouns_of(each))]
                key = "id" if not keys or "id" in rows[0] else keys[0]
                return {row[key]: name for row in rows if isinstance(row.get(key), int | str) and (name := _name(row))}
        return {}

    async def add_names(self, subject: Subject) -> None:
        """Lets the subject's ids of other things be given by name."""
        for attribute in [each for each in subject.attributes if each.refers][:MOST_RELATED]:
            names = await self.names(attribute.name, subject.operation.api)
            attribute.set_aliases([(name, key) for key, name in names.items()])

    async def id_named(self, parameter: str, operation: Operation, question: str) -> tuple[str, str] | None:
        """The name in a question that one thing alone has, and the id that a path's parameter wants for it."""
        noun = operation.path.partition(f"/{{{parameter}}}")[0].rpartition("/")[2]
        said = f" {spelling(question)} "
        names = await self.names(f"{noun}_id", operation.api)
        found = [(name, str(key)) for key, name in names.items() if f" {spelling(name)} " in said]
        return found[0] if len(found) == 1 else None

    async def with_names(self, result: QueryResult) -> QueryResult:
        """A result in which the ids that were asked for have their things' names beside them."""
        for field in [*result.query.group_by, *result.query.fields][:MOST_RELATED] if result.rows else ():
            if names := await self.names(field, result.operation.api):
                rows, groups = ([_beside(row, field, names) for row in each] for each in (result.rows, result.groups))
                result = replace(result, rows=rows, groups=groups)
        return result


def _name(row: Row) -> str:
    names = [value for key, value in row.items() if "." not in key and name_words(key)[-1:] == ["name"]]
    only = names[0] or "" if len(names) == 1 else ""
    return str(next((row[key] for key in NAMES if row.get(key)), "") or joined_name(row) or only)


def _beside(row: Row, field: str, names: Mapping[Any, str]) -> Row:
    key = row.get(field)
    return row | {field: f"{names[key]} ({key})"} if isinstance(key, int | str) and key in names else row
