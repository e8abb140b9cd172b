"""What the host does to every draft about live data. None of it needs a model, and no model can overrule it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from quoth.api.agent.causes import remove_causes
from quoth.api.agent.datasets import Dataset
from quoth.api.query.rows import stems
from quoth.checks.figures import FigureReport, check_figures
from quoth.checks.literals import unfounded
from quoth.core.answer import CheckResult
from quoth.core.strings import Strings
from quoth.markup.blocks import sentences
from quoth.markup.lines import lines
from quoth.markup.rebuild import RebuildRules, rebuild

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
class CheckedDataDraft:
    text: str
    checks: list[CheckResult]


def check_draft(
    draft: str, datasets: Sequence[Dataset], told: str, question: str, strings: Strings
) -> CheckedDataDraft:
    """`told` is the data as the model read it."""
    failed = any(each.falls_short for dataset in datasets for each in dataset.fetches)
    rows = [row for dataset in datasets if not dataset.worked for row in dataset.rows]
    text, causes = remove_causes(rebuild(draft, RebuildRules(cite=lambda _: None)), rows, failed=failed)
    # A cut may leave markup open, so the text is written out once more.
    text = rebuild(text, RebuildRules()) if causes else text
    report = _figures(text, datasets, question)
    wrong = [strings("live.wrong_figure", figure=f.text, why=f.why) for f in report.figures if not f.supported]
    wrong += [strings("live.filtered", figure=figure) for figure in _unqualified(text, datasets, question) if not wrong]
    wrong += [strings("live.no_trend", sentence=sentence) for sentence in _untested_trends(text, report, told)]
    known = f"{told}\n{question}"
    missing = unfounded(text, [told, question], figures=False)
    missing += [mark for mark in _MARKED.findall(text) if not re.search(rf"(?<!\d){mark}(?!\d)", known)]
    literals = [strings("live.unfounded", literal=each) for each in dict.fromkeys(missing)]
    literals += [strings("live.empty")] * (not text.strip())
    tables = list(_table_faults(text, datasets, question, strings, mixing=not wrong))
    return CheckedDataDraft(
        text,
        [
            CheckResult("causes", True, [strings("live.cause", words=words) for words in causes]),
            CheckResult("figures", not wrong, wrong),
            CheckResult("literals", not literals, literals),
            CheckResult("tables", not tables, tables),
        ],
    )


def _figures(text: str, datasets: Sequence[Dataset], question: str) -> FigureReport:
    evidence: list[Any] = [each for dataset in datasets for each in dataset.evidence]
    return check_figures(text, evidence, question=question)


def _unqualified(text: str, datasets: Sequence[Dataset], question: str) -> Iterator[str]:
    """Figures that only a filtered calculation bears out, where the words beside them leave the filter out."""
    filtered = [dataset.worked.conditions for dataset in datasets if dataset.worked and dataset.worked.conditions]
    if not filtered:
        return
    plain = [dataset for dataset in datasets if not (dataset.worked and dataset.worked.conditions)]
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
    text: str, datasets: Sequence[Dataset], question: str, strings: Strings, *, mixing: bool
) -> Iterator[str]:
    blocks = text.split("\n\n")
    operations = {dataset.operation for dataset in datasets}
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
            each_alone = (
                [dataset for dataset in datasets if dataset.operation == operation] for operation in operations
            )
            if not any(_backs(lead, block, own, question) for own in each_alone):
                yield strings("live.mixed_table", header=header)


def _backs(lead: str, table: str, datasets: Sequence[Dataset], question: str) -> bool:
    """The words before a table say what it is about. Their own figures may come from elsewhere."""
    with_table, alone = (_figures(text, datasets, question).figures for text in (f"{lead}\n\n{table}", lead))
    return all(figure.supported for figure in with_table[len(alone) :])
