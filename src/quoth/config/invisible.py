"""Naming the invisible character for which quoth.toml was refused."""

import re
import unicodedata
from pathlib import Path

from pydantic import ValidationError

BLANK_LETTERS = "\u034f\u115f\u1160\u2800\u3164\ufe0e\ufe0f\uffa0"
"""Characters that show as nothing, though Unicode files them under letters, marks or symbols."""


def invisible_in_values(error: ValidationError, path: Path) -> str:
    """A sentence that names an invisible character in a refused key or value, if the file holds one."""
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    for refused in (part for fault in error.errors() for part in (*fault["loc"], fault["input"])):
        if isinstance(refused, str) and (character := next(filter(_is_invisible, refused), None)):
            for number, line in enumerate(lines, 1):
                if refused in line:
                    return f" Line {number} has an invisible character: {_named(character)}."
    return ""


def invisible_cause(text: str, fault: str) -> str | None:
    """The place and name of the invisible character that the parser stopped at. One inside a string is no fault."""
    if not (place := re.search(r"at line (\d+), column (\d+)", fault)):
        return None
    number, start = int(place[1]), int(place[2]) - 1
    # The parser points at the character, or at the start of the bare word that it is in.
    word = re.match(r"[\w+-]*", line := text.split("\n")[number - 1][start:], re.ASCII)
    length = word.end() if word else 0
    character = line[length : length + 1]
    if not (character and _is_invisible(character)):
        return None
    return f"on line {number}, column {start + length + 1}: {_named(character)}"


def _is_invisible(character: str) -> bool:
    is_blank = unicodedata.category(character) in ("Cc", "Cf", "Zs", "Zl", "Zp") or character in BLANK_LETTERS
    return is_blank and character not in " \t\n"


def _named(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, 'CONTROL CHARACTER')}"
