"""A PDF's lines and bookmarks, as PDFium finds them."""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from threading import Lock
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from quoth.markup import commonmark as md
from quoth.sources.files import Unreadable
from quoth.sources.pdf.layout import BROKEN, Bookmark, Printed, PrintedLine

MAX_PAGES = 1000
LOCKED = "it is locked with a password; save a copy without one"
DAMAGED = "it is damaged, or is not a PDF; export it again"

_LINE = re.compile(rf"[^\s{BROKEN}][^\r\n{BROKEN}]*{BROKEN}?")
_FIXED_WIDTH = re.compile(rb"mono(?!type)|courier|consol|menlo|monaco|typewriter|code|NimbusMon|tt\d|t1?xtt", re.I)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|bx", re.I)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": None})
_PDFIUM = Lock()
"""PDFium may be used by only one thread at a time, even for different files."""


class _GlyphBox(NamedTuple):
    left: float
    right: float
    bottom: float


def read_printed(data: bytes) -> Printed:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise Unreadable(f"it has more than {MAX_PAGES:,} pages; split it, or leave it out with --exclude")
            lines: list[PrintedLine] = []
            scanned = []
            for number in range(1, len(pdf) + 1):
                with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
                    lines += (found := list(_lines(text, number)))
                    if not found and _is_picture(page):
                        scanned.append(number)
            return Printed(_clean(pdf.get_metadata_value("Title")), len(pdf), lines, list(_bookmarks(pdf)), scanned)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(LOCKED if is_locked else DAMAGED) from error


def _clean(text: str) -> str:
    return " ".join(md.CONTROLS.sub("", text).translate(_LIGATURES).split())


def _lines(page: pdfium.PdfTextPage, number: int) -> Iterator[PrintedLine]:
    # PDFium counts in UTF-16, so a character past its first plane must take two places here too.
    whole = re.sub("[\U00010000-\U0010ffff]", "\\g<0>\0", page.get_text_range(errors="replace"))
    for match in _LINE.finditer(whole):
        if not _clean(match[0]):
            continue
        inked = [(place, sign) for place, sign in enumerate(match[0], match.start()) if sign not in " \0"]
        indexes = [raw.FPDFText_GetCharIndexFromTextIndex(page.raw, place) for place, _ in inked]
        samples = (_type_at(page, indexes[(len(indexes) - 1) * step // 6]) for step in range(7))
        sizes, baselines, bold, code = zip(*samples, strict=True)
        size, boxes = median_low(sizes), list(_boxes(page, indexes))
        signs = [f"{sign} " if whole.startswith((" ", "\0 "), place + 1) else sign for place, sign in inked]
        text = _clean(match[0] if all(code) else _spaced(signs, boxes, size))
        left, right = boxes[0].left, boxes[-1].right
        yield PrintedLine(number, text, left, right, median_low(baselines), size, sum(bold) > 4, all(code))


def _boxes(page: pdfium.PdfTextPage, indexes: Sequence[int]) -> Iterator[_GlyphBox]:
    box, handle = raw.FS_RECTF(), page.raw
    for index in indexes:
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        yield _GlyphBox(box.left, box.right, box.bottom)


def _spaced(signs: Sequence[str], boxes: Sequence[_GlyphBox], size: float) -> str:
    """A line's text, with the spaces that PDFium misses, and "^" before a raised number, or 2³² would read as 232."""
    gaps = [after.left - before.right for before, after in pairwise(boxes)]
    wide = median_low(gaps or [0]) + 0.18 * size
    text = [signs[0]]
    for (before, sign), (low, high), gap in zip(pairwise(signs), pairwise(boxes), gaps, strict=True):
        if before[-1] != " ":
            if gap > wide and (before + sign).isascii():
                text.append(" ")
            elif sign[0] in "0123456789-−" and before.isalnum() and high.bottom - low.bottom > 0.3 * size:
                text.append("^")
        text.append(sign)
    return "".join(text)


def _type_at(page: pdfium.PdfTextPage, index: int) -> tuple[float, float, bool, bool]:
    """A character's size and baseline, and whether it is bold and of fixed width."""
    name, flags, matrix = ctypes.create_string_buffer(128), ctypes.c_int(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetFontInfo(page.raw, index, name, len(name), flags)
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    size = abs(raw.FPDFText_GetFontSize(page.raw, index)) * math.hypot(matrix.c, matrix.d)
    font = name.value.rpartition(b"+")[2].replace(b"Unicode", b"")
    return round(size, 1), y.value, bool(_BOLD.search(font)), bool(flags.value & 1 or _FIXED_WIDTH.search(font))


def _is_picture(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > width * height / 2)


def _bookmarks(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in pdf.get_toc():
        if (target := entry.get_dest()) and (index := target.get_index()) is not None:
            mode, view = target.get_view()
            place = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0}.get(mode, len(view))
            top = view[place] if place < len(view) else None
            yield Bookmark(entry.level + 1, _clean(entry.get_title()), index + 1, top or None)
