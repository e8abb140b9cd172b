"""Where an operation's description puts its list, and what it says of that list's rows."""

import re
from collections.abc import Sequence

from quoth.api.query.reading.attribute import FIELDS
from quoth.api.query.reading.words import split
from quoth.api.query.rows import KEYS, NAMES
from quoth.sources.api import Field, Operation


def list_place(operation: Operation) -> tuple[str, ...] | None:
    """The keys that lead to the list in the described response. None if it is one record, or not described."""
    if any(not each.name and each.type.startswith("array") for each in operation.response):
        return ()
    if operation.path.endswith("}"):
        return None
    level = [each for each in operation.response if each.name and not re.search(r"[.\[]", each.name)]
    while level and not any(each.name.rpartition(".")[2] in ("id", *NAMES) for each in level):
        is_nested = "." in level[0].name
        lists = [each for each in level if each.type.startswith("array") and (each.model or not is_nested)]
        if any(each.name.rpartition(".")[2] in KEYS for each in level):
            lists = [each for each in lists if each.name.rpartition(".")[2] in FIELDS["envelopes"]]
        if lists:
            return tuple(lists[0].name.split("."))
        envelopes = {each.name for each in level if each.name.rpartition(".")[2].lower() in FIELDS["envelopes"]}
        level = [each for each in operation.response if each.name.rpartition(".")[0] in envelopes]
    return None


def row_fields(operation: Operation, where: Sequence[str] | None) -> dict[str, Field]:
    fields = {name: each for name, each in operation.row_fields(where).items() if "[" not in name}
    parents = {name.rpartition(".")[0] for name in fields}
    return {name: each for name, each in fields.items() if name not in parents}


def described_as(operation: Operation) -> list[str]:
    """What the summary and the description call the rows, as "visits" in "Past visits"."""
    texts = (operation.summary, operation.description[:200])
    openings = [re.split(r"[.,;:(]| (?:of|for|in|by|with|to|from|that|on|at) ", text)[0] for text in texts]
    openings += re.findall(r"\((\w+)\)", operation.summary)
    plurals = ([word for word in split(each) if word.is_plural and not _is_verb(word.lower)] for each in openings)
    return [each[0].lower for each in plurals if len(each) == 1]


def _is_verb(word: str) -> bool:
    return word in ("lists", "returns", "gets", "retrieves", "fetches", "searches", "finds", "shows", "gives")
