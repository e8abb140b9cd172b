"""What the ranking reads from a passage's text, besides its search scores."""

import math
import re
from collections.abc import Collection, Mapping
from itertools import pairwise

from quoth.core.resources import load_json
from quoth.core.section import Section
from quoth.language.terms import terms

_HISTORY = re.compile(load_json("terms.json")["changelog"], re.IGNORECASE)


def coverage(worth: Mapping[str, float], found: Collection[str]) -> float:
    """The share of the question that is among `found`, with each term counted at its worth."""
    return sum(value for term, value in worth.items() if term in found) / (sum(worth.values()) or 1)


def fit(name: str, asked: Collection[str]) -> float:
    """The share of a title that the question mentions: is it about that and nothing else?"""
    found = set(terms(name))
    return sum(term in asked for term in found) / (len(found) or 1)


def is_changelog(section: Section) -> bool:
    return bool(_HISTORY.search(f"{section.page} {section.title}"))


def text_features(section: Section, body: str, worth: Mapping[str, float]) -> dict[str, float]:
    """`body` is the passage without markup. `worth` is in the question's order."""
    above, below = terms(" ".join(section.path)), terms(body)
    pairs = set(pairwise(worth))
    return {
        "coverage": coverage(worth, {*above, *below}),
        "heading_coverage": coverage(worth, above),
        "phrases": len(pairs & {*pairwise(above), *pairwise(below)}) / (len(pairs) or 1),
        "title_fit": fit(section.title, worth),
        "changelog": float(is_changelog(section)),
        "length": math.log(10 + len(body)),
    }
