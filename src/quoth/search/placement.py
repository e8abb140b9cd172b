"""Finds the section that each line of quoth.questions.jsonl is about, and whether it has changed since."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

from quoth.core.section import Section
from quoth.search.questions import QuestionsLine

_NOT_WORDING = re.compile(
    r"\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)"  # a link's target
    r"|^[ >]*(?:```|~~~).*"  # a fence and its language
    r"|^[ >]*\d+[.)] ",  # a list's number
    re.MULTILINE,
)
_PAGE_ENDING = re.compile(r"(?:(?:^|/)(?:index|readme))?(?:\.[a-z]+)?$")


@dataclass(frozen=True)
class Placed:
    line: QuestionsLine
    section: int | None
    """None if the docs have no such section."""
    current: bool = False
    """Whether the section says what it said when the line was written."""


def wording(text: str) -> str:
    """The letters and digits that a reader sees, which a new base URL, rewrapping or another markup leaves alone."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", _NOT_WORDING.sub("", text)).casefold())


def text_digest(text: str) -> str:
    return hashlib.sha256(wording(text).encode()).hexdigest()[:12]


def anchor(url: str) -> str:
    return unquote(url.partition("#")[2])


def _stem(page: str) -> str:
    """A page's name, the same for its source and for the HTML that is built from it."""
    return _PAGE_ENDING.sub("", page.replace("\\", "/").removeprefix("./").casefold(), count=1)


def place(lines: Sequence[QuestionsLine], sections: Sequence[Section]) -> list[Placed]:
    """Places each line: at its address if the text there is the same, or where its text went, or at its address."""
    if not lines:
        return []
    digest = cache(lambda number: text_digest(sections[number].text))
    addresses = _Addresses(sections)
    named = [addresses.find(line) for line in lines]
    found: dict[int, int] = {}
    unstamped: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if same := [number for number in named[at] if digest(number) == line.digest]:
            found[at] = same[0]
        elif named[at] and not line.digest:
            unstamped[tuple(named[at])].append(at)
    for numbers, places in unstamped.items():
        # As many lines as there are sections at one address were written in the sections' order.
        found |= zip(places, numbers, strict=True) if len(places) == len(numbers) else dict.fromkeys(places, numbers[0])
    if lost := [at for at, line in enumerate(lines) if line.digest and at not in found]:
        free = _grouped(set(range(len(sections))) - set(found.values()), digest)
        for at in lost:
            if (moved := _likeliest(lines[at], free.get(lines[at].digest, []), sections)) is not None:
                found[at] = moved
    taken = set(found.values())
    return [
        Placed(line, found[at], current=True)
        if at in found
        else Placed(line, min(named[at], key=taken.__contains__, default=None))
        for at, line in enumerate(lines)
    ]


def current_questions(placed: Iterable[Placed]) -> dict[int, list[str]]:
    """Each section's questions, from all its current lines."""
    merged: dict[int, dict[str, None]] = defaultdict(dict)
    for each in placed:
        if each.current and each.section is not None and each.line.questions:
            merged[each.section] |= dict.fromkeys(each.line.questions)
    return {number: list(questions) for number, questions in merged.items()}


class _Addresses:
    """Looks sections up by page and anchor."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self._sections = sections
        self._by_page = _grouped(range(len(sections)), lambda number: sections[number].page)
        self._by_url = _grouped(range(len(sections)), lambda number: sections[number].url)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for page in self._by_page:
            self._by_stem[_stem(page)].append(page)

    def find(self, line: QuestionsLine) -> list[int]:
        pages = [line.page] if line.page in self._by_page else self._by_stem.get(_stem(line.page), [])
        on_page = self._by_page[pages[0]] if len(pages) == 1 else []
        numbers = [number for number in on_page if anchor(self._sections[number].url) == anchor(line.url)]
        if not numbers and (slug := wording(anchor(line.url))):  # Generators differ in a slug's dashes and dots.
            numbers = [number for number in on_page if wording(anchor(self._sections[number].url)) == slug]
            numbers = numbers if len(numbers) == 1 else []
        if not numbers and on_page and self._names_the_top(line, self._sections[on_page[0]]):
            numbers = on_page[:1]
        numbers = numbers or self._by_url.get(line.url, [])
        headed = [number for number in numbers if self._sections[number].heading == line.heading]
        return headed or (numbers if line.heading is None or len(numbers) == 1 else [])

    @staticmethod
    def _names_the_top(line: QuestionsLine, first: Section) -> bool:
        """A page's top has its title's anchor in one reading of the docs, and none in another."""
        is_top = first.heading in ("", first.title)
        return is_top and (not anchor(line.url) or wording(anchor(line.url)) == wording(first.title))


def _grouped(numbers: Iterable[int], key: Callable[[int], str]) -> Mapping[str, list[int]]:
    groups = defaultdict(list)
    for number in sorted(numbers):
        groups[key(number)].append(number)
    return groups


def _likeliest(line: QuestionsLine, numbers: Sequence[int], sections: Sequence[Section]) -> int | None:
    """Of the sections with a line's text, the one that kept most of its address. None if that can't be told."""

    def likeness(number: int) -> tuple[bool, bool, bool]:
        here, there = _stem(line.page), _stem(sections[number].page)
        same_file = here.rpartition("/")[2] == there.rpartition("/")[2]
        return here == there, anchor(sections[number].url) == anchor(line.url), same_file

    most = max(map(likeness, numbers), default=None)
    best = [number for number in numbers if likeness(number) == most]
    return best[0] if len(best) == 1 else None
