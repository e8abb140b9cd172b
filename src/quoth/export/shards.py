"""An index as small JSON files, so that a question fetches only its own terms and passages.

web/widget/engine/store.js reads them. Offsets count code points. Nothing here depends on the machine's maths library.
"""

import json
import string
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from quoth.core.resources import load_json
from quoth.core.section import Section
from quoth.gate.verdict import substance
from quoth.language.meanings import WORDS
from quoth.markup.blocks import plain
from quoth.search import passages
from quoth.search.index import Index
from quoth.search.rehearsed import Rehearsal
from quoth.search.searcher import weighted
from quoth.search.spelling import LONGEST_WORD, SHORTEST_WORD
from quoth.search.topics import Topics
from quoth.search.traits import is_legacy

PASSAGE_SHARD_CHARS = 2500
TERM_SHARD_CHARS = 3000
MOST_PASSAGE_SHARDS = 4000
MOST_TERM_SHARDS = 1500
"""Static hosts limit the number of files, so in large docs the shards grow instead."""
UNIT_KINDS = ("prose", "code", "header", "row")


def as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def index_files(index: Index) -> dict[str, bytes]:
    topics = Topics(index)
    terms, texts = _term_shards(index), list(_passage_shards(index, topics))
    layout = {
        "lengths": index.lexicon.lengths.tolist(),
        "passagesOfSections": np.bincount(index.spans[:, 0], minlength=int(index.page_starts[-1])).tolist(),
        "sectionsOfPages": np.diff(index.page_starts).tolist(),
        "sectionsOfTopics": np.diff(topics.starts).tolist(),
        "passagesOfShards": [len(shard["passages"]) for shard in texts],
        "termShards": len(terms),
        "rehearsed": bool(index.rehearsal),
    }
    return {
        "layout.json": as_json(layout),
        "pages.json": as_json(index.pages),
        "titles.json": as_json(index.titles),
        **({"questions.json": as_json(_questions(index.rehearsal, len(index.spans)))} if index.rehearsal else {}),
        **{f"terms/{number}.json": as_json(shard) for number, shard in enumerate(terms)},
        **{f"passages/{number}.json": as_json(shard) for number, shard in enumerate(texts)},
        **{f"words/{name}.json": as_json(words) for name, words in _words(index).items()},
    }


def _questions(rehearsal: Rehearsal, passages: int) -> dict[str, list[int]]:
    """Each rehearsed question's length, and how many of them each passage has."""
    counts = np.bincount(rehearsal.passage_of, minlength=passages)
    return {"lengths": rehearsal.lexicon.lengths.tolist(), "counts": counts.tolist()}


def _term_shards(index: Index) -> list[dict[str, list[int]]]:
    """For each term, the gaps between the passages that hold it. A negative number after one counts its repeats.

    The rehearsed questions that hold it are in the same shard, under "?" and the term.
    """
    postings = {}
    for mark, lexicon in {"": index.lexicon, **({"?": index.rehearsal.lexicon} if index.rehearsal else {})}.items():
        for term in lexicon.terms:
            holders, repeats = lexicon.postings(term)
            pairs = np.stack([np.diff(holders, prepend=0), -repeats.astype(np.int32)], axis=1).ravel()
            postings[mark + term] = pairs[pairs != -1].tolist()
    chars = sum(len(term) + 3 * len(numbers) for term, numbers in postings.items())
    shards: list[dict[str, list[int]]] = [{} for _ in range(min(MOST_TERM_SHARDS, 1 + chars // TERM_SHARD_CHARS))]
    for term, numbers in postings.items():
        shards[zlib.crc32(term.removeprefix("?").encode()) % len(shards)][term] = numbers
    return shards


def _passage_shards(index: Index, topics: Topics) -> Iterator[dict[str, Any]]:
    """Runs of passages, with the sections that they belong to. A long section lies in several shards."""
    chars = int((index.spans[:, 2] - index.spans[:, 1]).sum())
    room = max(PASSAGE_SHARD_CHARS, chars // MOST_PASSAGE_SHARDS)
    shard: dict[str, Any] = {"sections": {}, "passages": []}
    used, weights = 0, load_json("ranking.json")["lexical"]["rank"]
    for number, rows in groupby(index.spans.tolist(), key=lambda row: row[0]):
        section, own = index.section(number), index.section_passages(number)
        names = [section.page, section.url, section.title, section.heading, section.trail]
        about = [*names, round(substance(section), 3), int(topics.is_changelog(own[0])), int(is_legacy(section))]
        about += [section.above] if section.above else []
        records = _records(section, [row[1:] for row in rows])
        for passage, record in zip(own, records, strict=True):
            if used >= room:
                yield shard
                shard, used = {"sections": {}, "passages": []}, 0
            shard["sections"][number] = about
            shard["passages"].append([*record, round(weighted(weights, topics.traits(passage)), 6)])
            used += len(record[0])
    yield shard


def _records(section: Section, spans: list[list[int]]) -> Iterator[list[Any]]:
    """A section's passages. Each text runs on to the next, so they add up to it. A unit is kind, gap and size."""
    text, units = section.text, list(passages.units(section.text))[::-1]
    cuts, reached = [0, *(span[0] for span in spans[1:]), len(text)], 0
    for at, (start, end, header_start, header_end) in enumerate(spans):
        packed: list[int] = []
        while units and units[-1].start < cuts[at + 1]:
            unit = units.pop()
            packed += [UNIT_KINDS.index(unit.kind), unit.start - reached, unit.end - unit.start]
            reached = unit.end
        header = plain(text[header_start:header_end])[: passages.HEADER_CHARS]
        yield [text[cuts[at] : cuts[at + 1]], start, end, header, packed]


def _words(index: Index) -> dict[str, str]:
    """The speller's words by length, the commonest first, and the stems of English words by first letter."""
    lengths = range(SHORTEST_WORD, LONGEST_WORD + 1)
    stems = sorted(WORDS.places)
    return {
        **{str(length): " ".join(index.speller.words.get(length, [])) for length in lengths},
        **{letter: " ".join(stem for stem in stems if stem[0] == letter) for letter in string.ascii_lowercase},
    }
