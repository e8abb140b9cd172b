"""quoth.questions.jsonl: the questions that each section answers."""

import json
from collections.abc import Sequence
from pathlib import Path

from quoth.core.section import Page


def questions_by_section(path: Path, pages: Sequence[Page]) -> dict[int, list[str]]:
    """The questions that hold for each section, by its number in the index."""
    numbers = {(each.page, each.url): at for at, each in enumerate(one for page in pages for one in page.sections)}
    lines = map(json.loads, path.read_text(encoding="utf-8-sig").splitlines()) if path.is_file() else ()
    return {numbers[key]: line["questions"] for line in lines if (key := (line["page"], line["url"])) in numbers}
