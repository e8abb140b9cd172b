"""A checked text as an answer: its sources, and HTML in which each citation leads to one."""

import re
from collections.abc import Sequence
from html import escape

from quoth.answers.citing import source
from quoth.answers.excerpt import BUDGET
from quoth.answers.written.context import Passage
from quoth.core.answer import Citation
from quoth.markup.html import parser, to_html

# In rendered HTML every "<" opens a tag that the renderer wrote.
_MARK = re.compile(r"<code\b.*?</code>|<a .*?</a>|\[([1-9][0-9]{0,2})\]", re.DOTALL)


def source_of(passage: Passage) -> Citation:
    """The citation that quotes a passage. Rows deep in a table keep their header only if all between is short."""
    section, spans = passage.excerpt.section, passage.excerpt.spans
    start, end = spans[0][0], spans[-1][1]
    return source(section, section.text[start if end - start <= BUDGET else spans[-1][0] : end])


def cited_html(text: str, sources: Sequence[Citation]) -> str:
    def anchor(mark: re.Match[str]) -> str:
        if not mark[1] or int(mark[1]) > len(sources):
            return mark[0]
        url = parser().normalizeLink(sources[int(mark[1]) - 1].url)
        # An API operation with no published reference has no address.
        address = escape(url if parser().validateLink(url) else f"./{url}")
        href = f' href="{address}"' if url else ""
        return f'<a class="quoth-cite" data-source="{mark[1]}"{href}>{mark[0]}</a>'

    return _MARK.sub(anchor, to_html(text))
