"""Fetches the rows that a question's values are looked up in, and the things that their ids stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.query.model import Join, Query, QueryError, QueryResult
from quoth.api.query.reading.attribute import Attribute, meaning, spelling
from quoth.api.query.reading.subject import Subject, is_key_of, joined_name, nouns_of
from quoth.api.query.reading.thesaurus import senses
from quoth.api.query.rows import NAMES, Row, field_names
from quoth.api.query.runner import run_query
from quoth.language.tokens import name_words
from quoth.sources.api import Operation

MOST_RELATED = 4


@dataclass(frozen=True)
class Relation:
    """The whole list of the things that a field holds the ids of."""

    result: QueryResult
    key: str

    @property
    def rows(self) -> dict[Any, Row]:
        return {row[self.key]: row for row in self.result.rows if isinstance(row.get(self.key), int | str)}

    @property
    def names(self) -> dict[Any, str]:
        return {key: name for key, row in self.rows.items() if (name := _name(row))}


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

    async def relation(self, attribute: Attribute, api: str) -> Relation | None:
        """What a field such as `customer_id` refers to. None unless all of those things are known."""
        if not (operation := self._list_for(attribute, api)):
            return None
        result = await self.everything(operation, {})
        if not (result and result.complete and result.rows):
            return None
        keys = [name for name in field_names(result.rows) if is_key_of(name, nouns_of(operation))]
        relation = Relation(result, "id" if not keys or "id" in result.rows[0] else keys[0])
        return relation if relation.rows.keys() >= set(attribute.seen) else None

    def _list_for(self, attribute: Attribute, api: str) -> Operation | None:
        """The list that is named in the field's name, or else the only one that its description or a synonym names."""
        plain = (each for each in self.offered if each.api == api and not any(p.required for p in each.parameters))
        lists = {noun: each for each in [*plain][::-1] for noun in nouns_of(each)[:1]} if attribute.refers else {}
        words = tuple(map(meaning, attribute.words[:-1]))
        alike = {name for sense in senses(" ".join(attribute.words[-2:-1])) for name in sense.names}
        for found in (
            [noun for noun in lists if words[-len(noun) :] == noun][:1],
            [noun for noun in lists if attribute.described >= set(noun)],
            [noun for noun in lists if noun in alike or noun[-1:] == words[-1:]],
        ):
            if len(found) == 1:
                return lists[found[0]]
        return None

    async def _relations(self, subject: Subject) -> dict[Attribute, Relation]:
        referring = [each for each in subject.attributes if each.refers and not each.via][:MOST_RELATED]
        found = {each: await self.relation(each, subject.operation.api) for each in referring}
        return {each: relation for each, relation in found.items() if relation}

    async def add_names(self, subject: Subject) -> None:
        """Lets the subject's ids of other things be given by name."""
        for attribute, relation in (await self._relations(subject)).items():
            attribute.set_aliases([(name, key) for key, name in relation.names.items()])

    async def add_fields(self, subject: Subject) -> None:
        """Gives the subject the fields of the things that it refers to, as `customer.city`."""
        taken = {each.name.partition(".")[0] for each in subject.attributes}
        for attribute, relation in (await self._relations(subject)).items():
            if attribute.is_list or "." in attribute.name or (prefix := _prefix(attribute)) in taken:
                continue
            rows = relation.rows
            for each in Subject(relation.result.operation, {}, relation.result.rows, is_list=True).attributes:
                if not (each.identifies or each.is_id or each.is_name):
                    cells = [rows.get(cell, {}).get(each.name) for cell in attribute.cells]
                    subject.attributes.append(replace(each, name=f"{prefix}.{each.name}", cells=cells, via=attribute))

    async def joins(self, query: Query, subject: Subject) -> list[Join]:
        """The related things whose fields a query uses."""
        used = {*query.fields, *query.group_by, *(each.field for each in query.conditions)}
        referring = dict.fromkeys(each.via for each in subject.attributes if each.via and each.name in used)
        found = {each: await self.relation(each, query.api) for each in referring}
        return [Join(each.name, _prefix(each), to.rows, to.result.calls) for each, to in found.items() if to]

    async def id_named(self, parameter: str, operation: Operation, question: str) -> tuple[str, str] | None:
        """The name in a question that one thing alone has, and the id that a path's parameter wants for it."""
        noun = operation.path.partition(f"/{{{parameter}}}")[0].rpartition("/")[2]
        said = f" {spelling(question)} "
        relation = await self.relation(Attribute(f"{noun}_id", "text"), operation.api)
        names = relation.names if relation else {}
        found = [(name, str(key)) for key, name in names.items() if f" {spelling(name)} " in said]
        return found[0] if len(found) == 1 else None

    async def with_names(self, result: QueryResult, subject: Subject) -> QueryResult:
        """A result in which the ids that were asked for have their things' names beside them."""
        asked = [each for each in subject.attributes if each.name in (*result.query.group_by, *result.query.fields)]
        for attribute in [each for each in asked if each.refers][:MOST_RELATED] if result.rows else ():
            if relation := await self.relation(attribute, result.operation.api):
                field, names = attribute.name, relation.names
                rows, groups = ([_beside(row, field, names) for row in each] for each in (result.rows, result.groups))
                result = replace(result, rows=rows, groups=groups)
        return result


def _prefix(attribute: Attribute) -> str:
    return "_".join(attribute.words[:-1])


def _name(row: Row) -> str:
    names = [value for key, value in row.items() if "." not in key and name_words(key)[-1:] == ["name"]]
    only = names[0] or "" if len(names) == 1 else ""
    return str(next((row[key] for key in NAMES if row.get(key)), "") or joined_name(row) or only)


def _beside(row: Row, field: str, names: Mapping[Any, str]) -> Row:
    key = row.get(field)
    return row | {field: f"{names[key]} ({key})"} if isinstance(key, int | str) and key in names else row
