"""Asks one origin for files: politely, and within limits of time and size."""

import asyncio
import hashlib
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from importlib.metadata import version
from urllib.parse import urlsplit

import httpx2

from quoth.core.http import bare_transport, retry_after
from quoth.sources.files import MAX_BYTES
from quoth.sources.web.credentials import secrets_in
from quoth.sources.web.memo import Condition
from quoth.sources.web.scope import SiteScope

AGENT = "Quoth"
AT_ONCE = 4
REQUEST_SECONDS = 30
PAUSES = (0.5, 1.0)
"""Before each further try."""
LONGEST_PAUSE = 120
MOST_FAILURES = 20
"""Of tries in a row, after which the site counts as down."""
MAX_SITE_BYTES = 2_000_000_000
MAX_REDIRECTS = 5
STAND_IN = "withheld"
"""What takes the place of a private header's value in a reply."""
PAGE_TYPES = ("text/html", "application/xhtml+xml")
MARKDOWN_TYPES = ("text/markdown", "text/x-markdown", "text/plain", "application/octet-stream", "")


class Unanswered(Exception):
    """Why a file can't be had for now."""


class CrawlEnded(Exception):
    """Why no more is asked of the site."""


@dataclass(frozen=True)
class SiteReply:
    status: int
    headers: httpx2.Headers
    body: bytes = b""
    is_cut: bool = False
    """Whether the file goes on past the limit."""

    @property
    def is_file(self) -> bool:
        return self.status in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION)

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def location(self) -> str:
        return self.headers.get("location", "") if self.status in (301, 302, 303, 307, 308) else ""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.body).hexdigest()[:16] if self.body else ""

    @property
    def condition(self) -> Condition:
        tag, date = self.headers.get("etag", ""), self.headers.get("last-modified", "")
        if not self.is_file or not (tag + date).isascii():
            return None
        if tag:
            return "If-None-Match", tag
        # A file that was written in the second of its reply may be written again under the same date.
        return ("If-Modified-Since", date) if date and date != self.headers.get("date") else None


class SiteClient:
    """It is given targets and never addresses, so no request and no header can go to another origin."""

    def __init__(self, scope: SiteScope, private: Mapping[str, str], seconds: float) -> None:
        self.delay = 0.0
        """Seconds between requests, where robots.txt asks for them."""
        self.has_withheld = False
        """Whether a file repeated a private header's value, and so was not read as the site gave it."""
        self._scope, self._seconds, self._deadline = scope, seconds, time.monotonic() + seconds
        parts = urlsplit(scope.origin)
        self._transport = bare_transport(parts.scheme, parts.hostname or "")
        usual = {"User-Agent": f"{AGENT}/{version('quoth')}", "Accept": "text/html, */*;q=0.5"}
        self._headers = httpx2.Headers(usual | {"Accept-Encoding": "gzip"})
        self._headers.update(private)
        self._secrets = [secret.encode() for secret in secrets_in(private)]
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._resume_at, self._bytes, self._failures, self._ended = 0.0, 0, 0, ""

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def get(
        self, target: str, condition: Condition = None, limit: int = MAX_BYTES, types: tuple[str, ...] = ()
    ) -> SiteReply:
        """The reply, after any further tries. With `types`, the body of any other type is not read."""
        async with self._slots:
            pauses = iter(PAUSES)
            while True:
                await self._wait_for_turn()
                try:
                    reply = await self._send(target, condition, limit, types)
                except TimeoutError:
                    self._check_limits()
                    self._count_failure(why := f"it took over {REQUEST_SECONDS} s to answer", tries=1 + len(PAUSES))
                    raise Unanswered(why) from None
                except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
                    self._count_failure(why := _cause(error))
                else:
                    if reply.status < HTTPStatus.INTERNAL_SERVER_ERROR and reply.status not in (408, 429):
                        self._failures = 0
                        return reply
                    why = f"it answered {reply.status}"
                    self._obey_retry_after(reply)
                    if reply.status == HTTPStatus.INTERNAL_SERVER_ERROR:  # The page's own fault, as a rule.
                        raise Unanswered(why)
                    self._count_failure(why)
                if (pause := next(pauses, None)) is None:
                    raise Unanswered(why)
                await asyncio.sleep(pause)

    async def _wait_for_turn(self) -> None:
        self._check_limits()
        while (pause := min(self._resume_at, self._deadline) - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        self._check_limits()
        self._resume_at = time.monotonic() + self.delay

    def _check_limits(self) -> None:
        if self._ended:
            raise CrawlEnded(self._ended)
        if max(time.monotonic(), self._resume_at) >= self._deadline:
            raise CrawlEnded(f"the crawl needs over {self._seconds:,g} s; raise max_seconds under [[sources]]")
        if self._bytes > MAX_SITE_BYTES:
            raise CrawlEnded(f"the site is larger than {MAX_SITE_BYTES / 1e9:g} GB; pass the address of a part")

    def _count_failure(self, why: str, tries: int = 1) -> None:
        self._failures += tries
        if self._failures >= MOST_FAILURES:
            self._ended = self._ended or f"the site stopped answering ({why}); try again later"

    def _obey_retry_after(self, reply: SiteReply) -> None:
        """Holds back every request, since the site's limit is on the crawl and not on the page."""
        if (seconds := retry_after(reply.headers)) > LONGEST_PAUSE:
            self._ended = f"the site asks for a pause of {seconds:,.0f} s; try again then"
            raise CrawlEnded(self._ended)
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    async def _send(self, target: str, condition: Condition, limit: int, types: tuple[str, ...]) -> SiteReply:
        request = httpx2.Request("GET", f"{self._scope.origin}/{target.removeprefix('/')}", headers=self._headers)
        if condition:
            request.headers[condition[0]] = condition[1]
        body = bytearray()
        async with asyncio.timeout(min(REQUEST_SECONDS, self._deadline - time.monotonic())):
            response = await self._transport.handle_async_request(request)
            async with aclosing(response):
                headers = response.headers
                if self._secrets:
                    headers = httpx2.Headers([(name, self._cleaned(value)) for name, value in headers.raw])
                head = SiteReply(response.status_code, headers)
                if head.status == HTTPStatus.NOT_MODIFIED or (not head.is_file and _is_short(headers)):
                    async for _ in response.aiter_raw():  # Only a finished reply leaves the connection open.
                        pass
                if not head.is_file or (types and head.media_type not in types):
                    return head
                async with aclosing(response.aiter_bytes()) as chunks:
                    async for chunk in chunks:  # httpx unpacks a megabyte at a time.
                        body += chunk
                        self._bytes += len(chunk)
                        if len(body) > limit:
                            break
        given = bytes(body[:limit])
        cleaned = self._cleaned(given)
        self.has_withheld |= cleaned != given
        return SiteReply(head.status, headers, cleaned, len(body) > limit)

    def _cleaned(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, STAND_IN.encode())
        return data


def _is_short(headers: httpx2.Headers) -> bool:
    return bool(re.fullmatch(r"\d{1,5}", headers.get("content-length", "")))


def _cause(error: BaseException) -> str:
    """What went wrong, in words that can't repeat a header."""
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({inner.verify_message}); SSL_CERT_FILE can name your own authority"
        inner = inner.__cause__ or inner.__context__
    if isinstance(error, httpx2.ConnectError):
        return "no connection could be made"
    return f"its reply was broken ({type(error).__name__})"
