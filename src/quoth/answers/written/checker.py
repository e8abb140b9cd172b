"""What the host does to every draft: settles its citations and links, then checks what is left."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote

from quoth.answers.loop import CheckedDraft
from quoth.answers.written.context import Passage
from quoth.checks.claim_judge import MOST_CLAIMS
from quoth.checks.claim_results import claim_results
from quoth.checks.claims import LocalVerdict, check_claims, triage
from quoth.checks.literals import unfounded
from quoth.checks.operations import wrong_details
from quoth.checks.protocol import Draft
from quoth.core.answer import CheckResult
from quoth.core.deadlines import checkpoint
from quoth.core.errors import QuothError, UsageError
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.language.detection import is_english
from quoth.markup.html import parser
from quoth.markup.rebuild import RebuildRules, rebuild
from quoth.markup.statements import addresses, lines
from quoth.search.index import Index

log = logging.getLogger(__name__)


class DraftChecker:
    """Checks drafts against the passages of one index."""

    def __init__(
        self, index: Index, strings: Strings, models_dir: Path | None, *, encoders: bool, has_judge: bool
    ) -> None:
        self._has_judge = has_judge
        self._index, self._strings, self._models_dir, self._encoders = index, strings, models_dir, encoders

    def check_draft(self, text: str, shown: Sequence[Passage], question: str) -> CheckedDraft:
        named: list[int] = []
        rules = RebuildRules().given(text, [passage.text for passage in shown])
        rebuild(text, replace(rules, cite=named.append))
        numbers = [number for number in dict.fromkeys(named) if number <= len(shown)]
        if not numbers:
            return CheckedDraft("", [CheckResult("citations", False, [self._strings("writing.uncited")])])
        cited = [shown[number - 1] for number in numbers]
        invented = [self._strings("writing.not_shown", number=n) for n in dict.fromkeys(named) if n > len(shown)]
        texts, sections = [passage.text for passage in cited], [passage.excerpt.section for passage in cited]
        standing = {address for passage in texts for address in addresses(passage)}
        unlinked: dict[str, None] = {}

        def link(address: str) -> str | None:
            if parser().normalizeLink(address) in standing:
                return address
            return self._page_at(address) or unlinked.setdefault(address)

        renumber = {old: new for new, old in enumerate(numbers, 1)}.get
        draft = Draft(rebuild(text, replace(rules, link=link, cite=renumber)), question, texts)
        results = [CheckResult("citations", True, invented)]
        if unlinked or addresses(draft.text):
            removed = [self._strings("writing.unlinked", address=address) for address in unlinked]
            results.append(CheckResult("links", True, removed))
        notices: list[str] = []
        settled, pending = self._check_claims(draft, notices)
        results.append(self._check_literals(draft, pending))
        if any(passage.is_operation for passage in cited):
            results.append(self._check_operations(sections, draft))
        degraded = bool(notices)
        notices += [self._strings("writing.citations_dropped")] if invented else []
        notices += [self._strings("writing.links_dropped")] if unlinked else []
        return CheckedDraft(draft.text, [*results, *settled], texts, cited, notices, degraded, claims=pending)

    def _check_literals(self, draft: Draft, pending: Sequence[LocalVerdict]) -> CheckResult:
        """Code that the judge will read may hold the reader's own values, so its literals are not asked for."""
        judged = [claim for claim in pending if claim.status == "open"]
        code = [claim.text for claim in judged if claim.kind == "code"]
        code += [span for line in lines(draft.text) for span in line.code if any(span in c.text for c in judged)]
        missing = unfounded(draft.text, [*draft.evidence, draft.question, *(f"````\n{each}\n````" for each in code)])
        return CheckResult("literals", not missing, [self._strings("writing.unfounded", literal=x) for x in missing])

    def _check_operations(self, sections: Sequence[Section], draft: Draft) -> CheckResult:
        wrong = [self._strings("live.wrong_detail", detail=detail) for detail in wrong_details(draft.text, sections)]
        return CheckResult("operations", not wrong, wrong)

    @cached_property
    def _pages(self) -> dict[str, tuple[str, str]]:
        published = [(name, url) for name, url, *_ in self._index.pages if url]
        return {unquote(key).rstrip("/"): (name, url) for name, url in published for key in (name, url)}

    def _page_at(self, address: str) -> str | None:
        """The index's own address for a page, or for a section if the anchor is one of the page's."""
        place, _, anchor = address.partition("#")
        if not place or not (page := self._pages.get(unquote(place).rstrip("/"))):
            return None
        section = self._index.find(f"{page[0]}#{anchor}") if anchor else None
        return page[1] if section is None else self._index.section(section).url

    def _check_claims(self, draft: Draft, notices: list[str]) -> tuple[list[CheckResult], Sequence[LocalVerdict]]:
        """The results for prose and code, or else the claims, if it takes the judge to settle them."""
        too_long = CheckResult("claims", False, [self._strings("writing.too_long_to_check")])
        try:
            claims = triage(draft.text, draft.evidence, question=draft.question)
            checkpoint()
            wrong = [claim for claim in claims if claim.status == "wrong"]
            left = [claim.text for claim in claims if claim.status == "open"]
            if wrong or not left:
                faults = [(claim.text, claim.why) for claim in wrong]
                return claim_results(wrong or claims, faults, self._strings), ()
            if self._has_judge:
                return ([], claims) if len(left) <= MOST_CLAIMS else ([too_long], ())
            return claim_results(claims, self._faults_without_judge(draft, left, notices), self._strings), ()
        except UsageError:
            return [too_long], ()

    def _faults_without_judge(self, draft: Draft, left: Sequence[str], notices: list[str]) -> list[tuple[str, str]]:
        """What `check_claims` refuses or can't read. If its model won't load, rules decide, and `notices` says so."""
        if not all(is_english(_words(text)) for text in (draft.text, "\n\n".join(draft.evidence), *left)):
            return [(text, self._strings("writing.unreadable")) for text in left]
        check = partial(check_claims, draft.text, draft.evidence, question=draft.question, models_dir=self._models_dir)
        try:
            report = check(encoders=self._encoders)
        except UsageError:
            raise
        except QuothError as error:
            log.warning("Claims are checked by rules alone: %s", error)
            report = check(encoders=False)
            notices.append(self._strings("writing.claims_by_rules"))
        return [(claim.sentence, claim.why) for claim in report.claims if not claim.supported]


def _words(markdown: str) -> str:
    return " ".join(line.text for line in lines(markdown))
