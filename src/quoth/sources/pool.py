"""Reading pages on all cores, in child processes whose time and memory the kernel limits.

No check of a page's text can foresee every input that makes a parser slow or large, and a parser written in C can't
be interrupted. The workers are plain child processes. Forking is unsafe beside threads, and multiprocessing's other
methods import the caller's script again, which runs it twice unless it is guarded.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import LifoQueue
from threading import Lock
from typing import Any, Generic, Self, TypeVar

from quoth.core.resources import CORES
from quoth.core.section import Page
from quoth.sources.jobs import MAX_MEMORY, PageJob, SourceContext, read_page

PAGES_PER_WORKER = 100
MAX_SECONDS = 30
"""Of CPU time for one page, so that a busy machine changes nothing."""
CRASHED = "its parser crashed; leave it out with --exclude, and report this"
_CHUNK = 16
_GONE = (OSError, EOFError, pickle.UnpicklingError)
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def read_pages(context: SourceContext, jobs: Sequence[PageJob]) -> Iterator[Page | str]:
    """Each job's page, or why it can't be read, in the order of the jobs."""
    with ReaderPool(partial(read_page, context)) as pool:
        pool.expect(len(jobs))
        for chunk in [pool.submit(jobs[start : start + _CHUNK]) for start in range(0, len(jobs), _CHUNK)]:
            yield from chunk.result()


class ReaderPool(Generic[_Job, _Result]):
    """Runs a function on jobs in child processes, each started when it is first needed. A text says why one failed."""

    def __init__(self, read: Callable[[_Job], _Result]) -> None:
        self._read = read
        self._workers: list[_Worker] = []
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._threads = ThreadPoolExecutor(CORES)
        self._is_closed = False
        self.expect(0)

    def expect(self, jobs: int) -> None:
        """Allows as many children as are worth starting for this many jobs in all."""
        while len(self._workers) < max(1, min(CORES, jobs // PAGES_PER_WORKER)):
            self._workers.append(_Worker(self._read))
            self._idle.put(self._workers[-1])

    def submit(self, jobs: Sequence[_Job]) -> Future[list[_Result | str]]:
        return self._threads.submit(self._run, jobs)

    def _run(self, jobs: Sequence[_Job]) -> list[_Result | str]:
        worker = self._idle.get()
        try:
            results = worker.read(jobs)
            return [*results, *(self._read(job) for job in jobs[len(results) :] if not self._is_closed)]
        finally:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.stop()


def _python() -> str:
    """The Python to start. Empty in an embedded or frozen interpreter, whose executable is another program."""
    name = (sys.executable or "").lower().rpartition(os.sep)[2]
    return sys.executable if "python" in name else ""


class _Worker:
    def __init__(self, read: Callable[[Any], object]) -> None:
        self._read = read
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        self._usable = bool(_python())

    def read(self, jobs: Sequence[object]) -> list[Any]:
        """Reads pages in the child. Stops short if none can be started, and the caller reads the rest itself."""
        pages: list[Any] = []
        retried = None
        while len(pages) < len(jobs) and (self._process or self._start()):
            try:
                self._send(jobs[len(pages) :])
                while len(pages) < len(jobs):
                    pages.append(self._receive())
            except _GONE:
                if sys.platform != "win32" and self.stop() == -signal.SIGPROF:
                    pages.append(f"it takes over {MAX_SECONDS} s to read; split it, or leave it out with --exclude")
                elif retried == len(pages):
                    pages.append(CRASHED)
                else:
                    retried = len(pages)  # Something else may have killed the process.
                self.stop()
        return pages

    def _start(self) -> bool:
        try:
            with self._lock:
                if not self._usable:
                    return False
                self._process = subprocess.Popen(
                    [_python(), "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                )
            self._send((self._read, MAX_SECONDS))
            self._receive()
        except _GONE:
            self._usable = False
            self.stop()
        return self._usable

    def _send(self, message: object) -> None:
        if self._process and self._process.stdin:
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> Any:
        return self._process and self._process.stdout and pickle.load(self._process.stdout)

    def retire(self) -> None:
        """Kills the child for good, from any thread, so that an interrupted build doesn't wait for a slow page."""
        with self._lock:
            self._usable = False
            if process := self._process:
                process.kill()

    def stop(self) -> int | None:
        """Ends the child, and returns its exit status."""
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
        return process.returncode if process else None


def serve() -> None:
    results, sys.stdout = sys.stdout.buffer, sys.stderr

    def send(result: object) -> None:
        results.write(pickle.dumps(result))
        results.flush()

    read, seconds = pickle.load(sys.stdin.buffer)
    send("ready")
    with suppress(EOFError):
        while True:
            for job in pickle.load(sys.stdin.buffer):
                _limit(seconds)
                send(read(job))


def _limit(seconds: float) -> None:
    if sys.platform != "win32":
        import resource

        signal.setitimer(signal.ITIMER_PROF, seconds)  # Nothing handles the signal, so it ends the process.
        with suppress(ValueError, OSError):  # The limit is lower already, or the system has none.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
