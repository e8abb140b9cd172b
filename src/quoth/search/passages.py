"""Cuts sections into passages: the windows that search scores."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from quoth.core.section import Section
from quoth.language.sentences import sentence_spans
from quoth.markup.blocks import Block, blocks, plain
from quoth.markup.examples import is_mark, mark_spans, without_marks

PASSAGE_CHARS = 900
LONG_PARAGRAPH = 600
HEADER_CHARS = 200


def units(text: str) -> Iterator[Block]:
    """The smallest pieces that a quote is made of: blocks, with long paragraphs cut into sentences.

    The mark of a missing example is one with the prose that leads to it, so that no quote ends between them.
    """
    held = None
    for unit in _sentences_and_blocks(text):
        if held and held.kind == "prose" and is_mark(text[unit.start : unit.end]):
            held = held._replace(end=unit.end)
            continue
        if held:
            yield held
        held = unit
    if held:
        yield held


def _sentences_and_blocks(text: str) -> Iterator[Block]:
    for block in blocks(text):
        if block.kind == "prose" and block.end - block.start > LONG_PARAGRAPH:
            for start, end in sentence_spans(text[block.start : block.end]):
                yield Block("prose", block.start + start, block.start + end)
        else:
            yield block


def _pieces(text: str) -> Iterator[tuple[int, int, Block | None]]:
    """Spans no longer than a passage, each with the header of the table that it is a row of."""
    header = None
    for unit in units(text):
        header = unit if unit.kind == "header" else header
        start = unit.start
        while start < unit.end:
            end = min(unit.end, start + PASSAGE_CHARS)
            if end < unit.end and (space := text.rfind(" ", start + PASSAGE_CHARS // 2, end)) > 0:
                end = space
            yield start, end, header if unit.kind == "row" else None
            start = end


def cut(text: str) -> Iterator[tuple[int, int, int, int]]:
    """Windows of about even size: start and end, then those of the table header that a window lacks, or 0 and 0.

    Marks of missing examples take no room, so the windows hold the same words with them as without.
    """
    spans = mark_spans(text)
    removed = [0, *accumulate(end - start for start, end in spans)]
    places = [start - before for (start, _), before in zip(spans, removed, strict=False)]

    def widened(start: int, end: int) -> tuple[int, int]:
        return start + removed[bisect_left(places, start)], end + removed[bisect_right(places, end)]

    for start, end, header_start, header_end in _windows(without_marks(text)):
        yield (*widened(start, end), *(widened(header_start, header_end) if header_end else (0, 0)))


def _windows(text: str) -> Iterator[tuple[int, int, int, int]]:
    target = len(text) / -(-len(text) // PASSAGE_CHARS) if text else 0
    window: tuple[int, int, int, int] | None = None
    for start, end, header in _pieces(text):
        if window and window[1] - window[0] < target and end - window[0] <= PASSAGE_CHARS * 1.2:
            window = (window[0], end, window[2], window[3])
            continue
        if window:
            yield window
        window = (start, end, *((header.start, header.end) if header else (0, 0)))
    if window:
        yield window


def body(section: Section, start: int, end: int, header_start: int, header_end: int) -> str:
    header_end = min(header_end, header_start + 25 * HEADER_CHARS)  # It is read again for each passage of its table.
    header = plain(section.text[header_start:header_end])[:HEADER_CHARS] if header_end else ""
    return f"{header} {plain(section.text[start:end])}".strip()


def with_path(section: Section, text: str) -> str:
    """What an encoder reads: a passage means little without the headings above it."""
    return f"{' > '.join(section.path)}: {text}"
