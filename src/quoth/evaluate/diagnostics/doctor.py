"""`quoth doctor`: checks an installation, from its settings to the links that it hands out."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from quoth.config import Settings
from quoth.core.listing import first_few
from quoth.core.section import Page
from quoth.core.strings import Strings
from quoth.evaluate.diagnostics import lint
from quoth.evaluate.diagnostics.judge_trial import check_judge
from quoth.evaluate.diagnostics.links import BuiltSite, links_in
from quoth.evaluate.diagnostics.project import Check, Diagnostic, Level, Project, run_checks
from quoth.evaluate.diagnostics.provider_trial import try_provider
from quoth.export.build import POINTER, public_settings
from quoth.export.folder import LEFT_OUT
from quoth.gate.calibration import find_calibration
from quoth.models.chat import Chat, connect
from quoth.search.fitted import FITTED, fitted_file, read_fitted
from quoth.search.incremental import StoredPages
from quoth.search.index import Index
from quoth.search.placement import current_questions
from quoth.search.query import make_query
from quoth.search.question_notices import left_out
from quoth.search.questions import MendedQuestion, questions_path
from quoth.search.searcher import Profile, Searcher
from quoth.search.semantic import open_semantic
from quoth.sources.corpus import read_all

LINKS_NAMED = 20


def check_config(project: Project) -> Iterator[Diagnostic]:
    Strings(project.settings.strings)
    yield Level.OK, "The settings are valid."


def check_index(project: Project) -> Iterator[Diagnostic]:
    index, settings = project.index, project.settings
    yield Level.OK, f"{settings.index} is whole: {len(index.pages):,} pages, {len(index.spans):,} passages."
    for name in FITTED:
        if (content := read_fitted(settings, name)) and content != getattr(index.manifest, name):
            yield Level.WARNING, f"{fitted_file(settings, name)} isn't in the index yet. Run `quoth index`."


def check_docs(project: Project) -> Iterator[Diagnostic]:
    settings = project.settings
    if not (settings.sources or settings.apis):
        yield Level.SKIPPED, "The settings list no [[sources]] or [[apis]] to compare the index with."
        return
    indexed = StoredPages(project.index.reader)
    corpus = read_all(settings, indexed, memos=indexed.memos())
    yield from ((Level.WARNING, f"{skip.page} can't be read: {skip.why}") for skip in corpus.skipped)
    pages, listed = corpus.pages, {_origin(page) for page in corpus.pages}
    changed = [p.name for p in pages if p.name not in indexed or indexed[p.name].sections != p.sections]
    others = {name: _origin(indexed[name]) for name in sorted(set(indexed) - {page.name for page in pages})}
    if unlisted := sorted(set(others.values()) - listed):
        yield Level.SKIPPED, f"In the index but not in the settings, so not compared: {first_few(unlisted)}."
    if changed := changed + [name for name, origin in others.items() if origin in listed]:
        yield Level.WARNING, f"Changed since the index was built: {first_few(changed)}. Run `quoth index`."
    else:
        yield Level.OK, "The index is up to date."


def _origin(page: Page) -> str:
    """The API that a page describes, or else the docs."""
    return f"api/{api}" if (api := page.sections[0].api) else "the docs"


def check_rehearsal(project: Project) -> Iterator[Diagnostic]:
    index, path = project.index, questions_path(project.settings)
    if not (placed := project.questions):
        return
    wanted = current_questions(placed.values())
    yield from ((Level.WARNING, notice) for notice in left_out(path, placed, list(placed.values())))
    if not _holds_questions(index, wanted):
        yield Level.WARNING, f"{path} has changed since the index was built. Run `quoth index`."
    else:
        yield Level.OK, f"{len(wanted):,} of {index.page_starts[-1]:,} sections are rehearsed."


def _holds_questions(index: Index, wanted: Mapping[int, Sequence[str]]) -> bool:
    """Whether the index has just these questions for each section. It keeps the mended ones apart."""
    mends = {(question, number) for question, numbers in index.mends.items() for number in numbers}
    if mends != {(each, number) for number, own in wanted.items() for each in own if isinstance(each, MendedQuestion)}:
        return False
    return all(
        index.questions(number) == [each for each in wanted.get(number, ()) if not isinstance(each, MendedQuestion)]
        for number in range(index.page_starts[-1])
    )


def check_models(project: Project) -> Iterator[Diagnostic]:
    if not project.index.manifest.models:
        yield Level.OK, "The index has no vectors, and needs no model."
    for prefix in ("", "multilingual_"):
        if semantic := open_semantic(project.index, prefix, project.settings):
            query = make_query("test", "", 0)
            semantic.vector(query, 0)
            semantic.rerank(query, ["test"])
            yield Level.OK, f"{semantic.embedder.name} and {semantic.reranker.name} run."


def check_calibration(project: Project) -> Iterator[Diagnostic]:
    manifest = project.index.manifest
    searcher = Searcher(project.index, project.settings, lexical=True)
    profiles: list[tuple[Profile, str]] = [("vectors" if manifest.models else "lexical", "quoth calibrate")]
    if manifest.models and "lexical" in manifest.calibration:
        profiles.append(("lexical", "quoth calibrate --static"))
    for profile, command in profiles:
        calibration, why = find_calibration(searcher, profile)
        if calibration:
            yield Level.OK, f"The {profile} thresholds hold: quote {calibration.quote}, decline {calibration.decline}."
        else:
            level = Level.FAULT if profile in manifest.calibration else Level.WARNING
            yield level, f"The {profile} thresholds are provisional: {why}. Run `{command}`."


def check_lint(project: Project) -> Iterator[Diagnostic]:
    project.index  # noqa: B018 - without an index, this check is skipped like the others.
    levels = [level for _, level, _ in run_checks(lint.CHECKS, project)]
    if faults := levels.count(Level.FAULT):
        yield Level.FAULT, f"Faults in the cases or settings: {faults:,}. Run `quoth lint` to see them."
    else:
        yield Level.OK, "The cases and settings agree with the index."


def check_provider(project: Project) -> Iterator[Diagnostic]:
    """Tries each chat model on its own, so that a working fallback can't hide a broken first model."""
    settings = project.settings
    if settings.model is None:
        yield Level.OK, "No chat model is set, and none is needed."
        return
    pointers = project.site.rglob(POINTER) if project.site else ()
    if not settings.model_key and any(path.with_name("quoth.js").exists() for path in pointers):
        yield Level.SKIPPED, "A static site needs no model key here. To try the model, run doctor without --site."
        return
    for name, chat in _each_model(settings):
        yield asyncio.run(try_provider(name, chat, settings))


