"""What the peers put before a reader, and whether the answer is in the first screenful of it."""

import html
import re
import shutil
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from benchmarks.processes import WORK, Run, python, run
from quoth.answers.templates import label
from quoth.evaluate.cases import Case
from quoth.evaluate.metrics import SCREEN_CHARS, first_screen
from quoth.evaluate.runner import normalized
from quoth.language.terms import STOPWORDS, words
from quoth.markup.blocks import plain
from quoth.markup.html import to_html
from quoth.search.index import Index


def markdown_answers(case: Case, markdown: str) -> bool:
    return any(normalized(span) in first_screen(markdown) for span in case.evidence)


def excerpts_answer(case: Case, excerpts: str) -> bool:
    """Pagefind drops markup and adds full stops, so only the letters and digits are compared."""
    shown = "".join(words(html.unescape(re.sub("</?mark>", "", excerpts))[:SCREEN_CHARS]))
    return any("".join(words(form)) in shown for span in case.evidence for form in (span, plain(span)) if words(form))


def passages_markdown(index: Index, passages: Sequence[int]) -> str:
    """Each passage whole, under its heading."""
    parts = []
    for number, start, end in index.spans[list(passages), :3].tolist():
        section = index.section(number)
        parts += [label(section), section.text[start:end]]
    return "\n\n".join(parts)


def keywords(question: str) -> str:
    """The question as a reader might type it into a search box."""
    return " ".join(word for word in words(question) if word not in STOPWORDS) or question


def build_pagefind(index: Index) -> tuple[Path, Run]:
    """Has Pagefind index a site of Quoth's sections, so that both search the same text. Returns its bundle."""
    site = WORK / "site"
    shutil.rmtree(site, ignore_errors=True)
    site.mkdir()
    for number, (_, on_page) in enumerate(groupby(index.sections(), attrgetter("page"))):
        sections = list(on_page)
        body = [f"<h1>{html.escape(sections[0].title)}</h1>"]
        for at, section in enumerate(sections):
            if section.heading not in ("", section.title):
                body.append(f'<h2 id="section-{at}">{html.escape(section.heading)}</h2>')
            body.append(to_html(section.text))
        (site / f"{number}.html").write_text(f'<html lang="en"><body>{"".join(body)}</body></html>', encoding="utf-8")
    return site / "pagefind", run(python("pagefind"), "-m", "pagefind", "--site", site)
