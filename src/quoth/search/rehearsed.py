"""The rehearsed questions in an index: what each section answers, in the words of its readers."""

import json
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from quoth.language.terms import terms
from quoth.models.encoders import LoadedEmbedder
from quoth.search.bm25 import Lexicon, PostingsBuilder, places_between
from quoth.search.questions import MendedQuestion
from quoth.search.storage import FolderReader, FolderWriter
from quoth.search.vectors import Vectors, best_matching, embed_new, text_keys, unit_rows, write_vectors

PREFIX = "question_"
"""Of the names of the index's files about questions. An index without questions has none of them."""
MENDS = "mends"
"""The file of the questions that came from the dashboard. They are matched whole, and take no part in the ranking."""
CHANNEL_DEPTH = 20
"""The questions that each of BM25 and the vectors put forward."""


def write_questions(
    writer: FolderWriter,
    by_section: Mapping[int, Sequence[str]],
    sections: NDArray[np.int32],
    embedders: Mapping[str, tuple[LoadedEmbedder, NDArray[np.int8]]],
    old: FolderReader | None,
    progress: Callable[[int, int], None],
) -> None:
    """Writes the questions. `sections` has each passage's section, and `embedders` each role's model and vectors."""
    every = [(question, number) for number in sorted(by_section) for question in by_section[number]]
    if mends := [pair for pair in every if isinstance(pair[0], MendedQuestion)]:
        writer.lines(MENDS, map(json.dumps, mends))
    numbers = [number for question, number in every if not isinstance(question, MendedQuestion)]
    texts = [question for question, _ in every if not isinstance(question, MendedQuestion)]
    if not texts:
        return
    keys = text_keys(texts)
    vectors = {
        role: embed_new(PREFIX, role, model, texts, keys, old, progress)[0] for role, (model, _) in embedders.items()
    }
    firsts, ends = sections.searchsorted(np.add(numbers, [[0], [1]]))
    passages = firsts.astype(np.int32)
    for at in np.flatnonzero(ends - firsts > 1) if embedders else ():
        own = unit_rows(embedders["embedder"][1][firsts[at] : ends[at]])
        passages[at] += np.argmax((own * vectors["embedder"][at]).sum(axis=1))
    order, postings = np.argsort(passages, kind="stable"), PostingsBuilder()
    for at in order:
        postings.add(terms(texts[at]))
    postings.write(writer, PREFIX)
    writer.lines(f"{PREFIX}texts", (json.dumps(texts[at]) for at in order))
    writer.array(f"{PREFIX}keys", keys[order])
    writer.array(f"{PREFIX}passages", passages[order])
    for role, rows in vectors.items():
        write_vectors(writer, PREFIX + role, rows[order])


class Rehearsal:
    """An index's rehearsed questions, in the order of their passages."""

    def __init__(self, reader: FolderReader, sections: NDArray[np.int32]) -> None:
        """`sections` has each passage's section."""
        self._reader, self._texts = reader, reader.lines(f"{PREFIX}texts")
        self.passage_of: NDArray[np.int32] = reader.array(f"{PREFIX}passages")
        """For each question, the passage of its section that is nearest to it. Without vectors, the first."""
        self.section_of = sections[self.passage_of]
        self.lexicon = Lexicon(reader, self.section_of, int(sections[-1]) + 1, PREFIX)
        """Its passages are the questions, and its pages the sections."""

    def text(self, question: int) -> str:
        return str(json.loads(self._texts[question]))

    def of_section(self, section: int) -> range:
        return places_between(self.section_of, section, section + 1)

    def vectors(self, role: str) -> Vectors:
        return Vectors(self._reader, PREFIX + role)


class QuestionMatch:
    """How a reader's question compares with the rehearsed ones. engine/rehearsed.js is its twin without vectors."""

    def __init__(
        self, rehearsal: Rehearsal, weights: Mapping[str, float], dense: tuple[Vectors, NDArray[np.float32]] | None
    ) -> None:
        """`dense` is the vectors of the rehearsed questions, and that of the reader's."""
        self._rehearsal, self._dense = rehearsal, dense
        self._scores = rehearsal.lexicon.score(weights)

    def passages(self, allowed: NDArray[np.bool_] | None) -> list[int]:
        """The passages of the most alike questions."""
        scores, passage_of = self._scores.passages, self._rehearsal.passage_of
        inside = None if allowed is None else allowed[passage_of]
        alike = best_matching(scores, CHANNEL_DEPTH, inside).tolist()
        if self._dense:
            alike += self._dense[0].nearest(self._dense[1], CHANNEL_DEPTH, inside).tolist()
        return [int(passage_of[question]) for question in alike]

    def features(self, sections: NDArray[np.int32]) -> dict[str, NDArray[np.float64]]:
        """A column for each feature of these sections. All are 0 for one that has no questions."""
        starts, ends = self._rehearsal.section_of.searchsorted([sections, sections + 1])
        counts = ends - starts
        owner = np.repeat(np.arange(len(sections)), counts)
        questions = np.arange(len(owner)) + np.repeat(starts - (np.cumsum(counts) - counts), counts)

        def most(values: NDArray[np.floating]) -> NDArray[np.float64]:
            column = np.zeros(len(sections))
            np.maximum.at(column, owner, values)
            return column

        columns = {
            "rehearsed": (counts > 0).astype(float),
            "question_bm25": most(self._scores.passages[questions]),
            "questions_bm25": self._scores.pages[sections],
        }
        if self._dense:
            columns["question_cosine"] = most(self._dense[0].cosines(self._dense[1], questions))
        return columns
