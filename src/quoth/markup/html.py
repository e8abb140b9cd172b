"""Markdown to HTML that is safe to put in a page, and text to Markdown that stays text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

REMEMBERED = 4096
"""The paragraphs, items and cells of the docs whose HTML is kept between questions."""

_SAFE_ADDRESS = re.compile(r"(?:https?:|mailto:|[^:]*(?:[/?#]|$))", re.IGNORECASE)
_SPECIAL = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")
_LETTERS = re.compile(r"<[^>]*>|&#?\w+;|([^\W_]+)")
_ONE_PARAGRAPH = re.compile(r"[A-Za-z\[][^\n\r]*\S")
_TAG_OR_TEXT = re.compile(r"<[^>]*>|\n+(?=<)|([^<]+)")


@cache
def parser() -> "MarkdownIt":
    """CommonMark with tables. Raw HTML stays text, an image becomes its description, and only web links are links."""
    from markdown_it import MarkdownIt
    from markdown_it.common.utils import escapeHtml

    def image(_renderer: Any, tokens: Sequence["Token"], at: int, *_: Any) -> str:
        return escapeHtml(tokens[at].content)

    def cell(_renderer: Any, tokens: Sequence["Token"], at: int, *_: Any) -> str:
        # Alignment would be an inline style, which a strict Content Security Policy refuses.
        return f"<{tokens[at].tag}>"

    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.validateLink = lambda url: bool(_SAFE_ADDRESS.match(url.strip()))  # type: ignore[method-assign]
    markdown.add_render_rule("image", image)
    markdown.add_render_rule("th_open", cell)
    markdown.add_render_rule("td_open", cell)
    return markdown


def to_html(markdown: str) -> str:
    return str(parser().render(markdown))


def docs_html(markdown: str) -> str:
    """As `to_html`, for the docs' own words. It remembers each paragraph, so it is not for a reader's or an API's."""
    if "]:" in markdown:  # A link's definition changes how other paragraphs read.
        return to_html(markdown)
    if _ONE_PARAGRAPH.fullmatch(markdown):
        return f"<p>{_inline_html(markdown)}</p>\n"
    from markdown_it.token import Token

    tokens = _block_parser().parse(markdown)
    for token in tokens:
        if token.type == "inline":
            token.children = [Token("html_inline", "", 0, content=_inline_html(token.content))]
    return str(parser().renderer.render(tokens, parser().options, {}))


@cache
def _block_parser() -> "MarkdownIt":
    return parser.__wrapped__().disable(["inline", "text_join"])


@lru_cache(maxsize=REMEMBERED)
def _inline_html(markdown: str) -> str:
    return str(parser().renderInline(markdown))


def marked(html: str, words: str) -> str:
    """Rendered HTML with `<mark>` around the first run of text that reads as `words`, which are the docs' Markdown."""
    if not (wanted := words and "".join(_LETTERS.findall(docs_html(words)))):
        return html
    runs = [found for found in _LETTERS.finditer(html) if found[1]]
    letters = [found[1] for found in runs]
    if (at := "".join(letters).find(wanted)) < 0:
        return html
    before = [0, *accumulate(map(len, letters))]

    def place(letter: int) -> int:
        run = bisect_right(before, letter) - 1
        return runs[run].start() + letter - before[run]

    start, end = place(at), place(at + len(wanted) - 1) + 1
    end += len(html[end:]) - len(html[end:].lstrip(".!?)"))
    # Each run of text gets its own mark, so that none crosses another element's edge.
    inside = _TAG_OR_TEXT.sub(lambda run: f"<mark>{run[1]}</mark>" if run[1] else run[0], html[start:end])
    return html[:start] + inside + html[end:]


def escape(text: str) -> str:
    """`text` on one line, with nothing that Markdown would read as inline markup."""
    return escape_inline(" ".join(text.split()))


def escape_inline(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def link(label: str, url: str) -> str:
    """A Markdown link, or the label alone if there is no address."""
    return f"[{escape(label)}]({quote(url, safe='%/:?#@!$&+,;=~')})" if url else escape(label)
