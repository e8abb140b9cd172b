"""Checks of the cases and the settings against the index."""

from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz, process

from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.evaluate.cases import Case
from quoth.evaluate.findings import Check, Finding, Level, Project
from quoth.evaluate.guides import check_guides
from quoth.evaluate.metrics import names_section
from quoth.evaluate.trials import flat
from quoth.language.terms import terms
from quoth.search.index import Index
from quoth.search.pins import pin_key
from quoth.understand.admission import why_blocked


def _place(case: Case) -> str:
    return f"Line {case.line}" + (f" ({case.id})" if case.id else "")


def _hint(name: str, known: Iterable[str]) -> str:
    close = process.extractOne(name, list(known), scorer=fuzz.ratio, processor=str.lower, score_cutoff=75)
    return f" Did you mean {close[0]}?" if close else ""


def _sections(index: Index, page: str) -> list[Section]:
    return [index.section(number) for number in index.page_sections(page)]


def check_cases(project: Project) -> Iterator[Finding]:
    yield from ((Level.FAULT, f"{fault[0].upper()}{fault[1:]}.") for fault in project.parsed_cases[1])
    for case in project.cases:
        for key in case.model_extra or {}:
            if hint := _hint(key, Case.model_fields):
                yield Level.WARNING, f"{_place(case)}: the key {key} is ignored.{hint}"
        if case.expect == "answer" and not case.pages:
            yield Level.WARNING, f"{_place(case)} lists no pages, so a quote for it can't be judged."
        if case.expect != "answer" and case.pages:
            yield Level.WARNING, f"{_place(case)} expects {case.expect}, so its pages are ignored."
        if reason := why_blocked(case):
            yield Level.FAULT, f"{_place(case)} would be blocked ({reason}). Reword it."


def check_duplicates(project: Project) -> Iterator[Finding]:
    by_id: dict[str, Case] = {}
    by_question: dict[str, Case] = {}
    for case in project.cases:
        if case.id and (first := by_id.setdefault(case.id, case)) is not case:
            yield Level.FAULT, f"{_place(case)} has the id of line {first.line}. Give it its own."
        if (first := by_question.setdefault(case.key, case)) is not case:
            clash = f", but expects {case.expect}" if case.expect != first.expect else ""
            yield Level.FAULT, f"{_place(case)} repeats the question of line {first.line}{clash}. Keep one."


def check_pages(project: Project) -> Iterator[Finding]:
    index = project.index
    for case in project.cases:
        for page in case.pages:
            if not index.page_sections(page):
                hint = _hint(page, (known[0] for known in index.pages))
                yield Level.FAULT, f"{_place(case)}: the index has no page {page}.{hint}"
        for address in case.sections:
            page = address.partition("#")[0]
            held = _sections(index, page) or _sections(index, f"{page or 'index'}.md")
            if not any(names_section(address, section) for section in held):
                yield Level.FAULT, f"{_place(case)}: the index has no section {address}."
        if case.scope and not index.pages_in(case.scope).any():
            yield Level.FAULT, f"{_place(case)}: no page is in the scope {', '.join(case.scope)}."


def check_evidence(project: Project) -> Iterator[Finding]:
    for case in project.cases:
        texts = [section.text for page in case.pages for section in _sections(project.index, page)]
        held = flat(" ".join(texts)) if case.evidence else ""
        for span in case.evidence if texts else []:
            if flat(span) not in held:
                yield Level.WARNING, f'{_place(case)}: none of its pages says "{span}".'


def check_pins(project: Project) -> Iterator[Finding]:
    seen = set()
    for pin in project.settings.pins:
        if project.index.find(pin.section) is None:
            page = pin.section.partition("#")[0]
            anchors = [f"{page}#{section.url.partition('#')[2]}" for section in _sections(project.index, page)]
            hint = _hint(pin.section, anchors) if anchors else _hint(page, (known[0] for known in project.index.pages))
            yield Level.FAULT, f'The pin "{pin.question}" is dead: the index has no {pin.section}.{hint}'
        if (key := pin_key(pin.question)) in seen:
            yield Level.FAULT, f'"{pin.question}" is pinned twice. Keep one.'
        seen.add(key)


def check_synonyms(project: Project) -> Iterator[Finding]:
    for theirs, ours in project.settings.synonyms.items():
        if not all(len(project.index.lexicon.postings(term)[0]) for term in terms(ours)):
            yield Level.WARNING, f'"{theirs}" becomes "{ours}", which the docs never say. Put their word on the right.'


def check_strings(project: Project) -> Iterable[Finding]:
    Strings(project.settings.strings)
    return ()


CHECKS: list[Check] = [
    check_cases,
    check_duplicates,
    check_pages,
    check_evidence,
    check_pins,
    check_synonyms,
    check_strings,
    check_guides,
]
