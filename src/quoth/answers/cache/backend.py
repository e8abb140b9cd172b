"""Where answers are kept for reuse."""

import threading
from collections import OrderedDict
from itertools import islice
from typing import Protocol


class CacheBackend(Protocol):
    """A store of answers. Its methods may block or raise, and run in several threads. Times are epoch seconds."""

    def put(self, key: str, question: str, answer: str, expires: float) -> None:
        """Stores an answer. `key` is 64 hex digits that many questions share; `answer` is JSON."""

    def recent(self, key: str, now: float, limit: int) -> list[tuple[str, str]]:
        """The key's unexpired questions and answers, newest first."""


class MemoryCache:
    """Keeps the latest `size` answers in memory."""

    def __init__(self, size: int = 1000) -> None:
        self._size = size
        self._kept: OrderedDict[tuple[str, str], tuple[str, float]] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, key: str, question: str, answer: str, expires: float) -> None:
        with self._lock:
            self._kept[key, question] = answer, expires
            self._kept.move_to_end((key, question))
            if len(self._kept) > self._size:
                self._kept.popitem(last=False)

    def recent(self, key: str, now: float, limit: int) -> list[tuple[str, str]]:
        with self._lock:
            newest_first = reversed(self._kept.items())
            live = ((asked, answer) for (own, asked), (answer, ends) in newest_first if own == key and ends > now)
            return list(islice(live, limit))
