"""The day's token count, kept where every process can see it, with this process's own count to fall back on."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from functools import partial
from typing import Protocol

from quoth.core.deadlines import in_daemon_thread

log = logging.getLogger("quoth.llm")

COUNTER_SECONDS = 2.0


class TokenCounter(Protocol):
    """A count of each day's tokens that processes can share."""

    def add(self, day: str, tokens: int) -> int:
        """Atomically add to a UTC day (`2030-01-31`) and return its total. `tokens` may be negative. May block."""


class MemoryCounter:
    def __init__(self) -> None:
        self._days: dict[str, int] = {}
        self._lock = threading.Lock()

    def add(self, day: str, tokens: int) -> int:
        with self._lock:
            self._days[day] = self._days.get(day, 0) + tokens
            return self._days[day]

    def take(self, day: str) -> int:
        with self._lock:
            return self._days.pop(day, 0)


class DailyTokens:
    """The day's total by the shared counter, or by this process's own while that is slow or failing."""

    def __init__(self, shared: TokenCounter | None) -> None:
        self._shared = shared
        self._own = MemoryCounter()
        self._unsent = MemoryCounter()
        self._overdue: Future[int] | None = None

    async def add(self, day: str, tokens: int) -> int:
        own = self._own.add(day, tokens)
        if self._shared is None:
            return own
        self._unsent.add(day, tokens)
        if self._overdue is not None and not self._overdue.done():
            return own
        total = in_daemon_thread(partial(self._send, self._shared, day))
        try:
            return max(own, await asyncio.wait_for(asyncio.wrap_future(total), COUNTER_SECONDS))
        except TimeoutError:
            self._overdue = total
            log.warning("The token counter is not answering; the daily cap uses this process's count meanwhile.")
            return own

    def _send(self, shared: TokenCounter, day: str) -> int:
        tokens = self._unsent.take(day)
        try:
            return shared.add(day, tokens)
        except Exception as error:  # noqa: BLE001 - no fault of the counter's may end a turn
            log.warning("The token counter failed; the daily cap uses this process's count meanwhile: %s", error)
            self._unsent.add(day, tokens)
            return 0
