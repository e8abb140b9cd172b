"""Where turns are admitted, queue, run and are logged, whichever way they came in."""

import asyncio
import logging
import os
import re
import threading
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from starlette.requests import Request

from quoth.answers.cache.backend import CacheBackend, MemoryCache
from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.core.answer import Answer, Status
from quoth.core.deadlines import NoPlace, before_waiting, bounded
from quoth.core.strings import Strings
from quoth.core.turn import AskRequest
from quoth.models.chat.daily_cap import MemoryCounter, TokenCounter
from quoth.server.access import client_of, may_ask
from quoth.server.errors import HttpError
from quoth.server.metrics import Metrics
from quoth.server.scheduler import Lane, Place
from quoth.server.turn_log import cleaned, log_entry
from quoth.store import tables
from quoth.store.database import Database, Unavailable
from quoth.store.log_writer import FeedbackRow, LogWriter
from quoth.store.replica_state import DatabaseCache, DatabaseCounter, RateLimit, signing_secret

log = logging.getLogger(__name__)

T = TypeVar("T")
Use = Literal["ask", "feedback", "admin"]

OPENING_SECONDS = 30
RETRY_SECONDS = 5
ADMIN_RATE = 300
TURN_ID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Answered:
    id: str
    answer: Answer

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, **self.answer.to_dict()}


class TurnService:
    def __init__(
        self,
        settings: Settings,
        open_assistant: Callable[..., Assistant] = Assistant.from_settings,
        *,
        in_memory: bool = False,
    ) -> None:
        """`in_memory` leaves the database alone, and so keeps no log."""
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
        self._reopening = threading.Lock()
        self.reopen()
        self.log_writer = log_writer = LogWriter(database)
        shared, rate = database if database.shared else None, settings.server.rate
        rates: dict[Use, int] = {"ask": rate, "feedback": rate, "admin": ADMIN_RATE}
        self._limits = {use: RateLimit(shared, use, limit) for use, limit in rates.items()}
        self._quick, self._slow = (Lane(settings.server.concurrency, settings.server.queue) for _ in range(2))
        self._open: set[asyncio.Task[Any]] = set()
        self.metrics = Metrics()
        self.metrics.open_turns.set_function(lambda: len(self._open))
        self.metrics.backlog.set_function(lambda: log_writer.backlog)
        self.metrics.lost.set_function(lambda: log_writer.lost)

    def reopen(self) -> None:
        """Turns under way keep the index that they began with. A new one is searched once before any reader has it."""
        with self._reopening:
            opened = self._open_assistant(
                self.settings, cache_backend=self._cache_backend, counter=self._counter, secret=self._secret
            )
            opened.warm_up()
            self.assistant = opened

    def adopt_secret(self) -> None:
        """Until the database gives the secret that replicas share, conversations are signed with one of our own."""
        self._secret = self.database.run(signing_secret, OPENING_SECONDS)
        self.reopen()
        self.lacks_secret = False

    def refusal(self, status: int, code: str, retry_after: int | None = None, **values: object) -> HttpError:
        message = self.strings(f"server.{code}", seconds=retry_after, **values)
        return HttpError(status, code, message, retry_after=retry_after)

    async def limit(self, request: Request, use: Use) -> None:
        if seconds := await self._limits[use].wait(client_of(request)):
            raise self.refusal(429, "rate_limited", seconds)

    async def admit(self, request: Request, use: Use) -> None:
        """The limit comes first, so that it also holds for guesses at a token."""
        await self.limit(request, use)
        if not may_ask(request.headers, self.settings.server):
            raise self.refusal(401, "unauthorized")

    def ask(
        self,
        ask: AskRequest,
        credential: str | None,
        report: Callable[[Status], None] = lambda _: None,
        channel: str = "http",
        client: str = "",
    ) -> asyncio.Task[Answered]:
        if not ask.question.strip():
            raise HttpError(422, "invalid_request", "The question is empty. Write one.")

        async def turn(assistant: Assistant) -> Answered:
            answered = Answered(uuid.uuid4().hex, await assistant.respond(ask, credential, report))
            self.metrics.answered(answered.answer)
            if self.logs:
                await self.log_writer.add(log_entry(answered.id, channel, ask, answered.answer, assistant, credential))
            return answered

        return self.queue(turn, client)

    def queue(self, work: Callable[[Assistant], Awaitable[T]], client: str = "") -> asyncio.Task[T]:
        """Refuses at once if the queue is full. Cancelling the task gives its place up."""
        try:
            place = Place(self._quick, self._slow, client)
        except NoPlace:
            raise self.refusal(503, "busy", RETRY_SECONDS) from None
        task = asyncio.create_task(self._in_turn(work, place))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        task.add_done_callback(lambda _: place.leave())
        return task

    async def _in_turn(self, work: Callable[[Assistant], Awaitable[T]], place: Place) -> T:
        before_waiting.set(place.step_aside)
        try:
            await place.take()
            with bounded():
                return await work(self.assistant)
        except NoPlace:
            raise self.refusal(503, "busy", RETRY_SECONDS) from None
        except Exception:
            log.exception("A turn failed.")
            raise self.refusal(500, "internal") from None

    def result(self, task: asyncio.Task[T]) -> T:
        """Raises only `HttpError`."""
        if task.cancelled():
            raise self.refusal(503, "shutting_down", RETRY_SECONDS)
        return task.result()

    async def feedback(self, turn: str, helpful: bool, comment: str) -> None:
        """The turn isn't looked up: it may still wait in another replica's memory."""
        if not self.logs:
            raise HttpError(404, "log_off", "This server keeps no log, so it takes no feedback.")
        if not TURN_ID.fullmatch(turn):
            raise HttpError(404, "not_found", "No answer has that id. Send the id that came with the answer.")
        await self.log_writer.add(FeedbackRow(turn, tables.now(), helpful, cleaned(comment, self.settings)))

    def abandon(self) -> None:
        """Ends every open turn, and its reader is told to try again."""
        for task in self._open:
            task.cancel()

    def close(self) -> None:
        self.log_writer.close()
        self.database.close()
