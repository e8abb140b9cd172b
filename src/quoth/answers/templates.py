"""The answers that need no chat model: fixed words around the docs' own."""

import re
from itertools import islice
from typing import Any

from quoth.answers.excerpt import choose_excerpts, choose_spans
from quoth.core.answer import Answer, Citation, Outcome, Retrieved
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.gate.verdict import Reason, substance
from quoth.markup.html import escape, link, to_html
from quoth.search.features import is_changelog
from quoth.search.index import Index
from quoth.search.searcher import SearchResult
from quoth.understand.turn import Turn

POINTERS = 4
SUGGESTIONS = 3
WORTH_SUGGESTING = 80


def make_answer(outcome: Outcome, text: str, reason: str | None = None, **fields: Any) -> Answer:
    return Answer(outcome, text, to_html(text), reason and str(reason), **fields)


def label(section: Section) -> str:
    return " › ".join(dict.fromkeys(filter(None, (section.title, section.heading)))) or section.page


def standalone(span: str) -> str:
    """A span from inside a list, moved to the margin so that it isn't read as code."""
    indent = len(span) - len(span.lstrip(" "))
    return re.sub(rf"(?m)^ {{1,{indent}}}", "", span) if indent else span


def source(section: Section, quote: str = "") -> Citation:
    return Citation(section.page, section.url, section.title, section.heading, quote, to_html(standalone(quote)))


def quoted(found: SearchResult, index: Index, turn: Turn, strings: Strings, reason: str | None) -> Answer | None:
    """Quotes the best passage. None if it is too long to quote."""
    if not (excerpts := choose_excerpts(found, index)):
        return None
    parts = []
    for excerpt in excerpts:
        section = excerpt.section
        if (lead := strings("answer.quote_from", link=link(label(section), section.url))) not in parts:
            parts.append(lead)
        parts.append(re.sub(r"(?m)^", "> ", standalone("\n".join(excerpt.quotes))))
        if excerpt.size < len(section.text):
            turn.report.notice(strings("answer.excerpt", heading=section.heading or section.title))
    sources = [source(excerpt.section, quote) for excerpt in excerpts for quote in excerpt.quotes]
    return make_answer(Outcome.QUOTED, "\n\n".join([*parts, strings("answer.quote_again")]), reason, sources=sources)


def pointed(found: SearchResult, index: Index, turn: Turn, strings: Strings, reason: str | None) -> Answer:
    parts, sources = [strings("answer.pointed")], []
    for at, hit in enumerate(found.sections[int(turn.escalate) :][:POINTERS]):
        start, end = index.spans[hit.passage, 1:3].tolist()
        spans = choose_spans(hit.section.text, start, end, found.worth, 500 if at else 1500) or ((start, end),)
        quote = hit.section.text[slice(*spans[-1])]
        parts += [link(label(hit.section), hit.section.url), re.sub(r"(?m)^", "> ", standalone(quote))]
        sources.append(source(hit.section, quote))
    return make_answer(Outcome.POINTED, "\n\n".join(parts), reason, sources=sources)


def declined(found: SearchResult, index: Index, turn: Turn, strings: Strings) -> Answer:
    reason, text = Reason.NOT_COVERED, strings("answer.declined_in_scope" if turn.scope else "answer.declined")
    # That no word matches says nothing of what docs in another language cover.
    if not (found.hits or found.query.english):
        reason, text = Reason.OTHER_LANGUAGE, strings("answer.no_words_match")
    suggestions = [strings("answer.suggestion", title=title) for title in nearest_titles(found, index, turn)]
    return make_answer(Outcome.DECLINED, text, reason, suggestions=suggestions)


def nearest_titles(found: SearchResult, index: Index, turn: Turn) -> list[str]:
    """Titles to suggest: pages' before headings, and the first pages in scope when too little is near."""
    sections = [hit.section for hit in found.hits]
    if len({section.title for section in sections}) < SUGGESTIONS:
        inside = turn.searched.pages
        in_scope = (page[0] for number, page in enumerate(index.pages) if inside is None or inside[number])
        for name in islice(in_scope, 2 * SUGGESTIONS):
            sections += map(index.section, index.page_sections(name)[:SUGGESTIONS])
    sections.sort(key=lambda section: is_changelog(section) or substance(section) < WORTH_SUGGESTING)
    names = [*(section.title for section in sections), *(section.heading for section in sections)]
    return list(dict.fromkeys(filter(None, names)))[:SUGGESTIONS]


def said(outcome: Outcome, text: str, reason: str | None = None) -> Answer:
    """An answer of plain words, such as a greeting."""
    return make_answer(outcome, escape(text), reason)


def retrieved(found: SearchResult) -> list[Retrieved]:
    sections = ((hit.section, round(hit.score, 3)) for hit in found.sections)
    return [Retrieved(section.page, section.url, section.title, section.heading, score) for section, score in sections]
