"""Pages to an index folder."""

import json
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from quoth.config import Settings
from quoth.encoders import CrossEncoder, Embedder, cross_encoder, embedder
from quoth.errors import QuothError
from quoth.index import passages
from quoth.index.folder import DamagedIndex, Manifest, MissingIndex, Model, Reader, Writer, writing
from quoth.index.index import Index, parse_section, section_line
from quoth.index.lexical import PostingsBuilder
from quoth.index.spelling import WORD, write_words
from quoth.index.vectors import text_keys, write_vectors
from quoth.section import Page
from quoth.text.terms import terms

Progress = Callable[[str, int, int], None]
"""Called with the stage, the work done and the whole of it."""
HEADING_REPEATS = 2


@dataclass(frozen=True)
class Built:
    pages: int
    sections: int
    passages: int
    embedded: int


class StoredPages(Mapping[str, Page]):
    """The pages of the old index, for the reader to reuse."""

    def __init__(self, old: Reader) -> None:
        self._numbers = {json.loads(line)[0]: number for number, line in enumerate(old.lines("pages"))}
        self._sections, self._stamps, self._starts = (
            old.lines("sections"),
            old.lines("stamps"),
            old.array("page_starts"),
        )

    def __getitem__(self, name: str) -> Page:
        number = self._numbers[name]
        lines = self._sections[self._starts[number] : self._starts[number + 1]]
        return Page(name, tuple(map(parse_section, lines)), json.loads(self._stamps[number]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


def write_index(
    read: Callable[[Mapping[str, Page]], Sequence[Page]], out: Path, settings: Settings, progress: Progress
) -> Built:
    """`read` is given the old pages, and returns today's."""
    old = _old_index(out)
    pages = [page for page in read(StoredPages(old) if old else {}) if page.sections]
    inlined = {name: _inlined(settings.home / f"quoth.{name}.json") for name in ("calibration", "tuning")}
    models = _models(settings)
    with writing(out) as writer:
        _write_pages(writer, pages)
        texts = _write_passages(writer, pages, partial(progress, "Indexing"))
        embedded, keys = 0, text_keys(texts)
        writer.array("keys", keys)
        for role, model in models.items():
            if isinstance(model, Embedder):
                embedded += write_vectors(writer, role, model, texts, keys, old, partial(progress, "Embedding"))
        used = {role: Model(name=model.name, digest=model.digest) for role, model in models.items()}
        writer.commit(Manifest.model_validate({"models": used, "languages": _languages(settings), **inlined}))
    return Built(len(pages), sum(len(page.sections) for page in pages), len(texts), embedded)


def _old_index(out: Path) -> Reader | None:
    try:
        return Index(out).reader
    except (DamagedIndex, MissingIndex):
        return None


def _inlined(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig"))) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise QuothError(f"{path} isn't a JSON object. Delete it, and run the command that wrote it again.") from error


def _languages(settings: Settings) -> list[str]:
    return sorted({language.strip().lower() for language in settings.languages} - {""})


def _models(settings: Settings) -> dict[str, Embedder | CrossEncoder]:
    if not settings.vectors:
        return {}
    multilingual = any(language.partition("-")[0] != "en" for language in _languages(settings))
    return {
        role: (embedder if role.endswith("embedder") else cross_encoder)(name, settings.models_dir)
        for role, name in settings.encoders
        if multilingual or not role.startswith("multilingual")
    }


def _write_pages(writer: Writer, pages: Sequence[Page]) -> None:
    tops = (page.sections[0] for page in pages)
    writer.lines("pages", (json.dumps([top.page, top.url.partition("#")[0], top.lang, top.version]) for top in tops))
    writer.lines("stamps", (json.dumps(page.stamp) for page in pages))
    writer.lines("sections", (section_line(section) for page in pages for section in page.sections))
    writer.array("page_starts", np.cumsum([0, *(len(page.sections) for page in pages)], dtype=np.int32))


def _write_passages(writer: Writer, pages: Sequence[Page], progress: Callable[[int, int], None]) -> list[str]:
    """Writes all that lexical search needs, and returns each passage as the encoders read it."""
    postings, spans, words = PostingsBuilder(), array("i"), Counter[str]()
    texts: list[str] = []
    number = 0
    for done, page in enumerate(pages, 1):
        first = len(texts)
        for section in page.sections:
            above = terms(" ".join(section.path)) + terms(section.heading) * (HEADING_REPEATS - 1)
            for span in passages.cut(section.text):
                body = passages.body(section, *span)
                postings.add(above + terms(body))
                spans.extend((number, *span))
                texts.append(passages.with_path(section, body))
            number += 1
        words.update(set(WORD.findall(" ".join(texts[first:]).lower())))
        progress(done, len(pages))
    postings.write(writer)
    write_words(writer, words)
    writer.array("passages", np.asarray(spans, np.int32).reshape(-1, 5))
    return texts
