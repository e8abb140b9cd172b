"""What a crawl learns of each address, and how the index keeps that for the next crawl."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from pydantic import BaseModel, ValidationError

Condition = tuple[str, str] | None
"""The header that asks for a file only if it has changed."""
Searched = tuple[Condition, list[str]]
"""The pages that a site's own search index lists."""


@dataclass(frozen=True)
class Visit:
    """What one address gave."""

    why: str = ""
    """Why it is no page to index. Empty if it is one."""
    stamp: str = ""
    """That of its page in the index."""
    condition: Condition = None
    digest: str = ""
    """Of the reply's bytes."""
    text: str = ""
    """A digest of the text without its links' addresses, which copies share."""
    words: str = ""
    """A digest of the words without the numbers, which the pages of a calendar share."""
    links: tuple[str, ...] | None = None
    """None if they were not looked for."""
    leads_to: str = ""
    moved_to: str = ""
    """An address outside the scope, for messages alone."""
    canonical: str = ""
    search_index: str = ""
    """The file in which the page's generator lists what it searches."""
    is_shell: bool = False
    """Whether it has scripts, and next to no text."""
    alternate: str = ""
    """The Markdown that the page itself names."""
    markdown: str = ""
    """The Markdown that was asked for."""
    markdown_condition: Condition = None
    markdown_digest: str = ""
    notices: tuple[tuple[str, str], ...] = ()


class CrawlMemo(BaseModel):
    fingerprint: str = ""
    """Of the reader and the settings. Under another, every page is read again."""
    visits: dict[str, Visit] = {}
    searched: dict[str, Searched] = {}
    targets: list[str] = []
    links: dict[str, list[int]] = {}
    """Each visit's links as places in `targets`, since a menu repeats on every page."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """One that this release can't read counts as empty."""
        try:
            memo = cls.model_validate_json(text)
            for key, places in memo.links.items():
                memo.visits[key] = replace(memo.visits[key], links=tuple(map(memo.targets.__getitem__, places)))
        except (ValidationError, LookupError):
            return cls()
        return memo

    @classmethod
    def text(cls, fingerprint: str, visits: Iterable[tuple[str, Visit]], searched: dict[str, Searched]) -> str:
        memo = cls(fingerprint=fingerprint, searched=searched)
        places: dict[str, int] = {}
        for key, visit in visits:
            memo.visits[key] = replace(visit, links=None) if visit.links else visit
            if visit.links:
                memo.links[key] = [places.setdefault(link, len(places)) for link in visit.links]
        memo.targets = list(places)
        return memo.model_dump_json(exclude_defaults=True)
