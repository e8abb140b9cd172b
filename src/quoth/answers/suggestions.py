"""What to suggest after a decline, and the section that a suggestion names.

A name is a page's title, then perhaps ` › ` and a heading, then the page in brackets if another has the same title.
"""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from quoth.core.section import Section
from quoth.gate.verdict import substance
from quoth.search.index import Index
from quoth.search.searcher import SearchResult
from quoth.search.traits import is_changelog

SUGGESTIONS = 3
WORTH_SUGGESTING = 80


def nearest_titles(found: SearchResult, index: Index, pages: NDArray[np.bool_] | None) -> list[str]:
    """Names to suggest: pages' before sections', and the first of `pages` when too little is near."""
    return [_name(section, heading, index) for section, heading in _nearest(found, index, pages)]


def nearest_pages(found: SearchResult, index: Index, pages: NDArray[np.bool_] | None) -> list[str]:
    """The page of each of the `nearest_titles`."""
    return [section.page for section, _ in _nearest(found, index, pages)]


def _nearest(found: SearchResult, index: Index, pages: NDArray[np.bool_] | None) -> list[tuple[Section, str]]:
    sections = [hit.section for hit in found.hits]
    if len({section.title for section in sections}) < SUGGESTIONS:
        in_scope = (page[0] for at, page in enumerate(index.pages) if pages is None or pages[at])
        for name in islice(in_scope, 2 * SUGGESTIONS):
            sections += map(index.section, index.page_sections(name)[:SUGGESTIONS])
    sections = [section for section in sections if section.title]
    sections.sort(key=lambda section: is_changelog(section) or substance(section) < WORTH_SUGGESTING)
    places = {(section.page, ""): section for section in sections}
    places |= {(each.page, each.heading): each for each in sections if each.heading not in ("", each.title)}
    return [(section, heading) for (_, heading), section in islice(places.items(), SUGGESTIONS)]


def _name(section: Section, heading: str, index: Index) -> str:
    # The same page in another version or language is no namesake: the reader's own edition decides between them.
    titled = (page for page, title in zip(index.pages, index.titles, strict=True) if title == section.title)
    namesakes = sum(page[2:4] == (section.lang, section.version) for page in titled)
    name = f"{section.title} › {heading}" if heading else section.title
    return f"{name} ({section.page})" if namesakes > 1 else name


def suggested_title(question: str, template: str) -> str | None:
    """The name in a question that was made from `template`."""
    before, _, after = template.partition("{title}")
    fits = (before or after) and question.startswith(before) and question.endswith(after)
    return (question[len(before) : len(question) - len(after)] or None) if fits else None


def named_section(
    name: str, found: SearchResult, index: Index, searched: NDArray[np.bool_] | None, in_scope: NDArray[np.bool_]
) -> int | None:
    """The section in scope that a name leads to. Where it fits several, those `searched` and `found` come first."""
    fitting: dict[int, int] = {}
    for at, title in enumerate(index.titles):
        if title and name.startswith(title) and in_scope[at]:
            page = index.pages[at][0]
            if (number := _on_page(name.removesuffix(f" ({page})")[len(title) :], page, index)) is not None:
                fitting[at] = number
    if not fitting:
        return next((hit.number for hit in found.hits if hit.section.heading == name), None)
    ranked = [int(index.page_of[hit.passage]) for hit in found.hits]
    return fitting[min(fitting, key=lambda at: (searched is not None and not searched[at], [*ranked, at].index(at)))]


def _on_page(rest: str, page: str, index: Index) -> int | None:
    """The section that a name's `rest`, after the title, leads to. With none, the first that has something to say."""
    numbers = index.page_sections(page)
    if rest:
        return next((number for number in numbers if rest == f" › {index.section(number).heading}"), None)
    return next((number for number in numbers if substance(index.section(number)) >= WORTH_SUGGESTING), numbers[0])
