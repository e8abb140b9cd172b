"""A page as every reader gives it, a run of headings and blocks, and how that is cut into sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePosixPath
from urllib.parse import quote

from quoth.core.section import Section, Standing
from quoth.core.strings import shipped
from quoth.markup.commonmark import bold, escape
from quoth.markup.examples import MISSING_CODE, PLACEHOLDER, mark
from quoth.sources.files import MAX_BYTES

_MISSING = re.compile(rf"([ >]*(?:(?:[-*+]|\d+[.)]) )?)({PLACEHOLDER.pattern}) *")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str = ""
    url: str = ""
    """Set where one file holds many published pages."""
    excluded: bool = False
    """Whether the text up to the next heading is kept out of search."""


@dataclass(frozen=True)
class Close:
    """Ends the sections of this level and deeper. What follows belongs to the one around them again."""

    level: int


Item = Heading | Close | str


@dataclass(frozen=True)
class Document:
    items: Sequence[Item]
    title: str = ""
    lang: str = ""
    version: str = ""
    standing: Standing | None = None
    """For a page that tells its own version."""


def flatten(items: Sequence[Item]) -> list[str]:
    """Blocks for a place where no section can start, such as a list item."""
    blocks = (bold(escape(item.text)) if isinstance(item, Heading) else item for item in items)
    return [block for block in blocks if isinstance(block, str) and block]


def cut(document: Document, page: str, url: str, lang: str, version: str) -> tuple[Section, ...]:
    first = next((item for item in document.items if isinstance(item, Heading)), None)
    title = document.title or (first.text if first and first.level == 1 else "") or _readable(page)
    sections: list[Section] = []
    path: list[Heading] = []
    blocks: list[str] = []
    for item in (*document.items, Close(0)):
        if isinstance(item, str):
            blocks += [item] if item.strip() else []
            continue
        # Levels past 6 are definitions, which belong to the section around them.
        is_excluded = next((heading.excluded for heading in reversed(path) if heading.level <= 6), False)
        if not is_excluded and any(map(_has_words, blocks)):
            own = next((heading for heading in path if heading.url), None)
            anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), "")
            address = (own.url if own else url) + ("#" + quote(anchor, safe="/:@!$&'*+,;=") if anchor else "")
            name = own.text if own else title
            names = [heading.text for heading in path if heading.text]
            trail = tuple(text for place, text in enumerate(names[:-1]) if place or text != name)
            text = _with_marks("\n\n".join(blocks), address)
            sections.append(Section(page, address, name, names[-1] if names else "", text, trail, lang, version))
        blocks = []
        path = [heading for heading in path if heading.level < item.level]
        path += [item] if isinstance(item, Heading) else []
    return tuple(sections)


def _with_marks(text: str, address: str) -> str:
    """Puts a link to the section where an example is missing. Missing prose counts as one if a colon announces it."""
    if not PLACEHOLDER.search(text):
        return text
    link = mark(shipped()["example"]["on_page"], address)
    lines: list[str] = []
    last = ""
    for line in text.split("\n"):
        if not (missing := _MISSING.fullmatch(line)):
            lines.append(PLACEHOLDER.sub("", line))
            last = line.rstrip("*_ ") if line.strip(" >") else last
        elif (missing[2] == MISSING_CODE or last.endswith((":", "："))) and (last != link or missing[1].strip(" >")):
            if lines and lines[-1].strip(" >") and not missing[1].strip(" >"):
                lines.append(missing[1].rstrip())
            lines.append(missing[1] + link)
            last = link
        elif lines and not (lines[-1] + missing[1]).strip(" >"):
            lines.pop()
    return "\n".join(lines).strip("\n")


def is_swollen(sections: Sequence[Section]) -> bool:
    """Whether a page would take too much of the index, which repeats a section's headings in each of its passages."""
    sizes = (
        len(each.text.encode())
        + len("".join([*each.path, each.url, each.lang, each.version]).encode()) * (1 + len(each.text) // 1000)
        for each in sections
    )
    return any(size > 3 * MAX_BYTES for size in accumulate(sizes))


def _has_words(block: str) -> bool:
    return block.startswith("```") or any(character.isalnum() for character in block)


def _readable(page: str) -> str:
    path = PurePosixPath(page)
    stem = path.parent.name if path.stem.lower() in ("index", "readme") and path.parent.name else path.stem
    words = re.sub(r"[-_\s]+", " ", re.sub(r"^\d{1,3}[-_ ]+(?=\D)", "", stem)).strip() or path.name
    return words[0].upper() + words[1:]
