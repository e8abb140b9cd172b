"""Carries rehearsed questions from the docs' sources over to the site that is built from them."""

from collections.abc import Sequence
from dataclasses import replace

from quoth.config import Settings
from quoth.core.errors import QuothError
from quoth.core.section import Section
from quoth.search.placement import Placed, place
from quoth.sources import read_docs


def confirmed_by_sources(placed: list[Placed], sections: Sequence[Section], settings: Settings) -> list[Placed]:
    """Takes a line as current if its source is unchanged, though the site's generator words the section otherwise.

    `placed` are the lines among the site's `sections`.
    """
    local = [source for source in settings.sources if not source.url]  # A crawl reads what was last published.
    if all(each.current for each in placed) or not local:
        return placed
    try:
        sources = [section for page in read_docs(local).pages for section in page.sections]
    except QuothError:  # The lines stay out, and the build's notices name them.
        return placed
    confirmed = {
        at: sources[found.section]
        for at, found in enumerate(place([each.line for each in placed], sources))
        if found.current and found.section is not None and not placed[at].current
    }
    addresses = [
        placed[at].line.model_copy(update={"page": to.page, "url": to.url, "heading": to.heading, "digest": ""})
        for at, to in confirmed.items()
    ]
    on_site = dict(zip(confirmed, place(addresses, sections), strict=True))
    return [replace(on_site[at], line=each.line) if at in on_site else each for at, each in enumerate(placed)]
