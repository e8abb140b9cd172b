"""Finds the message in a pasted error, log or traceback. The browser's engine/pasted.js runs the same patterns."""

import re

from quoth.core.resources import load_json

_PATTERNS: dict[str, re.Pattern[str]] = {
    name: re.compile(source, re.ASCII | re.MULTILINE) for name, source in load_json("terms.json")["pasted"].items()
}
QUOTED = _PATTERNS["quoted"]
"""A value in quotes, which is as often the reader's own as the product's."""


def is_pasted(text: str) -> bool:
    """Whether the text has a frame or an error's label, or tells of a failure with a program's details."""
    if _PATTERNS["frame"].search(text) or _PATTERNS["label"].search(text):
        return True
    detailed = _PATTERNS["detail"].search(text) or QUOTED.search(text)
    return bool(detailed and _PATTERNS["failure"].search(text) and not _PATTERNS["question"].search(text))


def message(text: str) -> str:
    """The text without frames, paths, addresses, line numbers, times and hashes, unless they are all of it."""
    kept = _PATTERNS["detail"].sub(" ", _PATTERNS["frame"].sub(" ", text.replace("\r", "")))
    return " ".join(chunk for chunk in kept.split() if any(map(str.isalnum, chunk))) or text


def error_names(text: str) -> list[str]:
    """The error codes and the names of exceptions."""
    return _PATTERNS["name"].findall(text)
