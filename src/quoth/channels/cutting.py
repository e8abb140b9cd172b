"""Shares out an answer's paragraphs among messages that a platform takes."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

from quoth.channels.paragraphs import Paragraph

LONGEST = 4000
"""No platform takes more in a message, so longer text need not be measured."""

Fits = Callable[[Sequence[Paragraph]], bool]
"""Whether the paragraphs, as the platform gets them, are within its limits for one message."""


def utf16_length(text: str) -> int:
    """The length by the strictest count that a platform may use, in which an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def cut(paragraphs: Iterable[Paragraph], fits: Fits) -> Iterator[list[Paragraph]]:
    """The paragraphs of each message. One is split only if no message could hold it whole."""
    message: list[Paragraph] = []
    for paragraph in paragraphs:
        for piece in _pieces(paragraph, fits):
            if message and not fits([*message, piece]):
                yield message
                message = []
            message.append(piece)
    if message:
        yield message


def _pieces(paragraph: Paragraph, fits: Fits) -> Iterator[Paragraph]:
    while paragraph.text.strip():
        if len(paragraph.text) <= LONGEST and fits([paragraph]):
            yield paragraph
            return
        end, rest = _break(paragraph, fits)
        if (piece := paragraph.part(0, end)).text.strip():
            yield piece
        paragraph = paragraph.part(rest, len(paragraph.text))


def _break(paragraph: Paragraph, fits: Fits) -> tuple[int, int]:
    """Where a first piece ends and the rest starts: at the last line that fits, or else sentence, word or letter."""
    text = paragraph.text[:LONGEST]
    most = max(1, bisect_left(range(1, len(text) + 1), True, key=lambda end: not fits([paragraph.part(0, end)])))
    for mark in ("\n", ". ", " "):
        end = text.rfind(mark, 0, most + 1) + len(mark) - 1
        if end > (0 if mark == "\n" else most // 2) and fits([paragraph.part(0, end)]):
            return end, end + 1
    return most, most
