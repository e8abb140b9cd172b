"""What the host does to every draft about live data. None of it needs a model, and no model can overrule it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from quoth.answers.loop import CheckedDraft
from quoth.api.agent.causes import remove_causes
from quoth.api.agent.datasets import Dataset, runs_of
from quoth.api.agent.filling import Template, notes, read_template
from quoth.api.agent.names import unknown_names
from quoth.api.agent.references import Resolver, labels_of
from quoth.api.query.rows import stems
from quoth.checks.figures import Figure, check_figures
from quoth.checks.literals import unfounded
from quoth.core.answer import CheckResult
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.language.units import NUMBER_WORDS
from quoth.language.words import read
from quoth.markup.statements import lines

_UP = r"r[io]se[ns]?|rising|gr[eo]w[ns]?|growing|increas(?:e[ds]|ing)|climb(?:ed|ing)|surged"
_DOWN = r"f[ae]ll(?:s|en|ing)?(?! (?:in|under|within|short))|dropp(?:ed|ing)|decreas(?:e[ds]|ing)|declining"
_TREND = re.compile(rf"\b(?:(?P<up>{_UP})|(?P<down>{_DOWN}|shr[ai]nk(?:ing)?)|trending)\b", re.IGNORECASE)
_MARKED = re.compile(r"(?<=#)\d+|\b\d{4}-\d\d(?:-\d\d)?")
"""Ids and dates, which the figure check passes over."""
_BLANK = re.compile(r"[-–—?…. ]*|n/?a|tbd", re.IGNORECASE)
_NUMBER = re.compile(r"\W{0,4}\d[\d,.]*.{0,4}")
_LIST_NUMBER = re.compile(r"^ *\d+[.)] ", re.MULTILINE)
_CLAUSE = re.compile(r"[,;:] | and ")
_DIGITS = r"\d+(?:[.,]\d+)*"
_BOUNDS = frozenset({"last", "past", "next", "within", "over", "under", "above", "below", "than", "least", "most"})


def check_draft(text: str, question: str, resolver: Resolver, evidence: Sequence[str]) -> CheckedDraft:
    """Fills in the references, removes unfounded causes, and checks the rest. `evidence` is what the model read."""
    strings, datasets = resolver.strings, resolver.datasets
    template, runs = read_template(text, resolver), runs_of(datasets)
    rows, failed = [row for run in runs for row in run.result.rows], not all(run.result.is_known for run in runs)
    # A query that counts the rows with some reason gives that reason, though it returns none of them.
    tests = [each for run in runs for each in run.result.query.conditions if each.comparison in ("=", "in")]
    rows += [{each.field: value} for each in tests for value in each.values]
    rows += [row for dataset in datasets for row in dataset.rows]
    markdown, causes = remove_causes(template.markdown, rows, failed=failed, fill=template.plain)
    template = replace(template, markdown=markdown)
    filled, typed = template.filled(), template.typed()
    figures = list(_wrong_figures(template, typed, datasets, question))
    found = {
        "references": [*template.faults, *_misplaced(template, strings)],
        "figures": [
            *(strings("live.wrong_figure", figure=each.text, why=each.why) for each in figures),
            *(strings("live.no_trend", sentence=each) for each in _unshown_trends(template)),
        ],
        "literals": _literals(typed, [*evidence, question, *(each.text for each in template.values())], strings),
        "tables": list(_table_faults(template, datasets, question, strings, figures_hold=not figures)),
    }
    found["literals"] += [] if filled.strip() else [strings("live.empty")]
    checks = [CheckResult("causes", True, [strings("live.cause", words=template.plain(words)) for words in causes])]
    checks += [CheckResult(name, not faults, list(dict.fromkeys(faults))) for name, faults in found.items()]
    shown = "\n\n".join(filter(None, [filled, notes(template.values(), strings)]))
    notices = [strings("live.causes_removed")] if causes else []
    # With no evidence, no judge is asked about an empty draft.
    return CheckedDraft(
        shown, checks, evidence if filled.strip() else (), notices=notices, annotated=template.annotated()
    )


def _statements(markdown: str) -> list[str]:
    return [each for line in lines(markdown) for each in ([line.text] if line.header else sentences(line.text))]


def _misplaced(template: Template, strings: Strings) -> Iterator[str]:
    """A row's figure in a statement that names another row of its result, and not its own."""
    for statement in _statements(template.markdown):
        said, values = template.plain(statement), template.values(statement)
        clauses = _CLAUSE.split(statement)
        for value in values:
            if not (value.dataset and value.row and value.number is not None):
                continue
            clause = template.plain(next(part for part in clauses if any(v is value for v in template.values(part))))
            for field, own in labels_of(value.dataset, value.row).items():
                others = {labels_of(value.dataset, row).get(field, "") for row in value.dataset.rows[:200]}
                # A row that has a figure of its own in the statement is a rival only within this figure's clause.
                cited = {labels_of(value.dataset, each.row).get(field) for each in values if each.row}
                named = sorted(label for label in others if _is_named(label, clause if label in cited else said))
                if named and stems(own) and not stems(own) & stems(said) and not re.search(r"\d", own):
                    yield strings("live.misplaced", figure=value.text, own=own, other=named[0])


