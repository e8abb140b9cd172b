"""The files in which a site lists its pages: robots.txt, sitemaps and llms.txt."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import iterparse
from protego import Protego

from quoth.sources.files import MAX_DEPTH, Unreadable
from quoth.sources.web.client import AGENT, MAX_REDIRECTS, SiteClient, SiteReply, Unanswered
from quoth.sources.web.memo import Condition
from quoth.sources.web.scope import SiteScope, folders_above, page_stem

ROBOTS_BYTES = 512_000
"""What RFC 9309 asks a crawler to read."""
MAX_LISTING_BYTES = 50 * 2**20
MAX_LISTED = 50_000
"""Both are the limits that sitemaps.org sets for one file."""
MAX_SITEMAPS = 100
_USUAL_SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml", "sitemap.xml.gz")
_TOO_LARGE = f"it is larger than {MAX_LISTING_BYTES >> 20} MB"
_LISTED_LINK = re.compile(r"^ *(?:[-*+]|\d+\.) +\[.{0,500}?\]\(<?((?:[^\s()<>]|\([^\s()]*\))+)", re.M)
_WEB_PAGE = re.compile(rb"\s*<(?:!doctype html|html|head|meta|!--.{0,2000}?<html)", re.I | re.S)


@dataclass
class Listings:
    """Reads what a site lists under the scope."""

    client: SiteClient
    scope: SiteScope
    sitemap: list[str] = field(default_factory=list)
    llms: list[str] = field(default_factory=list)
    markdown: dict[str, str] = field(default_factory=dict)
    """The Markdown files of llms.txt, by their pages' stems."""
    faults: list[str] = field(default_factory=list)
    """With one, the lists may lack pages."""
    _robots: Protego = field(default_factory=Protego)
    _asked: set[str] = field(default_factory=set)

    def allows(self, target: str) -> bool:
        return self._robots.can_fetch(self.scope.origin + target, AGENT)

    async def read(self) -> None:
        """Raises Unanswered if robots.txt can't be had, which by RFC 9309 forbids every page."""
        reply = await self.file("/robots.txt", limit=ROBOTS_BYTES)
        rules = reply.body.rpartition(b"\n")[0] if reply.is_cut else reply.body
        self._robots = Protego.parse(rules.decode("utf-8-sig", "replace"))
        self.client.delay = self._robots.crawl_delay(AGENT) or 0
        await self._read_sitemaps(map(self.scope.target, self._robots.sitemaps), are_named=True)
        folders = folders_above(self.scope.root)
        for guess in (folder + name for folder in folders for name in _USUAL_SITEMAPS):
            if len(self.sitemap) > 1:
                break
            await self._read_sitemaps([guess], are_named=False)
        for folder in folders:
            if not self.llms:
                await self._read_llms(f"{folder}llms.txt")

    async def file(self, target: str, condition: Condition = None, limit: int = MAX_LISTING_BYTES) -> SiteReply:
        """A file that tells of pages. It may lie above the scope's path, but not on another origin."""
        reply = await self.client.get(target, condition, limit)
        for _ in range(MAX_REDIRECTS):
            if not (reply.location and (target := self.scope.target(reply.location, target)) and self.allows(target)):
                break
            reply = await self.client.get(target, condition, limit)
        return reply

    async def _body(self, target: str) -> bytes:
        """Empty if there is no such file. Many sites answer any address with a page."""
        if not self.allows(target):
            return b""
        reply = await self.file(target)
        body = reply.body.removeprefix(b"\xef\xbb\xbf")
        if _WEB_PAGE.match(body):
            return b""
        if reply.is_cut:
            raise Unreadable(_TOO_LARGE)
        return body

    async def _read_sitemaps(self, targets: Iterable[str], *, are_named: bool) -> None:
        pending = deque((target, are_named) for target in targets)
        while pending:
            target, is_named = pending.popleft()
            if not target or target in self._asked:
                continue
            if len(self._asked) >= MAX_SITEMAPS:
                self.faults.append(f"{target} (the site has over {MAX_SITEMAPS} sitemaps)")
                return
            self._asked.add(target)
            try:
                if not (body := await self._body(target)) and is_named:
                    raise Unreadable("it is missing")
                is_index, addresses = parse_sitemap(body)
            except (Unanswered, Unreadable) as why:
                self.faults.append(f"{target} ({why})")
                continue
            found = [self.scope.target(address, target) for address in addresses]
            if is_index:
                pending += ((each, True) for each in found)
            else:
                self.sitemap += filter(self.scope.holds, found)

    async def _read_llms(self, target: str) -> None:
        try:
            text = (await self._body(target)).decode(errors="replace")
        except (Unanswered, Unreadable) as why:
            self.faults.append(f"{target} ({why})")
            return
        found = (self.scope.target(href, target) for href in _LISTED_LINK.findall(text)[:MAX_LISTED])
        self.llms = [each for each in found if self.scope.holds(each) and not each.endswith(".txt")]
        self.markdown = {page_stem(each): each for each in self.llms if each.endswith(".md")}


def parse_sitemap(data: bytes) -> tuple[bool, list[str]]:
    """Whether a sitemap is an index of others, and its addresses. It may be XML or lines, and packed with gzip."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_LISTING_BYTES + 1)
        if len(data) > MAX_LISTING_BYTES:
            raise Unreadable(_TOO_LARGE)
        data = data.removeprefix(b"\xef\xbb\xbf").strip()
        if data.startswith(b"<"):
            is_index, addresses = _parse_xml(data)
        else:
            lines = data.decode(errors="replace").split("\n", MAX_LISTED)
            is_index, addresses = False, [line.strip() for line in lines if line.startswith("http")]
    except (OSError, EOFError, zlib.error):
        raise Unreadable("its gzip is damaged") from None
    except (ParseError, ValueError, LookupError):
        raise Unreadable("it is not plain, well-formed XML") from None
    if len(addresses) > MAX_LISTED:
        raise Unreadable(f"it lists over {MAX_LISTED:,} addresses")
    return is_index, addresses


def _parse_xml(data: bytes) -> tuple[bool, list[str]]:
    events = iterparse(io.BytesIO(data), ("start", "end"))
    _, root = next(events)
    addresses, depth = [], 0
    for event, node in events:
        depth += 1 if event == "start" else -1
        if depth > MAX_DEPTH:
            raise Unreadable("it is no sitemap")
        # An image's address is a `loc` too, but lies deeper.
        if event == "end" and depth == 1 and node.tag.rpartition("}")[2] == "loc" and node.text:
            addresses.append(node.text.strip())
        if not depth:
            root.clear()
        if len(addresses) > MAX_LISTED:
            break
    return root.tag.endswith("sitemapindex"), addresses
