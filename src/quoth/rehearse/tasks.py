"""The sections that are still to be rehearsed, and how they are put to a model or an agent."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from quoth.core.errors import UsageError
from quoth.core.prompts import as_data
from quoth.core.resources import DATA
from quoth.core.section import Section
from quoth.rehearse.edits import SectionQuestions, has_only_mends, owners
from quoth.rehearse.ledger import QuestionsLedger
from quoth.search.placement import anchor, text_digest

EXTRAS = 150
"""The sections of a site that also get questions for calibration. On a small site, every second one does."""
LONGEST_TEXT = 8000
MOST_LANGUAGES = 10


@dataclass(frozen=True)
class Task:
    number: int
    section: Section
    extras: bool
    languages: Sequence[str]
    earlier: Sequence[str]
    """The questions that the section has now."""
    owners: Sequence[str]
    """Those of them that the owner wrote for a text that has since changed."""

    @property
    def id(self) -> str:
        return section_id(self.section)

    def text(self, longest: int = LONGEST_TEXT) -> str:
        text = self.section.text
        cut = f"{text[:longest]}\n[The rest is left out.]" if len(text) > longest else text
        return f"{' > '.join(self.section.path)}\n\n{cut}"

    def shown(self, longest: int = LONGEST_TEXT) -> str:
        tag = f'passage id="{self.id}"' + (" extras" if self.extras else "")
        tag += f' languages="{",".join(self.languages)}"' if self.languages else ""
        earlier = f"\n\nearlier: {json.dumps(list(self.earlier), ensure_ascii=False)}" if self.earlier else ""
        return as_data(tag, f"{self.section.page}: {self.text(longest)}{earlier}")

    def trimmed(self, draft: SectionQuestions) -> SectionQuestions:
        """The draft with no more questions for calibration than were asked for."""
        most = int(self.extras)
        return draft.model_copy(update={"held_out": draft.held_out[:most], "unanswered": draft.unanswered[:most]})


def section_id(section: Section) -> str:
    """Names a section as it is now, so that questions about an older text can't be handed in for it."""
    return _hash(section, text_digest(section.text))[:8]


def _hash(section: Section, salt: str = "") -> str:
    return hashlib.sha256(json.dumps([section.page, anchor(section.url), section.heading, salt]).encode()).hexdigest()


def parse_languages(listed: str) -> list[str]:
    languages = sorted({language.strip().lower().replace("_", "-") for language in listed.split(",")} - {""})
    if len(languages) > MOST_LANGUAGES or not all(re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", each) for each in languages):
        raise UsageError(f"--languages is wrong. Give up to {MOST_LANGUAGES} codes, such as de,pt-br.")
    return languages


def due(ledger: QuestionsLedger, languages: Sequence[str]) -> list[Task]:
    """The sections that have changed, and then those that are new or lack one of the languages."""
    sections, worthy = ledger.docs.sections, set(ledger.docs.worth_rehearsing)
    sample = set(sorted(worthy, key=lambda number: _hash(sections[number]))[: min(EXTRAS, len(worthy) // 2)])
    tasks = []
    for number, section in enumerate(sections):
        current, stale = ledger.current(number), ledger.stale(number)
        had = {language for line in current for language in line.languages}
        wanted = sorted({*languages, *(language for line in stale for language in line.languages)} - had)
        earlier = list(dict.fromkeys(question for line in (*current, *stale) for question in line.questions))
        is_new = all(map(has_only_mends, current))
        if stale or (number in worthy and (is_new or (wanted and earlier))):
            own = [question for line in stale for question in owners(line, line.questions)]
            tasks.append(Task(number, section, number in sample and is_new, wanted, earlier, own))
    return sorted(tasks, key=lambda task: not ledger.stale(task.number))


@cache
def instruction(name: str) -> str:
    return (DATA / "rehearse" / f"{name}.txt").read_text(encoding="utf-8").strip()


def rules(tasks: Sequence[Task]) -> str:
    """The instructions, with only those parts that these tasks need."""
    parts = {
        "write": True,
        "held_out": any(task.extras for task in tasks),
        "earlier": any(task.earlier for task in tasks),
        "languages": any(task.languages for task in tasks),
    }
    return "\n\n".join(instruction(name) for name, needed in parts.items() if needed)
