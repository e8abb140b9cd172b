"""Which of the docs' own words to show: in a quote, and as the closest passages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from quoth.answers.cutting import COMFORTABLE, ITEM, Span, choose_spans, is_lead_in, size_of, units_of
from quoth.core.section import Section
from quoth.language.terms import terms
from quoth.markup.blocks import plain
from quoth.search.features import coverage
from quoth.search.index import Index
from quoth.search.searcher import Hit, SearchResult

BUDGET = 2600
QUOTED_SECTIONS = 2
SECOND_SHARE = 0.03
"""The share of the best passage's chance that another passage of the page needs, to be quoted too."""

SCREEN = 3200
"""About what a reader reads of the closest passages, with their markup."""
NEXT_CHARS = 900
SHORT_CHARS = 300
NEXT_SHARE = 0.2
"""With this share of the best passage's chance, a passage gets `NEXT_CHARS`, and with less `SHORT_CHARS`."""
SLACK = 400
"""How much longer a passage may be in order to be whole."""
LABEL_CHARS = 40
MOST_PASSAGES = 6
CANDIDATES = 10

_TABLE_RULE = re.compile(r"\n[ |:-]+\Z")


def standalone(span: str) -> str:
    """A span from inside a list, moved to the margin so that it isn't read as code."""
    indent = len(span) - len(span.lstrip(" "))
    return re.sub(rf"(?m)^ {{1,{indent}}}", "", span) if indent else span


@dataclass(frozen=True)
class Excerpt:
    """One span of a section. Before it may come its table's header, or its list's opening."""

    section: Section
    spans: tuple[Span, ...]
    inside_code: bool = False
    """Whether it is some lines of a code block that is too long to show."""

    @property
    def quotes(self) -> list[str]:
        return [self.section.text[start:end] for start, end in self.spans]

    @property
    def quote(self) -> str:
        return self.quotes[-1]

    @property
    def size(self) -> int:
        return size_of(self.spans)

    @property
    def breaks_off(self) -> bool:
        """Whether it stops inside code or a list, or before something that it announces."""
        end = self.spans[-1][1]
        item_follows = bool(ITEM.match(self.section.text[end : end + 40].lstrip("\n")))
        return self.inside_code or item_follows or is_lead_in(self.quote.rpartition("\n")[2])

    @property
    def markdown(self) -> str:
        if self.inside_code:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.quote))])
            return f"{fence}\n{self.quote}\n{fence}"
        if _TABLE_RULE.search(self.quotes[0]):
            return standalone("\n".join(self.quotes))
        return "\n\n…\n\n".join(map(standalone, self.quotes))


def choose_excerpts(found: SearchResult, index: Index) -> list[Excerpt]:
    """The best passage, and its page's other likely ones. Empty if the best is code that is too long to quote."""
    top = found.hits[0]
    chosen = _opening(top, found, index)
    for hit in found.hits[:CANDIDATES]:
        if hit is not top and (not chosen or hit.share < SECOND_SHARE * top.share):
            break
        sections = {hit.section, *(earlier.section for earlier in chosen)}
        if hit.section.page == top.section.page and len(sections) <= QUOTED_SECTIONS:
            room = BUDGET - sum(earlier.size + 2 for earlier in chosen)
            chosen = _joined(chosen, _cut(hit, found, index, chosen, COMFORTABLE, room))
    return sorted(chosen, key=lambda excerpt: (excerpt.section != top.section, excerpt.spans[-1]))


def choose_closest(found: SearchResult, index: Index, seen: Sequence[Excerpt] = ()) -> list[Excerpt]:
    """A screenful of the likeliest passages, the best first and in full, with nothing that the reader has `seen`."""
    chosen: list[Excerpt] = []
    best_share = 0.0
    for hit in found.hits[:CANDIDATES]:
        left = SCREEN - sum(earlier.size + LABEL_CHARS for earlier in chosen)
        if len(chosen) == MOST_PASSAGES or left < SHORT_CHARS:
            break
        start, end = index.spans[hit.passage, 1:3].tolist()
        if chosen:
            aim = min(end - start, NEXT_CHARS if hit.share >= NEXT_SHARE * best_share else SHORT_CHARS)
            excerpt = _cut(hit, found, index, [*seen, *chosen], aim, min(left, aim + SLACK))
        else:
            best_share = hit.share
            excerpt = _cut(hit, found, index, seen, COMFORTABLE, COMFORTABLE + SLACK)
            excerpt = excerpt or _cut(hit, found, index, seen, COMFORTABLE, BUDGET)
            if not (excerpt or any(earlier.section == hit.section for earlier in seen)):
                excerpt = _part(hit.section, start, end)
        if excerpt and not any(plain(excerpt.quote) in plain(earlier.quote) for earlier in (*seen, *chosen)):
            chosen = _joined(chosen, excerpt)
    return chosen


def _opening(hit: Hit, found: SearchResult, index: Index) -> list[Excerpt]:
    """The start of a section whose heading holds the whole question, if the passage that was found comes later.

    All of such a section is on the subject, so a later passage wins only by repeating the words.
    """
    if not index.spans[hit.passage, 1] or coverage(found.worth, terms(hit.section.heading)) < 1:
        return []
    spans = choose_spans(hit.section.text, 0, 1, found.worth, NEXT_CHARS + SLACK, aim=NEXT_CHARS)
    return [Excerpt(hit.section, spans)] if spans else []


def _cut(hit: Hit, found: SearchResult, index: Index, shown: Sequence[Excerpt], aim: int, room: int) -> Excerpt | None:
    start, end = index.spans[hit.passage, 1:3].tolist()
    taken = [earlier.spans[-1] for earlier in shown if earlier.section == hit.section]
    spans = choose_spans(hit.section.text, start, end, found.worth, room, taken, aim)
    return Excerpt(hit.section, spans) if spans else None


def _part(section: Section, start: int, end: int) -> Excerpt:
    """What a passage holds of a block that is too long to show whole."""
    overlapping = (unit for unit in units_of(section.text) if unit.start < end and start < unit.end)
    block = max(overlapping, key=lambda unit: unit.end - unit.start)
    start, end = max(start, block.start), min(end, block.end)
    if block.kind == "code":
        # The first and last lines are fences, or were cut.
        first, last = section.text.find("\n", start, end) + 1, section.text.rfind("\n", start, end)
        start, end = (first, last) if 0 < first < last else (start, end)
    return Excerpt(section, ((start, end),), inside_code=block.kind == "code")


def _joined(chosen: Sequence[Excerpt], new: Excerpt | None) -> list[Excerpt]:
    """The excerpts with a new one, which becomes part of any that it borders on."""
    if new is None:
        return list(chosen)
    for at, old in enumerate(chosen):
        before, after = sorted((old, new), key=lambda excerpt: excerpt.spans[-1])
        gap = old.section.text[before.spans[-1][1] : after.spans[-1][0]]
        if old.section == new.section and len(gap) <= 2 and not (gap.strip() or old.inside_code):
            both = Excerpt(old.section, (*before.spans[:-1], (before.spans[-1][0], after.spans[-1][1])))
            return [*chosen[:at], both, *chosen[at + 1 :]]
    return [*chosen, new]
