"""What makes a passage a likelier answer, whatever the question."""

import math
import re
from functools import lru_cache

from quoth.core.resources import load_json
from quoth.core.section import Section
from quoth.markup.blocks import blocks, link_share
from quoth.search.index import Index

NOTICE_CHARS = 160
"""A section says this early that its subject is deprecated."""
_HISTORY, _LEGACY = (re.compile(load_json("terms.json")[name], re.IGNORECASE) for name in ("changelog", "legacy"))


def is_changelog(section: Section) -> bool:
    return _names_history(f"{section.page} {section.title}")


@lru_cache(maxsize=1024)
def _names_history(name: str) -> bool:
    return bool(_HISTORY.search(name))


def is_legacy(section: Section) -> bool:
    return speaks_of_legacy(" ".join([section.page, *section.path, section.text[:NOTICE_CHARS]]))


def speaks_of_legacy(text: str) -> bool:
    return bool(_LEGACY.search(text))


def traits(index: Index, passage: int) -> dict[str, float]:
    """A passage's kind, size and place. They are rounded, so that an export doesn't depend on the maths library."""
    number, start, end = index.spans[passage, :3].tolist()
    section = index.section(number)
    text = section.text[start:end]
    code = sum(block.end - block.start for block in blocks(text) if block.kind == "code")
    found = {
        "opening": start == 0,
        "length": math.log(10 + len(text)),
        "depth": min(len(section.path), 5),
        "place": math.log(1 + number - int(index.page_starts[index.page_of[passage]])),
        "links": link_share(text),
        "code": code / (len(text) or 1),
    }
    return {name: round(float(value), 3) for name, value in found.items()}
