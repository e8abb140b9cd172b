"""The texts of the rehearsed questions as small JSON files, which web/widget/engine/sure.js reads.

`asked/` finds a rehearsed or mended question by its words, and `offered/` has the questions that each section may be
suggested by.
"""

import math
import zlib
from typing import Any

from quoth.answers.sure_questions import SureQuestions, link_start
from quoth.export.shards import as_json
from quoth.language.terms import terms
from quoth.language.wording import wording_key
from quoth.search.pins import pin_key
from quoth.search.searcher import Searcher

QUESTIONS_IN_SHARD = 24
SECTIONS_IN_SHARD = 6
MOST_SHARDS = 1000
"""Of each kind. Static hosts limit the number of files, so in large docs the shards grow instead."""


def question_files(searcher: Searcher, sure: SureQuestions | None) -> tuple[dict[str, int], dict[str, bytes]]:
    """How the questions are spread over their files, and the files. Without `sure`, there are only mends."""
    index, known = searcher.index, _known_questions(searcher)
    sections = int(index.page_starts[-1])
    asked: list[list[Any]] = [[] for _ in range(min(MOST_SHARDS, math.ceil(len(known) / QUESTIONS_IN_SHARD)))]
    for text, passage in known:
        if terms(text):
            asked[zlib.crc32(" ".join(pin_key(text)).encode()) % len(asked)].append([text, passage])
    run = max(SECTIONS_IN_SHARD, math.ceil(sections / MOST_SHARDS))
    offered: list[dict[int, Any]] = [{} for _ in range(math.ceil(sections / run))]
    if sure and index.rehearsal:
        for section in dict.fromkeys(index.rehearsal.section_of.tolist()):
            if questions := [[each.text, each.passage, each.passages] for each in sure.of_section(section)]:
                offered[section // run][section] = [link_start(index, section), questions]
    files = {
        f"{kind}/{number}.json": as_json(shard)
        for kind, shards in (("asked", asked), ("offered", offered))
        for number, shard in enumerate(shards)
    }
    return {"askedShards": len(asked), "sectionsInShard": run}, files


def _known_questions(searcher: Searcher) -> list[tuple[str, int]]:
    """Each question with a passage that answers it. A mend takes the place of a rehearsed question in its words."""
    index, known = searcher.index, []
    if rehearsal := index.rehearsal:
        mended = set(map(wording_key, index.mends))
        rehearsed = ((rehearsal.text(at), passage) for at, passage in enumerate(rehearsal.passage_of.tolist()))
        known += [(text, passage) for text, passage in rehearsed if not mended or wording_key(text) not in mended]
    for question, sections in index.mends.items():
        best = {hit.number: int(hit.passage) for hit in reversed(searcher.search(question).hits)}
        known += [(question, best.get(number, index.section_passages(number)[0])) for number in sections]
    return known
