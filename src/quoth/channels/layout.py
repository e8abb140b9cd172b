"""An answer as chat messages: its text, sources and notices, and its buttons."""

from collections.abc import Sequence
from itertools import islice

from quoth.channels.cutting import Fits, cut, utf16_length
from quoth.channels.messages import LABEL_CHARS, MOST_CHOICES, Button, Outgoing
from quoth.channels.paragraphs import Paragraph, Span, paragraphs_of
from quoth.core.answer import Outcome
from quoth.core.section import joined
from quoth.core.strings import Strings
from quoth.markup.html import link
from quoth.server.service import LoggedAnswer

MOST_MESSAGES = 5
RATED = (Outcome.QUOTED, Outcome.WRITTEN, Outcome.FETCHED, Outcome.POINTED)
THUMBS = ("helpful", "unhelpful")


def line(text: str, *, italic: bool = False) -> Paragraph:
    return Paragraph((Span(text, italic=italic),))


def offered(answer: LoggedAnswer) -> list[str]:
    """What the reader can send by pressing a button."""
    return [each for each in dict.fromkeys([*answer.choices, *answer.suggestions]) if each.strip()]


def parse_button(button: str) -> tuple[str, str]:
    """The turn that a button is under, and its name: a thumb's, or the number of a choice."""
    turn, _, name = button.partition(":")
    return turn, name


def lay_out(answer: LoggedAnswer, strings: Strings, fits: Fits, *, lead: str, takes_feedback: bool) -> list[Outgoing]:
    choices = offered(answer)
    # What buttons can't show in full is also listed, and can be typed.
    overflows = len(choices) > MOST_CHOICES or any(_label(choice) != choice for choice in choices)
    paragraphs = [
        line(lead, italic=True),
        *paragraphs_of(answer.text),
        *_sources(answer),
        *(Paragraph((Span(f"• {choice}"),), is_item=True) for choice in choices if overflows),
        *(line(notice, italic=True) for notice in answer.notices),
    ]
    messages = list(islice(cut(paragraphs, fits), MOST_MESSAGES + 1)) or [[line("…")]]
    if len(messages) > MOST_MESSAGES:
        notices = [line(notice, italic=True) for notice in (strings("chat.cut"), *answer.notices)]
        messages[MOST_MESSAGES - 1 :] = [next(cut(notices, fits))]
    thumbs = THUMBS if takes_feedback and answer.outcome in RATED else ()
    last = Outgoing(
        messages[-1],
        [Button(f"{answer.id}:{at}", _label(choice)) for at, choice in enumerate(choices[:MOST_CHOICES])],
        [Button(f"{answer.id}:{name}", _label(strings(f"chat.{name}"))) for name in thumbs],
    )
    return [*map(Outgoing, messages[:-1]), last]


def _sources(answer: LoggedAnswer) -> Sequence[Paragraph]:
    """What the numbers in a model's text stand for. A quote names its own page."""
    if answer.outcome not in (Outcome.WRITTEN, Outcome.FETCHED):
        return []
    listed = []
    for number, source in enumerate(answer.sources, 1):
        name = link(joined(source.title, source.above, source.heading) or source.page, source.url)
        listed += [Paragraph(each.spans, is_item=True) for each in paragraphs_of(f"\\[{number}\\] {name}")]
    return listed


def _label(text: str) -> str:
    if utf16_length(text) <= LABEL_CHARS:
        return text
    return text.encode("utf-16-le", "replace")[: 2 * (LABEL_CHARS - 1)].decode("utf-16-le", "ignore") + "…"
