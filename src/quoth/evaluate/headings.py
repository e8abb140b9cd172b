"""Questions made from the docs' own headings, for owners who have no cases yet."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from quoth.core.resources import load_toml
from quoth.core.section import Section
from quoth.gate.verdict import substance
from quoth.language.terms import terms
from quoth.search.traits import is_changelog

TERMS = range(2, 9)
SUBSTANCE = 80
_NUMBERING = re.compile(r"^(?:\w+ )?\d[\d.]*[.:)] +|^\d+(?:\.\d+)+ +")


@dataclass(frozen=True)
class Probe:
    heading: str
    page: str

    @property
    def question(self) -> str:
        form: str = load_toml("evaluate/wording.toml")["heading_question"]
        return self.heading if self.heading.endswith("?") else form.format(heading=self.heading.rstrip(".:"))


def heading_probes(sections: Iterable[Section], most: int) -> list[Probe]:
    """Headings that name a topic of their own, taken from the pages in turn. The same docs give the same probes."""
    uses: Counter[frozenset[str]] = Counter()
    fit: dict[frozenset[str], Probe] = {}
    for section in sections:
        heading = _NUMBERING.sub("", section.heading or section.title)
        topic = frozenset(terms(heading))
        uses[topic] += 1
        if len(topic) in TERMS and not is_changelog(section) and substance(section) >= SUBSTANCE:
            fit[topic] = Probe(heading, section.page)
    unique = (probe for topic, probe in fit.items() if uses[topic] == 1)
    taken: Counter[str] = Counter()
    rounds: dict[Probe, int] = {}
    for probe in sorted(unique, key=lambda probe: hashlib.sha256(probe.question.encode()).digest()):
        taken[probe.page] += 1
        rounds[probe] = taken[probe.page]
    return sorted(rounds, key=rounds.__getitem__)[:most]
