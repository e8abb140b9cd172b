"""Writes pages to an index folder."""

import json
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quoth.config import Settings
from quoth.core.section import Page
from quoth.models.encoders import LoadedEmbedder, LoadedReranker, cross_encoder, embedder
from quoth.search import passages
from quoth.search.bm25 import PostingsBuilder
from quoth.search.fitted import FITTED, read_fitted
from quoth.search.incremental import CarriedPostings, StoredPages, stamp_line
from quoth.search.index import section_line
from quoth.search.namesakes import told_apart
from quoth.search.placement import Placed, current_questions
from quoth.search.postings import passage_terms
from quoth.search.question_history import place_remembered, read_history, write_history
from quoth.search.question_notices import left_out
from quoth.search.questions import configured_questions, questions_path
from quoth.search.rehearsed import PREFIX, write_questions
from quoth.search.spelling import spelled_words, write_words
from quoth.search.storage import (
    LOCK,
    DamagedIndex,
    FolderReader,
    FolderWriter,
    Manifest,
    MissingIndex,
    ModelRecord,
    writing,
)
from quoth.search.vectors import embed_new, text_keys, write_vectors

Progress = Callable[[str, int, int], None]
"""Called with the stage, the work done and the whole of it."""
_CARRIED = ("keys", "lengths", "posting_starts", "postings", "repeats")


@dataclass(frozen=True)
class IndexCounts:
    pages: int
    sections: int
    passages: int
    embedded: int
    rehearsed: int
    """The sections that have questions."""
    notices: list[str]


def write_index(
    read: Callable[[Mapping[str, Page]], Sequence[Page]],
    out: Path,
    settings: Settings,
    progress: Progress,
    review: Callable[[list[Placed]], list[Placed]] = lambda placed: placed,
    write_more: Callable[[FolderWriter], None] = lambda _: None,
) -> IndexCounts:
    """Builds or updates the index in `out`. `read` is given the old pages, and returns today's.

    `review` has the last word on which lines of rehearsed questions are current. `write_more` adds optional files.
    """
    with ExitStack() as stack:
        # Reading waits its turn too, so that the last build has the latest docs. But bad input makes no new folder.
        writer = stack.enter_context(writing(out)) if (out / LOCK).exists() else None
        stored = _old_index(out)
        old = stored.reader if stored else None
        numbered = configured_questions(settings)
        pages = [page for page in read(stored or {}) if page.sections]
        lines, all_sections = list(numbered.values()), [section for page in pages for section in page.sections]
        placed = review(place_remembered(lines, all_sections, read_history(old)))
        questions = current_questions(placed)
        fitted = {name: read_fitted(settings, name) for name in FITTED}
        models = _models(settings)
        used = {role: ModelRecord(name=model.name, digest=model.digest) for role, model in models.items()}
        # Another model needs the text of every passage.
        reusable = stored if old and all(old.manifest.models.get(role) == used[role] for role in used) else None
        writer = writer or stack.enter_context(writing(out))
        _write_pages(writer, pages)
        texts, keys, sections = _write_passages(writer, pages, reusable, partial(progress, "Indexing"))
        embedded, embedders, embedding = 0, {}, partial(progress, "Embedding")
        for role, model in models.items():
            if isinstance(model, LoadedEmbedder):
                vectors, new = embed_new("", role, model, texts, keys, old, embedding)
                write_vectors(writer, role, vectors)
                embedded, embedders[role] = embedded + new, (model, vectors)
        write_questions(writer, questions, sections, embedders, old, partial(progress, "Embedding questions"))
        write_history(writer, lines, placed, all_sections)
        write_more(writer)
        writer.commit(Manifest.model_validate({"models": used, "languages": _languages(settings), **fitted}))
    notices = list(left_out(questions_path(settings), numbered, placed))
    return IndexCounts(len(pages), len(all_sections), len(texts), embedded, len(questions), notices)


