"""Finding a page's own content among its navigation.

A tag or a class only suggests where the content is. Each choice is weighed by the prose that it would leave out, which
is the text outside links and controls.
"""

import sys
from collections.abc import Callable, Container

from selectolax.lexbor import LexborNode

TEXT_LEFT_OUT = "Pages with most of their text hidden or outside their main content, and so left out"

# Narrowest first. One counts only if the page has just one of it.
_THEMES = (".theme-doc-markdown", ".vp-doc", "article.md-content__inner", "[itemprop=articleBody]")
_ARTICLES = ("main article", "[role=main] article")
_LANDMARKS = ("[role=main]", "main")
_GUESSES = ("article", "#main-content", "#page-content", "#yui-main", "div.body")

_UNREAD = "script, style, noscript, template, svg, canvas, iframe, object, embed, video, audio, select, textarea, input"
_MARKED = "[data-search-exclude]:not(h1, h2, h3, h4, h5, h6)"
_DECORATION = """
    .sr-only, .visually-hidden, .linenos, .lineno, .linenodiv, .line-numbers-wrapper, .line-numbers-rows, .lnt, .gutter,
    .viewcode-link, .footnote-backref, .backrefs, .copybtn, .md-clipboard, clipboard-copy, .clipboard-copy-txt,
    .indexterm:empty, div[class*=language-] > span.lang, .jp-InputPrompt, .jp-OutputPrompt,
    :is(.nbinput, .nboutput, .cell, .input, .output_area) > div.prompt
"""
# A box's title is hidden from screen readers where the box's own label repeats it.
_UNSPOKEN = "[aria-hidden=true]:not([role=tabpanel], [aria-label] > p)"
_HIDDEN = f"{_UNSPOKEN}, [hidden]:not([role=tabpanel], [hidden=until-found])"
_NEVER_TEXT = f"{_UNREAD}, dialog, {_MARKED}, {_DECORATION}"
NOT_CONTENT = f"{_NEVER_TEXT}, {_UNSPOKEN}, nav, .toctree-wrapper"
"""What to drop from HTML that is content throughout."""

_NAVIGATION = """
    nav:not([role=tablist]), [role=navigation], [role=search], [role=banner], [role=contentinfo],
    footer:not(blockquote footer), button:not([role=tab], p button), .nav:not([role=tablist]),
    .navheader, .navfooter, .navbar, .navigation, .breadcrumb, .breadcrumbs, .related, .sphinxsidebar, .skip-link,
    .toc, #toc, .contents.topic, .toctree-wrapper, .table-of-contents, .list-of-figures, .list-of-tables, .pagination,
    .footer, #footer, #page-header, #sidebar, .prev-next-area, .md-source-file, .md-content__button, .md-feedback,
    .md-tags, .edit-this-page, .theme-edit-this-page, #quickview, .toplang, .bottomlang, #comments_section,
    div.index:has(.indexdiv)
"""
_AROUND_BODY = "body > aside, .sidebar:has(li > a), header:not(:has(h1, h2)), body > header:has(a)"
_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside"})
_NO_PROSE = frozenset({*_UNREAD.split(", "), "dialog", "button", "label"})
_LITTLE = 200
"""Characters of prose that a theme's own words may come to."""
_PER_LINK = 100
"""Characters of prose that a table of contents may have beside each link."""


def main_content(body: LexborNode, notice: Callable[[str, str], None]) -> LexborNode:
    """The element that holds the page's content, cleared of all else. Tells `notice` if most prose is left out."""
    main, lost = _choose(body)
    drop(main, _NEVER_TEXT)
    for node in reversed(main.css(f"{_NAVIGATION}, {_AROUND_BODY}" if main.tag == "body" else _NAVIGATION)):
        if node.mem_id == main.mem_id:
            continue
        size = _prose(node)
        # A layout's wrapper may have a name such as "toc", and a tag that is never closed takes in all that follows.
        if size > _LITTLE and node.css_first("h1, h2") and _prose(main, {node.mem_id}, size) < size:
            continue
        is_menu = node.tag in _FRAME_TAGS or not size or size < _PER_LINK * len(node.css("a[href]"))
        lost += 0 if is_menu else size
        node.decompose(recursive=False)
    for node in reversed(main.css(_HIDDEN)):
        if node.mem_id != main.mem_id:
            lost += _prose(node)
            node.decompose(recursive=False)
    if lost > _LITTLE and (kept := _prose(main, enough=lost)) < lost:
        notice(TEXT_LEFT_OUT, f"{lost / (lost + kept):.0%}")
    return main


def _choose(body: LexborNode) -> tuple[LexborNode, int]:
    """The narrowest element that holds the page's content, and how much prose lies outside it."""
    for selector in (*_THEMES, *_ARTICLES, *_LANDMARKS, *_GUESSES):
        if len(found := body.css(selector)) != 1:
            continue
        node = found[0]
        lost = _prose_outside(node, body)
        holds_most = _prose(node, enough=lost) >= lost
        has_title = node.css_first("h1") is not None
        if selector in _THEMES:
            fits = holds_most or has_title or lost <= _LITTLE
        elif selector in _LANDMARKS:
            fits = holds_most or has_title or (lost <= _LITTLE and bool(node.text().strip()))
        elif has_title:
            fits = holds_most or lost <= _LITTLE
        else:  # It may be a card or a quotation, so it must hold nearly all.
            around = _landmark(node) or body
            beside = _prose_outside(node, around)
            is_under_title = around.tag != "body" and around.css_first("h1") is not None
            fits = not is_under_title and (holds_most or lost <= _LITTLE) and _prose(node, (), 4 * beside) >= 4 * beside
        if fits:
            return node, lost
    return body, 0


def _landmark(node: LexborNode) -> LexborNode | None:
    above = node.parent
    while above and above.is_element_node:
        if above.tag == "main" or above.attributes.get("role") == "main":
            return above
        above = above.parent
    return None


def _prose_outside(node: LexborNode, around: LexborNode) -> int:
    """How much prose surrounds a node, without the site's own frame."""
    skipped = {node.mem_id}
    if not _prose(around, skipped, 0, _NO_PROSE | _FRAME_TAGS):
        return 0
    skipped.update(each.mem_id for each in around.css(f"{_NAVIGATION}, {_HIDDEN}, {_MARKED}, .sr-only, .sidebar"))
    above = node.parent
    while above:  # What holds the content is no frame, whatever its name.
        skipped.discard(above.mem_id)
        above = above.parent
    return _prose(around, skipped, unread=_NO_PROSE | _FRAME_TAGS)


def _prose(
    root: LexborNode, skipped: Container[int] = (), enough: int = sys.maxsize, unread: Container[str] = _NO_PROSE
) -> int:
    """Counts the characters of prose in a node, and stops once they are more than `enough`."""
    size, pending = 0, [root]
    while pending and size <= enough:
        for node in pending.pop().iter(include_text=True):
            tag = node.tag or ""
            if tag == "-text":
                size += len((node.text_content or "").strip())
            elif not (tag in unread or node.mem_id in skipped or (tag == "a" and "href" in node.attributes)):
                pending.append(node)
    return size


def drop(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(selector)):
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)
