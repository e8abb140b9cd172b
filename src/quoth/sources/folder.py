"""Docs in a folder or a file, as a source."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError
from quoth.core.listing import first_few
from quoth.core.section import Page
from quoth.sources.copies import COPY, printed_copies
from quoth.sources.jobs import WITHHELD, is_current, notices_of
from quoth.sources.plan import ReadPlan, plan
from quoth.sources.pool import read_pages
from quoth.sources.site import NOT_A_PAGE
from quoth.sources.source import Corpus, ReadProgress, Skipped
from quoth.sources.unpublished import NOINDEX


@dataclass(frozen=True)
class FolderSource:
    settings: SourceSettings

    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        found = plan(self.settings)
        known = ((job, previous.get(job.name)) for job in found.jobs)
        results: dict[str, Page | str] = {
            job.name: page for job, page in known if page and is_current(found.context, job, page)
        }
        stale = [job for job in found.jobs if job.name not in results]
        progress(len(results), len(found.jobs))
        for job, result in zip(stale, read_pages(found.context, stale), strict=True):
            results[job.name] = result
            progress(len(results), len(found.jobs))
        if copies := printed_copies([page for page in results.values() if isinstance(page, Page)]):
            results = {name: result for name, result in results.items() if name not in copies}
            found = replace(found, left_out={**found.left_out, COPY: sorted(copies)})
        jobs = [job for job in found.jobs if job.name in results]
        return Corpus(
            pages=[page for page in results.values() if isinstance(page, Page) and page.sections],
            skipped=[Skipped(name, why) for name, why in results.items() if isinstance(why, str)],
            notices=_account(self.settings, found, {job.name: results[job.name] for job in jobs}),
            generators=[found.context.site.name],
        )


def _account(source: SourceSettings, plan: ReadPlan, results: Mapping[str, Page | str]) -> list[str]:
    """The notices about a folder. Raises if it has no page to index."""
    pages = [page for page in results.values() if isinstance(page, Page)]
    filled = {page.name for page in pages if page.sections}
    left_out = defaultdict(list, {why: list(names) for why, names in plan.left_out.items()})
    for page in pages:
        if not page.sections:
            left_out[dict(notices_of(page)).get(WITHHELD, "without text")].append(page.name)
    reasons = [f"{len(names):,} {why} ({first_few(names, 2)})" for why, names in sorted(left_out.items()) if names]
    if not filled:
        if failed := [f"{name}: {why}" for name, why in results.items() if isinstance(why, str)]:
            raise QuothError(f"{source.path} has no page that can be read. {first_few(failed, 1)}.")
        if any(names and why != NOT_A_PAGE for why, names in left_out.items()):
            step = "Check the folder and the globs."
            if NOINDEX in left_out:
                step = "If the whole site is marked so, pass --keep-noindex (for an export, set export.keep_noindex)."
            raise QuothError(f"{source.path} has no pages left: {'; '.join(reasons)}. {step}")
        raise QuothError(
            f"{source.path} has no pages: looked for .md, .mdx, .rst, .html, .ipynb and .pdf. "
            "Pass the folder that holds your docs."
        )
    remarks = defaultdict(list)
    for page in pages:
        for kind, detail in notices_of(page):
            remarks[kind].append(f"{page.name}: {detail}")
    remarks.pop(WITHHELD, None)
    notices = [*plan.notices, *(f"{kind}: {first_few(details, 3)}." for kind, details in sorted(remarks.items()))]
    if unindexed := [name for name in dict.fromkeys(plan.nav) if name not in filled]:
        notices.append(f"In the navigation, but with no indexed content: {first_few(unindexed, 20)}.")
    if reasons:
        notices.append(f"Files left out: {'; '.join(reasons)}.")
    if plan.context.site.config:
        notices.append("For the most faithful text and links, build the site and index its HTML.")
    return notices
