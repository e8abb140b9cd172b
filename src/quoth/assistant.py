"""One turn, from a reader's message to an answer."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from quoth.answers import templates
from quoth.answers.cache.backend import CacheBackend, MemoryCache
from quoth.answers.lookup import Lookup, LookupResult
from quoth.answers.sure_questions import SureQuestions
from quoth.checks.plugins import load_checks
from quoth.config import Settings, load_settings
from quoth.conversation.conversation import Conversation, Conversations
from quoth.conversation.services import Services
from quoth.core.answer import Answer, MessageDict, Outcome, Status
from quoth.core.deadlines import NoPlace, bounded
from quoth.core.errors import QuothError, UsageError
from quoth.core.pending import GuideOffer, GuideStep, PageChoice, Pending
from quoth.core.prompts import Prompts
from quoth.core.request import QUESTION_CHARS, AskRequest, parse_request
from quoth.core.strings import Strings
from quoth.gate.calibration import lapse_notices
from quoth.gate.verdict import Action, Reason, Verdict
from quoth.language.detection import is_english
from quoth.models.chat import Chat, TokenCounter, connect
from quoth.search.index import Index
from quoth.search.location import open_index
from quoth.understand.admission import admit, why_blocked
from quoth.understand.screen import social_kind
from quoth.understand.turn import Turn

if TYPE_CHECKING:
    from quoth.answers.cache.reuse import AnswerCache
    from quoth.answers.written.writer import AnswerWriter
    from quoth.api.service import LiveApis

log = logging.getLogger(__name__)

on_verdict: ContextVar[Callable[[Verdict], None]] = ContextVar("on_verdict", default=lambda _: None)
"""Is told the gate's verdict on each search of the docs in the current task."""


