"""Printed lines as paragraphs, lists and code."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from quoth.markup import commonmark as md
from quoth.sources.pdf.layout import BROKEN, PrintedLine

_BULLET = re.compile(r"[•◦▪■●○‣∙\uf0a7\uf0b7] ?|[-–*] ")
_NUMBERED = re.compile(r"(\d{1,3}[.)]) ")
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*+){BROKEN} ?(\w*)")
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"
_SENTENCE_END = (".", ":", "!", "?", "。", "：")


class Paragraphs:
    """Joins lines by the spacing and the spelling of the whole file."""

    def __init__(self, lines: Sequence[PrintedLine]) -> None:
        steps = Counter(
            round(_step(a, b), 1) for a, b in pairwise(lines) if b.text[0].islower() and 0.9 < _step(a, b) < 2.6
        )
        self._leading = max(steps, key=steps.__getitem__, default=1.3)
        self._words = Counter(word for line in lines for word in _WORD.findall(line.text.lower()))

    def of(self, lines: Sequence[PrintedLine]) -> Iterator[tuple[int, str]]:
        """Each block, with the page on which it starts."""
        run: list[PrintedLine] = []
        for place, line in enumerate(lines):
            near = lines[max(place - 3, 0) : place + 3]
            if run and not self._goes_on(run, line, near):
                yield run[0].page, self._block(run)
                run = []
            run.append(line)
        if run:
            yield run[0].page, self._block(run)

    def _goes_on(self, run: Sequence[PrintedLine], line: PrintedLine, near: Sequence[PrintedLine]) -> bool:
        last = run[-1]
        step = _step(last, line)
        is_next_column = line.page != last.page or step < -2
        is_apart = not is_next_column and step > self._leading + 0.15
        if last.text.endswith(BROKEN) and not is_apart and not run[0].is_code and last.size == line.size:
            return True
        if all(each.is_code for each in (run[0], last)):
            is_wrapped = len(run) == 1 and line.text[0].islower() and not is_apart and _is_full(last, line, near)
            return line.is_code or (is_wrapped and abs(line.left - last.left) < 1)
        if not is_next_column and abs(step) < 0.6:  # PDFium ends a line at a raised or lowered sign.
            return True
        if is_apart or abs(line.size - last.size) > 1 or _BULLET.match(line.text) or _is_row(last) or _is_row(line):
            return False
        if last.text.endswith(_SENTENCE_END):
            is_indented = line.left > last.left + line.size / 2 and not _marker(last.text)
            if is_next_column or is_indented or line.is_code or _NUMBERED.match(line.text):
                return False
        return _is_full(last, line, near)

    def _block(self, run: Sequence[PrintedLine]) -> str:
        if all(line.is_code for line in run):
            return md.fence(_code(run))
        text = _BROKEN_WORD.sub(self._mend, "".join(map(_with_space, run)).rstrip())
        text = re.sub(f"(?<={_UNSPACED}) (?={_UNSPACED})", "", text)
        if marker := _marker(text):
            sign = marker[1] if marker.re is _NUMBERED else "-"
            return f"{sign} {md.paragraph(md.escape(text[marker.end() :]))}"
        return md.paragraph(md.escape(text))

    def _mend(self, match: re.Match[str]) -> str:
        """A word that a line's end broke. It keeps its hyphen if the file spells it so, or it is part of a name."""
        joined, hyphened = match[1] + match[2], f"{match[1]}-{match[2]}"
        with_one, without = self._words[hyphened.lower()], self._words[joined.lower()]
        if with_one != without:
            return hyphened if with_one > without else joined
        is_name = match.string[match.start() - 1 : match.start()] == "-" or not joined.isalpha()
        return hyphened if is_name or not match[2] or (match[2][0].isupper() and not joined.isupper()) else joined


def _with_space(line: PrintedLine) -> str:
    """A line's text and the space after it, unless it ends within a compound or an address."""
    word = line.text.rpartition(" ")[2]
    is_open = ("://" in word and word.endswith("/")) or (word.endswith("-") and word[-2:-1].isalnum())
    return line.text if is_open else f"{line.text} "


def _marker(text: str) -> re.Match[str] | None:
    return _BULLET.match(text) or _NUMBERED.match(text)


def _step(above: PrintedLine, below: PrintedLine) -> float:
    """How far down the next line is, in sizes of type."""
    return (above.baseline - below.baseline) / max(above.size, below.size, 1)


def _is_full(line: PrintedLine, following: PrintedLine, near: Sequence[PrintedLine]) -> bool:
    """Whether the next word would not have fitted on the line."""
    margin = max(each.right for each in near if each is line or (each.page == line.page and each.left < line.right))
    word = 1 if re.match(_UNSPACED, following.text) else len(following.text.partition(" ")[0])
    is_narrow = margin - line.left < 12 * line.size
    return not is_narrow and line.right + (word + 3) * 1.2 * following.letter_width > margin


def _is_row(line: PrintedLine) -> bool:
    """Whether the words are spread out, as a table's cells are."""
    return line.letter_width > 0.7 * line.size and len(line.text) > 8 and line.text.isascii() and " " in line.text


def _code(run: Sequence[PrintedLine]) -> str:
    margin, width = min(line.left for line in run), min(line.letter_width for line in run)
    rows = []
    for above, line in zip((run[0], *run), run, strict=False):
        gap = "\n" if _step(above, line) > 1.9 else ""
        rows.append(gap + " " * min(round((line.left - margin) / width), 60) + line.text.replace(BROKEN, "-"))
    return "\n".join(rows)
