"""Finding a page's own content among its navigation."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from quoth.sources.files import MAX_DEPTH, TOO_DEEP, Unreadable
from quoth.sources.html.blocks import Blocks
from quoth.sources.html.inline import classes, words
from quoth.sources.outline import Document, Heading, Item
from quoth.sources.unpublished import is_noindex

# Narrowest first. One counts only if the page has just one of it.
_MAIN = (
    ".theme-doc-markdown", ".vp-doc", "article.md-content__inner", "[itemprop=articleBody]", "main article",
    "[role=main] article", "[role=main]", "main", "article", "#main-content", "#page-content", "#yui-main", "div.body",
)  # fmt: skip
_NEVER_TEXT = """
    script, style, noscript, template, svg, canvas, iframe, object, embed, video, audio, select, textarea, input,
    dialog, [aria-hidden=true]:not([role=tabpanel]), .sr-only, .visually-hidden, .linenos, .lineno, .linenodiv,
    .line-numbers-wrapper, .line-numbers-rows, .lnt, .gutter, .viewcode-link, .footnote-backref, .backrefs,
    .copybtn, .md-clipboard, .indexterm:empty, div[class*=language-] > span.lang,
    [data-search-exclude]:not(h1, h2, h3, h4, h5, h6)
"""
_NAVIGATION = """
    nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], button:not([role=tab], p button),
    .navheader, .navfooter, .nav, .navbar, .navigation, .breadcrumb, .breadcrumbs, .related, .sphinxsidebar, .skip-link,
    .toc, #toc, .contents.topic, .toctree-wrapper, .table-of-contents, .list-of-figures, .list-of-tables, .pagination,
    .footer, #footer, #page-header, #sidebar, .prev-next-area, .md-source-file, .md-content__button, .md-feedback,
    .md-tags, .edit-this-page, .theme-edit-this-page, #quickview, .toplang, .bottomlang, #comments_section,
    div.index:has(.indexdiv)
"""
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


def read_html(tree: LexborHTMLParser, link: Callable[[str], str]) -> Document:
    refresh = tree.css_first("meta[http-equiv=refresh i][content*=url i]")
    if not tree.body or refresh:
        return Document([])
    main = next((found[0] for selector in _MAIN if len(found := tree.body.css(selector)) == 1), tree.body)
    _drop(main, f"{_NEVER_TEXT}, {_NAVIGATION}, footer:not(blockquote footer), [hidden]:not([role=tabpanel])")
    if main.tag == "body":
        _drop(main, "body > aside, .sidebar:has(li > a), header:not(:has(h1, h2)), body > header:has(a)")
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
    _drop(body, _NEVER_TEXT + ", nav, .toctree-wrapper")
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
    for listing in root.css("ul:has(> li > a[href^='#'])"):
        links = listing.css("a[href^='#']")
        if len(links) > 1 and "".join(listing.text().split()) == "".join("".join(a.text() for a in links).split()):
            listing.decompose(recursive=False)
    return Blocks(root, link, permalinks, prose).of(root)


def _is_permalink(anchor: LexborNode) -> bool:
    return any(map(_PERMALINK.search, classes(anchor)))


def _drop(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(selector)):
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)
