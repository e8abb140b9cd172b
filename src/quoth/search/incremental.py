"""What a rebuild takes from the old index: the unchanged pages, with their passages and postings."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import version

import numpy as np

from quoth.core.resources import DATA
from quoth.core.section import Page
from quoth.search.bm25 import PostingsBuilder
from quoth.search.index import parse_section, parse_standing
from quoth.search.storage import DamagedIndex, FolderReader, FolderWriter

_RECIPE = ("search/*.py", "language/*.py", "markup/*.py", "core/section.py", "data/terms.json")
_MEMOS = "crawls"


@cache
def _recipe() -> str:
    """A hash of all the code that turns a page into passages and terms, so that no other code's results are kept."""
    code = b"".join(file.read_bytes() for pattern in _RECIPE for file in sorted(DATA.parent.glob(pattern)))
    return hashlib.sha256(code + f"{version('pystemmer')} {unicodedata.unidata_version}".encode()).hexdigest()[:12]


def stamp_line(page: Page) -> str:
    return json.dumps(_recipe() + page.stamp)


def write_memos(writer: FolderWriter, memos: Mapping[str, str]) -> None:
    if memos:
        writer.lines(_MEMOS, map(json.dumps, sorted(memos.items())))


class StoredPages(Mapping[str, Page]):
    """The pages of the old index, for the reader to reuse."""

    def __init__(self, old: FolderReader) -> None:
        self.reader = old
        self._numbers = {json.loads(line)[0]: number for number, line in enumerate(old.lines("pages"))}
        self._sections, self._stamps = old.lines("sections"), old.lines("stamps")
        self._pages = old.lines("pages")
        self._starts = old.array("page_starts")
        self._first_passages = np.searchsorted(old.array("passages")[:, 0], self._starts).tolist()

    def __getitem__(self, name: str) -> Page:
        number = self._numbers[name]
        lines = self._sections[self._starts[number] : self._starts[number + 1]]
        stamp = json.loads(self._stamps[number])
        return Page(
            name, tuple(map(parse_section, lines)), stamp.removeprefix(_recipe()), parse_standing(self._pages[number])
        )

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def unchanged(self, pages: Iterable[Page]) -> dict[str, slice]:
        """Where the old index has the passages of each page that it holds just as it is today."""
        numbered = ((page, self._numbers[page.name]) for page in pages if page.stamp and page.name in self._numbers)
        return {
            page.name: slice(*self._first_passages[number : number + 2])
            for page, number in numbered
            if self._stamps[number] == stamp_line(page)
        }

    def memos(self) -> dict[str, str]:
        """What the last crawl of each site left for the next."""
        try:
            return dict(map(json.loads, self.reader.lines(_MEMOS))) if _MEMOS in self.reader.manifest.files else {}
        except DamagedIndex:
            return {}

    def words(self) -> Counter[str]:
        return Counter({word: int(count) for word, count in map(str.split, self.reader.lines("words"))})


class CarriedPostings(PostingsBuilder):
    """A postings builder that can also copy passages from the old index, without splitting their text again."""

    def __init__(self, old: FolderReader, kept: Iterable[slice]) -> None:
        super().__init__()
        passages, terms = old.array("postings"), old.lines("terms")
        self._old_lengths = old.array("lengths")
        is_kept = np.zeros(len(self._old_lengths), bool)
        for span in kept:
            is_kept[span] = True
        numbers = np.repeat(np.arange(len(terms), dtype=np.int32), np.diff(old.array("posting_starts")))
        # A term that only changed pages held must not stay in the vocabulary.
        used = np.flatnonzero(np.bincount(numbers[is_kept[passages]])).tolist()
        ids = np.zeros(len(terms), np.int32)
        ids[used] = [self._ids[terms[number]] for number in used]
        order = np.argsort(passages)
        self._old_terms, self._old_repeats = ids[numbers[order]], old.array("repeats")[order]
        self._old_starts = np.searchsorted(passages[order], np.arange(len(is_kept) + 1))

    def carry(self, span: slice) -> None:
        """Adds a run of the old index's passages."""
        starts = self._old_starts[span.start : span.stop + 1]
        self._terms.extend(self._old_terms[starts[0] : starts[-1]].tolist())
        self._repeats.extend(self._old_repeats[starts[0] : starts[-1]].tolist())
        self._distinct.extend(np.diff(starts).tolist())
        self._lengths.extend(self._old_lengths[span].tolist())
