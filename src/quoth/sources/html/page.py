"""An HTML page as a document."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from quoth.sources.files import MAX_DEPTH, TOO_DEEP, Unreadable
from quoth.sources.html.blocks import Blocks
from quoth.sources.html.content import NOT_CONTENT, drop, main_content
from quoth.sources.html.inline import classes, words
from quoth.sources.outline import Document, Heading, Item
from quoth.sources.unpublished import is_noindex

_PERMALINK = re.compile(r"headerlink|permalink|hash-link|header-anchor|anchor-?link|anchorjs|^anchor$|id_link")
_NESTING = re.compile(
    rb"<(/?)(?:div|span|section|blockquote|ul|ol|dl|table|b|i|em|strong|font|center|article|details|[a-z]++-\w++)\b",
    re.I,
)


def parse(data: bytes) -> LexborHTMLParser:
    _refuse_deep(data)
    return LexborHTMLParser(data, encoding=True)


def _refuse_deep(data: bytes) -> None:
    """Refuses deep nesting, on which the parser takes quadratic time. Unclosed tags count, hence the margin."""
    depth = 0
    for closing in _NESTING.findall(data):
        depth = max(depth - 1, 0) if closing else depth + 1
        if depth > 50 * MAX_DEPTH:
            raise Unreadable(TOO_DEEP)


def canonical(tree: LexborHTMLParser) -> str:
    node = tree.css_first("link[rel=canonical]")
    address = (node.attributes.get("href") or "") if node else ""
    return address if re.fullmatch(r"https?://[\w.:-]+/\S*", address) else ""


def has_noindex(tree: LexborHTMLParser) -> bool:
    return any(is_noindex(tag.attributes.get("content") or "") for tag in tree.css("meta[name=robots i]"))


def read_html(
    tree: LexborHTMLParser, link: Callable[[str], str], notice: Callable[[str, str], None] = lambda _kind, _detail: None
) -> Document:
    refresh = tree.css_first("meta[http-equiv=refresh i][content*=url i]")
    if not tree.body or refresh:
        return Document([])
    main = main_content(tree.body, notice)
    items = _items(main, link)
    first = next((item for item in items if isinstance(item, Heading)), None)
    named = tree.css_first("head > title")
    name = words(named) if named else ""
    title = first.text if first and (first.level == 1 or first is items[0] or first.text in name) else name
    lang = (tree.root.attributes.get("lang") or "") if tree.root else ""
    return Document(items, title, lang.strip())


def read_fragment(html: str, link: Callable[[str], str], prose: Callable[[str], str] | None = None) -> list[Item]:
    """Reads HTML that is content throughout. `prose` converts its text, where that is Markdown."""
    _refuse_deep(html.encode())
    body = LexborHTMLParser("<body>" + html).body
    if not body:
        return []
    drop(body, NOT_CONTENT)
    return _items(body, link, prose)


def _items(root: LexborNode, link: Callable[[str], str], prose: Callable[[str], str] | None = None) -> list[Item]:
    permalinks = {}
    for anchor in root.css("a[href^='#']"):
        text = words(anchor)
        if anchor.parent and not any(c.isalnum() for c in text) and (len(text) < 2 or _is_permalink(anchor)):
            if not anchor.id and not anchor.attributes.get("name"):
                permalinks[anchor.parent.mem_id] = (anchor.attributes["href"] or "")[1:]
                anchor.decompose(recursive=False)
            else:
                anchor.inner_html = ""
    for listing in root.css("ul:not([role=tablist]):has(> li > a[href^='#'])"):
        links = listing.css("a[href^='#']")
        if len(links) > 1 and "".join(listing.text().split()) == "".join("".join(a.text() for a in links).split()):
            listing.decompose(recursive=False)
    return Blocks(root, link, permalinks, prose).of(root)


def _is_permalink(anchor: LexborNode) -> bool:
    return any(map(_PERMALINK.search, classes(anchor)))
