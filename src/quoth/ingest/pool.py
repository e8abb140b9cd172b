"""Reading many pages on all cores.

The workers are plain child processes. Forking is unsafe beside threads, and multiprocessing's other
methods import the caller's script again, which runs it twice unless it is guarded.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

from quoth.ingest.reading import Batch, Job, read_page
from quoth.section import Page

PAGES_PER_WORKER = 100
_CHUNK = 16


def read_pages(batch: Batch, jobs: Sequence[Job]) -> Iterator[Page | str]:
    """In the order of the jobs."""
    count = min(_cores(), len(jobs) // PAGES_PER_WORKER)
    if count < 2:
        yield from (read_page(batch, job) for job in jobs)
        return
    workers = [_Worker(batch) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def read(chunk: Sequence[Job]) -> list[Page | str] | None:
        worker = idle.get()
        try:
            return worker.read(chunk)
        finally:
            idle.put(worker)

    chunks = [jobs[start : start + _CHUNK] for start in range(0, len(jobs), _CHUNK)]
    threads = ThreadPoolExecutor(count)
    try:
        for chunk, pages in zip(chunks, threads.map(read, chunks), strict=True):
            yield from pages or (read_page(batch, job) for job in chunk)
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.stop()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, batch: Batch) -> None:
        self._first: Batch | None = batch
        self._process: subprocess.Popen[bytes] | None = None
        # An embedded or frozen interpreter's executable is another program.
        if "python" in (sys.executable or "").lower().rpartition(os.sep)[2]:
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                )

    def read(self, jobs: Sequence[Job]) -> list[Page | str] | None:
        """None if the process is gone, so that the caller reads the pages itself."""
        if self._process and self._process.stdin and self._process.stdout:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                pickle.dump((self._first, jobs), self._process.stdin)
                self._process.stdin.flush()
                self._first = None
                return list(pickle.load(self._process.stdout))
            self.stop()
        return None

    def stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


def serve() -> None:
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    batch, jobs = pickle.load(sys.stdin.buffer)
    with suppress(EOFError):
        while True:
            pickle.dump([read_page(batch, job) for job in jobs], results)
            results.flush()
            _, jobs = pickle.load(sys.stdin.buffer)
