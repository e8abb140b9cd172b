"""The owner's labels as mends: the sections that they name, as one index has them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from quoth.answers.mends import Mend
from quoth.core.section import Section
from quoth.search.index import Index
from quoth.search.placement import place, text_digest
from quoth.search.questions import QuestionsLine
from quoth.store.labels import Label

Named = Mapping[str, str]
"""A section as a label names it: `page`, `url`, `title`, `heading`, and the `digest` of its text."""
_KEYS = ("page", "url", "heading", "digest")


def naming(section: Section) -> dict[str, str]:
    address = {"page": section.page, "url": section.url, "title": section.title, "heading": section.heading}
    return address | {"digest": text_digest(section.text)} | ({"above": section.above} if section.above else {})


@dataclass(frozen=True)
class Whereabouts:
    state: Literal["current", "changed", "gone"]
    number: int | None


class SectionFinder:
    """Finds named sections in an index, by the rules that place the lines of the questions file."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._found: dict[tuple[str, ...], Whereabouts] = {}

    @cached_property
    def _sections(self) -> list[Section]:
        return list(self.index.sections())

    def find(self, named: Named) -> Whereabouts:
        key = tuple(named[name] for name in _KEYS)
        if key not in self._found:
            line = QuestionsLine(page=key[0], url=key[1], heading=key[2], digest=key[3], questions=[])
            own = self.index.page_sections(line.page)
            [placed], first = place([line], [self.index.section(number) for number in own]), own.start
            if not placed.current:  # Only then are all the docs read, to see whether its text has moved.
                [placed], first = place([line], self._sections), 0
            if placed.section is None:
                self._found[key] = Whereabouts("gone", None)
            else:
                self._found[key] = Whereabouts("current" if placed.current else "changed", first + placed.section)
        return self._found[key]

    def current(self, label: Label) -> tuple[int, ...]:
        """Those of a label's sections that still say what they said when the owner named them."""
        found = map(self.find, label["sections"])
        return tuple(
            dict.fromkeys(each.number for each in found if each.state == "current" and each.number is not None)
        )

    def first_of_each_edition(self, label: Label) -> list[int]:
        """One section to a language and version, since the questions file can't say which of several comes first."""
        firsts: dict[tuple[str, str], int] = {}
        for number in self.current(label):
            page = self.index.page_of[self.index.section_passages(number)[0]]
            firsts.setdefault(self.index.pages[page][2:], number)
        return list(firsts.values())


def as_mends(labels: Iterable[Label], finder: SectionFinder) -> list[Mend]:
    """The labels that bear on answers. One that names only pages is a case, and no more."""
    decisive = (label for label in labels if label["sections"] or label["expect"] != "answer")
    return [Mend(label["question"], finder.current(label)) for label in decisive]
