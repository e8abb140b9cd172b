"""Fetches the rows that a question's values are looked up in, and the things that their ids stand for."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.query.model import Join, Query, QueryError, QueryResult
from quoth.api.query.reading.attribute import FIELDS, Attribute, meaning, spelling
from quoth.api.query.reading.outline import ApiOutline
from quoth.api.query.reading.subject import Subject, is_key_of, joined_name, nouns_of
from quoth.api.query.reading.thesaurus import senses
from quoth.api.query.reading.words import alike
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
    outline: ApiOutline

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
        keys = [
            name
            for name in field_names(result.rows)
            if is_key_of(name, nouns_of(operation)) or self.outline.keys.get(name) == operation
        ]
        relation = Relation(result, "id" if not keys or "id" in result.rows[0] else keys[0])
        return relation if relation.rows.keys() >= set(attribute.seen) else None

    def _lists(self, api: str) -> dict[tuple[str, ...], Operation]:
        """The shortest read that needs no argument, for each noun."""
        plain = [each for each in self.offered if each.api == api and not any(p.required for p in each.parameters)]
        return {noun: each for each in plain[::-1] for noun in nouns_of(each)[:1]}

    def _list_for(self, attribute: Attribute, api: str) -> Operation | None:
        """The API's list that the field's name names, or else the only one that its description or a synonym does."""
        if not attribute.refers:
            return None
        if (keyed := self.outline.keys.get(attribute.name)) and keyed.api == api:
            return keyed
        lists, said = self._lists(api), _thing_words(attribute)
        words = tuple(map(meaning, said))
        similar = {name for sense in senses("".join(said[-1:])) for name in sense.names}
        for found in (
            [noun for noun in lists if words[-len(noun) :] == noun][:1],
            [noun for noun in lists if attribute.described >= set(noun)],
            [noun for noun in lists if noun in similar or noun[-1:] == words[-1:] or alike(noun[-1], set(words[-1:]))],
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
        taken = {each.name.partition(".")[0] for each in subject.attributes if not each.refers}
        for attribute, relation in (await self._relations(subject)).items():
            prefix = _prefix(attribute)
            if attribute.is_list or "." in attribute.name or prefix in taken:
                continue
            rows = relation.rows
            for each in Subject(relation.result.operation, {}, relation.result.rows, True, self.outline).attributes:
                if not (each.identifies or each.is_id or each.is_name):
                    cells = [rows.get(cell, {}).get(each.name) for cell in attribute.cells]
                    subject.attributes.append(replace(each, name=f"{prefix}.{each.name}", cells=cells, via=attribute))
                    subject.joins[f"{prefix}.{each.name}"] = Join(attribute.name, prefix, rows, relation.result.calls)

    async def add_counts(self, subject: Subject, words: Collection[str]) -> None:
        """Gives the subject the number of the things, named in `words`, that refer to each row, as `order_count`."""
        key = next((each for each in subject.attributes if each.name == "id" or each.is_key), None)
        lists = self._lists(subject.operation.api).items()
        operation = next((each for noun, each in lists if noun[-1] in words and noun not in subject.nouns), None)
        result = await self.everything(operation, {}) if key and operation else None
        if not (key and result and result.complete and not result.defaults):
            return
        other = Subject(result.operation, {}, result.rows, True, self.outline)
        has_own_count = any(each.is_called(other.noun) for each in subject.attributes)
        if not has_own_count and (reference := self._reference_to(subject, key, other)):
            name, counts = f"{other.noun}_count", Counter(reference.cells)
            subject.attributes.append(Attribute(name, "number", cells=[counts[each] for each in key.cells], via=key))
            subject.joins[name] = Join(key.name, name, {each: counts[each] for each in key.cells}, result.calls)

    def _reference_to(self, subject: Subject, key: Attribute, other: Subject) -> Attribute | None:
        """The one field of the other rows that holds the subject's key. Ids of another form would count as none."""
        api = subject.operation.api
        found = [each for each in other.attributes if self._list_for(each, api) == subject.operation]
        if len(found) != 1 or found[0].is_list:
            return None
        return None if found[0].seen and set(found[0].seen).isdisjoint(key.seen) else found[0]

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


def _thing_words(attribute: Attribute) -> list[str]:
    """The words of a reference's name, without those that only say that it is one."""
    return [word for word in attribute.words if word not in (*FIELDS["keys"], "ids")]


def _prefix(attribute: Attribute) -> str:
    """What a related thing is called: `customer` for `customer_id`, and for `CustNo` too."""
    return attribute.stands_for.removesuffix("s") or "_".join(_thing_words(attribute))


def _name(row: Row) -> str:
    """What a row goes by: its own name, or else a field such as `trade_name`, or else text that reads as a name."""
    if own := next((row[key] for key in NAMES if row.get(key)), "") or joined_name(row):
        return str(own)
    named = [value for key, value in row.items() if "." not in key and name_words(key)[-1:] == ["name"]]
    return str(next(iter(named or filter(_is_a_name, row.values())), "") or "")


def _is_a_name(value: Any) -> bool:
    return isinstance(value, str) and " " in value and value.istitle() and len(value) < 80


def _beside(row: Row, field: str, names: Mapping[Any, str]) -> Row:
    """The row with the name of the thing that a field refers to beside its id."""
    key = row.get(field)
    return row | {field: f"{names[key]} ({key})"} if isinstance(key, int | str) and key in names else row