def _is_named(label: str, said: str) -> bool:
    return bool(stems(label) and re.search(rf"(?<!\w){re.escape(label)}(?!\w)", said, re.IGNORECASE))


def _figures(text: str, datasets: Sequence[Dataset], question: str) -> Sequence[Figure]:
    evidence = {each["request"]: each for run in runs_of(datasets) for each in run.evidence}
    return check_figures(text, list(evidence.values()), question=question).figures


def _numbers(text: str) -> set[str]:
    return {number for number, _ in _neighbours(text)}


def _neighbours(text: str) -> Iterator[tuple[str, set[str]]]:
    """Each number in digits, with the word before it and the word after it."""
    tokens = ["", *re.findall(rf"{_DIGITS}|[^\W\d_]+", text.lower()), ""]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token[0].isdigit() or token in NUMBER_WORDS:
            yield str(NUMBER_WORDS.get(token, token)).replace(",", ""), {before, after} - {""}


def _restated(typed: str, question: str, queried: set[str]) -> set[str]:
    """The question's numbers that the draft only repeats: as a bound, or as a query's value beside the same word."""
    asked, typed = list(_neighbours(question)), _LIST_NUMBER.sub("", typed)
    new = {
        number
        for number, words in _neighbours(typed)
        if not any(
            number == own
            and (own in queried or beside & _BOUNDS if words & _BOUNDS else own in queried and words & beside)
            for own, beside in asked
        )
    }
    return _numbers(question) - new


def _wrong_figures(template: Template, typed: str, datasets: Sequence[Dataset], question: str) -> Iterator[Figure]:
    """The typed figures that the API's replies don't bear out, but for those that restate what was asked."""
    queries = " ".join(run.described(dataset.strings) for dataset in datasets for run in dataset.runs)
    restated = _restated(typed, question, _numbers(queries))
    unbacked = " ".join(each for each in _statements(template.markdown) if not template.values(each))
    for figure in _figures(typed, datasets, question):
        numbers = _numbers(figure.text)
        # A word such as "most" beside a reference is about that query, and not about the API's bare reply.
        is_word = not numbers and not any(word.kind == "number" for word in read(figure.text))
        if not (figure.supported or (numbers and numbers <= restated) or (is_word and figure.text not in unbacked)):
            yield figure


def _unshown_trends(template: Template) -> Iterator[str]:
    """A direction with no figure beside it, or with two figures of one field that go the other way."""
    for statement in _statements(template.markdown):
        trends, said = list(_TREND.finditer(statement)), template.plain(statement)
        if not trends or re.search(r"\b(?:whether|if)\b", said):
            continue
        span = re.search(r"\bfrom [$€£]?(\S)[^;]*? to [$€£]?(\S)", statement[trends[0].end() :])
        ends = [each.number for each in template.values("".join(span.groups())) if each.number] if span else []
        way = trends[0].lastgroup if len(trends) == 1 and not re.search(r"\bnot\b|n['’]t\b", said) else None
        is_reversed = way and len(ends) == 2 and not (ends[0] < ends[1] if way == "up" else ends[0] > ends[1])
        if is_reversed or not re.search(r"\d", said):
            yield said


def _literals(typed: str, known: Sequence[str], strings: Strings) -> list[str]:
    missing = [*unfounded(typed, known, figures=False), *unknown_names(typed, known)]
    missing += [x for x in _MARKED.findall(typed) if not re.search(rf"(?<!\d){x}(?!\d)", "\n".join(known))]
    return [strings("live.unfounded", literal=each) for each in missing]


def _table_faults(
    template: Template, datasets: Sequence[Dataset], question: str, strings: Strings, *, figures_hold: bool
) -> Iterator[str]:
    """An empty cell among figures, and a table whose figures come from more than one operation."""
    blocks = template.markdown.split("\n\n")
    for before, block in zip(["", *blocks], blocks, strict=False):
        rows = [line.strip()[2:-2].split(" | ") for line in block.split("\n") if line.strip().startswith("| ")]
        if len(rows) < 3:
            continue
        header = template.plain(", ".join(rows[0]))
        for column in zip(*([template.plain(cell) for cell in row] for row in rows[2:]), strict=False):
            if any(map(_NUMBER.fullmatch, column)) and any(_BLANK.fullmatch(cell.strip("\\")) for cell in column):
                yield strings("live.empty_cell", header=header)
        figures = [each for each in template.values(block) if each.number is not None]
        used = {each.dataset.operation for each in figures if each.dataset}
        operations = used or {dataset.operation for dataset in datasets}
        is_mixed = len(used) > 1
        if figures_hold and not used and len(operations) > 1:
            lead, table = (replace(template, markdown=each).typed() for each in (before, block))
            each_alone = ([each for each in datasets if each.operation == operation] for operation in operations)
            is_mixed = not any(_backs("" if lead.startswith("|") else lead, table, own, question) for own in each_alone)
        if is_mixed:
            yield strings("live.mixed_table", header=header)


def _backs(lead: str, table: str, datasets: Sequence[Dataset], question: str) -> bool:
    """Whether the datasets bear out a table. The words before it give its subject; their figures don't count."""
    with_table, alone = (_figures(text, datasets, question) for text in (f"{lead}\n\n{table}", lead))
    return all(figure.supported for figure in with_table[len(alone) :])
