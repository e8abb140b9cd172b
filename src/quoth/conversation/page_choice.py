"""Two pages match about as well: the reader picks one, and its best section is quoted."""

from dataclasses import replace

from quoth.answers import templates
from quoth.core.answer import Answer
from quoth.core.pending import PageChoice, Pending
from quoth.core.strings import Strings
from quoth.gate.signals import page_shares
from quoth.gate.verdict import Reason
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.turn import Turn


def offer_pages(found: SearchResult, strings: Strings) -> Pending | None:
    """Asks for a choice between the best page and its best rival, each named by its best section."""
    shares = page_shares(found.hits)
    leader, *rivals = shares
    if not rivals:
        return None
    pages = [leader, max(rivals, key=shares.__getitem__)]
    sections = [next(hit.section for hit in found.hits if hit.section.page == page) for page in pages]
    choices = [templates.label(section) for section in sections]
    if choices[0].lower() == choices[1].lower():
        choices = [f"{choice} ({page})" for choice, page in zip(choices, pages, strict=True)]
    urls = [section.url for section in sections]
    offered = PageChoice(question=found.query.text, context=found.query.context, pages=pages, urls=urls)
    return Pending(offered, strings("reply.which_page"), choices, found.query.text)


def answer_pages(turn: Turn, offered: PageChoice, choice: int | None, searcher: Searcher, strings: Strings) -> Answer:
    """Quotes the chosen page, from the section that was offered. With no choice, points at both pages."""
    picked = offered.pages if choice is None else [offered.pages[choice]]
    pages = searcher.index.pages_in([f"./{page}" for page in picked])
    found = searcher.search(offered.question, offered.context, pages)
    if not found.hits:
        return templates.declined(found, searcher.index, turn, strings)
    found = replace(found, hits=sorted(found.hits, key=lambda hit: hit.section.url not in offered.urls))
    quote = None if choice is None else templates.quoted(found, searcher.index, turn, strings, "chosen")
    answer = quote or templates.pointed(
        found, searcher.index, turn, strings, Reason.AMBIGUOUS if choice is None else "too_long_to_quote"
    )
    return replace(answer, retrieved=templates.retrieved(found))