class Assistant:
    """Answers questions from the docs and the live APIs. With no `index`, it can only run guides.

    It is safe to share between threads and tasks, and keeps nothing of a conversation: the caller sends the history.
    """

    def __init__(
        self,
        index: Index | None,
        settings: Settings,
        *,
        chat: Chat | None = None,
        lexical: bool = False,
        cache_backend: CacheBackend | None = None,
        secret: bytes | None = None,
    ) -> None:
        self.settings, self.chat = settings, chat
        self.strings = Strings(settings.strings)
        self._has_docs = index is not None
        self._has_apis = self._has_docs and bool(settings.apis)
        if index is not None:
            self.index, self.lookup = index, Lookup(index, settings, self.strings, lexical=lexical)
        self.prompt = Prompts(settings.writing.prompts_dir)
        self._checks = load_checks(settings)
        self._cache_backend = MemoryCache() if cache_backend is None else cache_backend
        searcher = self.lookup.searcher if self._has_docs else None
        self._conversations = Conversations(settings, self.prompt, self.strings, searcher, secret)

    # These are made on first use, so that a quote doesn't wait for the checks to load.
    @cached_property
    def _writer(self) -> "AnswerWriter":
        from quoth.answers.written.writer import AnswerWriter

        return AnswerWriter(self.lookup.searcher, self.settings, self.prompt, self.strings, self._checks)

    @cached_property
    def _cache(self) -> "AnswerCache":
        from quoth.answers.cache.reuse import AnswerCache

        encoders = self.lookup.searcher.semantic is not None
        return AnswerCache(
            self._cache_backend, self.index.version, self.settings, self.prompt, self.strings, encoders=encoders
        )

    @cached_property
    def _live(self) -> "LiveApis":
        from quoth.api.service import LiveApis

        return LiveApis(self.lookup, self.settings, self.prompt, self.strings, self._checks)

    @cached_property
    def _sure(self) -> SureQuestions | None:
        return self.lookup.sure_questions(self._is_for_docs) if self._has_docs else None

    @cached_property
    def starters(self) -> list[str]:
        """Rehearsed questions to offer before the first message. Each is sure to be quoted."""
        return self._sure.starters() if self._sure else []

    def _is_for_docs(self, question: str) -> bool:
        """Whether a question's wording alone shows that it asks nothing of a live API."""
        if not self._has_apis:
            return True
        if not is_english(question):
            return not (self.chat and self.settings.live.use_model)
        from quoth.api.dispatch import PLAUSIBLE

        return self._live.load().catalog.purpose(question)["docs"] > 1 - PLAUSIBLE

    def _is_rehearsed_for_docs(self, turn: Turn) -> bool:
        if self.lookup.mended_sections(turn):
            return True
        return self.lookup.rehearsed_passage(turn) is not None and self._is_for_docs(turn.question)

    def warm_up(self) -> None:
        """Loads what a first turn would, so that a wrong API description or rule is told now, and to no reader."""
        if self._has_apis:
            self._live.load()
        self.lookup.judge(Turn("How do I get started?"))

    @classmethod
    def open(cls, index: str | os.PathLike[str] | None = None, *, config: str | os.PathLike[str] | None = None) -> Self:
        return cls.from_settings(load_settings(config, index=index and os.fspath(index)))

    @classmethod
    def from_settings(
        cls,
        settings: Settings,
        *,
        cache_backend: CacheBackend | None = None,
        counter: TokenCounter | None = None,
        secret: bytes | None = None,
    ) -> Self:
        """Opens the index and connects the chat model that the settings name.

        Without a `cache_backend` and a `counter`, the cache and the day's token count are this object's own.
        `secret` signs the state of conversations, unless the settings give one. Replicas need the same.
        """
        index, chat = open_index(settings.index), connect(settings, counter)
        assistant = cls(index, settings, chat=chat, cache_backend=cache_backend, secret=secret)
        for line in lapse_notices(assistant.lookup.searcher):
            log.warning(line)
        return assistant

    def prompts(self) -> dict[str, str]:
        """The prompts and tool descriptions that a reader may see, by name."""
        return dict(self.prompt.texts) if self.chat and self.settings.writing.show_prompts else {}

    def ask(
        self,
        question: str,
        history: Sequence[MessageDict] | None = None,
        scope: Sequence[str] | None = None,
        *,
        selection: str | None = None,
        state: str | None = None,
        escalate: bool = False,
        page: str | None = None,
        credential: str | None = None,
    ) -> Answer:
        turn = self.ask_async(
            question,
            history,
            scope,
            selection=selection,
            state=state,
            escalate=escalate,
            page=page,
            credential=credential,
        )
        # In a thread of its own, so that it also works where a loop is running, as in a notebook.
        interrupted: Future[None] = Future()

        async def until_interrupted() -> Answer:
            task = asyncio.create_task(turn)
            asyncio.wrap_future(interrupted).add_done_callback(lambda _: task.cancel())
            return await task

        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(asyncio.run, until_interrupted()).result()
            except KeyboardInterrupt:
                interrupted.set_result(None)
                raise

    async def ask_async(
        self,
        question: str,
        history: Sequence[MessageDict] | None = None,
        scope: Sequence[str] | None = None,
        *,
        selection: str | None = None,
        state: str | None = None,
        escalate: bool = False,
        page: str | None = None,
        credential: str | None = None,
    ) -> Answer:
        fields = {"question": question, "history": history, "scope": scope, "selection": selection, "state": state}
        return await self.respond(parse_request(fields | {"escalate": escalate, "page": page}), credential)

    async def stream(
        self,
        question: str,
        history: Sequence[MessageDict] | None = None,
        scope: Sequence[str] | None = None,
        *,
        selection: str | None = None,
        state: str | None = None,
        escalate: bool = False,
        page: str | None = None,
        credential: str | None = None,
    ) -> AsyncIterator[Status | Answer]:
        """Any number of `Status` events, then the `Answer`. Closing the stream cancels the turn."""
        fields = {"question": question, "history": history, "scope": scope, "selection": selection, "state": state}
        events: asyncio.Queue[Status | None] = asyncio.Queue()
        turn = asyncio.create_task(
            self.respond(parse_request(fields | {"escalate": escalate, "page": page}), credential, events.put_nowait)
        )
        turn.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while status := await events.get():
                yield status
            yield turn.result()
        finally:
            turn.cancel()

    async def respond(
        self,
        ask: AskRequest,
        credential: str | None = None,
        report: Callable[[Status], None] = lambda _: None,
        *,
        quote_only: bool = False,
    ) -> Answer:
        """Screens a message, runs the steps of a turn on it, and counts what they cost.

        With `quote_only`, only the docs are searched: no chat model or API is called, and nothing is asked back.
        """
        started = time.perf_counter()
        if not ask.question.strip():
            raise UsageError("The question is empty. Write one.")
        if reason := why_blocked(ask):
            answer = templates.said(Outcome.BLOCKED, self.strings(f"answer.{reason}", limit=QUESTION_CHARS), reason)
            answer = self._conversations.unmoved(answer, ask.state)
        elif quote_only:
            turn = await asyncio.to_thread(admit, ask, self.strings)
            answer = self._greet(turn) or await self._from_docs(turn)
            answer = replace(answer, notices=[*turn.report.notices, *answer.notices])
        else:
            chat = self.chat and self.chat.for_turn()
            turn = replace(await asyncio.to_thread(admit, ask, self.strings), credential=credential, chat=chat)
            turn.report.on_status = report
            answer = await self._run(turn)
            if chat:
                tokens = chat.meter.prompt_tokens + chat.meter.reply_tokens
                answer = replace(answer, model_calls=chat.meter.calls, tokens=tokens)
        return replace(answer, ms=round((time.perf_counter() - started) * 1000, 1))

    async def _run(self, turn: Turn) -> Answer:
        """Runs the steps, and ends their threads with them. If they fail after a model's reply, they run without it."""
        fallback = replace(turn.report, notices=[*turn.report.notices, self.strings("writing.no_model")])
        try:
            with bounded():
                answer = await self._turn(turn)
        except (QuothError, NoPlace):
            raise
        except Exception:
            if not (turn.chat and turn.chat.meter.calls):
                raise
            log.exception("A model's reply could not be handled, so the turn is answered without the model.")
            return await self._run(replace(turn, chat=None, report=fallback))
        return replace(answer, notices=[*turn.report.notices, *answer.notices])

    async def _turn(self, turn: Turn) -> Answer:
        conversation = self._conversations.open(turn, Services(self._from_docs, self._call, self._resume))
        answer = (
            await conversation.reply()
            or self._greet(turn)
            or await self._fetch(turn, conversation)
            or await self._from_docs(turn, conversation)
        )
        return await conversation.close(answer)

    def _greet(self, turn: Turn) -> Answer | None:
        kind = social_kind(turn.question)
        return templates.said(Outcome.GREETED, self.strings(f"answer.{kind}"), kind) if kind else None

    async def _fetch(self, turn: Turn, conversation: Conversation) -> Answer | None:
        if not self._has_apis:
            return None
        knows_questions = bool(self.index.rehearsal or self.lookup.mends)
        if knows_questions and await asyncio.to_thread(self._is_rehearsed_for_docs, turn):
            return None
        result = await self._live.answer(turn)
        return conversation.ask(result) if isinstance(result, Pending) else result

    async def _from_docs(self, turn: Turn, conversation: Conversation | None = None) -> Answer:
        """Answers from the docs. With no `conversation` it is a search of Quoth's own: nothing is offered or cached."""
        if not self._has_docs:
            return templates.said(Outcome.DECLINED, self.strings("guide.no_index"), "no_index")
        turn.report.status("retrieve", self.strings("answer.searching"))
        judged = await asyncio.to_thread(self.lookup.judge, turn)
        on_verdict.get()(judged.verdict)
        if turn.escalate and judged.verdict.action is not Action.DECLINE:
            judged = replace(judged, verdict=replace(judged.verdict, action=Action.ESCALATE, reason=Reason.ESCALATED))
        answer = (
            self.lookup.quote(turn, judged)
            or await self._write(turn, judged, reuse=conversation is not None)
            or await self._fall_back(turn, judged)
        )
        if conversation and judged.verdict.evidence.kind == "diagnostic" and answer.outcome is not Outcome.QUOTED:
            answer = conversation.offer_guide(answer)
        if conversation and self._sure:
            suggestions = await asyncio.to_thread(self._sure.suggest, turn, judged.found, answer)
            answer = replace(answer, suggestions=suggestions)
        return judged.annotate(answer)

    async def _write(self, turn: Turn, judged: LookupResult, *, reuse: bool) -> Answer | None:
        """A model's answer, with the closest passages shown meanwhile. If it fails, the answer that needs no model."""
        if not (turn.chat and self._writer.takes(judged)):
            return None
        from quoth.answers.written.writer import Unwritten

        stands_alone = not judged.found.query.context and judged.verdict.evidence.kind != "dependent"
        recalls, cache_is_slow = reuse and stands_alone, self.settings.cache.ask_model
        if recalls and not cache_is_slow and (recalled := await self._cache.find(turn)):
            return recalled
        unaided, notices = self.lookup.unaided(turn, judged), list(turn.report.notices)
        passages = replace(judged.annotate(unaided), notices=notices) if unaided.outcome is Outcome.POINTED else None
        turn.report.status("write", self.strings("writing.writing"), passages)
        if recalls and cache_is_slow and (recalled := await self._cache.find(turn)):
            return recalled
        written = await self._writer.write(turn, turn.chat, judged)
        if isinstance(written, Unwritten):
            # What the model did or didn't read says nothing of this answer.
            turn.report.notices[:] = notices
            return written.explain(unaided, self.strings)
        if reuse and written.reusable:
            await self._cache.keep(turn, written.answer)
        return written.answer

    async def _fall_back(self, turn: Turn, judged: LookupResult) -> Answer:
        answer = self.lookup.unaided(turn, judged)
        if turn.chat and judged.verdict.action is Action.DECLINE:
            return await self._writer.word_decline(turn, judged.found, answer)
        return answer

    async def _resume(self, turn: Turn, pending: Pending, reply: str | None) -> Answer | Pending:
        """Hands a reply to the step that asked for it."""
        asked = pending.data
        assert not isinstance(asked, GuideOffer | GuideStep), "the conversation runs guides itself"
        if isinstance(asked, PageChoice):
            picked = asked.pages if reply is None else [asked.pages[pending.choices.index(reply)]]
            scope = [f"./{page}" for page in picked]
            again = replace(turn, question=asked.question, selection=asked.context, history=(), scope=scope)
            return await self._from_docs(again)
        return await self._live.resume(turn, asked, pending.choices, reply or "") if self._has_apis else self._no_api()

    async def _call(self, turn: Turn, operation: str, arguments: Mapping[str, str]) -> Answer:
        return await self._live.run(turn, operation, arguments) if self._has_apis else self._no_api()

    def _no_api(self) -> Answer:
        return templates.said(Outcome.DECLINED, self.strings("guide.no_api"), "no_operation")
