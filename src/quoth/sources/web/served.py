"""A page as a server gives it: read like the file of a built site, or from the Markdown that is published with it."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urljoin

from quoth.sources.files import Unreadable
from quoth.sources.generators import BuiltHtml
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import Dialect
from quoth.sources.markdown.mdx import Mdx
from quoth.sources.outline import Document, Heading, Item
from quoth.sources.page_reader import PageReader
from quoth.sources.web.scope import page_key, page_stem

LEAST_SHARE = 0.9
"""Of a page's words, that its Markdown must have. A source with includes or macros has fewer."""
HTML_INSTEAD = "Read from HTML, since the published Markdown lacks some of the text"
LINK_ADDRESS = re.compile(r"\]\([^()\s]*\)")
_COMPONENT = re.compile(rb"^\s*</[A-Z]\w*>", re.M)


@dataclass(frozen=True, kw_only=True)
class ServedPage(BuiltHtml):
    """The site as one page sees it. Its links lead where they do in a browser."""

    has_drafts = False
    address: str
    link_base: str
    markdown: bytes = field(default=b"", repr=False)
    markdown_address: str = ""

    def url(self, path: str) -> str:
        return self.address

    def linked(self, source: str, target: str) -> str:
        return page_key(urljoin(self.link_base, quote(target, safe="/@+,=")))

    def read(self, page: PageReader) -> Document:
        published = super().read(page)
        if not self.markdown:
            return published
        site = replace(_ServedMarkdown(**vars(self)), link_base=self.markdown_address)
        reader = PageReader(site, page.project, page.path, self.markdown, keep_noindex=True)
        try:
            written = read_markdown(Mdx(reader) if _COMPONENT.search(self.markdown) else Dialect(reader))
        except Unreadable as why:
            page.notice(HTML_INSTEAD, str(why))
            return published
        items, wanted = list(_with_anchors(written.items, published.items)), _words(published.items)
        if len(wanted & _words(items)) < LEAST_SHARE * len(wanted):
            page.notice(HTML_INSTEAD, self.markdown_address)
            return published
        return replace(published, items=items, title=published.title if published.items else written.title)


class _ServedMarkdown(ServedPage):
    """Its links to other Markdown files lead to their pages, which are taken to be spelled as this one is."""

    def linked(self, source: str, target: str) -> str:
        return self._page(super().linked(source, target))

    def rooted(self, path: str) -> str:
        return self._page(super().rooted(path))

    def _page(self, address: str) -> str:
        if not address.endswith(".md") or self.address.endswith(".md"):
            return address
        if address.endswith((".html.md", "/index.md")):
            return page_key(address.removesuffix("index.md").removesuffix(".md"))
        return page_stem(address) + next((end for end in ("/", ".html") if self.address.endswith(end)), "")


def _with_anchors(written: Sequence[Item], published: Sequence[Item]) -> Iterator[Item]:
    """The Markdown's items under the published page's headings. A heading that the page lacks has no anchor."""
    headings: defaultdict[str, deque[Heading]] = defaultdict(deque)
    for item in published:
        if isinstance(item, Heading):
            headings[_letters(item.text)].append(item)
    if published and isinstance(top := published[0], Heading):
        first = next((at for at, item in enumerate(written) if isinstance(item, Heading)), None)
        if (
            first is not None
            and isinstance(own := written[first], Heading)
            and _letters(own.text) == _letters(top.text)
        ):
            written = written[first:]  # What stands above the title is a word to programs.
        else:
            written = [top, *written]
    for item in written:
        if not isinstance(item, Heading):
            yield item
        elif same := headings[_letters(item.text)]:
            yield same.popleft()
        else:
            yield replace(item, anchor="")


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _words(items: Sequence[Item]) -> set[str]:
    text = " ".join(item if isinstance(item, str) else getattr(item, "text", "") for item in items)
    return set(re.findall(r"[^\W_]+", LINK_ADDRESS.sub(" ", text).casefold()))
