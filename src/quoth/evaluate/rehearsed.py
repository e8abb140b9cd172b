"""Cases made from the questions file, and cases that the index has rehearsed."""

from collections.abc import Callable, Iterator, Sequence

from quoth.evaluate.cases import Case, distinct_cases
from quoth.search.index import Index
from quoth.search.pins import pin_key
from quoth.search.question_history import place_remembered, read_history
from quoth.search.questions import QuestionsLine

MODEL_LABELLED = "model-labelled"
OWNER = "owner"
"""The `labelled_by` of cases from the dashboard."""


def rehearsed_cases(index: Index, cases: Sequence[Case]) -> list[Case]:
    """The cases whose question is among the index's rehearsed ones, but for case, punctuation and word endings."""
    if not (index.rehearsal and cases):
        return []
    known = {pin_key(index.rehearsal.text(at)) for at in range(len(index.rehearsal.passage_of))} - {()}
    return [case for case in cases if pin_key(case.question) in known]


def unrehearsed_cases(index: Index, cases: Sequence[Case]) -> list[Case]:
    rehearsed = {case.key for case in rehearsed_cases(index, cases)}
    return [case for case in cases if case.key not in rehearsed]


def _has_labels(line: QuestionsLine) -> bool:
    return bool(line.held_out or line.unanswered)


def _current_lines(index: Index, lines: Sequence[QuestionsLine]) -> Iterator[tuple[QuestionsLine, str]]:
    """Each line that the index was built with and whose section is unchanged, with the page that it is on now."""
    sections = list(index.sections()) if lines else []
    for each in place_remembered(lines, sections, read_history(index.reader)):
        if each.current and each.section is not None and (index.questions(each.section) or not each.line.questions):
            yield each.line, sections[each.section].page


def model_labelled_cases(index: Index, lines: Sequence[QuestionsLine], warn: Callable[[str], None]) -> list[Case]:
    """The held-out and unanswered questions of the current lines, as cases in a fixed shuffle.

    A question that several pages hold out is answered by any of them. One that is also called unanswered is left out.
    """
    answerable: dict[str, Case] = {}
    unanswered: dict[str, Case] = {}
    current = list(_current_lines(index, lines))
    if unused := sum(map(_has_labels, lines)) - sum(_has_labels(line) for line, _ in current):
        warn(
            f"Lines whose {MODEL_LABELLED} questions are left out, as the index doesn't hold the line: {unused:,}. "
            "Run `quoth index`."
        )
    for line, page in current:
        for question in line.held_out:
            case = Case(question=question, id=question, expect="answer", kind="held-out", labelled_by=MODEL_LABELLED)
            pages = answerable.get(case.key, case).pages
            answerable[case.key] = case.model_copy(update={"pages": (*pages, page)})
        for question in line.unanswered:
            case = Case(question=question, id=question, expect="decline", kind="near-topic", labelled_by=MODEL_LABELLED)
            unanswered[case.key] = case
    agreed = [answerable.get(key) or unanswered[key] for key in answerable.keys() ^ unanswered.keys()]
    return unrehearsed_cases(index, distinct_cases(agreed))