def _each_model(settings: Settings) -> Iterator[tuple[str, Chat]]:
    once = settings.model_copy(update={"model_retries": 0})
    chat = connect(once)
    # `connect` alone knows which key may go to the fallback's address, so its models are used as it made them.
    for name, model in zip((once.model, once.model_fallback), chat.models if chat else (), strict=False):
        yield str(name), Chat([model], once)


def check_links(project: Project) -> Iterator[Diagnostic]:
    if project.site is None:
        yield Level.SKIPPED, "Pass --site FOLDER to check every link against the built site."
        return
    site = BuiltSite(project.site, [page[1] for page in project.index.pages])
    own: dict[str, str] = {}
    quoted: dict[str, str] = {}
    for section in project.index.sections():
        own.setdefault(section.url, section.page)
        quoted |= {url: section.page for url in links_in(section) if site.holds(url)}
    if elsewhere := list(dict.fromkeys(page for url, page in own.items() if not site.holds(url))):
        yield Level.WARNING, f"Not under {site.root}, so not checked: {first_few(elsewhere)}."
    checked = {url: page for url, page in own.items() if site.holds(url)}
    if broken := [f"{url} ({page}): {why}." for url, page in checked.items() if (why := site.fault(url))]:
        yield from _listed(Level.FAULT, broken)
        advice = "Rebuild the site and the index, check base_url and url_style, or index the built HTML."
        yield Level.FAULT, f"{len(broken):,} of {len(checked):,} links to sections are broken. {advice}"
    else:
        yield Level.OK, f"All {len(checked):,} links to sections land, if {project.site} is served at {site.root}."
    inner = ((url, page) for url, page in quoted.items() if url not in own)
    yield from _listed(Level.WARNING, [f"{p} links to {u}: {why}." for u, p in inner if (why := site.fault(u))])


def check_export(project: Project) -> Iterator[Diagnostic]:
    """Fails if the widget was left out of the built site, which the docs build itself never does."""
    public_settings(project.settings)
    for script in sorted(project.site.rglob("quoth.js")) if project.site else []:
        if script.read_bytes() == LEFT_OUT:
            yield Level.FAULT, f"The widget was left out of {project.site}. The docs build's log says why."
        else:
            yield Level.OK, f"The site has the widget, in {script.parent}."


def _listed(level: Level, messages: Sequence[str]) -> Iterator[Diagnostic]:
    yield from ((level, message) for message in messages[:LINKS_NAMED])
    if len(messages) > LINKS_NAMED:
        yield level, f"And {len(messages) - LINKS_NAMED:,} more."


CHECKS: list[Check] = [
    check_config,
    check_index,
    check_docs,
    check_rehearsal,
    check_models,
    check_calibration,
    check_lint,
    check_provider,
    check_judge,
    check_links,
    check_export,
]
