"""Which addresses a crawl visits: those that the site lists, or else those that its links lead to."""

import asyncio
import mimetypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

from quoth.core.resources import CORES
from quoth.core.section import Page
from quoth.sources.files import Unreadable
from quoth.sources.generators.built_html import UTILITY_PAGE, BuiltHtml
from quoth.sources.plan import name_filter
from quoth.sources.site import NOT_A_PAGE, Overrides
from quoth.sources.source import ReadProgress
from quoth.sources.web.client import AT_ONCE, MAX_REDIRECTS, PAGE_TYPES, CrawlEnded, Unanswered
from quoth.sources.web.memo import Visit
from quoth.sources.web.reading import NOWHERE
from quoth.sources.web.scope import folders_above, page_key, page_stem
from quoth.sources.web.visitor import FORBIDDEN, MISSING, REFUSED, Visitor

MOST_ALIKE = 100
"""Of pages that differ only in their numbers, after which links to more of their kind are not followed."""
EXCLUDED_BY_GLOBS = "excluded by --include or --exclude"
ENDLESS = "in an endless series, such as a calendar"
WITH_QUERY = "another page's address with a query"
UNLISTED = "linked from the first page, but not listed by the site"


class Crawl:
    """Visits a site a level at a time, in sorted order, so that the same site gives the same pages."""

    def __init__(self, visitor: Visitor, earlier: Mapping[str, Visit], progress: ReadProgress) -> None:
        self.visits: dict[str, Visit] = {}
        self.pages: dict[str, Page] = {}
        self.unanswered: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self.passed_over: dict[str, str] = {}
        """Why each address was not asked for. Like the others, it goes by `page_key`."""
        self.unread: list[str] = []
        """The addresses that were still due when the crawl ended."""
        self.ended = ""
        self.found_by = ""
        self._visitor, self._earlier, self._progress = visitor, earlier, progress
        self._source, self._listings, self._scope = visitor.source, visitor.listings, visitor.listings.scope
        self._wants = name_filter(self._source)
        self._may_pass = name_filter(self._source.model_copy(update={"include": ()}))
        self._built = BuiltHtml.load(NOWHERE, Overrides())
        self.follows_links, self._done = True, 0
        self._seen: set[str] = set()
        self._met: set[str] = set()
        self._next_guess: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        self._vocabularies: defaultdict[str, set[str]] = defaultdict(set)
        self._repeats: Counter[str] = Counter()

    async def run(self) -> None:
        scope = self._scope
        if scope.start == scope.root != "/":
            self._next_guess[scope.root] = scope.root.removesuffix("/")
        # The first page, at the end of any redirects, shows whether the site's lists can be trusted.
        level, front = [scope.start], Visit()
        while len(self._seen) <= MAX_REDIRECTS and (level := self._admitted(level)):
            await self._visit_all(level)
            front = self.visits.get(key := page_key(level[0])) or self._earlier.get(key, Visit())
            level = self._next_addresses(key, front)
        level, depth = self._admitted(self._listed(front.links or ())), 0
        fresh = list(self.visits) + list(self.unanswered)
        while (level or fresh) and not self.ended:
            await self._visit_all(level)
            found = [target for key in (*fresh, *map(page_key, level)) for target in self._onward(key, depth)]
            level, fresh, depth = self._admitted(found), [], depth + 1
        self.unread = sorted({*self.unread, *map(page_key, level)})
        if self.unread and not self.ended:
            self.ended = f"the site has over {self._source.max_pages:,} addresses; raise --max-pages, or use --exclude"

    def _listed(self, front_links: Sequence[str]) -> list[str]:
        """The listed pages. Links are followed too, unless the list is whole and has most of the first page's."""
        listings = self._listings
        listed = listings.sitemap or [self._page_of(target) for target in listings.llms]
        stems = set(map(page_stem, listed))
        linked = {page_stem(link): link for link in front_links if "?" not in link and not self._why_not(link, True)}
        lacking = [link for stem, link in linked.items() if stem not in stems and page_key(link) not in self._seen]
        self.follows_links = len(stems) <= 1 or bool(listings.faults) or 2 * len(lacking) > len(linked)
        ways = ["sitemap" if listings.sitemap else "llms.txt"] if listed else []
        self.found_by = " and ".join([*ways, "links"] if self.follows_links else ways)
        if not self.follows_links:
            self.passed_over |= dict.fromkeys(map(page_key, lacking), UNLISTED)
        return [*listed, *(key for key, visit in self._earlier.items() if visit.stamp and listings.faults)]

    def _page_of(self, listed: str) -> str:
        """The likeliest address of the page whose Markdown llms.txt lists. The last guess is the Markdown itself."""
        if not listed.endswith(".md"):
            return listed
        stem = page_stem(listed)
        if listed.endswith((".html.md", "/index.md")):
            guesses = [page_key(listed.removesuffix("index.md").removesuffix(".md")), listed]
        else:
            guesses = [stem, f"{stem}/", f"{stem}.html", listed]
        self._next_guess |= dict(pairwise(guesses))
        return guesses[0]

    def _admitted(self, targets: Sequence[str]) -> list[str]:
        """Those of the targets that are new and may be asked for."""
        admitted = []
        for target in sorted(set(targets)):
            if (key := page_key(target)) in self._seen:
                continue
            if why := self._why_not(target, False):
                self.passed_over[key] = why
            elif len(self._seen) >= self._source.max_pages:
                self.unread.append(key)
            else:
                self._seen.add(key)
                self.passed_over.pop(key, None)
                admitted.append(target)
        return admitted

    def _why_not(self, target: str, is_link: bool) -> str:
        name = self._scope.name(target).partition("?")[0]
        if is_link and _types().guess_type(target)[0] not in (None, *PAGE_TYPES):
            return NOT_A_PAGE
        if self._built.leaves_out(name) == UTILITY_PAGE:
            return UTILITY_PAGE
        # A page that --include leaves out may still be the way to those that it names.
        if target != self._scope.start and not (self._may_pass if self.follows_links else self._wants)(name):
            return EXCLUDED_BY_GLOBS
        return "" if self._listings.allows(target) else FORBIDDEN

    async def _visit_all(self, targets: Sequence[str]) -> None:
        pending = iter(targets)
        self._visitor.pool.expect(len(self._seen))
        tasks = [asyncio.create_task(self._visit_each(pending)) for _ in range(AT_ONCE + CORES)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _visit_each(self, targets: Iterator[str]) -> None:
        for target in targets:
            key = page_key(target)
            try:
                self.visits[key], page = await self._visitor.visit(target, self.follows_links)
                if page:
                    self.pages[key] = page
            except Unanswered as why:
                self.unanswered[key] = str(why)
            except Unreadable as why:
                self.unreadable[key] = str(why)
            except CrawlEnded as why:
                self.ended = self.ended or str(why)
                self.unread.append(key)
            self._done += 1
            self._progress(self._done, len(self._seen))

    def _next_addresses(self, key: str, visit: Visit) -> list[str]:
        """Where to look for a page that is not at this address."""
        if visit.why in (MISSING, REFUSED) and key in self._next_guess:
            return [self._next_guess[key]]
        return [visit.leads_to] if visit.leads_to else []

    def is_wrong_guess(self, key: str) -> bool:
        return key in self._next_guess and self.visits[key].why in (MISSING, REFUSED)

    def _onward(self, key: str, depth: int) -> list[str]:
        """The addresses that a visit leads to. A page that fails for now leads where it did before."""
        visit = self.visits.get(key) or (self._earlier.get(key) if key in self.unanswered else None)
        if not visit:
            return []
        moves = [*self._next_addresses(key, visit), *filter(None, [visit.canonical])]
        links = self._new_links(key, visit) if self.follows_links else []
        too_deep = links if depth >= self._source.max_depth else []
        if depth >= self._source.max_depth + MAX_REDIRECTS:
            too_deep, moves = [*links, *moves], []
        for target in too_deep:
            if page_key(target) not in self._seen:
                self.passed_over[page_key(target)] = f"more than {self._source.max_depth} links deep (max_depth)"
        return moves if too_deep else [*moves, *links]

    def _new_links(self, key: str, visit: Visit) -> list[str]:
        shape = _shape(key)
        self._repeats[shape] += visit.words in self._vocabularies[shape]
        self._vocabularies[shape].add(visit.words)
        original = self._originals.setdefault(visit.digest, key)
        if folders_above(original)[0] in folders_above(key)[1:]:
            return []  # A page that is served for every address below it has relative links without end.
        links = []
        for link in sorted(set(visit.links or ()) - self._met):
            self._met.add(link)
            target = link.partition("?")[0]
            if target != link:
                self.passed_over[link] = WITH_QUERY
            if page_key(target) in self._seen:
                continue
            if why := ENDLESS if self._repeats[_shape(target)] >= MOST_ALIKE else self._why_not(target, True):
                self.passed_over[page_key(target)] = why
            else:
                links.append(target)
        return links


def _shape(target: str) -> str:
    return re.sub(r"(?:%..)|(\d+)", lambda found: "0" if found[1] else found[0], page_key(target))


@cache
def _types() -> mimetypes.MimeTypes:
    """Python's own table, which is the same on every machine."""
    return mimetypes.MimeTypes()
