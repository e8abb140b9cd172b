"""What the host does to every draft: settles its citations and links, then checks what is left."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from quoth.answers.written.context import Passage
from quoth.checks.claims import Claim, check_claims
from quoth.checks.literals import is_verbatim, unfounded
from quoth.checks.operations import is_operation, wrong_details
from quoth.core.answer import CheckResult
from quoth.core.deadlines import checkpoint
from quoth.core.errors import QuothError, UsageError
from quoth.core.strings import Strings
from quoth.language.detection import is_english
from quoth.markup.blocks import sentences
from quoth.markup.html import escape, parser
from quoth.markup.lines import addresses, code_blocks, lines
from quoth.markup.rebuild import RebuildRules, rebuild
from quoth.search.index import Index

log = logging.getLogger(__name__)

LONGEST_LABEL = 5
"""A heading of more words than this is a claim."""
_MARKS = re.compile(r"(`+).*?\1|\\.|\[(\d+)\]")
_AFTER_STOP = re.compile(r"([.!?])((?: ?\[\d+\])+)")


@dataclass(frozen=True)
class CheckedDraft:
    text: str
    cited: Sequence[Passage]
    """In the order of their numbers in `text`."""
    checks: Sequence[CheckResult]
    notices: Sequence[str] = ()
    degraded: bool = False
    """A check ran in a weaker form than usual."""


def faults(checks: Sequence[CheckResult]) -> list[str]:
    return [finding for check in checks if not check.passed for finding in check.findings]


class DraftChecker:
    def __init__(self, index: Index, strings: Strings, models_dir: Path | None, *, encoders: bool) -> None:
        self._index, self._strings, self._models_dir, self._encoders = index, strings, models_dir, encoders

    def check_draft(self, draft: str, shown: Sequence[Passage], question: str) -> CheckedDraft:
        named: list[int] = []
        rebuild(draft, RebuildRules(cite=named.append))
        numbers = [number for number in dict.fromkeys(named) if number <= len(shown)]
        if not numbers:
            return CheckedDraft("", [], [CheckResult("citations", False, [self._strings("writing.uncited")])])
        cited = [shown[number - 1] for number in numbers]
        invented = [self._strings("writing.not_shown", number=n) for n in dict.fromkeys(named) if n > len(shown)]
        texts, sections = [passage.text for passage in cited], [passage.excerpt.section.text for passage in cited]
        standing = {address for text in texts for address in addresses(text)}
        unlinked: dict[str, None] = {}

        def link(address: str) -> str | None:
            if parser().normalizeLink(address) in standing:
                return address
            return self._page_at(address) or unlinked.setdefault(address)

        def caption(code: str) -> str:
            return "" if is_verbatim(code, sections) else f"*{escape(self._strings('writing.own_code'))}*"

        renumber = {old: new for new, old in enumerate(numbers, 1)}.get
        bare = rebuild(draft, RebuildRules(link, renumber))
        own = [code.partition("\n")[0] for code in code_blocks(bare) if caption(code)]
        missing = unfounded(bare, [*texts, question])
        claims, notices, degraded = self._check_claims(bare, texts, question)
        checks = [
            CheckResult("citations", True, invented),
            CheckResult("links", True, [self._strings("writing.unlinked", address=address) for address in unlinked]),
            CheckResult("code", True, [self._strings("writing.code_marked", line=line) for line in own]),
            CheckResult(
                "literals", not missing, [self._strings("writing.unfounded", literal=text) for text in missing]
            ),
            *self._check_operations(bare, cited),
            *claims,
        ]
        notices += [self._strings("writing.citations_dropped")] * bool(invented)
        notices += [self._strings("writing.links_dropped")] * bool(unlinked)
        return CheckedDraft(rebuild(draft, RebuildRules(link, renumber, caption)), cited, checks, notices, degraded)

    def _check_operations(self, text: str, cited: Sequence[Passage]) -> list[CheckResult]:
        sections = [passage.excerpt.section for passage in cited]
        if not any(map(is_operation, sections)):
            return []
        wrong = [self._strings("live.wrong_detail", detail=detail) for detail in wrong_details(text, sections)]
        return [CheckResult("operations", not wrong, wrong)]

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

    def _check_claims(
        self, text: str, passages: Sequence[str], question: str
    ) -> tuple[list[CheckResult], list[str], bool]:
        if not all(is_english(" ".join(line.text for line in lines(part))) for part in (text, "\n\n".join(passages))):
            return [], [self._strings("writing.claims_unchecked")], False
        notices = []
        try:
            claims = list(self._claims(text, passages, question, self._encoders))
        except UsageError:
            return [CheckResult("claims", False, [self._strings("writing.too_long_to_check")])], [], False
        except QuothError as error:
            log.warning("Claims are checked by rules alone: %s", error)
            claims = list(self._claims(text, passages, question, False))
            notices = [self._strings("writing.claims_by_rules")]
        wrong = [self._strings("writing.unsupported", claim=c.sentence, why=c.why) for c in claims if not c.supported]
        return [CheckResult("claims", not wrong, wrong)], notices, bool(notices)

    def _claims(self, text: str, passages: Sequence[str], question: str, encoders: bool) -> Iterator[Claim]:
        """A sentence must follow from the passages that it cites, or if it cites none, from all that are cited."""
        groups: dict[tuple[int, ...], list[str]] = {}
        for line in lines(text):
            if line.place != "heading" or any(len(cell.split()) > LONGEST_LABEL for cell in line.text.split(",")):
                for sentence in sentences(_AFTER_STOP.sub(r"\2\1", line.markdown)):
                    own = {int(number) for _, number in _MARKS.findall(sentence) if number}
                    groups.setdefault(tuple(sorted(own)), []).append(sentence)
        for numbers, said in groups.items():
            backing = [passage for at, passage in enumerate(passages, 1) if at in numbers] or passages
            answer = "\n\n".join(said)
            checkpoint()
            yield from check_claims(
                answer, backing, question=question, models_dir=self._models_dir, encoders=encoders
            ).claims
