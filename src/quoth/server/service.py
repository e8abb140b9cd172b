"""Admits, queues, runs and logs turns, for HTTP and MCP alike."""

import asyncio
import logging
import os
import re
import threading
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from starlette.requests import Request

from quoth.answers.cache.backend import CacheBackend, MemoryCache
from quoth.assistant import Assistant, on_verdict
from quoth.config import Settings
from quoth.core.answer import Answer, Status
from quoth.core.deadlines import NoPlace, before_waiting, bounded
from quoth.core.request import AskRequest
from quoth.core.strings import Strings
from quoth.gate.verdict import Verdict
from quoth.models.chat.daily_cap import MemoryCounter, TokenCounter
from quoth.server.access import client_of, may_ask
from quoth.server.errors import HttpError
from quoth.server.metrics import Metrics
from quoth.server.recheck import Rechecker
from quoth.server.scheduler import Lane, Place
from quoth.server.turn_log import log_entry, unshown
from quoth.store import tables
from quoth.store.database import Database, Unavailable
from quoth.store.labels import Label, labels_and_known, labels_stamp
from quoth.store.log_writer import FeedbackRow, LogWriter
from quoth.store.replica_state import DatabaseCache, DatabaseCounter, RateLimit, signing_secret
from quoth.understand.masking import masked

log = logging.getLogger(__name__)

T = TypeVar("T")
RateBucket = Literal["ask", "feedback", "admin"]

OPENING_SECONDS = 30
RETRY_SECONDS = 5
ADMIN_RATE = 300
TURN_ID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class LoggedAnswer(Answer):
    """An answer, with the id that feedback on it takes."""

    id: str = field(kw_only=True)


