"""The pages that a site's own search leaves out, which the reader of a built folder leaves out too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import unquote

from quoth.sources.html.search_index import _FORMATS, _stem
from quoth.sources.web.client import CrawlEnded, Unanswered
from quoth.sources.web.listings import Listings
from quoth.sources.web.memo import Condition
from quoth.sources.web.scope import folders_above

Searched = tuple[Condition, list[str]]


@dataclass
class SearchIndexes:
    """The search indexes of MkDocs and Sphinx, each asked for once."""

    listings: Listings
    earlier: Mapping[str, Searched]
    read: dict[str, Searched] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    _stems: dict[str, set[str] | None] = field(default_factory=dict)

    async def leaves_out(self, key: str, file: str) -> bool:
        """Whether the nearest index of this name lacks the page. None is asked for if one that is at hand lists it."""
        path = key.partition("?")[0]
        places = [(folder + file, _stem(unquote(path.removeprefix(folder)))) for folder in folders_above(path)]
        if any(stem in (self._stems.get(index) or ()) for index, stem in places):
            return False
        for index, stem in places:
            if index not in self._stems:
                self._stems[index] = await self._pages(index, file)
            if (stems := self._stems[index]) is not None:
                return bool(stems) and stem not in stems
        return False

    async def _pages(self, index: str, file: str) -> set[str] | None:
        """None if there is no such index, and empty if there is one that can't be read."""
        earlier = self.earlier.get(index)
        if not self.listings.allows(index):
            return None
        try:
            reply = await self.listings.file(index, earlier[0] if earlier else None)
            if not (earlier and reply.status == HTTPStatus.NOT_MODIFIED):
                if not reply.is_file or reply.media_type == "text/html":
                    return None
                parse = next(kind.pages for kind in _FORMATS if kind.file == file)
                earlier = reply.condition, sorted(parse(reply.body.decode("utf-8-sig")))
        except (Unanswered, CrawlEnded) as why:
            self.faults += [] if earlier else [f"{index} ({why})"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.faults.append(f"{index} (it is damaged or too large)")
        if earlier:
            self.read[index] = earlier
        return set(earlier[1]) if earlier else set()
