"""How Quoth's HTTP clients connect: with one TLS context, and through no proxy to this machine."""

import ipaddress
import ssl
import urllib.request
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
