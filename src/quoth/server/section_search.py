"""Finding a section for the owner, by its title or its text."""

from functools import lru_cache
from typing import Any

from quoth.answers.lookup import Lookup
from quoth.language.terms import fold
from quoth.markup.html import to_html
from quoth.search.index import Index
from quoth.server.mending import Named, SectionFinder, naming

BY_TITLE = 5
FOUND = 10
PREVIEW_CHARS = 4000


def find_sections(lookup: Lookup, text: str) -> list[dict[str, str]]:
    """The sections whose title, heading or page has all the words, and then those that a search finds."""
    index, wanted = lookup.searcher.index, fold(text).casefold().split()
    titled = [
        (not all(word in own for word in wanted), len(own), number)
        for number, (own, whole) in enumerate(_names(index))
        if wanted and all(word in whole for word in wanted)
    ]
    hits = lookup.searcher.search(text).hits if wanted else []
    numbers = dict.fromkeys([*(number for *_, number in sorted(titled)[:BY_TITLE]), *(hit.number for hit in hits)])
    return [preview(index, number) for number in list(numbers)[:FOUND]]


def preview(index: Index, number: int) -> dict[str, str]:
    """A section's name, and the start of its text as safe HTML."""
    section = index.section(number)
    text = section.text if len(section.text) <= PREVIEW_CHARS else f"{section.text[:PREVIEW_CHARS]} …"
    return naming(section) | {"version": section.version, "html": to_html(text)}


def with_state(named: Named, finder: SectionFinder) -> dict[str, Any]:
    """A label's section, with whether it still says the same, and if not, with what it says `today`."""
    found = finder.find(named)
    today = preview(finder.index, found.number) if found.state == "changed" and found.number is not None else None
    return {**named, "state": found.state, "today": today}


@lru_cache(maxsize=1)
def _names(index: Index) -> list[tuple[str, str]]:
    """Each section's own name, and that with its page's and the headings above it."""
    names = (
        (section.heading or section.title, " ".join([*section.path, section.page])) for section in index.sections()
    )
    return [(fold(own).casefold(), fold(whole).casefold()) for own, whole in names]
