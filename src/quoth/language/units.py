"""Units of measure, and numbers that are written as words."""

from typing import NamedTuple

from quoth.core.resources import load_json

_DATA = load_json("units.json")


class Unit(NamedTuple):
    family: str
    size: float
    """In the smallest unit of its family."""


_SPELLINGS = [
    (names.split(), Unit(family, size)) for family, sizes in _DATA["units"].items() for names, size in sizes.items()
]
UNITS = {name: unit for names, unit in _SPELLINGS for name in names}
"""By every spelling, in lower case."""
PROSE_UNITS = {names[0]: unit for names, unit in _SPELLINGS}
"""By the one spelling that is a unit wherever it stands, as "second" is and "s" is not."""
NUMBER_WORDS: dict[str, int] = _DATA["numbers"]
SCALE_WORDS: dict[str, int] = _DATA["scales"]
