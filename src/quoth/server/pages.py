"""A page of the docs from the index, for readers who have no site to read it on."""

from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from quoth.markup.html import to_html
from quoth.search.index import Index, url_path


class RenderedSection(BaseModel):
    heading: str
    """Plain text. Empty where the section opens the page."""
    depth: int
    """How many headings stand between the title and this one."""
    anchor: str
    html: str


class RenderedPage(BaseModel):
    page: str
    title: str
    sections: list[RenderedSection]


def render_page(index: Index, address: str) -> RenderedPage | None:
    """The page that has this name or URL, whatever its anchor. None if the index has no such page."""
    sections = [index.section(number) for number in index.page_sections(_page_name(index, address))]
    if not sections:
        return None
    title = sections[0].title
    rendered = [
        RenderedSection(
            heading="" if at == 0 and section.heading == title else section.heading,
            depth=len(section.trail),
            anchor=unquote(section.url.partition("#")[2]),
            html=to_html(section.text),
        )
        for at, section in enumerate(sections)
    ]
    return RenderedPage(page=sections[0].page, title=title or sections[0].page, sections=rendered)


def _page_name(index: Index, address: str) -> str:
    place = address.partition("#")[0]
    for name in (address, place, unquote(place)):
        if index.page_sections(name):
            return name
    published = [(name, url) for name, url, *_ in index.pages if url]
    # An API's operations may differ in nothing but the query or the anchor of their URLs.
    if exact := next((name for name, url in published if url == address), ""):
        return exact
    try:
        path = url_path(place) if urlsplit(place).path else None
    except ValueError:
        return ""
    return next((name for name, url in published if url_path(url) == path), "")
