"""The docs that are rehearsed, and which of their sections are worth it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from quoth.config import Settings
from quoth.core.errors import QuothError, UsageError
from quoth.markup.blocks import link_share
from quoth.search.build import refresh
from quoth.search.index import Index
from quoth.search.index_writer import Progress
from quoth.search.location import open_index
from quoth.search.passages import with_path
from quoth.search.placement import anchor, text_digest, wording
from quoth.search.question_history import read_history
from quoth.search.questions import questions_path
from quoth.search.searcher import Searcher
from quoth.search.storage import MissingIndex
from quoth.search.traits import is_changelog
from quoth.search.versions import find_versions

FOLDER = ".quoth/rehearse"
FEWEST_LETTERS = 25
MOST_LINKS = 0.8
"""The share of its text, beyond which a section is a list of links."""
PASSAGES_FOUND = 3
"""By each search for a question that the docs should not answer."""


class Docs:
    """Today's sections, and a search of them."""

    def __init__(
        self, settings: Settings, location: str, indexes: Sequence[Index], notices: Sequence[str] = ()
    ) -> None:
        """The first index, at `location`, gives the sections, and the last is the owner's own."""
        self._settings, self._indexes, self.notices = settings, indexes, notices
        self.location = location
        self.sections = list(indexes[0].sections())
        self.history = read_history(indexes[-1].reader)

    @cached_property
    def worth_rehearsing(self) -> list[int]:
        """All but changelogs, thin sections, superseded versions, and repeats that no line could tell apart."""
        index = self._indexes[0]
        versions, version_of = find_versions(index)
        firsts: dict[tuple[str, ...], int] = {}
        for (page, *_), version in zip(index.pages, version_of, strict=True):
            for number in index.page_sections(page) if version < 0 or versions[version].current else ():
                section = self.sections[number]
                is_thin = len(wording(section.text)) < FEWEST_LETTERS or link_share(section.text) > MOST_LINKS
                if not is_thin and not is_changelog(section):
                    firsts.setdefault((page, anchor(section.url), section.heading, text_digest(section.text)), number)
        return list(firsts.values())

    def search(self, question: str) -> list[str]:
        """The passages that are likeliest to answer a question."""
        found = (
            with_path(hit.section, searcher.index.body(hit.passage))
            for searcher in self._searchers
            for hit in searcher.search(question).hits[:PASSAGES_FOUND]
        )
        return list(dict.fromkeys(found))

    @cached_property
    def _searchers(self) -> list[Searcher]:
        return [Searcher(index, self._settings) for index in self._indexes]


def open_docs(settings: Settings, progress: Progress, *, from_index: bool = False) -> Docs:
    """Reads the settings' sources, or else takes the index's sections. The owner's index is never changed."""
    if from_index or not settings.sources:
        try:
            return Docs(settings, settings.index, [open_index(settings.index)])
        except MissingIndex:
            raise UsageError(
                f"No docs were named, and {settings.index} holds no index. Pass their folder or address: "
                "`quoth rehearse docs` or `quoth rehearse https://docs.example.com/`."
            ) from None
    folder, path = settings.home / FOLDER / "index", questions_path(settings)
    own = {"index": str(folder), "vectors": False, "questions": path if path.exists() else None}
    report = refresh(settings.model_copy(update=own), progress)
    indexes = [Index(folder)]
    with suppress(QuothError):
        indexes.append(open_index(settings.index))
    return Docs(settings, str(folder), indexes, [f"Skipped {page}: {why}" for page, why in report.skipped.items()])
