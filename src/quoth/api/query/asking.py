"""The questions back to the reader about live data, and which choice a reply names."""

from collections.abc import Mapping, Sequence

from quoth.api.query.candidates import Candidate
from quoth.api.query.reading.ledger import Doubt
from quoth.api.query.rows import stems
from quoth.core.pending import FieldChoice, MissingArgument, ModelQuestion, OperationChoice, Pending
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.language.tokens import name_words
from quoth.markup.blocks import plain
from quoth.sources.api import Field, Operation

MOST_CHOICES = 12


def ask_for(
    operation: Operation,
    name: str,
    field: Field,
    strings: Strings,
    question: str,
    bound: Mapping[str, str] | None = None,
) -> Pending:
    """Asks the reader for a parameter. With nothing `bound` so far, it is the model that asks."""
    label = " ".join(name_words(field.name))
    about = "".join(sentences(plain(field.description[:300]))[:1]).rstrip(".")[:100]
    is_new = about and about.lower() != label
    text = strings("live.which_described" if is_new else "live.which_value", name=label, description=about)
    choices = [str(choice) for choice in field.schema.get("enum", [])]
    asked = ModelQuestion(question=question, api=operation.api, operation=operation.key, parameter=name)
    data = MissingArgument(**dict(asked), arguments=dict(bound), unused=[]) if bound is not None else asked
    return Pending(data, text, choices if len(choices) <= MOST_CHOICES else [], operation.title)


def ask_which_operation(
    close: Sequence[Candidate], question: str, strings: Strings, others: Sequence[str] = ()
) -> Pending:
    """Asks the reader to choose an operation. `others` are the words that one of them alone can place."""
    labels = [each.operation.title[:80] for each in close]
    if len(set(labels)) < len(labels):
        labels = [f"{each.operation.key} ({each.operation.api})" for each in close]
    options = [(each.operation.api, each.operation.key, each.arguments, list(others)) for each in close]
    choice = OperationChoice(question=close[0].text, options=options)
    return Pending(choice, strings("live.which_operation"), labels, question[:200])


def ask_which_meaning(doubt: Doubt, candidate: Candidate, strings: Strings) -> Pending:
    """Asks the reader which field or value some words stand for."""
    operation = candidate.operation
    choice = FieldChoice(
        question=candidate.text,
        api=operation.api,
        operation=operation.key,
        arguments=candidate.arguments,
        words=doubt.words,
        settled=dict(candidate.settled),
    )
    asked = strings("live.which_meaning" if doubt.is_value else "live.which_field", words=doubt.words[:80])
    return Pending(choice, asked, list(doubt.fields), operation.title)


def chosen(reply: str, choices: Sequence[str]) -> int | None:
    """The choice that a reply names: by its words, by its number, or by words that only that choice has."""
    reply = reply.strip().rstrip(".").lower()
    for at, choice in enumerate(choices):
        if reply in (choice.rstrip(".").lower(), str(at + 1)):
            return at
    shared = [len(stems(reply) & stems(choice)) for choice in choices]
    return shared.index(max(shared)) if max(shared) and shared.count(max(shared)) == 1 else None
