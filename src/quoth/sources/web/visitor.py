"""Visiting one address: asking only for what has changed, and reading what comes."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus

from quoth.config.docs import SourceSettings
from quoth.core.section import Page
from quoth.sources.files import TOO_LARGE, Unreadable
from quoth.sources.pool import ReaderPool
from quoth.sources.site import MARKDOWN, NOT_A_PAGE
from quoth.sources.unpublished import NOINDEX, is_noindex
from quoth.sources.web.client import AGENT, MARKDOWN_TYPES, MAX_REDIRECTS, PAGE_TYPES, SiteReply, Unanswered
from quoth.sources.web.listings import Listings
from quoth.sources.web.memo import Condition, Visit
from quoth.sources.web.reading import REDIRECT, Download
from quoth.sources.web.scope import page_key, page_stem

MISSING = "not found"
REFUSED = "refused by the site"
MOVED_OUT = "moved out of the given address"
FORBIDDEN = "forbidden by robots.txt"
_OTHER_AGENT = re.compile(rf"\s*(?!{AGENT}\b|max-|unavailable_after)[\w-]+\s*:", re.I)


@dataclass(frozen=True)
class Visitor:
    source: SourceSettings
    listings: Listings
    pool: ReaderPool[Download, tuple[Visit, Page] | str]
    known: Mapping[str, tuple[Visit, Page | None]]
    """What the last crawl found, where it still holds for an unchanged reply."""

    async def visit(self, target: str, wants_links: bool) -> tuple[Visit, Page | None]:
        """Raises Unanswered if the page fails for now, and Unreadable if it is beyond the limits."""
        known, page = self.known.get(page_key(target), (None, None))
        if known and wants_links and known.links is None:
            known = None
        target, reply = await self._get(target, known.condition if known else None)
        is_hidden = not self.source.keep_noindex and _says_noindex(reply)
        is_unchanged = reply.status == HTTPStatus.NOT_MODIFIED
        if known and (is_unchanged or (reply.digest and reply.digest == known.digest)):
            if not is_hidden and await self._has_same_markdown(target, known):
                return known if is_unchanged else replace(known, condition=reply.condition), page
            if is_unchanged:
                target, reply = await self._get(target, None)
        if not reply.is_file:
            return self._no_file(target, reply), None
        visit, page = await self._read(target, reply, wants_links)
        return (Visit(NOINDEX, links=visit.links), None) if is_hidden else (visit, page)

    async def _get(self, target: str, condition: Condition) -> tuple[str, SiteReply]:
        """Follows a redirect between two spellings of one page. Any other is a visit of its own."""
        types = (*PAGE_TYPES, *MARKDOWN_TYPES) if target.lower().endswith(MARKDOWN) else PAGE_TYPES
        for _ in range(MAX_REDIRECTS):
            reply = await self.listings.client.get(target, condition, types=types)
            moved = self.listings.scope.target(reply.location, target) if reply.location else ""
            if page_key(moved) != page_key(target) or not self.listings.allows(moved):
                return target, reply
            target = moved
        raise Unanswered("it redirects to itself")

    def _no_file(self, target: str, reply: SiteReply) -> Visit:
        scope = self.listings.scope
        if not reply.location:
            if reply.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                return Visit(MISSING)
            if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                return Visit(REFUSED)
            raise Unanswered(f"it answered {reply.status}")
        if scope.holds(moved := scope.target(reply.location, target)):
            return Visit(REDIRECT, leads_to=moved)
        # A sign-in page's query may hold a token.
        shown = re.sub(r"(?<=//)[^/]*@|[?#].*", "", scope.origin + moved if moved else reply.location)[:200]
        if reply.status in (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT):
            return Visit(MOVED_OUT, moved_to=shown)
        raise Unanswered(f"it redirects to {shown}, which is outside {scope.origin}{scope.root}")

    async def _read(self, target: str, reply: SiteReply, wants_links: bool) -> tuple[Visit, Page | None]:
        if reply.is_cut:
            raise Unreadable(TOO_LARGE)
        if reply.media_type in PAGE_TYPES:
            download = Download(target, reply.body, reply.headers["content-type"], wants_links)
        elif reply.body:
            download = Download(target, b"", "", wants_links, reply.body, target)
        else:
            return Visit(NOT_A_PAGE), None
        visit, page = await self._parse(download)
        if (named := self._markdown_of(target, visit)) and visit.why not in (NOINDEX, REDIRECT):
            try:
                markdown = await self._get_markdown(named, None)
            except Unanswered:
                if page_key(target) in self.known:
                    raise
            else:
                if markdown.body and not markdown.is_cut:
                    visit, page = await self._parse(replace(download, markdown=markdown.body, markdown_target=named))
                visit = replace(
                    visit, markdown=named, markdown_condition=markdown.condition, markdown_digest=markdown.digest
                )
        return replace(visit, condition=reply.condition, digest=reply.digest), page if page.sections else None

    async def _parse(self, download: Download) -> tuple[Visit, Page]:
        (result,) = await asyncio.wrap_future(self.pool.submit([download]))
        if isinstance(result, str):
            raise Unreadable(result)
        return result

    def _markdown_of(self, target: str, visit: Visit) -> str:
        named = visit.alternate or self.listings.markdown.get(page_stem(target), "")
        return named if named and named != target and self.listings.allows(named) else ""

    async def _get_markdown(self, target: str, condition: Condition) -> SiteReply:
        return await self.listings.client.get(target, condition, types=MARKDOWN_TYPES)

    async def _has_same_markdown(self, target: str, known: Visit) -> bool:
        if (named := self._markdown_of(target, known)) != known.markdown:
            return False
        if not named:
            return True
        reply = await self._get_markdown(named, known.markdown_condition)
        return reply.status == HTTPStatus.NOT_MODIFIED or reply.digest == known.markdown_digest


def _says_noindex(reply: SiteReply) -> bool:
    rules = reply.headers.get_list("x-robots-tag")
    return any(is_noindex(rule) for rule in rules if not _OTHER_AGENT.match(rule))
