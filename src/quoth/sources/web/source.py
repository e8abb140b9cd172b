"""A published site, as a source."""

import asyncio
import hashlib
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError, UsageError
from quoth.core.section import Page
from quoth.sources.generators.built_html import NOT_IN_SEARCH
from quoth.sources.plan import name_filter, reader_version
from quoth.sources.pool import ReaderPool
from quoth.sources.source import Corpus, ReadProgress
from quoth.sources.web.account import CrawlAccount
from quoth.sources.web.client import CrawlEnded, SiteClient, Unanswered
from quoth.sources.web.copies import COPY, copies
from quoth.sources.web.crawl import EXCLUDED_BY_GLOBS, Crawl
from quoth.sources.web.credentials import private_headers
from quoth.sources.web.listings import Listings
from quoth.sources.web.memo import CrawlMemo, Visit
from quoth.sources.web.reading import read_download
from quoth.sources.web.scope import SiteScope
from quoth.sources.web.searched import SearchIndexes
from quoth.sources.web.visitor import Visitor

log = logging.getLogger(__name__)

_SHAPING = {"base_url", "lang", "version", "keep_noindex"}
"""The settings that change what a page's reply is read as."""


@dataclass(frozen=True)
class WebSource:
    settings: SourceSettings
    memos: Mapping[str, str]

    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        source = self.settings
        if source.generator not in ("", "html") or source.url_style:
            raise UsageError(f"{source.url} is read as it is served, so it takes no --generator or --url-style.")
        try:
            scope = SiteScope.of(source.url, source.base_url)
        except ValueError:
            raise UsageError(f"{source.url} is not a site's address. Write it as https://example.com/docs/.") from None
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # As in a notebook.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self.read, previous, progress).result()
        log.info("Reading the site %s%s. A large one takes minutes.", scope.origin, scope.root)
        return asyncio.run(self._read(scope, previous, progress))

    async def _read(self, scope: SiteScope, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        source, site = self.settings, f"{self.settings.name_prefix} {scope.origin}{scope.root}"
        memo = CrawlMemo.parse(self.memos.get(site, "{}"))
        shaping = reader_version() + source.model_dump_json(include=_SHAPING)
        fingerprint = hashlib.sha256(shaping.encode()).hexdigest()[:16]
        earlier = self._earlier_pages(scope, memo, previous)
        known = {
            key: (visit, page)
            for key, visit in memo.visits.items()
            if memo.fingerprint == fingerprint and (page.stamp if (page := earlier.get(key)) else "") == visit.stamp
        }
        client = SiteClient(scope, private_headers(source.header_env, scope.origin), source.max_seconds)
        listings = Listings(client, scope)
        indexes = SearchIndexes(listings, memo.searched)
        async with aclosing(client):
            try:
                await listings.read()
            except (Unanswered, CrawlEnded) as why:
                cause = f"{why}" if isinstance(why, CrawlEnded) else f"asked for /robots.txt, {why}"
                raise QuothError(
                    f"Can't read {source.url}: {cause}. Check the address, and that the site is up. "
                    "Any earlier index is unchanged."
                ) from None
            with ReaderPool(partial(read_download, scope, source)) as pool:
                crawl = Crawl(Visitor(source, listings, pool, known), memo.visits, progress)
                await crawl.run()
            kept = _kept(crawl, earlier, listings)
            # Under another fingerprint, the page is still to be read again.
            visits = crawl.visits | {
                key: memo.visits[key] if key in known else replace(memo.visits[key], condition=None, digest="")
                for key in kept
            }
            pages = crawl.pages | kept
            dropped = await self._dropped(scope, pages, visits, indexes)
        pages = {key: page for key, page in pages.items() if key not in dropped}
        account = CrawlAccount(source, scope, crawl, pages, dropped)
        account.check(earlier.keys())
        return Corpus(
            pages=list(pages.values()),
            skipped=account.skipped(),
            notices=account.notices(listings.faults, indexes.faults, has_withheld=client.has_withheld),
            generators=[f"site, by {crawl.found_by}"],
            memos={site: CrawlMemo.text(fingerprint, sorted(visits.items()), indexes.read)},
        )

    def _earlier_pages(self, scope: SiteScope, memo: CrawlMemo, previous: Mapping[str, Page]) -> dict[str, Page]:
        """The old index's pages that came from this site."""
        names = {key: self.settings.name_prefix + scope.name(key) for key, visit in memo.visits.items() if visit.stamp}
        return {key: previous[name] for key, name in names.items() if name in previous}

    async def _dropped(
        self, scope: SiteScope, pages: Mapping[str, Page], visits: Mapping[str, Visit], indexes: SearchIndexes
    ) -> dict[str, str]:
        """Why each of the pages that were read is not to be indexed."""
        wants, dropped = name_filter(self.settings), {}
        for key in sorted(pages):
            if not wants(scope.name(key).partition("?")[0]):
                dropped[key] = EXCLUDED_BY_GLOBS
            elif (index := visits[key].search_index) and await indexes.leaves_out(key, index):
                dropped[key] = NOT_IN_SEARCH
        left = {key: page for key, page in pages.items() if key not in dropped}
        return dropped | dict.fromkeys(copies(left, visits), COPY)


def _kept(crawl: Crawl, earlier: Mapping[str, Page], listings: Listings) -> dict[str, Page]:
    """The earlier pages that failed for now, or that the crawl ended before."""
    settled = {*crawl.visits, *crawl.unreadable, *crawl.passed_over}
    due = {*crawl.unanswered, *crawl.unread}
    if crawl.ended and crawl.follows_links:
        due |= earlier.keys() - settled
    return {key: earlier[key] for key in sorted(due) if key in earlier and listings.allows(key)}
