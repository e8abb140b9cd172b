"""The pages that a site's own search leaves out, which the reader of a built folder leaves out too."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import unquote

from quoth.sources.html.search_index import SEARCH_FORMATS, listed_name
from quoth.sources.web.client import CrawlEnded, Unanswered
from quoth.sources.web.listings import Listings
from quoth.sources.web.memo import Searched
from quoth.sources.web.scope import SiteScope

_WAYS_TO_ROOT = (
    re.compile(rb'"base": ?"([./]*)"'),
    re.compile(rb"""var base_url = ["']([./]*)["']"""),
    re.compile(rb"""src=["']?([./]*)_static/documentation_options\.js"""),
)


def search_index_of(html: bytes, scope: SiteScope, target: str) -> str:
    """The index that should list a page of MkDocs or Sphinx. Such a page tells the way to its site's root."""
    if not (kind := next((kind for kind in SEARCH_FORMATS if kind.sign.search(html)), None)):
        return ""
    way = next((found[1].decode() for pattern in _WAYS_TO_ROOT if (found := pattern.search(html))), None)
    root = scope.root if way is None else scope.target(f"{way.rstrip('/') or '.'}/", target)
    return root + kind.file if root and target.startswith(root) else ""


@dataclass
class SearchIndexes:
    """The search indexes of MkDocs and Sphinx, each asked for once."""

    listings: Listings
    earlier: Mapping[str, Searched]
    read: dict[str, Searched] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    _listed: dict[str, set[str]] = field(default_factory=dict)

    async def leaves_out(self, key: str, index: str) -> bool:
        """Whether there is such an index, and it lacks the page."""
        kind = next(kind for kind in SEARCH_FORMATS if index.endswith(kind.file))
        if index not in self._listed:
            if searched := await self._fetch(index, kind.pages):
                self.read[index] = searched
            self._listed[index] = set(searched[1] if searched else ())
        name = listed_name(unquote(key.partition("?")[0].removeprefix(index.removesuffix(kind.file))))
        return bool(self._listed[index]) and name not in self._listed[index]

    async def _fetch(self, index: str, parse: Callable[[str], set[str]]) -> Searched | None:
        """What the index lists. If it fails for now, that is what it listed before."""
        earlier = self.earlier.get(index)
        if not self.listings.allows(index):
            return None
        try:
            reply = await self.listings.file(index, earlier[0] if earlier else None)
            if reply.status == HTTPStatus.NOT_MODIFIED:
                return earlier
            if not reply.is_file or reply.media_type == "text/html":
                return None
            return reply.condition, sorted(parse(reply.body.decode("utf-8-sig")))
        except (Unanswered, CrawlEnded) as why:
            fault = str(why)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            fault = "it is damaged or too large"
        if not earlier:
            self.faults.append(f"{index} ({fault})")
        return earlier
