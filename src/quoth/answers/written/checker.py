"""What the host does to every draft: settles its citations and links, then checks what is left."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote

from quoth.answers.loop import CheckedDraft
from quoth.answers.written.context import Passage
from quoth.checks.claims import Claim, check_claims
from quoth.checks.literals import is_verbatim, unfounded
from quoth.checks.operations import wrong_details
from quoth.checks.protocol import Check, Draft
from quoth.core.answer import CheckResult
from quoth.core.deadlines import checkpoint
from quoth.core.errors import QuothError, UsageError
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.language.detection import is_english
from quoth.markup.html import escape, parser
from quoth.markup.rebuild import RebuildRules, rebuild
from quoth.markup.statements import addresses, by_citations, code_blocks, lines
from quoth.search.index import Index

log = logging.getLogger(__name__)


class DraftChecker:
    """Checks drafts against the passages of one index."""

    def __init__(self, index: Index, strings: Strings, models_dir: Path | None, *, encoders: bool) -> None:
        self._index, self._strings, self._models_dir, self._encoders = index, strings, models_dir, encoders

    def check_draft(self, draft: str, shown: Sequence[Passage], question: str) -> CheckedDraft:
        named: list[int] = []
        rebuild(draft, RebuildRules(cite=named.append))
        numbers = [number for number in dict.fromkeys(named) if number <= len(shown)]
        if not numbers:
            return CheckedDraft("", [CheckResult("citations", False, [self._strings("writing.uncited")])])
        cited = [shown[number - 1] for number in numbers]
        invented = [self._strings("writing.not_shown", number=n) for n in dict.fromkeys(named) if n > len(shown)]
        texts, sections = [passage.text for passage in cited], [passage.excerpt.section for passage in cited]
        standing = {address for text in texts for address in addresses(text)}
        unlinked: dict[str, None] = {}

        def link(address: str) -> str | None:
            if parser().normalizeLink(address) in standing:
                return address
            return self._page_at(address) or unlinked.setdefault(address)

        def caption(code: str) -> str:
            is_copied = is_verbatim(code, [section.text for section in sections])
            return "" if is_copied else f"*{escape(self._strings('writing.own_code'))}*"

        renumber = {old: new for new, old in enumerate(numbers, 1)}.get
        bare = rebuild(draft, RebuildRules(link, renumber))
        own = [code.partition("\n")[0] for code in code_blocks(bare) if caption(code)]
        notices: list[str] = []
        checks: list[Check] = [self._check_literals]
        if any(passage.is_operation for passage in cited):
            checks.append(partial(self._check_operations, sections))
        if all(is_english(" ".join(line.text for line in lines(part))) for part in (bare, "\n\n".join(texts))):
            checks.append(partial(self._check_claims, notices))
        else:
            notices.append(self._strings("writing.claims_unchecked"))
        results = [
            CheckResult("citations", True, invented),
            CheckResult("links", True, [self._strings("writing.unlinked", address=address) for address in unlinked]),
            CheckResult("code", True, [self._strings("writing.code_marked", line=line) for line in own]),
            *(check(Draft(bare, question, texts)) for check in checks),
        ]
        degraded = self._strings("writing.claims_by_rules") in notices
        notices += [self._strings("writing.citations_dropped")] if invented else []
        notices += [self._strings("writing.links_dropped")] if unlinked else []
        text = rebuild(draft, RebuildRules(link, renumber, caption))
        return CheckedDraft(text, results, texts, cited, notices, degraded)

    def _check_literals(self, draft: Draft) -> CheckResult:
        missing = unfounded(draft.text, [*draft.evidence, draft.question])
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

    def _check_claims(self, notices: list[str], draft: Draft) -> CheckResult:
        """Checks each sentence. If the entailment model can't be loaded, rules do it, and `notices` gets a line."""
        try:
            claims = list(self._claims(draft, self._encoders))
        except UsageError:
            return CheckResult("claims", False, [self._strings("writing.too_long_to_check")])
        except QuothError as error:
            log.warning("Claims are checked by rules alone: %s", error)
            claims = list(self._claims(draft, False))
            notices.append(self._strings("writing.claims_by_rules"))
        wrong = [self._strings("writing.unsupported", claim=c.sentence, why=c.why) for c in claims if not c.supported]
        return CheckResult("claims", not wrong, wrong)

    def _claims(self, draft: Draft, encoders: bool) -> Iterator[Claim]:
        """Judges each sentence against the passages that it cites, or if it cites none, against all that are cited."""
        for numbers, said in by_citations(draft.text).items():
            backing = [passage for at, passage in enumerate(draft.evidence, 1) if at in numbers] or draft.evidence
            answer = "\n\n".join(said)
            checkpoint()
            yield from check_claims(
                answer, backing, question=draft.question, models_dir=self._models_dir, encoders=encoders
            ).claims
