"""Markdown as a flat list of styled paragraphs, which is as much as a chat can show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode

from quoth.markup.html import parser

ADDRESS_CHARS = 500
INDENT = "    "


@dataclass(frozen=True)
class Span:
    """Text in one style. It is literal: nothing in it is markup."""

    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    url: str = ""


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, heading, list item, table row or block of code."""

    spans: tuple[Span, ...]
    quoted: bool = False
    language: str | None = None
    """Set, though maybe empty, for a block of code."""
    is_item: bool = False

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    def part(self, start: int, end: int) -> "Paragraph":
        """The characters from `start` to `end`, in their styles."""
        spans, at = [], 0
        for span in self.spans:
            if at >= end:
                break
            if text := span.text[max(0, start - at) : end - at]:
                spans.append(span if text == span.text else replace(span, text=text))
            at += len(span.text)
        return replace(self, spans=tuple(spans))

    def gap_before(self, following: "Paragraph") -> str:
        return "\n" if self.is_item and following.is_item else "\n\n"


def paragraphs_of(markdown: str) -> list[Paragraph]:
    found = _blocks(SyntaxTreeNode(parser().parse(markdown)).children, 0)
    return [paragraph for paragraph in found if paragraph.text.strip()]


def _blocks(nodes: Iterable[SyntaxTreeNode], depth: int) -> Iterator[Paragraph]:
    for node in nodes:
        if node.type in ("paragraph", "heading"):
            yield Paragraph(_merged(_spans(node, Span("", bold=node.type == "heading"))))
        elif node.type in ("fence", "code_block"):
            yield Paragraph((Span(node.content.strip("\n")),), language=node.info.strip().partition(" ")[0])
        elif node.type == "blockquote":
            yield from (replace(inner, quoted=True) for inner in _blocks(node.children, depth))
        elif node.type in ("bullet_list", "ordered_list"):
            yield from _items(node, depth)
        elif node.type == "table":
            yield from _rows(node)


def _items(listing: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    for number, item in enumerate(listing.children, int(listing.attrs.get("start", 1))):
        marker = Span(INDENT * depth + (f"{number}. " if listing.type == "ordered_list" else "• "))
        inner = list(_blocks(item.children, depth + 1))
        if inner and inner[0].language is None and not inner[0].is_item:
            yield replace(inner[0], spans=_merged([marker, *inner[0].spans]), is_item=True)
            yield from inner[1:]
        else:
            yield from (Paragraph((marker,), is_item=True), *inner)


def _rows(table: SyntaxTreeNode) -> Iterator[Paragraph]:
    """Each row as an item that names its columns. It reads on a phone, and also where a cut parts it from the rest."""
    header, *rows = (row.children for part in table.children for row in part.children)
    names = [_merged(_spans(cell, Span("", bold=True))) for cell in header]
    for row in rows or [header]:
        spans: list[Span] = []
        for name, cell in zip(names, row, strict=True):
            if value := _merged(_spans(cell, Span(""))):
                spans += [Span(" · " if spans else "• "), *([*name, Span(": ")] if name and rows else []), *value]
        yield Paragraph(_merged(spans), is_item=True)


def _spans(parent: SyntaxTreeNode, style: Span) -> Iterator[Span]:
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield replace(style, text=" " if node.type == "softbreak" else "\n")
        elif node.type == "link":
            yield from _spans(node, replace(style, url=_web_address(str(node.attrs["href"]))))
        elif node.children:
            bold, italic, strike = (node.type == kind for kind in ("strong", "em", "s"))
            inner = replace(
                style, bold=style.bold or bold, italic=style.italic or italic, strike=style.strike or strike
            )
            yield from _spans(node, inner)
        elif not node.is_nested:
            yield replace(style, text=node.content, code=node.type == "code_inline")


def _web_address(url: str) -> str:
    """The address, if a chat can open it. A relative one leads nowhere from there."""
    return url if url.lower().startswith(("http://", "https://")) and len(url) <= ADDRESS_CHARS else ""


def _merged(spans: Sequence[Span] | Iterator[Span]) -> tuple[Span, ...]:
    runs = groupby((span for span in spans if span.text), lambda span: replace(span, text=""))
    return tuple(replace(style, text="".join(span.text for span in run)) for style, run in runs)
