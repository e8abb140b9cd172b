"""Names that people punctuate as they like: 401(k) and 401k, SHA-256 and SHA256, U.S. and US."""

import re
from collections.abc import Sequence

BRACKETED = r"\d{1,6}(?:\((?:[A-Za-z]|\d{1,2})\)){1,4}"
# Lower-case names are left out: eu-west-1 and eu-west1 are different places.
_DESIGNATION = re.compile(
    rf"""`[^`\n]*` | (?<![\w./$@-]) (?P<name>
        {BRACKETED} | \d{{1,6}}-?[A-Za-z]{{1,4}}\d{{0,2}} | [A-Z]{{1,10}}(?:[-/]?\d{{1,6}}[A-Za-z]?)?
        | [A-Z](?:\.[A-Z]){{1,5}}(?:\.(?=[ ][a-z]|[,;)]))?
    ) (?![\w(]|[-./]\w)""",
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"(?<!\d)\W+|\W+(?![\W\d])")
"""Except between digits, where it tells 5(1)(2) from 51(2)."""


def _key(name: str) -> str:
    return _PUNCTUATION.sub("", name).lower()


def respelled(markdown: str, evidence: Sequence[str]) -> str:
    """The text with each such name punctuated as `evidence` has it. Inline code is left exact."""
    known = dict.fromkeys(name for text in evidence for name in _DESIGNATION.findall(text) if name)
    spellings = {_key(name): name for name in known}

    def spelling(match: re.Match[str]) -> str:
        theirs = spellings.get(_key(match[0]), match[0]) if match["name"] and match[0] not in known else match[0]
        # Case alone is no matter of punctuation: 5MB is not 5Mb.
        return match[0] if theirs.lower() == match[0].lower() else theirs

    return _DESIGNATION.sub(spelling, markdown)