def _old_index(out: Path) -> StoredPages | None:
    try:
        reader = FolderReader(out)
        for role in (*_CARRIED, *(role for role in reader.manifest.models if role.endswith("embedder"))):
            reader.array(role)
        for role in ("terms", "words"):
            reader.lines(role)
        for role in reader.manifest.files:
            if role.startswith(PREFIX) and role.endswith("embedder"):
                reader.array(f"{PREFIX}keys")
                reader.array(role.removeprefix(PREFIX))
        read_history(reader)
        return StoredPages(reader)
    except (DamagedIndex, MissingIndex):
        return None


def _languages(settings: Settings) -> list[str]:
    return sorted({language.strip().lower() for language in settings.languages} - {""})


def _models(settings: Settings) -> dict[str, LoadedEmbedder | LoadedReranker]:
    if not settings.vectors:
        return {}
    multilingual = any(language.partition("-")[0] != "en" for language in _languages(settings))
    return {
        role: (embedder if role.endswith("embedder") else cross_encoder)(name, settings.models_dir)
        for role, name in settings.encoders
        if multilingual or not role.startswith("multilingual")
    }


def _write_pages(writer: FolderWriter, pages: Sequence[Page]) -> None:
    tops = ((page.sections[0], astuple(page.standing)) for page in pages)
    rows = ([top.page, top.url.partition("#")[0], top.lang, top.version, *standing] for top, standing in tops)
    writer.lines("pages", map(json.dumps, rows))
    writer.lines("stamps", map(stamp_line, pages))
    writer.lines("sections", (section_line(section) for page in pages for section in told_apart(page.sections)))
    writer.array("page_starts", np.cumsum([0, *(len(page.sections) for page in pages)], dtype=np.int32))


def _write_passages(
    writer: FolderWriter, pages: Sequence[Page], stored: StoredPages | None, progress: Callable[[int, int], None]
) -> tuple[list[str], NDArray[np.uint64], NDArray[np.int32]]:
    """Writes all that lexical search needs, and returns each passage as the encoders read it, its key and section.

    A passage of an unchanged page has no text here, since the old index has its vector.
    """
    kept = stored.unchanged(pages) if stored else {}
    carried, words = None, Counter[str]()
    # Taking the changed pages out of the old counts is work too, which pays only if they are the fewer.
    if stored and 2 * len(kept) > len(stored):
        carried, words = CarriedPostings(stored.reader, kept.values()), stored.words()
        for name in stored.keys() - kept:
            words.subtract(spelled_words(text for *_, text in _passages(stored[name])))
    postings, spans, keys = carried or PostingsBuilder(), array("i"), bytearray()
    texts: list[str] = []
    first_section = 0
    for done, page in enumerate(pages, 1):
        if stored and carried and (old := kept.get(page.name)):
            carried.carry(old)
            rows = stored.reader.array("passages")[old].copy()
            rows[:, 0] += first_section - rows[:1, 0]
            spans.extend(rows.ravel().tolist())
            keys += stored.reader.array("keys")[old].tobytes()
            texts += [""] * len(rows)
        else:
            first = len(texts)
            for number, span, found, text in _passages(page):
                postings.add(*found)
                spans.extend((first_section + number, *span))
                texts.append(text)
            keys += text_keys(texts[first:]).tobytes()
            words.update(spelled_words(texts[first:]))
        first_section += len(page.sections)
        progress(done, len(pages))
    postings.write(writer)
    write_words(writer, +words)
    writer.array("passages", np.asarray(spans, np.int32).reshape(-1, 5))
    writer.array("keys", np.frombuffer(keys, "<u8"))
    return texts, np.frombuffer(keys, "<u8"), np.asarray(spans[::5], np.int32)


def _passages(page: Page) -> Iterator[tuple[int, tuple[int, ...], tuple[list[str], list[str]], str]]:
    """A page's passages, each as its section's place on the page, its span, its terms and its text."""
    for number, section in enumerate(page.sections):
        spans = list(passages.cut(section.text))
        bodies = [passages.body(section, *span) for span in spans]
        for span, body, found in zip(spans, bodies, passage_terms(section, bodies), strict=True):
            yield number, span, found, passages.with_path(section, body)
