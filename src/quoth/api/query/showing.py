"""A direct query's result as a reader would have it: ids with their names, codes with their meanings, whole money."""

from dataclasses import replace
from typing import Any

from quoth.api.query.candidates import Candidate
from quoth.api.query.model import QueryResult
from quoth.api.query.reading.attribute import FIELDS, Attribute, meaning
from quoth.api.query.reading.words import split
from quoth.api.query.rows import Row, as_text, stems
from quoth.api.query.tables import ResultRenderer
from quoth.api.query.values import is_epoch, moment_of
from quoth.api.query.wording import word_figure, word_value
from quoth.core.answer import Answer
from quoth.core.strings import Strings

CODE_CHARS = 3
MOST_SAID = 3
"""How many of one thing's fields are said in words, above its table."""


def show(result: QueryResult, candidate: Candidate, renderer: ResultRenderer, strings: Strings) -> Answer:
    query, attributes = result.query, {each.name: each for each in candidate.subject.attributes}
    if query.aggregate and query.aggregate.function not in ("count", "distinct"):
        attributes[query.aggregate.column] = attributes[query.aggregate.field]
    asked = {(each.field, value) for each in query.conditions for value in each.values}
    notes = [
        f"{each.name}: {name} ({key})"
        for each in candidate.subject.attributes
        for name, key in (*each.aliases, *each.explained)
        if (each.name, key) in asked
    ]
    taken = (each for each in candidate.reading.paraphrases if each.meant)
    notes += [strings("live.taken_for", words=each.said, meaning=each.label) for each in taken]
    rows, groups = ([_explained(row, attributes) for row in each] for each in (result.rows, result.groups))
    said = [
        strings("live.its", field=_bare(name), value=word_value(rows[0][name]))
        for name in dict.fromkeys(query.fields)
        if len(rows) == 1 and as_text(rows[0].get(name)) and _is_asked_for(attributes[name], candidate)
    ]
    if result.is_record:
        rows = [{_bare(name): value for name, value in row.items()} for row in rows]
    in_cents = frozenset(name for name, each in attributes.items() if each.is_in_cents)
    shown = replace(result, rows=rows, groups=groups, in_cents=in_cents)
    return renderer.query_answer(shown, stems(candidate.text), notes, " ".join(said[:MOST_SAID]))


def _is_asked_for(attribute: Attribute, candidate: Candidate) -> bool:
    """Whether the question names a field, which is no list and is not told of as the order."""
    reading = candidate.reading
    is_named = not attribute.core.isdisjoint(meaning(word.lower) for word in split(candidate.text))
    is_named |= "person" in attribute.kinds or any(each.meant == attribute.name for each in reading.paraphrases)
    return is_named and not (attribute.is_list or reading.query.order)


def _bare(name: str) -> str:
    """A field's name without the envelope that the reply came in."""
    envelope, _, own = name.partition(".")
    return own if own and envelope.lower() in FIELDS["envelopes"] else name


def _explained(row: Row, attributes: dict[str, Attribute]) -> Row:
    return {name: _value(value, attributes[name]) if name in attributes else value for name, value in row.items()}


def _value(value: Any, attribute: Attribute) -> Any:
    if attribute.is_in_cents and type(value) in (int, float):
        return f"{value / 100:,.2f} ({word_figure(value).replace(',', '')})"
    if is_epoch(attribute.name, value) and (moment := moment_of(value, epoch=True)):
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
    is_a_word = isinstance(value, str) and len(value) > CODE_CHARS
    return next((f"{name} ({code})" for name, code in attribute.explained if code == value and not is_a_word), value)
