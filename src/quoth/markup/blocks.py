"""Where Markdown may be cut: between blocks, list items and table rows."""

import re
from typing import Literal, NamedTuple

from quoth.markup.examples import without_marks

Kind = Literal["prose", "code", "header", "row"]

_FENCE = re.compile(r"[ >]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")
_ITEM = re.compile(r" *(?:[-*+]|\d{1,9}[.)]) ")
_RULE_ROW = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+$")
# Each alternative of these starts with a fixed character, which lets the engine skip the text between.
_LINK = re.compile(r"(?:!\[|\[)((?:[^\[\]\\]|\\.){0,999})\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)")
_MARKUP = re.compile(r"``*([^`\n]*)`+|\\([!-/:-@\[-`{-~])|\*(?:(?=\S)|(?<=\S\*))")
_MARKUP_LINE = re.compile(r"\n(?:[ >]*(?:```|~~~).*|[ |:-]{3,}$| *(?:>[ >]*|[-*+] ))", re.MULTILINE)


class Block(NamedTuple):
    """A span of the text. It starts where its line does, indentation included."""

    kind: Kind
    start: int
    end: int


def blocks(markdown: str) -> list[Block]:
    """Paragraphs, list items, fenced code, and each table's header (with its rule) and rows, at any depth."""
    found: list[Block] = []
    fence, joined, start = "", False, 0
    for line in markdown.split("\n"):
        end = start + len(line)
        last = found[-1].kind if joined else None
        if fence:
            found[-1] = Block("code", found[-1].start, end)
            mark = line.strip(" >")
            fence = "" if mark.startswith(fence) and not mark.strip(fence[0]) else fence
        elif not line.strip():
            joined = False
        elif opening := _FENCE.match(line):
            found.append(Block("code", start, end))
            fence, joined = opening[1], False
        elif last in ("header", "row"):
            found.append(Block("row", start, end))
        elif last == "prose" and not _ITEM.match(line):
            found[-1] = Block("header" if _RULE_ROW.match(line) else "prose", found[-1].start, end)
        else:
            found.append(Block("prose", start, end))
            joined = True
        start = end + 1
    return found


def plain(markdown: str) -> str:
    """The words on one line, without markup or link targets. For matching and for encoders, never for display."""
    text = _MARKUP_LINE.sub("\n", "\n" + without_marks(markdown))
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    return " ".join(_MARKUP.sub(lambda match: match[1] or match[2] or "", text).split())


def link_share(markdown: str) -> float:
    """How much of the visible text is links. Tables of contents come near 1."""
    linked = sum(len(match[1]) for match in _LINK.finditer(without_marks(markdown)))
    return min(1.0, linked / max(1, len(plain(markdown)))) if linked else 0.0
