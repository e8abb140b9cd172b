"""What Quoth's HTTP clients share: one TLS context, no proxy to this machine, and the reading of Retry-After."""

import ipaddress
import ssl
import time
import urllib.request
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache

import httpx2


@cache
def tls() -> ssl.SSLContext:
    """The context that verifies servers. Making one reads every root certificate, so it is shared."""
    return httpx2.create_ssl_context()


def may_be_proxied(host: str) -> bool:
    """Whether the environment's proxy settings apply to a host. They do to all but loopback."""
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost"


def bare_transport(scheme: str, host: str) -> httpx2.AsyncHTTPTransport:
    """A connection pool for one origin. It follows no redirect, keeps no cookie, reads no .netrc and logs no URL."""
    proxied = may_be_proxied(host) and not urllib.request.proxy_bypass(host)
    return httpx2.AsyncHTTPTransport(verify=tls(), proxy=urllib.request.getproxies().get(scheme) if proxied else None)


def retry_after(headers: httpx2.Headers) -> float:
    """The seconds that a reply asks its client to wait. 0 if it names none that can be read."""
    value = headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return 0
