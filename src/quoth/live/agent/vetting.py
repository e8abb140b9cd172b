"""What the host does to every draft about live data. None of it needs a model, and no model can overrule it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from quoth.answer import Check
from quoth.checks.figures import FigureReport, check_figures
from quoth.checks.literals import unfounded
from quoth.checks.markdown import Rules, rebuild
from quoth.checks.prose import lines
from quoth.live.agent.causes import remove_causes
from quoth.live.agent.sheets import Sheet
from quoth.live.rows import stems
from quoth.strings import Strings
from quoth.text.blocks import sentences

_TREND = re.compile(
    r"\b(?:r[io]se[ns]?|rising|gr[eo]w[ns]?|growing|f[ae]ll(?:s|en|ing)?(?! (?:in|under|within|short))|dropp(?:ed|ing)"
    r"|(?:in|de)creas(?:e[ds]|ing)|declining|climb(?:ed|ing)|shr[ai]nk(?:ing)?|surged|trending)\b",
    re.IGNORECASE,
)
_MARKED = re.compile(r"(?<=#)\d+|\b\d{4}-\d\d(?:-\d\d)?")
"""Ids and dates, which the figure check passes over."""
_BLANK = re.compile(r"[-–—?…. ]*|n/?a|tbd", re.IGNORECASE)
_NUMBER = re.compile(r"\W{0,4}\d[\d,.]*.{0,4}")


@dataclass(frozen=True)
class Vetted:
    text: str
    checks: list[Check]


def vet(draft: str, sheets: Sequence[Sheet], told: str, question: str, strings: Strings) -> Vetted:
    """`told` is the data as the model read it."""
    failed = any(each.falls_short for sheet in sheets for each in sheet.fetches)
    rows = [row for sheet in sheets if not sheet.worked for row in sheet.rows]
    text, causes = remove_causes(rebuild(draft, Rules(cite=lambda _: None)), rows, failed=failed)
    # A cut may leave markup open, so the text is written out once more.
    text = rebuild(text, Rules()) if causes else text
    report = _figures(text, sheets, question)
    wrong = [strings("live.wrong_figure", figure=f.text, why=f.why) for f in report.figures if not f.supported]
    wrong += [strings("live.filtered", figure=figure) for figure in _unqualified(text, sheets, question) if not wrong]
    wrong += [strings("live.no_trend", sentence=sentence) for sentence in _untested_trends(text, report, told)]
    known = f"{told}\n{question}"
    missing = unfounded(text, [told, question], figures=False)
    missing += [mark for mark in _MARKED.findall(text) if not re.search(rf"(?<!\d){mark}(?!\d)", known)]
    literals = [strings("live.unfounded", literal=each) for each in dict.fromkeys(missing)]
    literals += [strings("live.empty")] * (not text.strip())
    tables = list(_table_faults(text, sheets, question, strings, mixing=not wrong))
    return Vetted(
        text,
        [
            Check("causes", True, [strings("live.cause", words=words) for words in causes]),
            Check("figures", not wrong, wrong),
            Check("literals", not literals, literals),
            Check("tables", not tables, tables),
        ],
    )


def _figures(text: str, sheets: Sequence[Sheet], question: str) -> FigureReport:
    evidence: list[Any] = [each for sheet in sheets for each in sheet.evidence]
    return check_figures(text, evidence, question=question)


def _unqualified(text: str, sheets: Sequence[Sheet], question: str) -> Iterator[str]:
    """Figures that only a filtered calculation bears out, where the words beside them leave the filter out."""
    filtered = [sheet.worked.conditions for sheet in sheets if sheet.worked and sheet.worked.conditions]
    if not filtered:
        return
    plain = [sheet for sheet in sheets if not (sheet.worked and sheet.worked.conditions)]
    blocks, places = text.split("\n\n"), []
    for before, block in zip(["", *blocks], blocks, strict=False):
        places += [f"{before}\n{block}"] if re.match(r"[-*+|] |\d+[.)] ", block) else sentences(block)
    for figure in _figures(text, plain, question).figures:
        alone = re.compile(rf"(?<![\w.]){re.escape(figure.text)}(?!\w)")
        said = [stems(place) for place in places if alone.search(place)] or [stems(text)]
        if not (figure.supported or any(all(words & each for each in own) for words in said for own in filtered)):
            yield figure.text


def _untested_trends(text: str, report: FigureReport, told: str) -> Iterator[str]:
    """A direction with no figure beside it, which the data could not test, or of something that it never mentions."""
    tested = {figure.text.lower() for figure in report.figures}
    for line in lines(text):
        for sentence in sentences(line.text) if line.place != "heading" else ():
            words = {word.lower() for word in _TREND.findall(sentence)}
            is_tested = words <= tested and bool(stems(sentence) & stems(told))
            if words and not is_tested and not re.search(r"\d|\b(?:whether|if)\b", sentence):
                yield sentence


def _table_faults(
    text: str, sheets: Sequence[Sheet], question: str, strings: Strings, *, mixing: bool
) -> Iterator[str]:
    blocks = text.split("\n\n")
    operations = {sheet.operation for sheet in sheets}
    for before, block in zip(["", *blocks], blocks, strict=False):
        rows = [line.strip()[2:-2].split(" | ") for line in block.split("\n") if line.strip().startswith("| ")]
        if len(rows) < 3:
            continue
        header = ", ".join(rows[0])
        for column in zip(*rows[2:], strict=False):
            if any(map(_NUMBER.fullmatch, column)) and any(_BLANK.fullmatch(cell.strip("\\")) for cell in column):
                yield strings("live.empty_cell", header=header)
                break
        if mixing and len(operations) > 1:
            lead = "" if before.startswith("|") else before
            each_alone = ([sheet for sheet in sheets if sheet.operation == operation] for operation in operations)
            if not any(_backs(lead, block, own, question) for own in each_alone):
                yield strings("live.mixed_table", header=header)


def _backs(lead: str, table: str, sheets: Sequence[Sheet], question: str) -> bool:
    """The words before a table say what it is about. Their own figures may come from elsewhere."""
    with_table, alone = (_figures(text, sheets, question).figures for text in (f"{lead}\n\n{table}", lead))
    return all(figure.supported for figure in with_table[len(alone) :])
