"""All the sources as one corpus, with an account of what is not in it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

from quoth.core.errors import QuothError, UsageError
from quoth.core.section import Page

if TYPE_CHECKING:
    from quoth.config.docs import SourceSettings
    from quoth.sources.plan import ReadPlan


@dataclass(frozen=True)
class Skipped:
    page: str
    why: str


@dataclass(frozen=True)
class Corpus:
    pages: list[Page]
    """Sorted by name. Each has at least one section."""
    skipped: list[Skipped]
    """The pages that could not be read."""
    notices: list[str]
    generators: list[str]


def read_docs(
    sources: "Sequence[SourceSettings]",
    previous: Mapping[str, Page] = MappingProxyType({}),
    progress: Callable[[int, int], None] | None = None,
) -> Corpus:
    """A page of `previous` is returned as it is when reading it again would give the same."""
    from quoth.sources.page_reader import is_current
    from quoth.sources.plan import plan
    from quoth.sources.pool import read_pages

    if not sources:
        raise UsageError("There are no docs to read. Pass the folder that holds your docs.")
    plans = [plan(source) for source in sources]
    _refuse_clashes(sources, plans)
    total = sum(len(each.jobs) for each in plans)
    results: dict[str, Page | str] = {}
    notices: list[str] = []
    for source, each in zip(sources, plans, strict=True):
        known = ((job, previous.get(job.name)) for job in each.jobs)
        results |= {job.name: page for job, page in known if page and is_current(each.batch, job, page)}
        stale = [job for job in each.jobs if job.name not in results]
        if progress:
            progress(len(results), total)
        for job, result in zip(stale, read_pages(each.batch, stale), strict=True):
            results[job.name] = result
            if progress:
                progress(len(results), total)
        notices += _account(source, each, {job.name: results[job.name] for job in each.jobs})
    ordered = sorted(results.items())
    return Corpus(
        pages=[page for _, page in ordered if isinstance(page, Page) and page.sections],
        skipped=[Skipped(name, why) for name, why in ordered if isinstance(why, str)],
        notices=list(dict.fromkeys(notices)),
        generators=list(dict.fromkeys(each.batch.site.name for each in plans)),
    )


def _refuse_clashes(sources: "Sequence[SourceSettings]", plans: "Sequence[ReadPlan]") -> None:
    owners: dict[str, SourceSettings] = {}
    for source, each in zip(sources, plans, strict=True):
        for job in each.jobs:
            if job.name in owners:
                raise UsageError(
                    f"{owners[job.name].path} and {source.path} both have a page {job.name}. "
                    "Give each source its own prefix (--prefix, or prefix under [[sources]] in quoth.toml)."
                )
            owners[job.name] = source


def _account(source: "SourceSettings", plan: "ReadPlan", results: Mapping[str, Page | str]) -> list[str]:
    from quoth.sources.page_reader import WITHHELD, notices_of
    from quoth.sources.site import NOT_A_PAGE
    from quoth.sources.unpublished import NOINDEX

    pages = [page for page in results.values() if isinstance(page, Page)]
    filled = {page.name for page in pages if page.sections}
    left_out = defaultdict(list, {why: list(names) for why, names in plan.left_out.items()})
    for page in pages:
        if not page.sections:
            left_out[dict(notices_of(page)).get(WITHHELD, "without text")].append(page.name)
    reasons = [f"{len(names):,} {why} ({_some(names, 2)})" for why, names in sorted(left_out.items()) if names]
    if not filled:
        if failed := [f"{name}: {why}" for name, why in results.items() if isinstance(why, str)]:
            raise QuothError(f"{source.path} has no page that can be read. {_some(failed, 1)}.")
        if any(names and why != NOT_A_PAGE for why, names in left_out.items()):
            step = "Check the folder and the globs."
            if NOINDEX in left_out:
                step = "If the whole site is marked so, pass --keep-noindex (for an export, set export.keep_noindex)."
            raise QuothError(f"{source.path} has no pages left: {'; '.join(reasons)}. {step}")
        raise QuothError(
            f"{source.path} has no pages: looked for .md, .mdx, .rst and .html. Pass the folder that holds your docs."
        )
    remarks = defaultdict(list)
    for page in pages:
        for kind, detail in notices_of(page):
            remarks[kind].append(f"{page.name}: {detail}")
    remarks.pop(WITHHELD, None)
    notices = [*plan.notices, *(f"{kind}: {_some(details, 3)}." for kind, details in sorted(remarks.items()))]
    if hollow := [name for name in dict.fromkeys(plan.nav) if name not in filled]:
        notices.append(f"In the navigation, but with no indexed content: {_some(hollow, 20)}.")
    if reasons:
        notices.append(f"Files left out: {'; '.join(reasons)}.")
    if plan.batch.site.config:
        notices.append("For the most faithful text and links, build the site and index its HTML.")
    return notices


def _some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
