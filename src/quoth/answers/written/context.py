"""The passages that a model is shown in one turn. Nothing else of the docs reaches it, or can be cited."""

from dataclasses import dataclass

from quoth.answers.cutting import choose_spans
from quoth.answers.excerpt import Excerpt
from quoth.core.prompts import as_data
from quoth.models.chat import estimate_tokens
from quoth.search.index import Index
from quoth.search.searcher import Hit, SearchResult

MOST_AT_ONCE = 8
BEST_CHARS = 2000
OTHER_CHARS = 1100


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
        return as_data(f"passage {self.number}", self.text)

    @property
    def is_operation(self) -> bool:
        return bool(self.excerpt.section.api)


class PromptPassages:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.passages: list[Passage] = []

    def add(self, found: SearchResult, tokens: int) -> list[Passage]:
        """The best passages that are new and fit in `tokens`."""
        added: list[Passage] = []
        for hit in found.hits[: 2 * MOST_AT_ONCE]:
            # Few tokens are shorter than two characters.
            spans = self._spans(hit, found, min(OTHER_CHARS if added else BEST_CHARS, 2 * tokens))
            passage = Passage(len(self.passages) + 1, Excerpt(hit.section, spans))
            if spans and (cost := estimate_tokens(passage.framed) + 1) <= tokens and len(added) < MOST_AT_ONCE:
                tokens -= cost
                added.append(passage)
                self.passages.append(passage)
        return added

    def _spans(self, hit: Hit, found: SearchResult, room: int) -> tuple[tuple[int, int], ...]:
        start, end = self._index.spans[hit.passage, 1:3].tolist()
        taken = [shown.excerpt.spans[-1] for shown in self.passages if shown.excerpt.section == hit.section]
        if any(before <= start and end <= after for before, after in taken):
            return ()
        whole_blocks = choose_spans(hit.section.text, start, end, found.worth, room, taken)
        # Code that is too long to quote whole can still be read in part.
        return whole_blocks or (((start, end),) if not taken and end - start <= room else ())
