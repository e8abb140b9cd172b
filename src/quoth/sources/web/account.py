"""What the owner is told of a crawl: the pages that failed, those left out, and why it gave nothing to index."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError
from quoth.core.listing import first_few
from quoth.core.section import Page
from quoth.sources.source import Skipped
from quoth.sources.unpublished import NOINDEX
from quoth.sources.web.client import AGENT, STAND_IN
from quoth.sources.web.copies import COPY
from quoth.sources.web.crawl import Crawl
from quoth.sources.web.memo import Visit
from quoth.sources.web.reading import REDIRECT, SCRIPTED, WITHOUT_TEXT
from quoth.sources.web.scope import SiteScope, page_key
from quoth.sources.web.visitor import FORBIDDEN, MOVED_OUT, REFUSED

_JAVASCRIPT = "Index the docs' source folder, or have the site render its pages on the server."
_PRIVATE = "For a private site, name the variable that holds its header with --header-env, and check that header."
_STEPS = {
    FORBIDDEN: f"If the site is yours, add `User-agent: {AGENT}` and `Allow: /` to its robots.txt.",
    REFUSED: _PRIVATE,
    NOINDEX: "If the whole site is marked so, pass --keep-noindex to `quoth index`.",
    SCRIPTED: _JAVASCRIPT,
    WITHOUT_TEXT: f"Quoth runs no JavaScript. {_JAVASCRIPT}",
}
_UNCHANGED = "Any earlier index is unchanged."


@dataclass(frozen=True)
class CrawlAccount:
    source: SourceSettings
    scope: SiteScope
    crawl: Crawl
    pages: Mapping[str, Page]
    """Those to index, by key."""
    dropped: Mapping[str, str]

    def check(self, earlier: Collection[str]) -> None:
        """Raises if the site gave nothing, or looks as one does that is down for maintenance."""
        crawl, url = self.crawl, self.source.url
        read = [crawl.visits[key] for key in self.pages if key in crawl.visits]
        if all(visit.is_shell for visit in read):
            if read or any(visit.why == SCRIPTED for visit in crawl.visits.values()):
                raise QuothError(f"{url} draws its text only with JavaScript, which Quoth doesn't run. {_JAVASCRIPT}")
            raise QuothError(f"{self._why_empty()} {_UNCHANGED}")
        reasons = self._reasons()
        signs = (REFUSED, COPY, REDIRECT, SCRIPTED, WITHOUT_TEXT, *([None] if crawl.follows_links else []))
        lost = [key for key in earlier if key not in self.pages and reasons.get(key) in signs]
        if len(lost) > max(1, len(earlier) / 2) and len(self.pages) < len(earlier) / 2:
            raise QuothError(
                f"{url} seems to be down or locked: {len(lost):,} of its {len(earlier):,} pages are refused, out of "
                f"reach or all alike. {_UNCHANGED} If the site has really shrunk, delete the index and build it again."
            )

    def _why_empty(self) -> str:
        crawl, url, key = self.crawl, self.source.url, page_key(self.scope.start)
        for _ in crawl.visits:
            if (visit := crawl.visits.get(key)) and visit.why == REDIRECT:
                key = page_key(visit.leads_to)
        if (visit := crawl.visits.get(key, Visit())).why == MOVED_OUT:
            return f"{url} has moved to {visit.moved_to}, and Quoth stays under the address it is given. Pass that one."
        if why := crawl.unanswered.get(key) or crawl.unreadable.get(key) or (key in crawl.unread and crawl.ended):
            step = f"Pass that address if the docs are there. {_PRIVATE}" if "redirects to" in why else ""
            return f"Can't read {url}: {why}. {step}".strip()
        failed = [f"{skip.page} ({skip.why})" for skip in self.skipped()]
        step = _STEPS.get(self._reasons().get(key, ""), "Check the address and the globs.")
        return f"{url} has no page to index: {'; '.join([*self._left_out(), *failed[:1]]) or REDIRECT}. {step}"

    def skipped(self) -> list[Skipped]:
        crawl = self.crawl
        whys = {
            key: f"{why}; its earlier text is kept" if key in self.pages else why
            for key, why in crawl.unanswered.items()
        }
        if crawl.unread:
            kept = len(self.pages.keys() - crawl.visits.keys() - crawl.unanswered.keys())
            more = f"it and {len(crawl.unread) - 1:,} more were" if crawl.unread[1:] else "it was"
            whys[crawl.unread[0]] = f"{more} not read, as {crawl.ended}"
            whys[crawl.unread[0]] += f" ({kept:,} pages keep their earlier text)" if kept else ""
        return [Skipped(self._name(key), why) for key, why in sorted((whys | crawl.unreadable).items())]

    def notices(self, listings: Sequence[str], search_indexes: Sequence[str], *, has_withheld: bool) -> list[str]:
        """`listings` and `search_indexes` are the site's files that could not be read."""
        remarks = defaultdict(list)
        for key in sorted(self.pages.keys() & self.crawl.visits.keys()):
            for kind, detail in self.crawl.visits[key].notices:
                remarks[kind].append(f"{self._name(key)}: {detail}")
        notices = [f"{kind}: {first_few(details, 3)}." for kind, details in sorted(remarks.items())]
        if listings:
            notices.append(f"Links were followed, since a list of pages can't be read: {first_few(listings, 2)}.")
        if search_indexes:
            notices.append(f"What the site keeps out of its search may be indexed: {first_few(search_indexes, 1)}.")
        if has_withheld:
            notices.append(
                f'The site repeats a value of {self.source.header_env}, and "{STAND_IN}" is indexed in its place. '
                "If that value is no secret, take it out of the variable."
            )
        if left_out := self._left_out():
            notices.append(f"Addresses left out: {'; '.join(left_out)}.")
        if len(self.pages) == 1 and self.scope.root != "/" and not self.crawl.ended:
            notices.append(
                f"Only pages under {self.scope.origin}{self.scope.root} are read. Pass the docs' root for all."
            )
        return notices

    def _reasons(self) -> dict[str, str]:
        visited = {key: visit.why for key, visit in self.crawl.visits.items() if visit.why}
        return self.crawl.passed_over | visited | dict(self.dropped)

    def _left_out(self) -> list[str]:
        crawl, start, keys = self.crawl, page_key(self.scope.start), defaultdict(list)
        guessed = start.removesuffix("/")
        for key, why in sorted(self._reasons().items()):
            is_followed = why == REDIRECT and page_key(crawl.visits[key].leads_to) in self.pages
            is_guess = key == guessed or (key != start and key in crawl.visits and crawl.is_wrong_guess(key))
            if not is_followed and not is_guess:
                keys[why].append(key)
        return [f"{len(each):,} {why} ({first_few(each, 2)})" for why, each in sorted(keys.items())]

    def _name(self, key: str) -> str:
        return self.source.name_prefix + self.scope.name(key)
