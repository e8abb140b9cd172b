"""What an operation's rows are and what can be said of them: their fields, with the words and values of each."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from quoth.api.client.paging import paging_parameters
from quoth.api.query.binding import choices_of
from quoth.api.query.model import Join
from quoth.api.query.reading.attribute import CODE, FIELDS, Attribute, Type, meaning
from quoth.api.query.reading.lists import described_as, list_place, row_fields
from quoth.api.query.reading.outline import ApiOutline
from quoth.api.query.reading.words import QuestionWord, split
from quoth.api.query.rows import Row, field_names, stems
from quoth.api.query.values import is_epoch
from quoth.language.terms import stem
from quoth.language.tokens import name_words
from quoth.sources.api import Field, Operation
from quoth.sources.api.suppliers import search_parameter

_NO_NOUNS = ("search", "list", "all")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")


class Subject:
    """An operation as a question sees it. With no `rows`, only what its description says is known."""

    def __init__(
        self,
        operation: Operation,
        parameters: Mapping[str, Field],
        rows: Sequence[Row] | None = None,
        is_list: bool = False,
        outline: ApiOutline | None = None,
    ) -> None:
        self.outline = outline = outline or ApiOutline()
        self.joins: dict[str, Join] = {}
        """What a query needs in order to use each field that comes from related things."""
        self.operation, self.parameters, self.has_data = operation, parameters, rows is not None
        where = list_place(operation)
        may_be_list = where is not None or not (operation.row_fields() or operation.path.endswith("}"))
        self.is_list = is_list if self.has_data else may_be_list
        described = row_fields(operation, where)
        names = dict.fromkeys([*described, *field_names(rows or ())])
        filters = _filters(operation, parameters)
        self.attributes = [
            _attribute(name, described.get(name), filters.pop(name, None), [row.get(name) for row in rows or ()])
            for name in names
            if name.count(".") <= 1
        ]
        self.nouns = nouns_of(operation)
        currencies = {str(code).lower() for each in self.attributes if "currency" in each.words for code in each.seen}
        for each in self.attributes:
            each.has_cents = currencies.isdisjoint(FIELDS["no_cents"])
            each.is_key = "id" not in names and is_key_of(each.name, self.nouns)
            each.is_key |= each.name in outline.keys and nouns_of(outline.keys[each.name])[:1] == self.nouns[:1]
            each.is_reference = not each.is_key and (each.name in outline.keys or self._holds_ids(each))
            if each.is_reference and each.name in outline.keys:
                noun = _noun_of(outline.keys[each.name])
                each.stands_for = "" if stem(noun) in stems(each.name) else noun
        for each in [each for each in self.attributes if each.is_name and "." not in each.name][:1]:
            each.names_the_row = len(each.cells) > 1
        shown = {each.core for each in self.attributes}
        others = (_attribute(name, None, each, []) for name, each in filters.items())
        self.attributes += [each for each in others if each.type in ("text", "boolean") and each.core not in shown]
        for key in (each for each in self.attributes if each.name == "id"):
            key.set_aliases([(name, row.get("id")) for row in rows or () if (name := joined_name(row))])

    def _holds_ids(self, attribute: Attribute) -> bool:
        """Whether a field such as `client` or `policyNo` holds the ids of other things."""
        if attribute.type not in ("text", "number") or attribute.choices or "." in attribute.name:
            return False
        named = [word for word in attribute.words if word not in FIELDS["keys"]]
        is_named = bool(named) and stem(named[-1]) in self.other_things and not QuestionWord(named[-1]).is_plural
        is_coded = all(re.fullmatch(r"[\w-]*[\d_][\w-]*", str(each)) for each in attribute.seen[:50])
        return (is_named and is_coded) or (bool(named) and attribute.description.lower().startswith("id of"))

    @cached_property
    def other_things(self) -> frozenset[str]:
        return self.outline.things - stems(" ".join([self.operation.path, *described_as(self.operation)]))

    @cached_property
    def noun(self) -> str:
        """The last word of the rows' name, as the path has it."""
        return _noun_of(self.operation)

    @cached_property
    def described_as(self) -> frozenset[str]:
        return frozenset(map(meaning, described_as(self.operation)))

    def is_called(self, names: Collection[tuple[str, ...]]) -> bool:
        """Whether one of the names, each as the meanings of its words, is that of the rows."""
        nouns = [*self.nouns, *((each,) for each in self.described_as)]
        return any(name in names for noun in nouns for name in (noun, noun[-1:]))

    @property
    def is_people(self) -> bool:
        return any(each.words[-1:] == ["email"] and "." not in each.name for each in self.attributes)

    @cached_property
    def own_words(self) -> frozenset[str]:
        """The meanings of the words that say what the operation gives, whatever its arguments."""
        title = re.split(r"[,(;]|\b(?:optional|filter|sort)", self.operation.summary, flags=re.IGNORECASE)[0]
        return frozenset(meaning(word.lower) for word in split(" ".join([title, *name_words(self.operation.path)])))


