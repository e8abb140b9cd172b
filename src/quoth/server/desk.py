"""Where turns queue, run and are logged, whichever way they came in."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from quoth.answer import Answer, Status
from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.server.access import may_ask
from quoth.server.metrics import Metrics
from quoth.server.refusal import Refusal
from quoth.strings import Strings
from quoth.turn import Ask

log = logging.getLogger(__name__)

QUEUE_SECONDS = 30
RETRY_SECONDS = 5


@dataclass(frozen=True)
class Answered:
    id: str
    answer: Answer

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, **self.answer.to_dict()}


class Desk:
    def __init__(self, settings: Settings, open_assistant: Callable[..., Assistant] = Assistant.from_settings) -> None:
        self.settings, self.strings = settings, Strings(settings.strings)
        self.assistant = open_assistant(settings)
        self.metrics = Metrics()
        self._running = asyncio.Semaphore(settings.server.concurrency)
        self._open: set[asyncio.Task[Any]] = set()

    def refusal(self, status: int, code: str, retry_after: int | None = None, **values: object) -> Refusal:
        message = self.strings(f"server.{code}", seconds=retry_after, **values)
        return Refusal(status, code, message, retry_after=retry_after)

    def ask(
        self, ask: Ask, credential: str | None, report: Callable[[Status], None] = lambda _: None
    ) -> asyncio.Task[Answered]:
        if not ask.question.strip():
            raise Refusal(422, "invalid_request", "The question is empty. Write one.")
        task = asyncio.create_task(self._turn(ask, credential, report))
        return task

    async def _turn(self, ask: Ask, credential: str | None, report: Callable[[Status], None]) -> Answered:
        async with self._running:
            return Answered(uuid.uuid4().hex, await self.assistant.respond(ask, credential, report))

    async def admit(self, request: Any, kind: str) -> None:
        if not may_ask(request.headers, self.settings.server):
            raise self.refusal(401, "unauthorized")

    def feedback(self, turn: str, helpful: bool, comment: str) -> None:
        log.debug("Feedback on %s", turn)

    def result(self, turn: asyncio.Task[Answered]) -> Answered:
        if error := turn.exception():
            log.error("A turn failed.", exc_info=error)
            raise self.refusal(500, "internal")
        return turn.result()
