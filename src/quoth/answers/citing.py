"""An excerpt as a source of an answer, with the words that match marked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from quoth.answers.cutting import ITEM, terms_of, units_of, widened
from quoth.answers.excerpt import Excerpt, standalone
from quoth.core.answer import Citation
from quoth.core.section import Section
from quoth.language.sentences import sentences
from quoth.markup.html import docs_html, marked, to_html
from quoth.search.features import coverage

CONTEXT_CHARS = 1200
"""About how much more an excerpt opens to."""
CODE_WEIGHT = 0.5
"""A sentence says more than a line of code with the same words."""


def source(section: Section, quote: str = "") -> Citation:
    return _citation(section, quote, to_html(standalone(quote)))


def cite(excerpt: Excerpt, markdown: str) -> Citation:
    """The source of an excerpt that is shown as `markdown`."""
    return _citation(excerpt.section, excerpt.quote, docs_html(markdown))


def _citation(section: Section, quote: str, html: str) -> Citation:
    return Citation(section.page, section.url, section.title, section.heading, quote, html, above=section.above)


def with_match(citation: Citation, excerpt: Excerpt, worth: Mapping[str, float], *, opens: bool) -> Citation:
    """The source with its best match marked and, if it `opens`, with the fuller passage."""
    match, context = best_match(excerpt, worth), ""
    if opens and not excerpt.inside_code:
        wider = Excerpt(excerpt.section, widened(excerpt.section.text, excerpt.spans[-1], CONTEXT_CHARS))
        context = marked(docs_html(wider.markdown), match) if wider.size > excerpt.size else ""
    return replace(citation, html=marked(citation.html, match), match=match, context_html=context)


def best_match(excerpt: Excerpt, worth: Mapping[str, float]) -> str:
    """The sentence, row or line of code that holds most of the question. Empty if none holds any."""
    scored = [(weight * coverage(worth, terms_of(words)), words) for weight, words in _statements(excerpt)]
    score, words = max(scored, key=lambda pair: pair[0], default=(0.0, ""))
    return words if score else ""


def _statements(excerpt: Excerpt) -> Iterator[tuple[float, str]]:
    start, end = excerpt.spans[-1]
    for unit in units_of(excerpt.section.text):
        text = excerpt.section.text[max(start, unit.start) : min(end, unit.end)]
        if not text or unit.kind == "header":
            continue
        if unit.kind == "code":
            yield from ((CODE_WEIGHT, line.strip()) for line in text.split("\n"))
        elif unit.kind == "row":
            yield 1.0, text.strip()
        else:
            marker = ITEM.match(text)
            yield from ((1.0, sentence) for sentence in sentences(text[marker.end() if marker else 0 :]))
