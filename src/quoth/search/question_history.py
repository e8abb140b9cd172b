"""What an index remembers of lines that have no digest: the text that each one's section had when it was first seen."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from quoth.core.section import Section
from quoth.search.placement import Placed, place, text_digest
from quoth.search.questions import QuestionsLine
from quoth.search.storage import FolderReader, FolderWriter

ROLE = "question_history"


def _key(line: QuestionsLine) -> str:
    """Editing a line's questions makes it a new line, since its owner has looked at it again."""
    return hashlib.sha256(json.dumps([line.page, line.url, line.heading, line.questions]).encode()).hexdigest()[:16]


def read_history(reader: FolderReader | None) -> dict[str, str]:
    return dict(map(str.split, reader.lines(ROLE))) if reader and ROLE in reader.manifest.files else {}


def place_remembered(
    lines: Sequence[QuestionsLine], sections: Sequence[Section], history: Mapping[str, str]
) -> list[Placed]:
    """Places the lines, taking those without a digest to have the one that `history` holds."""
    stamped = [
        line if line.digest else line.model_copy(update={"digest": history.get(_key(line), "")}) for line in lines
    ]
    return place(stamped, sections)


def write_history(
    writer: FolderWriter, lines: Sequence[QuestionsLine], placed: Sequence[Placed], sections: Sequence[Section]
) -> None:
    history = {
        _key(line): each.line.digest or ("" if each.section is None else text_digest(sections[each.section].text))
        for line, each in zip(lines, placed, strict=True)
        if not line.digest
    }
    if rows := sorted(f"{key} {digest}" for key, digest in history.items() if digest):
        writer.lines(ROLE, rows)
