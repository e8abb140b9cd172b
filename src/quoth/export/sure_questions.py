"""The texts of the rehearsed questions as small JSON files, which web/widget/engine/sure.js reads.

`asked/` finds a question by its words, and `offered/` has the questions that each section may be suggested by.
"""

import math
import zlib
from typing import Any

from quoth.answers.sure_questions import SureQuestions, link_start
from quoth.export.shards import as_json
from quoth.language.terms import terms
from quoth.search.index import Index
from quoth.search.pins import pin_key

QUESTIONS_IN_SHARD = 24
SECTIONS_IN_SHARD = 6
MOST_SHARDS = 1000
"""Of each kind. Static hosts limit the number of files, so in large docs the shards grow instead."""


def question_files(index: Index, sure: SureQuestions) -> tuple[dict[str, int], dict[str, bytes]]:
    """How the questions are spread over their files, and the files."""
    assert index.rehearsal
    passages, sections = index.rehearsal.passage_of.tolist(), int(index.page_starts[-1])
    asked: list[list[Any]] = [[] for _ in range(min(MOST_SHARDS, math.ceil(len(passages) / QUESTIONS_IN_SHARD)))]
    for number, passage in enumerate(passages):
        if terms(text := index.rehearsal.text(number)):
            asked[zlib.crc32(" ".join(pin_key(text)).encode()) % len(asked)].append([text, passage])
    run = max(SECTIONS_IN_SHARD, math.ceil(sections / MOST_SHARDS))
    offered: list[dict[int, Any]] = [{} for _ in range(math.ceil(sections / run))]
    for section in dict.fromkeys(index.rehearsal.section_of.tolist()):
        if questions := [[each.text, each.passage, each.passages] for each in sure.of_section(section)]:
            offered[section // run][section] = [link_start(index, section), questions]
    files = {
        f"{kind}/{number}.json": as_json(shard)
        for kind, shards in (("asked", asked), ("offered", offered))
        for number, shard in enumerate(shards)
    }
    return {"askedShards": len(asked), "sectionsInShard": run}, files
