"""A model's answer from the docs: drafted, checked, rewritten once if need be, and shown or withdrawn."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from quoth.answers import templates
from quoth.answers.lookup import LookupResult
from quoth.answers.loop import DraftLoop, Withdrawn
from quoth.answers.suggestions import nearest_titles
from quoth.answers.written.checker import DraftChecker
from quoth.answers.written.citations import cited_html, source_of
from quoth.answers.written.drafting import DocsDrafter
from quoth.checks.claim_judge import ClaimJudge
from quoth.checks.judges import Reviewer, plain_note
from quoth.checks.protocol import Check
from quoth.config import Settings
from quoth.core.answer import Answer, CheckResult, Outcome
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.gate.verdict import Action, Reason
from quoth.markup.html import escape, to_html
from quoth.markup.rebuild import strip_links
from quoth.models.chat import Chat, Message, ModelError, Request
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.turn import Turn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    """An answer, and whether the cache may keep it."""

    answer: Answer
    reusable: bool = False
    """Whole, and checked as fully as the settings ask."""


@dataclass(frozen=True)
class Unwritten:
    """Why there is no written answer. It has `checks` if a draft was withdrawn."""

    reason: str
    checks: Sequence[CheckResult] = ()

    def explain(self, unaided: Answer, strings: Strings) -> Answer:
        """The answer that needs no model, with a notice of what became of the model's."""
        notice = strings("writing.withdrawn" if self.checks else "writing.no_model")
        reason = self.reason if unaided.outcome is Outcome.POINTED else unaided.reason
        return replace(unaided, reason=reason, checks=list(self.checks), notices=[*unaided.notices, notice])


class AnswerWriter:
    """Has a chat model answer from the docs."""

    def __init__(
        self, searcher: Searcher, settings: Settings, prompts: Prompts, strings: Strings, plugins: Mapping[str, Check]
    ) -> None:
        self._plugins = plugins
        self._searcher, self._settings, self._prompts, self._strings = searcher, settings, prompts, strings
        self._checker = DraftChecker(
            searcher.index,
            strings,
            settings.models_dir,
            encoders=searcher.semantic is not None,
            has_judge=settings.writing.faithfulness,
        )

    def takes(self, judged: LookupResult) -> bool:
        """Whether the model is asked. It is for a weak match too, until the corpus has a threshold of its own."""
        decline_first = self._settings.writing.decline_first
        if decline_first is None:
            decline_first = judged.verdict.thresholds.calibrated or self._settings.gate.decline is not None
        return bool(judged.found.hits) and not (decline_first and judged.verdict.action is Action.DECLINE)

    async def write(self, turn: Turn, chat: Chat, judged: LookupResult) -> Written | Unwritten:
        if self._settings.apis and not self._settings.live.use_model:
            # Earlier answers may hold live data, which the owner keeps from the model.
            turn = replace(turn, history=[message for message in turn.history if message.role == "user"])
        found, question = judged.found, f"{turn.selection}\n\n{turn.question}".strip()
        reviewer = Reviewer(chat, self._settings.writing, self._prompts, self._strings)
        judge = ClaimJudge(chat, self._prompts, self._strings) if self._settings.writing.faithfulness else None
        loop = DraftLoop(turn, chat, reviewer, self._plugins, self._settings, self._strings, judge)
        drafter = DocsDrafter(loop, self._searcher, self._checker, self._prompts)
        if not drafter.read(found):
            log.warning("No passage fits in the prompt. Raise model_prompt_tokens or writing.passage_tokens.")
            return Unwritten("prompt_too_long")
        try:
            checked = await loop.run(drafter, question, await drafter.draft())
        except ModelError as error:
            return Unwritten(error.reason)
        except Withdrawn as withdrawn:
            if withdrawn.reason == "not_covered":
                return Written(templates.declined(found, self._searcher.index, turn, self._strings))
            return Unwritten(withdrawn.reason, withdrawn.checks)
        review = await reviewer.final_review(question, checked.text, drafter.evidence(0, checked.cited))
        caveat = review.note or (self._strings("writing.partial") if checked.partial else "")
        text = f"{checked.text}\n\n{strip_links(f'*{escape(caveat)}*')}" if caveat else checked.text
        operations = [passage.excerpt.section for passage in checked.cited if passage.is_operation]
        if not all(each.heading.startswith(("GET ", "HEAD ")) for each in operations):
            text += f"\n\n*{escape(self._strings('operation.write'))}*"
        sources, reason = [source_of(passage) for passage in checked.cited], judged.verdict.reason
        answer = Answer(
            Outcome.WRITTEN,
            text,
            cited_html(text, sources),
            str(Reason.WEAK_MATCH if reason is Reason.NOT_COVERED else reason or "too_long_to_quote"),
            sources,
            partial=bool(caveat),
            checks=[*checked.checks, *review.checks],
            notices=[*checked.notices, *reviewer.skipped],
        )
        return Written(answer, reusable=not (caveat or checked.degraded or reviewer.skipped))

    async def word_decline(self, turn: Turn, found: SearchResult, declined: Answer) -> Answer:
        """The same decline in the model's words, if the owner wants that. The model sees no page's text."""
        if not (turn.chat and found.hits and self._settings.writing.word_declines):
            return declined
        titles = "\n".join(nearest_titles(found, self._searcher.index, turn.searched.pages))
        message = Message("user", f"{as_data('titles', titles)}\n{as_data('question', turn.question)}")
        try:
            reply = await turn.chat.reply(Request(self._prompts("decline"), [message]))
        except ModelError:
            return declined
        if not reply.complete or not (words := plain_note(reply.text, [turn.question, titles])):
            return declined
        text = strip_links(escape(words))
        return replace(
            declined, text=text, html=to_html(text), checks=[CheckResult("links", True), CheckResult("literals", True)]
        )
