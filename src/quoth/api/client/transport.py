"""The one place where a request to an API is sent. Every rule is checked here, for every request."""

import asyncio
import json
import logging
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode, urljoin, urlsplit

import httpx2

from quoth.api.access import OVERRIDES, Access, origin
from quoth.api.client.result import Failure
from quoth.api.client.secrets import Secrets
from quoth.core.deadlines import step_aside
from quoth.core.http import bare_transport
from quoth.sources.api import Operation

MAX_REDIRECTS = 5
MAX_URL = 8000
MAX_AT_ONCE = 6

# The HTTP library's debug log shows a reply's headers, where an API may repeat the credential in a link.
_is_sending = ContextVar("is_sending", default=False)
logging.getLogger("httpcore2.http11").addFilter(lambda _: not _is_sending.get())


@dataclass(frozen=True)
class RawResponse:
    """A response as the API sent it, with no secret masked and no field withheld yet."""

    url: str
    status: int
    headers: Mapping[str, str]
    links: Mapping[Any, Mapping[str, str]]
    body: Any
    is_json: bool


def encoded(query: Any) -> str:
    return urlencode(query, safe=",", quote_via=quote)


def joined(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference).partition("#")[0]
    except ValueError:
        raise Failure("off_route") from None


class ApiTransport:
    """One turn's connection to one API, with what is left of its budgets."""

    def __init__(self, access: Access, secrets: Secrets) -> None:
        self.access, self.secrets = access, secrets
        self.calls = self._bytes = self._waiting = 0
        self._seconds = self._since = 0.0
        self._slots = asyncio.Semaphore(MAX_AT_ONCE)
        self._transport = bare_transport(*origin(access.api.base_url)[:2])

    async def close(self) -> None:
        await self._transport.aclose()

    async def fetch(self, operation: Operation, url: str, headers: Mapping[str, str]) -> RawResponse:
        """Requests `url`, which must be the operation's own. A redirect may lead to any read that the owner allows."""
        await step_aside()
        expected: Operation | None = operation
        for _ in range(MAX_REDIRECTS + 1):
            async with self._slots:
                reply = await self._send(operation.method, url, headers, expected)
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return reply
            url, expected = joined(url, reply.headers["location"]), None
        raise Failure("redirects")

    def _checked(self, method: str, url: str, expected: Operation | None) -> httpx2.URL:
        """The address to send to, if it is allowed. It is checked as parsed, since that is what goes out."""
        if method not in ("GET", "HEAD"):
            raise Failure("write")
        if len(url) > MAX_URL:
            raise Failure("too_long", limit=MAX_URL)
        try:
            target = httpx2.URL(self._with_credential(url))
        except (httpx2.InvalidURL, ValueError):
            raise Failure("off_route") from None
        reached = [each for each in self.access.reached(str(target)) if each.method == method]
        overrides = any(OVERRIDES.fullmatch(name) for name, _ in parse_qsl(target.query.decode()))
        if not reached or (expected and expected not in reached) or overrides:
            raise Failure("off_route")
        if refusal := next(filter(None, map(self.access.refusal, reached)), None):
            raise Failure(refusal)
        return target

    def _with_credential(self, url: str) -> str:
        if not self.secrets.query:
            return url
        pairs = urlsplit(url).query.split("&")
        kept = [pair for pair in pairs if pair and unquote_plus(pair.partition("=")[0]) != self.secrets.query[0][0]]
        return f"{url.partition('?')[0]}?{'&'.join([*kept, encoded(self.secrets.query)])}"

    @contextmanager
    def _clock(self) -> Iterator[float]:
        """Gives the seconds left. The clock runs only while a request is open, and once for parallel ones."""
        if not self._waiting:
            self._since = time.monotonic()
        self._waiting += 1
        try:
            yield self.access.api.max_seconds - self._seconds - (time.monotonic() - self._since)
        finally:
            self._waiting -= 1
            if not self._waiting:
                self._seconds += time.monotonic() - self._since

    async def _send(self, method: str, url: str, headers: Mapping[str, str], expected: Operation | None) -> RawResponse:
        api = self.access.api
        sent = httpx2.Headers(
            {"Accept": "application/json, */*;q=0.5", "User-Agent": "quoth", "Accept-Encoding": "gzip"}
        )
        for more in (headers, self.secrets.headers):
            sent.update(more)
        request = httpx2.Request(method, self._checked(method, url, expected), headers=sent)
        if self.calls >= api.max_calls:
            raise Failure("calls", limit=api.max_calls)
        if self._bytes > api.max_bytes:
            raise Failure("size", limit=f"{api.max_bytes:,}")
        with self._clock() as left:
            if left <= 0:
                raise Failure("time")
            self.calls += 1
            quiet = _is_sending.set(True)
            try:
                async with asyncio.timeout(min(left, api.timeout)):
                    response = await self._transport.handle_async_request(request)
                    async with aclosing(response):
                        content = b"" if response.has_redirect_location else await self._read(response)
            except TimeoutError:
                raise Failure("time") from None
            except httpx2.DecodingError:
                raise Failure("unreadable") from None
            except (httpx2.HTTPError, OSError) as error:
                raise Failure("network", cause=type(error).__name__) from None
            finally:
                _is_sending.reset(quiet)
        return RawResponse(url, response.status_code, response.headers, response.links, *_parsed(content, response))

    async def _read(self, response: httpx2.Response) -> bytes:
        content = bytearray()
        async with aclosing(response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                self._bytes += len(chunk)
                if self._bytes > self.access.api.max_bytes:
                    raise Failure("size", limit=f"{self.access.api.max_bytes:,}")
                content += chunk
        return bytes(content)


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


def _parsed(content: bytes, response: httpx2.Response) -> tuple[Any, bool]:
    if not content.strip():
        return None, True
    try:
        return json.loads(content, parse_float=_finite, parse_constant=_finite), True
    except (ValueError, RecursionError):
        if not response.is_success:
            return None, True
    # A web page where data was expected is a sign-in page or a proxy's, and must not pass for an answer.
    if not any(kind in response.headers.get("content-type", "").lower() for kind in ("json", "html")):
        with suppress(UnicodeDecodeError):
            if b"\0" not in content:
                return content.decode("utf-8-sig"), False
    raise Failure("unreadable")
