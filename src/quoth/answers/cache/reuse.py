"""Reusing a model's answer for the same question."""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from quoth.answers.cache.backend import CacheBackend
from quoth.answers.cache.equivalence import same_question, values_agree
from quoth.config import Settings
from quoth.core.answer import Answer
from quoth.core.deadlines import checkpoint, in_daemon_thread
from quoth.core.errors import QuothError
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.language.terms import terms
from quoth.models.chat import Message, ModelError, Request, ask_json
from quoth.understand.masking import masked
from quoth.understand.turn import Turn

log = logging.getLogger(__name__)

COMPARED = 200
BACKEND_SECONDS = 1.0
REST_SECONDS = 30.0
"""How long a backend that didn't answer in time is left alone."""
_SHAPING = {"model", "model_url", "model_fallback", "writing", "cache", "retrieval", "gate", "synonyms", "strings"}
_SHAPING |= {"encoders", "pins", "live", "model_judge", "model_judge_url"}
Result = TypeVar("Result")


class Sameness(BaseModel):
    same: bool


class AnswerCache:
    """The answer cache. A slow or failing backend counts as a miss."""

    def __init__(
        self,
        cache_backend: CacheBackend,
        index_version: str,
        settings: Settings,
        prompts: Prompts,
        strings: Strings,
        *,
        encoders: bool,
    ) -> None:
        self._backend, self._settings, self._prompts, self._strings = cache_backend, settings, prompts, strings
        self._encoders = encoders
        shaping = settings.model_dump(mode="json", include=_SHAPING)
        self._setup = json.dumps([version("quoth"), index_version, encoders, shaping, prompts.texts], sort_keys=True)
        self._rests_until = 0.0

    async def find(self, turn: Turn) -> Answer | None:
        """The answer to an earlier question that asked the same. The question must stand alone."""
        if not self._settings.cache.seconds or turn.selection or self._is_private(turn, turn.question):
            return None
        kept = await self._call_backend(lambda: self._backend.recent(self._key(turn), time.time(), COMPARED))
        if not kept:
            return None
        stored = await asyncio.to_thread(self._same, turn.question, kept) or await self._same_by_model(turn, kept)
        try:
            answer = TypeAdapter(Answer).validate_json(stored) if stored else None
        except ValidationError:
            log.warning("A cached answer is damaged, and was passed over.")
            return None
        return answer and replace(answer, notices=[*answer.notices, self._strings("writing.reused")])

    async def keep(self, turn: Turn, answer: Answer) -> None:
        """Stores an answer, unless one reader's conversation may have shaped it, or it holds something private."""
        if not self._settings.cache.seconds or turn.history or turn.selection or turn.state:
            return
        fields = answer.to_dict()
        if not await asyncio.to_thread(self._is_private, turn, turn.question, *_texts(fields)):
            stored, expires = json.dumps(fields), time.time() + self._settings.cache.seconds
            await self._call_backend(lambda: self._backend.put(self._key(turn), turn.question, stored, expires))

    def _is_private(self, turn: Turn, *texts: str) -> bool:
        """Whether the log would mask any of the texts. Stored masked, two different questions would look the same."""
        return any(masked(text, self._settings, turn.credential) != text for text in texts)

    def _key(self, turn: Turn) -> str:
        pages = b"" if turn.searched.pages is None else turn.searched.pages.tobytes()
        asked = json.dumps([self._setup, sorted(set(turn.scope)), turn.credential]).encode()
        return hashlib.sha256(asked + pages).hexdigest()

    def _same(self, question: str, kept: Sequence[tuple[str, str]]) -> str | None:
        try:
            for earlier, answer in sorted(kept, key=lambda pair: pair[0] != question):
                checkpoint()
                if same_question(earlier, question, models_dir=self._settings.models_dir, encoders=self._encoders):
                    return answer
        except QuothError as error:
            log.warning("Questions could not be compared: %s", error)
        return None

    async def _same_by_model(self, turn: Turn, kept: Sequence[tuple[str, str]]) -> str | None:
        if not (turn.chat and self._settings.cache.ask_model):
            return None
        if not (closest := await asyncio.to_thread(_closest, turn.question, kept)):
            return None
        message = Message("user", f"{as_data('question 1', closest[0])}\n{as_data('question 2', turn.question)}")
        try:
            ruling = await ask_json(turn.chat, Request(self._prompts("same_question"), [message]), Sameness)
        except ModelError:
            return None
        return closest[1] if ruling.same else None

    async def _call_backend(self, work: Callable[[], Result]) -> Result | None:
        if time.monotonic() < self._rests_until:
            return None
        try:
            return await asyncio.wait_for(asyncio.wrap_future(in_daemon_thread(work)), BACKEND_SECONDS)
        except TimeoutError:
            self._rests_until = time.monotonic() + REST_SECONDS
            log.warning("The answer cache is not answering, and is left alone for %g s.", REST_SECONDS)
        except Exception as error:  # noqa: BLE001 - the backend is the caller's, and may raise anything
            log.warning("The answer cache failed, and was passed over: %s", error)
        return None


def _texts(value: object) -> Iterator[str]:
    """Every string in nested lists and dicts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def _closest(question: str, kept: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
    """Of the questions whose values agree with this one's, that which shares most terms with it."""
    asked = set(terms(question))
    shared = {pair: len(asked.intersection(terms(pair[0]))) for pair in kept}
    ranked = sorted((pair for pair in kept if shared[pair]), key=lambda pair: -shared[pair])
    return next((pair for pair in ranked if values_agree(pair[0], question)), None)
