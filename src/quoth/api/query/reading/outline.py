"""What an API's paths and lists tell of its things, which one operation's reading must know of the others."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

from quoth.api.query.reading.attribute import FIELDS
from quoth.api.query.reading.lists import described_as, list_place, row_fields
from quoth.api.query.rows import KEYS, stems
from quoth.language.tokens import name_words
from quoth.sources.api import Operation


@dataclass(frozen=True)
class ApiOutline:
    things: frozenset[str] = frozenset()
    """The stems of the words in all paths, and of what summaries call their rows."""
    base: frozenset[str] = frozenset()
    """The parts that all paths open with, and that so name nothing."""
    keys: Mapping[str, Operation] = field(default_factory=dict)
    """The lists whose rows have a key of a name of their own, such as `assetTag`, by that name."""

    @classmethod
    def of(cls, operations: Collection[Operation]) -> Self:
        openings = [set(each.literals[:-1]) for each in operations]
        addressed = {each.path.rstrip("/").rpartition("/")[2].strip("{}") for each in operations if "{" in each.path}
        keys: dict[str, Operation] = {}
        for each in sorted((each for each in operations if "{" not in each.path), key=lambda each: len(each.path)):
            fields = list(row_fields(each, place)) if (place := list_place(each)) is not None else []
            for name in fields[:1] if "id" not in fields else ():
                if name not in KEYS and (name in addressed or FIELDS["keys"].intersection(name_words(name)[-1:])):
                    keys.setdefault(name, each)
        things = stems(" ".join({word for each in operations for word in (*each.literals, *described_as(each))}))
        return cls(frozenset(things), frozenset(set.intersection(*openings) if openings else ()), keys)
