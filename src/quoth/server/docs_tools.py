"""Searching and reading the docs, for an agent that wants the text and no answer."""

from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from quoth.assistant import Assistant
from quoth.core.errors import UsageError
from quoth.core.request import AskRequest
from quoth.core.section import Section
from quoth.search.index import Index, url_path
from quoth.understand.admission import admit

PART_CHARS = 20_000


class SearchHit(BaseModel):
    address: str
    url: str
    title: str
    heading: str
    excerpt: str
    score: float


class SearchHits(BaseModel):
    results: list[SearchHit]
    notices: list[str]


class PageText(BaseModel):
    address: str
    url: str
    title: str
    text: str
    next_offset: int | None


def search(assistant: Assistant, ask: AskRequest, limit: int) -> SearchHits:
    turn = admit(ask, assistant.strings)
    results = [
        SearchHit(
            address=_address(hit.section),
            url=hit.section.url,
            title=hit.section.title,
            heading=hit.section.heading,
            excerpt=assistant.index.body(hit.passage),
            score=round(hit.score, 3),
        )
        for hit in assistant.lookup.judge(turn).found.sections[:limit]
    ]
    return SearchHits(results=results, notices=turn.report.notices)


def read(index: Index, address: str, offset: int) -> PageText:
    """A section with those under it, or a whole page if the address has no anchor."""
    place, _, anchor = address.strip().partition("#")
    page = place if index.page_sections(place) else _page_at(index, place)
    first = index.find(f"{page}#{anchor}") if page else None
    if first is None:
        raise UsageError("The docs have no such page or section. Use an address that `search` gave.")
    sections = [index.section(first)]
    top = sections[0].path
    for section in map(index.section, range(first + 1, index.page_sections(page).stop)):
        if anchor and (len(section.path) <= len(top) or section.path[: len(top)] != top):
            break
        sections.append(section)
    text = "\n\n".join(f"{'#' * min(len(s.path), 6)} {s.heading or s.title}\n\n{s.text}".strip() for s in sections)
    end = offset + PART_CHARS
    return PageText(
        address=_address(sections[0]) if anchor else page,
        url=sections[0].url,
        title=sections[0].title,
        text=text[offset:end],
        next_offset=end if end < len(text) else None,
    )


def _address(section: Section) -> str:
    anchor = unquote(urlsplit(section.url).fragment)
    return f"{section.page}#{anchor}" if anchor else section.page


def _page_at(index: Index, url: str) -> str:
    try:
        path = url_path(url)
    except ValueError:
        return ""
    return next((name for name, own, *_ in index.pages if url_path(own) == path), "")
