"""Reading one reply, in a child process: its sections, and what it tells of other addresses."""

import codecs
import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from quoth.config.docs import SourceSettings
from quoth.core.section import Page
from quoth.sources.files import Unreadable
from quoth.sources.html.page import parse
from quoth.sources.jobs import WITHHELD, PageJob, SourceContext, notices_of, read_page
from quoth.sources.web.memo import Visit
from quoth.sources.web.scope import SiteScope, page_key
from quoth.sources.web.searched import search_index_of
from quoth.sources.web.served import LINK_ADDRESS, ServedPage

WITHOUT_TEXT = "without text"
SCRIPTED = "drawn only by JavaScript"
REDIRECT = "a redirect"
_SHELL_LETTERS = 80
NOWHERE = Path(os.devnull)
"""The folder of a served page, so that no include can read a file of this machine."""
_BODY = re.compile(rb"</head>\s*<body\b", re.I)


@dataclass(frozen=True)
class Download:
    target: str
    html: bytes
    content_type: str = ""
    wants_links: bool = False
    markdown: bytes = b""
    markdown_target: str = ""


def read_download(scope: SiteScope, source: SourceSettings, download: Download) -> tuple[Visit, Page] | str:
    """What a reply gave, or why it can't be read."""
    html, name = _declared(download.html, download.content_type), scope.name(download.target)
    body = None if download.wants_links else _BODY.search(html)
    try:
        tree = parse(html[: body.start()] if body else html)
    except Unreadable as why:
        return str(why)
    base, address = _attribute(tree, "base[href]", "href"), page_key(scope.address(download.target))
    link_base = address
    with suppress(ValueError):
        link_base = urljoin(address, base) if scope.target(base, download.target) else address
    site = ServedPage(
        root=NOWHERE,
        home=NOWHERE,
        base=scope.published,
        address=address,
        link_base=link_base,
        markdown=download.markdown,
        markdown_address=scope.address(download.markdown_target),
    )
    context = SourceContext(site, NOWHERE, source.lang, source.version, "", source.keep_noindex)
    page = read_page(context, PageJob(source.name_prefix + name, name), html)
    if isinstance(page, str):
        return page
    visit = _pointers(tree, scope, scope.target(base, download.target) or download.target)
    if download.wants_links:
        is_followed = source.keep_noindex or not re.search(r"\b(?:nofollow|^none)\b", _robots(tree), re.I)
        visit = replace(visit, links=_links(tree, scope, base, download.target) if is_followed else ())
    text = LINK_ADDRESS.sub("]", "\n".join(f"{each.title}\n{each.heading}\n{each.text}" for each in page.sections))
    is_shell = len(text) < 2 * _SHELL_LETTERS and not download.markdown and _is_shell(parse(html))
    notices = notices_of(page)
    why_not = dict(notices).get(WITHHELD) or (REDIRECT if visit.leads_to else SCRIPTED if is_shell else WITHOUT_TEXT)
    visit = replace(
        visit,
        why="" if page.sections else why_not,
        stamp=_digest(ascii(page.sections)) if page.sections else "",
        text=_digest(text),
        words=_digest(" ".join(sorted(set(re.findall(r"[^\W\d]+", text))))) if download.wants_links else "",
        search_index=search_index_of(html, scope, download.target),
        is_shell=is_shell,
        notices=tuple(notice for notice in notices if notice[0] != WITHHELD),
    )
    return visit, replace(page, stamp=visit.stamp)


def _declared(html: bytes, content_type: str) -> bytes:
    """The page with a byte order mark, if its header names an encoding, which outranks the page's own word."""
    named = re.search(r"charset=[\"']?([\w.:-]+)", content_type, re.I)
    if not named or html.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return html
    try:
        encoding = codecs.lookup(named[1]).name
        return html.decode("cp1252" if encoding in ("iso8859-1", "ascii") else encoding, "replace").encode("utf-8-sig")
    except (LookupError, ValueError):
        return html


def _attribute(tree: LexborHTMLParser, selector: str, name: str) -> str:
    return (node.attributes.get(name) or "") if (node := tree.css_first(selector)) else ""


def _robots(tree: LexborHTMLParser) -> str:
    return _attribute(tree, "meta[name=robots i]", "content")


def _pointers(tree: LexborHTMLParser, scope: SiteScope, base: str) -> Visit:
    """The addresses that the page's head names."""

    def inside(href: str) -> str:
        return target if href and scope.holds(target := scope.target(href, base)) else ""

    refresh = re.search(r"url\s*=\s*['\"]?([^'\"]+)", _attribute(tree, "meta[http-equiv=refresh i]", "content"), re.I)
    return Visit(
        leads_to=inside(refresh[1]) if refresh else "",
        canonical=inside(_attribute(tree, "link[rel~=canonical i]", "href")),
        alternate=inside(_attribute(tree, "link[rel~=alternate i][type^='text/markdown' i]", "href")),
    )


def _links(tree: LexborHTMLParser, scope: SiteScope, base: str, target: str) -> tuple[str, ...]:
    base = scope.target(base, target) or target
    anchors = tree.css("a[href]:not([rel~=nofollow i], [download]), area[href]")
    hrefs = {(node.attributes["href"] or "").partition("#")[0] for node in anchors}
    hrefs |= {node.attributes["src"] or "" for node in tree.css("frame[src], iframe[src]")}
    return tuple(sorted(filter(scope.holds, {scope.target(href, base) for href in hrefs if href})))


def _is_shell(tree: LexborHTMLParser) -> bool:
    if not tree.body or not tree.css_first("script") or tree.css_first("h1, h2, p:not(noscript p)"):
        return False
    tree.strip_tags(["script", "noscript", "style", "template"])
    return len("".join(tree.body.text().split())) < _SHELL_LETTERS


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
