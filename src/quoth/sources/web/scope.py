"""The addresses that a crawl may ask for, and the names of their pages.

An address on the site is held as a target: its path from the origin, with any query, in one spelling.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from quoth.sources.site import HTML, MARKDOWN

LONGEST_TARGET = 2000
_PORTS = {"http": 80, "https": 443}
_INDEX_FILE = re.compile(r"/index\.html$")
_PLAIN_PATH = re.compile(r"/(?:[\w-][\w.-]*+/?)*+", re.ASCII)
_CLIMBS = re.compile(r"[/\\]\.\.(?:[/\\;]|$)")


@dataclass(frozen=True)
class SiteScope:
    """An origin, and the path that a crawl stays under."""

    origin: str
    root: str
    """Starts and ends with a slash."""
    start: str
    published: str
    """The address of `root` for readers. It differs where a copy of the site is crawled."""

    @classmethod
    def of(cls, address: str, base_url: str = "") -> Self:
        """The scope of an address. That of an HTML file is its folder. Raises ValueError for a bad address."""
        origin, path = _split(address)
        start = path if path.lower().endswith(HTML) else path.rstrip("/") + "/"
        root = start[: start.rindex("/") + 1]
        return cls(origin, root, start, base_url.rstrip("/") + "/" if base_url else origin + root)

    def target(self, href: str, base: str = "/") -> str:
        """Where a link on the page `base` leads. Empty if that is another origin, or no address."""
        href = href.strip().partition("#")[0]
        if href and not href.startswith("?"):
            # Menus repeat on every page, so their links are brought to a form that the cache has seen.
            base = "/" if href.startswith("/") else base[: base.partition("?")[0].rindex("/") + 1]
            while href.startswith("../") and href[3:4].isalnum() and ":" not in href and base != "/":
                href, base = href[3:], base[: base.rindex("/", 0, -1) + 1]
        return _target(self, href, base)

    def holds(self, target: str) -> bool:
        return bool(target) and (target.partition("?")[0] + "/").startswith(self.root)

    def name(self, target: str) -> str:
        """The page's name, which is that of its file in the built site."""
        path, mark, query = target.partition("?")
        path = path[len(self.root) :]
        if (plain := unquote(path)).isprintable() and not re.search("[#?\ufffd]", plain):
            path = plain
        if not path or path.endswith("/"):
            path += "index.html"
        return path + ("" if path.lower().endswith((*HTML, *MARKDOWN)) else ".html") + mark + query

    def address(self, target: str) -> str:
        """Where readers find a target that the scope holds."""
        path, mark, query = target.partition("?")
        rest = "/".join(quote(unquote_to_bytes(part), safe="@+,=") for part in path[len(self.root) :].split("/"))
        return (self.published + rest if path.startswith(self.root) else self.published[:-1]) + mark + query


def page_key(target: str) -> str:
    """One spelling for a/ and a/index.html."""
    return _INDEX_FILE.sub("/", target)


def page_stem(target: str) -> str:
    """What a page shares with its Markdown: the same for a/, a, a.html, a.md, a/index.md and a/index.html.md."""
    return re.sub(r"(?:/index)?(?:\.html?)?(?:\.md)?$", "", target, count=1).rstrip("/")


def folders_above(target: str) -> list[str]:
    """The folders that a target lies in, nearest first."""
    path = target.partition("?")[0]
    return [path[: at + 1] for at in reversed(range(len(path))) if path[at] == "/"]


@lru_cache(1 << 15)
def _target(scope: SiteScope, href: str, base: str) -> str:
    try:
        address = urljoin(scope.origin + base, href)
        origin, target = _split(address)
        if origin != scope.origin and address.startswith(scope.published):
            origin, target = _split(scope.origin + scope.root + address.removeprefix(scope.published))
    except ValueError:
        return ""
    return target if origin == scope.origin else ""


def _split(address: str) -> tuple[str, str]:
    """An address's origin and target. Raises ValueError if a server might take its path for another."""
    parts = urlsplit(address)
    if parts.scheme not in _PORTS or not parts.hostname or len(address) > LONGEST_TARGET:
        raise ValueError("no address of a page")
    host = f"[{name}]" if ":" in (name := parts.hostname) else name.encode("idna").decode()
    port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
    path = parts.path
    if not _PLAIN_PATH.fullmatch(path):
        segments = (quote(unquote_to_bytes(part), safe="!$&'()*+,;=:@") for part in re.split("/+", path))
        path = urljoin("http://host/", "./" + "/".join(segments).lstrip("/")).removeprefix("http://host")
    if _CLIMBS.search(unquote(path)):
        raise ValueError("a hidden step up")
    query = quote(parts.query, safe="%!$&'()*+,;=:@/?")
    return f"{parts.scheme}://{host}{port}", path + (f"?{query}" if query else "")
