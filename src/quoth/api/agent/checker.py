"""What the host does to every draft about live data. None of it needs a model, and no model can overrule it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from quoth.answers.loop import CheckedDraft
from quoth.api.agent.causes import remove_causes
from quoth.api.agent.datasets import Dataset
from quoth.api.query.rows import stems
from quoth.checks.figures import FigureReport, check_figures
from quoth.checks.literals import unfounded
from quoth.checks.protocol import Check, Draft
from quoth.core.answer import CheckResult
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.markup.rebuild import RebuildRules, rebuild
from quoth.markup.statements import lines

_TREND = re.compile(
    r"\b(?:r[io]se[ns]?|rising|gr[eo]w[ns]?|growing|f[ae]ll(?:s|en|ing)?(?! (?:in|under|within|short))|dropp(?:ed|ing)"
    r"|(?:in|de)creas(?:e[ds]|ing)|declining|climb(?:ed|ing)|shr[ai]nk(?:ing)?|surged|trending)\b",
    re.IGNORECASE,
)
_MARKED = re.compile(r"(?<=#)\d+|\b\d{4}-\d\d(?:-\d\d)?")
"""Ids and dates, which the figure check passes over."""
_BLANK = re.compile(r"[-–—?…. ]*|n/?a|tbd", re.IGNORECASE)
_NUMBER = re.compile(r"\W{0,4}\d[\d,.]*.{0,4}")


def check_draft(
    text: str, question: str, datasets: Sequence[Dataset], evidence: Sequence[str], strings: Strings
) -> CheckedDraft:
    """Removes unfounded causes, and checks the rest. `evidence` is the data as the model read it."""
    failed = any(each.falls_short for dataset in datasets for each in dataset.fetches)
    rows = [row for dataset in datasets if not dataset.computed for row in dataset.rows]
    text, causes = remove_causes(rebuild(text, RebuildRules(cite=lambda _: None)), rows, failed=failed)
    # A cut may leave markup open, so the text is written out once more.
    draft = Draft(rebuild(text, RebuildRules()) if causes else text, question, evidence)
    figures = _check_figures(datasets, strings, draft)
    checks: list[Check] = [partial(_check_literals, strings), partial(_check_tables, datasets, strings, figures.passed)]
    removed = CheckResult("causes", True, [strings("live.cause", words=words) for words in causes])
    results = [removed, figures, *(check(draft) for check in checks)]
    return CheckedDraft(draft.text, results, evidence, notices=[strings("live.causes_removed")] if causes else [])


def _check_figures(datasets: Sequence[Dataset], strings: Strings, draft: Draft) -> CheckResult:
    report = _figures(draft.text, datasets, draft.question)
    wrong = [strings("live.wrong_figure", figure=f.text, why=f.why) for f in report.figures if not f.supported]
    wrong = wrong or [strings("live.filtered", figure=x) for x in _unqualified(draft.text, datasets, draft.question)]
    trends = _untested_trends(draft.text, report, "\n\n".join(draft.evidence))
    wrong += [strings("live.no_trend", sentence=sentence) for sentence in trends]
    return CheckResult("figures", not wrong, wrong)


def _check_literals(strings: Strings, draft: Draft) -> CheckResult:
    known = [*draft.evidence, draft.question]
    missing = unfounded(draft.text, known, figures=False)
    missing += [x for x in _MARKED.findall(draft.text) if not re.search(rf"(?<!\d){x}(?!\d)", "\n".join(known))]
    wrong = [strings("live.unfounded", literal=each) for each in dict.fromkeys(missing)]
    wrong += [] if draft.text.strip() else [strings("live.empty")]
    return CheckResult("literals", not wrong, wrong)


def _figures(text: str, datasets: Sequence[Dataset], question: str) -> FigureReport:
    return check_figures(text, [each for dataset in datasets for each in dataset.evidence], question=question)


def _unqualified(text: str, datasets: Sequence[Dataset], question: str) -> Iterator[str]:
    """Figures that only a filtered calculation bears out, where the words beside them leave the filter out."""
    filtered = [dataset.computed.conditions for dataset in datasets if dataset.computed and dataset.computed.conditions]
    if not filtered:
        return
    plain = [dataset for dataset in datasets if not (dataset.computed and dataset.computed.conditions)]
    blocks, places = text.split("\n\n"), []
    for before, block in zip(["", *blocks], blocks, strict=False):
        places += [f"{before}\n{block}"] if re.match(r"[-*+|] |\d+[.)] ", block) else sentences(block)
    for figure in _figures(text, plain, question).figures:
        alone = re.compile(rf"(?<![\w.]){re.escape(figure.text)}(?!\w)")
        said = [stems(place) for place in places if alone.search(place)] or [stems(text)]
        if not (figure.supported or any(all(words & each for each in own) for words in said for own in filtered)):
            yield figure.text


def _untested_trends(text: str, report: FigureReport, evidence: str) -> Iterator[str]:
    """A direction with no figure beside it, which the data could not test, or of something that it never mentions."""
    tested = {figure.text.lower() for figure in report.figures}
    for line in lines(text):
        for sentence in sentences(line.text) if line.place != "heading" else ():
            words = {word.lower() for word in _TREND.findall(sentence)}
            is_tested = words <= tested and bool(stems(sentence) & stems(evidence))
            if words and not is_tested and not re.search(r"\d|\b(?:whether|if)\b", sentence):
                yield sentence


def _check_tables(datasets: Sequence[Dataset], strings: Strings, figures_hold: bool, draft: Draft) -> CheckResult:
    """Fails an empty cell among figures, and a table that mixes operations, which shows only if its figures hold."""
    blocks, wrong = draft.text.split("\n\n"), []
    operations = {dataset.operation for dataset in datasets}
    for before, block in zip(["", *blocks], blocks, strict=False):
        rows = [line.strip()[2:-2].split(" | ") for line in block.split("\n") if line.strip().startswith("| ")]
        if len(rows) < 3:
            continue
        header = ", ".join(rows[0])
        for column in zip(*rows[2:], strict=False):
            if any(map(_NUMBER.fullmatch, column)) and any(_BLANK.fullmatch(cell.strip("\\")) for cell in column):
                wrong.append(strings("live.empty_cell", header=header))
                break
        if figures_hold and len(operations) > 1:
            lead = "" if before.startswith("|") else before
            each_alone = (
                [dataset for dataset in datasets if dataset.operation == operation] for operation in operations
            )
            if not any(_backs(lead, block, own, draft.question) for own in each_alone):
                wrong.append(strings("live.mixed_table", header=header))
    return CheckResult("tables", not wrong, wrong)


def _backs(lead: str, table: str, datasets: Sequence[Dataset], question: str) -> bool:
    """Whether the datasets bear out a table. The words before it give its subject; their figures don't count."""
    with_table, alone = (_figures(text, datasets, question).figures for text in (f"{lead}\n\n{table}", lead))
    return all(figure.supported for figure in with_table[len(alone) :])
