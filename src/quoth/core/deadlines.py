"""The bounds of a turn's work: when it has to stop, and where it may wait.

They are context variables, so they follow a turn into its tasks and threads. Outside a turn they do nothing.
"""

import asyncio
import math
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


class Overdue(Exception):
    """The work's time is up, or nobody waits for it any more."""


class NoPlace(Exception):
    """Too many turns are waiting already."""


@dataclass
class _Deadline:
    at: float


_deadlines: ContextVar[tuple[_Deadline, ...]] = ContextVar("deadlines", default=())
before_waiting: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar("before_waiting", default=None)
"""Set by whoever shares out places among turns."""


@contextmanager
def bounded(seconds: float = math.inf) -> Iterator[None]:
    """Stops work begun in this block, in any thread, at its next `checkpoint` once the block or `seconds` ends."""
    deadline = _Deadline(time.monotonic() + seconds)
    token = _deadlines.set((*_deadlines.get(), deadline))
    try:
        yield
    finally:
        deadline.at = -math.inf
        _deadlines.reset(token)


def checkpoint() -> None:
    """Raises `Overdue` if the work should stop. A thread can't be cancelled, so long work calls this between steps."""
    if any(time.monotonic() >= deadline.at for deadline in _deadlines.get()):
        raise Overdue


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Stops every deadline's clock for this block."""
    started = time.monotonic()
    try:
        yield
    finally:
        for deadline in _deadlines.get():
            deadline.at += time.monotonic() - started


def in_daemon_thread(work: Callable[[], Result]) -> Future[Result]:
    """Starts work that may hang. Unlike an executor's thread, its own keeps no loop and no process from ending."""
    result: Future[Result] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:  # noqa: BLE001 - it is raised again to whoever waits
            result.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return result


async def run_within(seconds: float, work: Callable[[], Result]) -> Result:
    """Runs long work in a thread of its own, so that short work never queues behind it. A late result is `Overdue`."""

    def run() -> Result:
        result = work()
        checkpoint()
        return result

    thread = ThreadPoolExecutor(1, thread_name_prefix="check")
    try:
        with bounded(seconds):
            return await asyncio.wrap_future(thread.submit(copy_context().run, run))
    finally:
        thread.shutdown(wait=False)


async def step_aside() -> None:
    """Makes way, before a request to a model or an API, for turns that need neither. May raise `NoPlace`."""
    checkpoint()
    if move := before_waiting.get():
        await move()
