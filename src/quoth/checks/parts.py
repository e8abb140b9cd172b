"""Cuts Markdown into the parts that can be true or false: sentences, headings, table rows, lead-ins and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from quoth.checks.code import AnswerCode
from quoth.checks.statements import Statement, is_pleasantry, pieces, without_asides, without_citations
from quoth.markup.statements import Line, read

_YES_OR_NO = re.compile(r"\w{1,4}[.!]")
_STEP = re.compile(r"^(?:Step )?\d{1,2}[.:)] ")
_BOLD_LINE = re.compile(r"\*\*[^*]*[^*.:!]\*\*")
SHORT_CODE = 120
LONGEST_CONTEXT = 300
"""In characters, of a lead-in and of what one introduces."""


@dataclass(frozen=True)
class AnswerPart:
    text: str
    """Without markup and citations, except the backticks of inline code."""
    role: Literal["sentence", "heading", "row", "lead-in", "code"]
    lead: str = ""
    """The lead-in of its list or table."""
    headings: tuple[str, ...] = ()
    before: str = ""
    """The sentence before it in its paragraph."""
    code: AnswerCode | None = None
    """The block that it is, or that it introduces."""
    cells: str = ""
    """A row without its columns' names."""

    @cached_property
    def statement(self) -> Statement:
        """What it asserts, without a hedge and without a row's column names, which an answer chooses freely."""
        return Statement(without_asides(self.cells or self.text))

    @property
    def hypothesis(self) -> str:
        """What the entailment model reads: a fragment with its lead-in, and a lead-in with short code."""
        if self.cells:
            return self.text.replace("`", "")
        text = self.statement.prose
        if self.role == "lead-in" and self.code and len(self.code.bare) < SHORT_CODE:
            text += f" {' '.join(self.code.bare.split())}"
        is_fragment = text[:1].islower() or not text.endswith((".", ":"))
        return f"{self.lead.replace('`', '')} {text}" if self.lead and is_fragment else text

    @property
    def in_context(self) -> str:
        """The text with what it needs to be read alone."""
        if self.role == "code":
            return self.text
        introduced = f"\n{self.code.text.strip()[:LONGEST_CONTEXT]}" if self.code else ""
        return f"{self.lead[-LONGEST_CONTEXT:]} {self.text}{introduced}".strip()


def parts_of(markdown: str) -> list[AnswerPart]:
    found: list[AnswerPart] = []
    headings: tuple[str, ...] = ()
    for line in read(markdown):
        if line.kind in ("fence", "code_block"):
            code = AnswerCode(line.markdown, "".join(line.cells[0].info.lower().split()[:1]))
            if found and found[-1].role in ("lead-in", "heading") and not found[-1].code:
                found[-1] = replace(found[-1], code=code)
            found += [AnswerPart(code.text.strip("\n"), "code", code=code)] if code.text.strip() else []
            found += (AnswerPart(text, "sentence") for said in code.sentences for text in pieces(said))
        else:
            headings = (line.text,) if line.kind == "heading" else headings
            found += (replace(part, headings=headings) for part in _prose(line))
    return found


def _prose(line: Line) -> Iterator[AnswerPart]:
    lead = _plain(line.under[0]) if line.under and line.under[0].endswith(":") else ""
    if line.kind == "row":
        names, cells = ([_plain(cell.content) for cell in row] for row in (line.header, line.cells))
        named = (f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True) if cell)
        yield AnswerPart(", ".join(named), "row", lead, cells=", ".join(cells))
    elif line.kind == "heading" or (line.kind == "paragraph" and _BOLD_LINE.fullmatch(line.markdown)):
        yield from (AnswerPart(_STEP.sub("", text), "heading") for text in pieces(without_citations(line.markdown)))
    elif line.kind == "paragraph":
        said = list(pieces(without_citations(line.markdown)))
        # "Yes." claims something only with the sentence that explains it.
        if len(said) > 1 and _YES_OR_NO.fullmatch(said[0]) and not is_pleasantry(said[0]):
            said[:2] = [" ".join(said[:2])]
        for before, text in zip(["", *said], said, strict=False):
            yield AnswerPart(text, "lead-in" if text.endswith((":", "：")) else "sentence", lead, before=before)


def _plain(markdown: str) -> str:
    return " ".join(pieces(without_citations(markdown)))
