"""Puts the cases to the gate, as they were written and under scopes that hide or hold their answer."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from quoth.answers.lookup import Lookup, LookupResult
from quoth.core.request import AskRequest
from quoth.core.strings import Strings
from quoth.understand.admission import admit
from training.corpora import cases_of, corpus_of

Case = Mapping[str, Any]

MISDIRECTED = 40


@dataclass(frozen=True)
class Row:
    corpus: str
    case: Case
    judged: LookupResult
    scoped: bool = False

    @property
    def right(self) -> bool:
        hits = self.judged.found.hits
        return bool(hits) and hits[0].section.page in self.case["pages"]


def judge_all(lookups: Mapping[str, Lookup], answerable_only: bool = False) -> list[Row]:
    return [
        Row(name, case, lookup.judge(admit(AskRequest.model_validate(case), Strings())))
        for name, lookup in lookups.items()
        for case in cases_of(name)
        if case["expect"] == "answer" or not answerable_only
    ]


def under_scopes(rows: list[Row], lookups: Mapping[str, Lookup]) -> Iterator[Row]:
    """Answerable questions again, with their pages hidden, or with a single page in scope.

    The same wording then stands on both sides, so the gate can't learn how unanswered questions tend to be put,
    nor trust a lead over rivals that the scope has removed.
    """
    answerable = (row for row in rows if row.case["expect"] == "answer" and not row.case.get("history"))
    for at, row in enumerate(answerable):
        lookup, own = lookups[row.corpus], row.case["pages"]
        names = np.array([page[0] for page in lookup.searcher.index.pages])
        edition = lookup.editions.choose(row.case["question"]).pages
        others = ~np.isin(names, own) & (True if edition is None else edition)
        near = [hit.section.page for hit in row.judged.found.hits if hit.section.page not in own] or names[others]
        scopes = [others, names == own[0], others, names == random.Random(row.case["id"]).choice(list(near))]
        pages = scopes[at % len(scopes)]
        case = {**row.case, "expect": "decline", "pages": []} if others[pages].all() else row.case
        found = lookup.searcher.search(case["question"], "", pages, lookup.gate.is_settled)
        verdict = lookup.gate.judge(found, row.judged.verdict.evidence.kind, follow_up=False)
        yield Row(row.corpus, case, LookupResult(found, verdict), scoped=True)


def misdirected(lookups: Mapping[str, Lookup]) -> Iterator[Row]:
    """The off-topic questions that were written for each corpus, put to some of the others."""
    for name, lookup in lookups.items():
        theirs = [
            case
            for other in lookups
            if corpus_of(other) != corpus_of(name)
            for case in cases_of(other)
            if case["kind"] == "off-topic"
        ]
        for case in random.Random(name).sample(theirs, min(MISDIRECTED, len(cases_of(name)) // 8)):
            yield Row(name, case, lookup.judge(admit(AskRequest.model_validate(case), Strings())), scoped=True)
