"""The passages that a model is shown in one turn. Nothing else of the docs reaches it, or can be cited."""

import re
from dataclasses import dataclass

from quoth.answers.cutting import choose_spans
from quoth.answers.excerpt import Excerpt
from quoth.core.prompts import as_data
from quoth.models.chat import estimate_tokens
from quoth.search.index import Index
from quoth.search.searcher import Hit, SearchResult

MOST_AT_ONCE = 14
BEST_CHARS = 2000
OTHER_CHARS = 1100
BEST_AIM = 1200
LIKELY = 5
UNLIKELY_AIM = 450
"""After the first `LIKELY` passages, only about this many characters around the best match are shown."""
LEAST_PART, BASE_PART = 0.5, 1.15
"""The part of its tokens that a search may use is `BASE_PART` less the best passage's chance, or `LEAST_PART`."""

# Code comes first, so that nothing inside it is taken for markup.
_DECORATION = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`+|~~~+)(?!`).+?(?:(?P=ticks)|\Z)|^ {4}[^\n]*)"
    r"|!?\[(?P<label>[^\[\]\n]+)\]\([^()\s]*\)"
    r"|(?<![\w*/\\])\*\*(?P<bold>[\w`][^*\n]*)\*\*(?![\w*/])",
    re.DOTALL | re.MULTILINE,
)


def undecorated(markdown: str) -> str:
    """Markdown without its links' targets and its bold marks, which cost many tokens."""
    return _DECORATION.sub(lambda found: found["code"] or found["label"] or found["bold"], markdown)


@dataclass(frozen=True)
class Passage:
    """An excerpt of the docs, with the number by which the model cites it."""

    number: int
    excerpt: Excerpt

    @property
    def text(self) -> str:
        return f"# {' › '.join(self.excerpt.section.path)}\n\n{self.excerpt.markdown}"

    @property
    def framed(self) -> str:
        return as_data(f"passage {self.number}", undecorated(self.text))

    @property
    def is_operation(self) -> bool:
        """Whether it describes an operation. An API's section on authentication has no heading."""
        return bool(self.excerpt.section.api and self.excerpt.section.heading)


class PromptPassages:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.passages: list[Passage] = []

    def add(self, found: SearchResult, tokens: int) -> list[Passage]:
        """The best passages that are new and fit in `tokens`. The surer the search is of its best, the fewer."""
        added: list[Passage] = []
        chance = found.hits[0].share if found.hits else 0
        spared = int(tokens * (1 - min(1, max(LEAST_PART, BASE_PART - chance))))
        for hit in found.hits[: 2 * MOST_AT_ONCE]:
            left = tokens - spared if added else tokens
            if len(added) == MOST_AT_ONCE or left <= 0:
                break
            # Few tokens are shorter than two characters, and the best passage must fit.
            room = min(OTHER_CHARS, 4 * left) if added else min(BEST_CHARS, 2 * left)
            spans = self._spans(hit, found, room, len(added))
            passage = Passage(len(self.passages) + 1, Excerpt(hit.section, spans))
            if spans and (cost := estimate_tokens(passage.framed) + 1) <= left:
                tokens -= cost
                added.append(passage)
                self.passages.append(passage)
        return added

    def _spans(self, hit: Hit, found: SearchResult, room: int, rank: int) -> tuple[tuple[int, int], ...]:
        start, end = self._index.spans[hit.passage, 1:3].tolist()
        taken = [shown.excerpt.spans[-1] for shown in self.passages if shown.excerpt.section == hit.section]
        if any(before <= start and end <= after for before, after in taken):
            return ()
        aim = BEST_AIM if not rank else end - start if rank < LIKELY else min(end - start, UNLIKELY_AIM)
        whole_blocks = choose_spans(hit.section.text, start, end, found.worth, room, taken, aim)
        # Code that is too long to quote whole can still be read in part.
        return whole_blocks or (((start, end),) if not taken and end - start <= room else ())
