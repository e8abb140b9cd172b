"""`quoth lint`: checks the cases, settings and guides against the index."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rapidfuzz import fuzz, process

from quoth.conversation.guides.loading import load_guides, locate, parse_guide
from quoth.conversation.guides.schema import Ending
from quoth.conversation.guides.validation import faults, warnings
from quoth.core.errors import UsageError
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.evaluate.cases import Case
from quoth.evaluate.diagnostics.project import Check, Diagnostic, Level, Project
from quoth.evaluate.metrics import names_section
from quoth.evaluate.rehearsed import OWNER
from quoth.evaluate.runner import normalized
from quoth.language.terms import terms
from quoth.search.index import Index
from quoth.search.pins import pin_key
from quoth.search.question_notices import left_out
from quoth.search.questions import QuestionsLine, questions_path
from quoth.understand.admission import why_blocked


def _where(case: Case) -> str:
    return f"Line {case.line}" + (f" ({case.id})" if case.id else "")


def _did_you_mean(name: str, known: Iterable[str]) -> str:
    close = process.extractOne(name, list(known), scorer=fuzz.ratio, processor=str.lower, score_cutoff=75)
    return f" Did you mean {close[0]}?" if close else ""


def _sections(index: Index, page: str) -> list[Section]:
    return [index.section(number) for number in index.page_sections(page)]


def check_cases(project: Project) -> Iterator[Diagnostic]:
    yield from ((Level.FAULT, f"{fault[0].upper()}{fault[1:]}.") for fault in project.parsed_cases[1])
    for case in project.cases:
        for key in case.model_extra or {}:
            if hint := _did_you_mean(key, Case.model_fields):
                yield Level.WARNING, f"{_where(case)}: the key {key} is ignored.{hint}"
        if case.expect == "answer" and not case.pages:
            hint = " Its page is where the reader is. Did you mean pages?" if case.page else ""
            yield Level.WARNING, f"{_where(case)} lists no pages, so a quote for it can't be judged.{hint}"
        if case.expect != "answer" and case.pages:
            yield Level.WARNING, f"{_where(case)} expects {case.expect}, so its pages are ignored."
        if reason := why_blocked(case):
            yield Level.FAULT, f"{_where(case)} would be blocked ({reason}). Reword it."


def check_duplicates(project: Project) -> Iterator[Diagnostic]:
    by_id: dict[str, Case] = {}
    by_question: dict[str, Case] = {}
    for case in project.cases:
        if case.id and (first := by_id.setdefault(case.id, case)) is not case:
            yield Level.FAULT, f"{_where(case)} has the id of line {first.line}. Give it its own."
        if (first := by_question.setdefault(case.key, case)) is not case:
            clash = f", but expects {case.expect}" if case.expect != first.expect else ""
            # The dashboard can't see the file, nor another server's log. The later line counts.
            level = Level.WARNING if case.labelled_by == OWNER else Level.FAULT
            yield level, f"{_where(case)} repeats the question of line {first.line}{clash}. Keep one."


def check_pages(project: Project) -> Iterator[Diagnostic]:
    index = project.index
    for case in project.cases:
        for page in case.pages:
            if not index.page_sections(page):
                hint = _did_you_mean(page, (known[0] for known in index.pages))
                yield Level.FAULT, f"{_where(case)}: the index has no page {page}.{hint}"
        for address in case.sections:
            page = address.partition("#")[0]
            held = _sections(index, page) or _sections(index, f"{page or 'index'}.md")
            if not any(names_section(address, section) for section in held):
                yield Level.FAULT, f"{_where(case)}: the index has no section {address}."
        if case.scope and not index.pages_in(case.scope).any():
            yield Level.FAULT, f"{_where(case)}: no page is in the scope {', '.join(case.scope)}."


def check_evidence(project: Project) -> Iterator[Diagnostic]:
    for case in project.cases:
        texts = [section.text for page in case.pages for section in _sections(project.index, page)]
        held = normalized(" ".join(texts)) if case.evidence else ""
        for span in case.evidence if texts else []:
            if normalized(span) not in held:
                yield Level.WARNING, f'{_where(case)}: none of its pages says "{span}".'


def check_pins(project: Project) -> Iterator[Diagnostic]:
    seen = set()
    for pin in project.settings.pins:
        if project.index.find(pin.section) is None:
            page = pin.section.partition("#")[0]
            anchors = [f"{page}#{section.url.partition('#')[2]}" for section in _sections(project.index, page)]
            hint = (
                _did_you_mean(pin.section, anchors)
                if anchors
                else _did_you_mean(page, (known[0] for known in project.index.pages))
            )
            yield Level.FAULT, f'The pin "{pin.question}" is dead: the index has no {pin.section}.{hint}'
        if (key := pin_key(pin.question)) in seen:
            yield Level.FAULT, f'"{pin.question}" is pinned twice. Keep one.'
        seen.add(key)


def check_questions(project: Project) -> Iterator[Diagnostic]:
    path, placed = questions_path(project.settings), project.questions
    if project.index.rehearsal and not path.exists():
        step = "Run `quoth init DOCS`, or name their file in QUOTH_QUESTIONS."
        yield Level.WARNING, f"The index has rehearsed questions, but there is no {path} to check. {step}"
    yield from ((Level.WARNING, notice) for notice in left_out(path, placed, list(placed.values()), len(placed)))
    for number, each in placed.items():
        for key in each.line.model_extra or {}:
            if hint := _did_you_mean(key, QuestionsLine.model_fields):
                yield Level.WARNING, f"{path}, line {number}: the key {key} is ignored.{hint}"


def check_synonyms(project: Project) -> Iterator[Diagnostic]:
    for theirs, ours in project.settings.synonyms.items():
        if not all(project.index.lexicon.holders(term) for term in terms(ours)):
            yield Level.WARNING, f'"{theirs}" becomes "{ours}", which the docs never say. Put their word on the right.'


def check_strings(project: Project) -> Iterable[Diagnostic]:
    Strings(project.settings.strings)
    return ()


def check_guides(project: Project) -> Iterator[Diagnostic]:
    settings = project.settings
    found = [
        diagnostic
        for entry in settings.guides
        for diagnostic in _check_guide_file(locate(entry, settings.home), project)
    ]
    yield from found
    if all(level is not Level.FAULT for level, _ in found):
        load_guides(settings)  # It refuses two guides of one name.


def _check_guide_file(path: Path, project: Project) -> Iterator[Diagnostic]:
    try:
        guide = parse_guide(path)
    except UsageError as error:
        yield Level.FAULT, str(error)
        return
    broken = faults(guide)
    calls = [fault for ending in guide.endings if ending.operation for fault in _call_faults(ending, project)]
    yield from ((Level.FAULT, f"{path}: {fault}") for fault in broken + calls)
    yield from ((Level.WARNING, f"{path}: {warning}") for warning in (() if broken else warnings(guide)))


def _call_faults(ending: Ending, project: Project) -> Iterator[str]:
    from quoth.api.access import settable
    from quoth.api.catalog import Catalog

    where = f'The ending "{ending.id}"'
    catalog = Catalog(project.settings) if project.settings.apis else None
    if not (catalog and (operation := catalog.find(ending.operation))):
        yield f"{where} calls {ending.operation}, which no API has. Write it as GET /path, or give its id."
    elif not catalog.can_call(operation):
        yield f"{where} calls {ending.operation}, which Quoth may not. Name an allowed read of an API with a base_url."
    else:
        fields = settable(operation, catalog.access[operation.api].api)
        for name in sorted(set(ending.arguments) - set(fields)):
            yield f"{where} gives {name}, which {ending.operation} doesn't take. Use one of: {', '.join(fields)}."
        for name in [name for name, field in fields.items() if field.required and name not in ending.arguments]:
            yield f"{where} gives no {name}, which {ending.operation} needs. Add it to the arguments."


CHECKS: list[Check] = [
    check_cases,
    check_duplicates,
    check_pages,
    check_evidence,
    check_pins,
    check_questions,
    check_synonyms,
    check_strings,
    check_guides,
]