class TurnService:
    def __init__(
        self,
        settings: Settings,
        open_assistant: Callable[..., Assistant] = Assistant.from_settings,
        *,
        in_memory: bool = False,
    ) -> None:
        """Opens the database and the index. With `in_memory`, it uses no database and keeps no log."""
        self.settings, self.strings = settings, Strings(settings.strings)
        self.database = database = Database(settings.database)
        self.logs = settings.log.enabled and not in_memory
        self.uses_database = not in_memory and bool(self.logs or settings.model or database.shared or database.exists)
        self._open_assistant = open_assistant
        self._cache_backend: CacheBackend = MemoryCache() if in_memory else DatabaseCache(database)
        self._counter: TokenCounter = MemoryCounter() if in_memory else DatabaseCounter(database)
        self._secret, self.lacks_secret = os.urandom(32), self.uses_database
        if self.uses_database:
            # This also migrates, which is better done now than under the first turn's short deadline.
            try:
                self._secret, self.lacks_secret = database.run(signing_secret, OPENING_SECONDS), False
            except Unavailable as error:
                log.warning("%s Answers go on without it.", error)
        self._reopening, self._labelling = threading.Lock(), threading.Lock()
        self._labels: tuple[dict[str, Label], set[str]] = ({}, set())
        self._labels_stamp = (0, 0)
        self.reopen()
        if self.uses_database and not self.lacks_secret:
            with suppress(Unavailable):
                self.follow_labels()
        self.log_writer = log_writer = LogWriter(database)
        shared, rate = database if database.shared else None, settings.server.rate
        rates: dict[RateBucket, int] = {"ask": rate, "feedback": rate, "admin": ADMIN_RATE}
        self._limits = {bucket: RateLimit(shared, bucket, limit) for bucket, limit in rates.items()}
        self._quick, self._slow = (Lane(settings.server.concurrency, settings.server.queue) for _ in range(2))
        self._open: set[asyncio.Task[Any]] = set()
        self.metrics = Metrics()
        self.metrics.open_turns.set_function(lambda: len(self._open))
        self.metrics.backlog.set_function(lambda: log_writer.backlog)
        self.metrics.lost.set_function(lambda: log_writer.lost)

    def reopen(self) -> None:
        """Opens the index anew and warms it up. Turns under way keep the one that they began with."""
        with self._reopening:
            opened = self._open_assistant(
                self.settings, cache_backend=self._cache_backend, counter=self._counter, secret=self._secret
            )
            opened.warm_up()
            rechecker = Rechecker(opened)
            with self._labelling:
                rechecker.apply(*self._labels)
                self.assistant, self.rechecker = opened, rechecker

    def follow_labels(self) -> None:
        """Puts the owner's labels in force, if any replica has changed them."""
        with self._labelling:
            if (stamp := self.database.run(labels_stamp)) != self._labels_stamp:
                self._labels = self.database.run(labels_and_known, OPENING_SECONDS)
                self.rechecker.apply(*self._labels)
                self._labels_stamp = stamp

    def adopt_secret(self) -> None:
        """Signs conversations with the secret that replicas share, in place of the random one used till then."""
        self._secret = self.database.run(signing_secret, OPENING_SECONDS)
        self.reopen()
        self.lacks_secret = False

    def http_error(self, status: int, code: str, retry_after: int | None = None, **values: object) -> HttpError:
        message = self.strings(f"server.{code}", seconds=retry_after, **values)
        return HttpError(status, code, message, retry_after=retry_after)

    async def limit(self, request: Request, bucket: RateBucket) -> None:
        if seconds := await self._limits[bucket].wait(client_of(request)):
            raise self.http_error(429, "rate_limited", seconds)

    async def admit(self, request: Request, bucket: RateBucket) -> None:
        """Applies the rate limit and then checks the token, so that guesses at a token are limited too."""
        await self.limit(request, bucket)
        if not may_ask(request.headers, self.settings.server):
            raise self.http_error(401, "unauthorized")

    def ask(
        self,
        ask: AskRequest,
        credential: str | None,
        report: Callable[[Status], None] = lambda _: None,
        channel: str = "http",
        client: str = "",
        *,
        quote_only: bool = False,
    ) -> asyncio.Task[LoggedAnswer]:
        """Queues a turn, and logs it.

        `quote_only` is for a caller that shows a quote or nothing. No chat model or API is called, and a question
        that isn't quoted is logged as `silent`, which is a gap.
        """
        if not ask.question.strip():
            raise HttpError(422, "invalid_request", "The question is empty. Write one.")

        async def turn(assistant: Assistant) -> LoggedAnswer:
            verdicts: list[Verdict] = []
            on_verdict.set(verdicts.append)
            answer = await assistant.respond(ask, credential, report, quote_only=quote_only)
            answered = LoggedAnswer(**vars(answer), id=uuid.uuid4().hex)
            self.metrics.answered(answer)
            if self.logs:
                entry = log_entry(answered.id, channel, ask, answer, assistant, credential)
                entry = replace(entry, covered=verdicts[-1].evidence.covered) if verdicts else entry
                await self.log_writer.add(unshown(entry) if quote_only else entry)
            return answered

        return self.queue(turn, client)

    def queue(self, work: Callable[[Assistant], Awaitable[T]], client: str = "") -> asyncio.Task[T]:
        """Runs `work` once it has a place, which cancelling gives up. A full queue refuses at once."""
        try:
            place = Place(self._quick, self._slow, client)
        except NoPlace:
            raise self.http_error(503, "busy", RETRY_SECONDS) from None
        task = asyncio.create_task(self._run_in_place(work, place))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        task.add_done_callback(lambda _: place.leave())
        return task

    async def _run_in_place(self, work: Callable[[Assistant], Awaitable[T]], place: Place) -> T:
        before_waiting.set(place.step_aside)
        try:
            await place.take()
            with bounded():
                return await work(self.assistant)
        except NoPlace:
            raise self.http_error(503, "busy", RETRY_SECONDS) from None
        except Exception:
            log.exception("A turn failed.")
            raise self.http_error(500, "internal") from None

    def result(self, task: asyncio.Task[T]) -> T:
        """The result of a finished task. It raises only `HttpError`."""
        if task.cancelled():
            raise self.http_error(503, "shutting_down", RETRY_SECONDS)
        return task.result()

    async def feedback(self, turn: str, helpful: bool, comment: str) -> None:
        """Logs feedback. The turn isn't looked up: it may still wait in another replica's memory."""
        if not self.logs:
            raise HttpError(404, "log_off", "This server keeps no log, so it takes no feedback.")
        if not TURN_ID.fullmatch(turn):
            raise HttpError(404, "not_found", "No answer has that id. Send the id that came with the answer.")
        await self.log_writer.add(FeedbackRow(turn, tables.now(), helpful, masked(comment.strip(), self.settings)))

    def abandon(self) -> None:
        """Ends every open turn, and its reader is told to try again."""
        for task in self._open:
            task.cancel()

    def close(self) -> None:
        self.log_writer.close()
        self.database.close()
