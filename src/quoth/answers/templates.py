"""The answers that need no chat model: fixed words around the docs' own."""

import re
from dataclasses import replace
from typing import Any

from quoth.answers.citing import cite, with_match
from quoth.answers.excerpt import Excerpt, choose_closest, choose_excerpts
from quoth.answers.suggestions import nearest_titles
from quoth.core.answer import Answer, Outcome, Retrieved
from quoth.core.section import Section, joined
from quoth.core.strings import Strings
from quoth.gate.verdict import Reason
from quoth.markup.html import docs_html, escape, link, to_html
from quoth.search.index import Index
from quoth.search.searcher import SearchResult
from quoth.understand.turn import Turn


def make_answer(outcome: Outcome, text: str, reason: str | None = None, **fields: Any) -> Answer:
    return Answer(outcome, text, to_html(text), reason and str(reason), **fields)


def label(section: Section) -> str:
    return joined(section.title, section.above, section.heading) or section.page


def _shown(excerpt: Excerpt, strings: Strings) -> str:
    """An excerpt's Markdown, which says so if it breaks off."""
    rest = [f"*{escape(strings('answer.continues'))}*"] if excerpt.breaks_off else []
    return "\n\n".join([excerpt.markdown, *rest])


def _blockquote(markdown: str) -> str:
    return re.sub(r"(?m)^", "> ", markdown)


def quoted(found: SearchResult, index: Index, turn: Turn, strings: Strings, reason: str | None) -> Answer | None:
    """Quotes the best passage. None if it is too long to quote."""
    if not (excerpts := choose_excerpts(found, index)):
        return None
    parts, sources = [], []
    for excerpt in excerpts:
        section, markdown = excerpt.section, _shown(excerpt, strings)
        if (lead := strings("answer.quote_from", link=link(label(section), section.url))) not in parts:
            parts.append(lead)
        parts.append(_blockquote(markdown))
        sources.append(cite(excerpt, markdown))
        if excerpt.size < len(section.text):
            turn.report.notice(
                strings("answer.excerpt", heading=joined(section.above, section.heading) or section.title)
            )
    text = "\n\n".join([*parts, strings("answer.quote_again")])
    return Answer(Outcome.QUOTED, text, docs_html(text), reason and str(reason), sources)


def pointed(found: SearchResult, index: Index, turn: Turn, strings: Strings, reason: str | None) -> Answer:
    """Shows the closest passages. If the reader has turned down the quote, they are the ones that it didn't hold."""
    seen = choose_excerpts(found, index) if turn.escalate else []
    if not (excerpts := choose_closest(_rival_second(found) if reason == Reason.AMBIGUOUS else found, index, seen)):
        return said(Outcome.DECLINED, strings("answer.nothing_else"), Reason.ESCALATED)
    lead = strings("answer.others" if seen else "answer.pointed")
    text, html, sources = [lead], [docs_html(lead)], []
    for at, excerpt in enumerate(excerpts):
        section, markdown = excerpt.section, _shown(excerpt, strings)
        same_page = at and excerpts[at - 1].section.page == section.page
        name = link(
            joined(section.above, section.heading) if same_page and section.heading else label(section), section.url
        )
        sources.append(with_match(cite(excerpt, markdown), excerpt, found.worth, opens=at > 0))
        text += [name, _blockquote(markdown)]
        html += [docs_html(name), f"<blockquote>\n{sources[-1].html}</blockquote>\n"]
    return Answer(Outcome.POINTED, "\n\n".join(text), "".join(html), reason and str(reason), sources)


def _rival_second(found: SearchResult) -> SearchResult:
    """Moves up the best passage of another page, so that both pages are shown in full."""
    top, *others = found.hits
    rival = next((hit for hit in others if hit.topic != top.topic), None)
    if rival is None:
        return found
    return replace(found, hits=[top, replace(rival, share=top.share), *(hit for hit in others if hit is not rival)])


def declined(found: SearchResult, index: Index, turn: Turn, strings: Strings) -> Answer:
    reason, text = Reason.NOT_COVERED, strings("answer.declined_in_scope" if turn.scope else "answer.declined")
    # That no word matches says nothing of what docs in another language cover.
    if not (found.hits or found.query.english):
        reason, text = Reason.OTHER_LANGUAGE, strings("answer.no_words_match")
    suggestions = [
        strings("answer.suggestion", title=title) for title in nearest_titles(found, index, turn.searched.pages)
    ]
    return make_answer(Outcome.DECLINED, text, reason, suggestions=suggestions)


def said(outcome: Outcome, text: str, reason: str | None = None) -> Answer:
    """An answer of plain words, such as a greeting."""
    return make_answer(outcome, escape(text), reason)


def retrieved(found: SearchResult) -> list[Retrieved]:
    sections = ((hit.section, round(hit.score, 3)) for hit in found.sections)
    return [Retrieved(section.page, section.url, section.title, section.heading, score) for section, score in sections]
