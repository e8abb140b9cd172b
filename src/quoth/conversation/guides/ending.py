"""How a guide ends: a summary in the reader's words, which may also fill a search, an API call or a link."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from urllib.parse import quote

from quoth.conversation.guides.runner import Run
from quoth.conversation.guides.schema import SLOT, SUMMARY, Ending
from quoth.conversation.services import Services
from quoth.core.answer import Answer, Outcome, Status
from quoth.core.request import QUESTION_CHARS
from quoth.core.strings import Strings
from quoth.markup.html import escape, link, to_html
from quoth.understand.screen import redact
from quoth.understand.turn import Turn

LINK_CHARS = 7000
"""Most servers refuse a request line of over 8 KB."""
DONE = "guide_done"


async def finish(turn: Turn, run: Run, ending: Ending, lead: str, services: Services, strings: Strings) -> Answer:
    summary = [(label if label[-1] in "?:.？" else f"{label}:", words) for label, words in run.summary()]
    values = {**run.values, SUMMARY: "\n".join(f"{label} {words}" for label, words in summary)}
    before = [escape(lead), escape(strings("guide.summary")) if summary else ""]
    before += [f"**{escape(label)}** {escape(words)}" for label, words in summary]
    before.append(_paragraph(_fill(ending.say, values)))
    after = []
    if ending.link:
        address, whole = _address(ending.link, values)
        after.append(link(ending.link_text or strings("guide.link"), address))
        if not whole:
            turn.report.notice(strings("guide.link_cut"))

    def report(status: Status) -> None:
        turn.report.status(status.step, status.text, status.passages and _framed(status.passages, before, after))

    acting = replace(turn, report=replace(turn.report, on_status=report))
    result = await _act(acting, ending, values, services, strings)
    if not (result or after or any(before)):
        before = [escape(strings("guide.no_answers"))]
    return around(result or Answer(Outcome.GREETED, "", "", DONE), before, after)


def _framed(passages: Answer, before: list[str], after: list[str]) -> Answer:
    """The passages that are shown while a model writes, as the guide would end with them."""
    return around(replace(passages, retrieved=[]), before, after)


def around(answer: Answer, before: list[str], after: list[str]) -> Answer:
    """Paragraphs of Markdown on either side of an answer, whose own HTML is kept: it may hold citations."""
    above, below = ("\n\n".join(filter(None, parts)) for parts in (before, after))
    text = "\n\n".join(filter(None, [above, answer.text, below]))
    return replace(answer, text=text, html=f"{to_html(above)}{answer.html}{to_html(below)}")


async def _act(
    turn: Turn, ending: Ending, values: Mapping[str, str], services: Services, strings: Strings
) -> Answer | None:
    if ending.operation:
        known = {name: text for name, text in ending.arguments.items() if set(SLOT.findall(text)) <= set(values)}
        return await services.call(turn, ending.operation, {name: _fill(text, values) for name, text in known.items()})
    # Two harmless answers can make a credential when they are joined.
    if question := redact(_fill(ending.search, values)).strip():
        if len(question) > QUESTION_CHARS:
            turn.report.notice(strings("guide.search_cut", limit=QUESTION_CHARS))
        found = await services.search(replace(turn, question=question[:QUESTION_CHARS], history=(), selection=""))
        # `retrieved` marks the message as a question to the docs, which a server logs. This one is a private reply.
        return replace(found, retrieved=[])
    return None


def _fill(template: str, values: Mapping[str, str], encode: Callable[[str], str] = str) -> str:
    return SLOT.sub(lambda slot: encode(values.get(slot[1], "")), template)


def _paragraph(text: str) -> str:
    """The text as a Markdown paragraph. A reader's words may open it, and must not make it a heading."""
    return f"\\{escape(text)}" if text.lstrip().startswith("#") else escape(text)


def _address(template: str, values: Mapping[str, str]) -> tuple[str, bool]:
    """The link, and whether every answer is in it whole."""
    longest = room = max(map(len, values.values()))
    while True:
        address = _fill(template, {name: text[:room] for name, text in values.items()}, lambda v: quote(v, safe=""))
        if len(address) <= LINK_CHARS or not room:
            return address, room == longest
        room = room * 9 // 10
