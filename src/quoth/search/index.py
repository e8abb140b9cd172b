"""An opened index."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from quoth.core.section import Section, Standing
from quoth.search import passages
from quoth.search.bm25 import Lexicon, PostingsBuilder, places_between
from quoth.search.postings import passage_terms
from quoth.search.rehearsed import MENDS, PREFIX, Rehearsal
from quoth.search.spelling import Speller, spelled_words, write_words
from quoth.search.storage import FolderReader, MemoryWriter
from quoth.sources.editions import FolderEdition, editions_by_folder

_FORMAT_1_OPERATION = re.compile(r"api/(.+)/[\w-]+\n[A-Z]+ ")
"""Format 1 tells an operation only by its page's name, which has no suffix as a file's has, and by its heading."""


def section_line(section: Section) -> str:
    return json.dumps(
        {key: value for key, value in vars(section).items() if value or key != "above"}, ensure_ascii=False
    )


def parse_section(line: str) -> Section:
    fields = json.loads(line)
    if "api" not in fields and (named := _FORMAT_1_OPERATION.match(f"{fields['page']}\n{fields['heading']}")):
        fields["api"] = named[1]
    return Section(**fields | {"trail": tuple(fields["trail"])})


def parse_standing(line: str) -> Standing:
    """From a line of `pages`, which has none in format 1."""
    series, current, aliases = json.loads(line)[4:] or ("", False, ())
    return Standing(series, current, tuple(aliases))


def _section(lines: Sequence[str], number: int) -> Section:
    return parse_section(lines[number])


def url_path(url: str) -> str:
    """The path of an address, the same for all the forms that hosts treat alike."""
    return unquote(urlsplit(url).path).removesuffix(".html").removesuffix("index").strip("/")


class Index:
    """An opened index, whose pages, sections and passages are numbered in page order."""

    def __init__(self, folder: Path) -> None:
        self.reader = FolderReader(folder)
        self.manifest, self.version = self.reader.manifest, self.reader.version
        self._sections = self.reader.lines("sections")
        self.page_starts: NDArray[np.int32] = self.reader.array("page_starts")
        """Each page's first section, and last the number of sections."""
        self.spans: NDArray[np.int32] = self.reader.array("passages")
        """A row a passage: its section, then what `passages.cut` gave."""
        self.page_of = (np.searchsorted(self.page_starts, self.spans[:, 0], "right") - 1).astype(np.int32)
        if self.manifest.format == 1:
            self._renew_terms()
        self.lexicon = Lexicon(self.reader, self.page_of, len(self.page_starts) - 1)
        self.speller = Speller(self.reader, self.lexicon)
        is_rehearsed = f"{PREFIX}texts" in self.manifest.files
        self.rehearsal = Rehearsal(self.reader, self.spans[:, 0]) if is_rehearsed else None
        # A cached method would refer back to the index, which could then be freed only by a garbage collection.
        self.section = lru_cache(maxsize=1024)(partial(_section, self._sections))

    def _renew_terms(self) -> None:
        """Makes the postings and the speller's words again, in memory: format 1 split text into other terms."""
        postings, words = PostingsBuilder(), Counter[str]()
        for _, on_page in groupby(zip(self.page_of.tolist(), self.spans.tolist(), strict=True), itemgetter(0)):
            texts: list[str] = []
            for number, rows in groupby((row for _, row in on_page), itemgetter(0)):
                section = _section(self._sections, number)
                bodies = [passages.body(section, *row[1:]) for row in rows]
                for found in passage_terms(section, bodies):
                    postings.add(*found)
                texts += [*section.path, *bodies]
            words.update(spelled_words(texts))
        postings.write(MemoryWriter(self.reader))
        write_words(MemoryWriter(self.reader), words)

    @cached_property
    def mends(self) -> dict[str, list[int]]:
        """The questions that came from the dashboard, each with the sections that answer it."""
        found: dict[str, list[int]] = {}
        for question, number in map(json.loads, self.reader.lines(MENDS) if MENDS in self.manifest.files else ()):
            found.setdefault(question, []).append(number)
        return found

    def sections(self) -> Iterator[Section]:
        return map(parse_section, self._sections)

    @cached_property
    def pages(self) -> list[tuple[str, str, str, str]]:
        """Each page's name, address, language and version. Its folder tells what its source doesn't."""
        pages = []
        for (name, url, lang, version), folder in zip(self._rows, self._folders, strict=True):
            is_exact = lang.lower().startswith(folder.lang.lower())
            pages.append((name, url, lang if is_exact else folder.lang, version or folder.version))
        return pages

    @cached_property
    def standings(self) -> list[Standing]:
        return [
            Standing(f"./{folder.home}") if folder.version and not row[3] else parse_standing(line)
            for row, folder, line in zip(self._rows, self._folders, self.reader.lines("pages"), strict=True)
        ]

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [json.loads(line)[:4] for line in self.reader.lines("pages")]

    @cached_property
    def _folders(self) -> list[FolderEdition]:
        return editions_by_folder([row[0] for row in self._rows])

    @cached_property
    def titles(self) -> list[str]:
        """Each page's title."""
        return [_section(self._sections, number).title for number in self.page_starts[:-1].tolist()]

    @cached_property
    def _page_numbers(self) -> dict[str, int]:
        return {page[0]: number for number, page in enumerate(self.pages)}

    def page_sections(self, page: str) -> range:
        number = self._page_numbers.get(page)
        return range(0) if number is None else range(self.page_starts[number], self.page_starts[number + 1])

    def find(self, address: str) -> int | None:
        """The section that `page` or `page#anchor` names."""
        page, _, anchor = address.partition("#")
        for number in self.page_sections(page):
            if not anchor or unquote(urlsplit(self.section(number).url).fragment) == unquote(anchor):
                return number
        return None

    def section_passages(self, section: int) -> range:
        return places_between(self.spans[:, 0], section, section + 1)

    def questions(self, section: int) -> list[str]:
        """The rehearsed questions that a section answers."""
        return [self.rehearsal.text(at) for at in self.rehearsal.of_section(section)] if self.rehearsal else []

    def body(self, passage: int) -> str:
        section, *span = self.spans[passage].tolist()
        return passages.body(self.section(section), *span)

    def pages_in(self, scope: Sequence[str]) -> NDArray[np.bool_]:
        """Which pages a scope holds. It needs one entry of each kind given (places, `lang:`, `version:`) to fit."""
        wanted: dict[str, list[str]] = {"lang": [], "version": [], "url": [], "": []}
        for entry in scope:
            kind, colon, value = entry.partition(":")
            wanted[kind if colon and kind in wanted else ""].append(value if colon and kind in wanted else entry)
        places = tuple(f"{place.removeprefix('./').strip('/')}/".lstrip("/") for place in wanted[""])
        addresses = {url_path(url) for url in wanted["url"] if not url.endswith("*")}
        below = tuple(f"{url_path(url[:-1])}/".lstrip("/") for url in wanted["url"] if url.endswith("*"))
        languages = tuple(f"{lang.lower()}-" for lang in wanted["lang"])

        def placed(name: str, url: str) -> bool:
            path = url_path(url) if wanted["url"] else ""
            return f"{name}/".startswith(places) or path in addresses or f"{path}/".startswith(below)

        return np.array(
            [
                (not (places or wanted["url"]) or placed(name, url))
                and (not languages or f"{lang.lower()}-".startswith(languages))
                and (not wanted["version"] or version in wanted["version"])
                for name, url, lang, version in self.pages
            ],
            bool,
        )