def _noun_of(operation: Operation) -> str:
    literals = [part for part in operation.literals if part.lower() not in _NO_NOUNS]
    return "".join(name_words("".join(literals[-1:]))[-1:])


def joined_name(row: Row) -> str:
    """A person's name, where a row has it in two fields."""
    parts = {"".join(name_words(key)): value for key, value in row.items() if isinstance(value, str)}
    first, last = parts.get("firstname") or parts.get("givenname"), parts.get("lastname") or parts.get("familyname")
    return f"{first} {last}" if first and last else ""


def nouns_of(operation: Operation) -> list[tuple[str, ...]]:
    """The names of the thing that an operation gives, each as the meanings of its words."""
    literals = [part for part in operation.literals if part.lower() not in _NO_NOUNS]
    place = list_place(operation)
    root = next((each for each in operation.response if each.name == ".".join(place or ())), None)
    model = re.sub(r"(?:Out|Read|Response|Dto|DTO|Summary|Model|Schema)$", "", root.model if root else "")
    return [tuple(map(meaning, name_words(name))) for name in [*literals[-1:], model] if name_words(name)]


def is_key_of(name: str, nouns: Sequence[tuple[str, ...]]) -> bool:
    """Whether a field is named as the key of a thing, as `orderNo` is for orders."""
    *words, last = name_words(name) or [""]
    return last in FIELDS["keys"] and tuple(map(meaning, words)) in nouns


def _filters(operation: Operation, parameters: Mapping[str, Field]) -> dict[str, Field]:
    paging, search = paging_parameters(parameters).values(), search_parameter(operation)
    return {
        name: each
        for name, each in parameters.items()
        if each.location == "query" and not (each.required or name in paging or each == search)
        if not FIELDS["not_filters"] & set(name_words(name))
    }


def _attribute(name: str, shown: Field | None, parameter: Field | None, cells: Sequence[Any]) -> Attribute:
    fields = [each for each in (shown, parameter) if each]
    offered = (choice for each in fields for choice in each.enum or choices_of(each))
    choices = [choice for choice in offered if str(choice).lower() not in ("all", "any")]
    description = shown.description if shown else ""
    if parameter and not description and len(CODE.findall(parameter.description)) > 1:
        description = parameter.description
    is_parameter = not shown and all(cell is None for cell in cells)
    return Attribute(name, _type(name, fields, cells), description, choices, cells, is_parameter)


def _type(name: str, fields: Sequence[Field], cells: Sequence[Any]) -> Type:
    if filled := [cell for cell in cells if cell not in (None, "")]:
        if all(isinstance(cell, bool) for cell in filled):
            return "boolean"
        is_code = not stems(name).isdisjoint(stems("code zip postcode phone number sku isbn id"))
        is_decimal = not is_code and all(re.fullmatch(r"-?\d+\.\d+", str(cell)) for cell in filled)
        if all(is_epoch(name, cell) for cell in filled):
            return "date"
        if is_decimal or all(isinstance(cell, int | float) for cell in filled):
            return "number"
        return "date" if all(isinstance(cell, str) and _DAY.fullmatch(cell) for cell in filled) else "text"
    kind = fields[0].schema.get("type") if fields else None
    if kind == "integer" and is_epoch(name, 10**9) and re.search("unix|epoch", fields[0].description, re.IGNORECASE):
        return "date"
    if kind in ("integer", "number", "boolean"):
        return "boolean" if kind == "boolean" else "number"
    is_date = any(each.format.startswith("date") for each in fields) or FIELDS["dates"] & set(name_words(name)[-1:])
    return "date" if is_date else "text"
