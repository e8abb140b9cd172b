"""The limits that hold for every provider: prompt budget, daily cap, deadline, retries and fallback."""

import asyncio
import copy
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from quoth.config.model import ModelSettings
from quoth.core.deadlines import NoPlace, step_aside
from quoth.models.chat.daily_cap import DailyTokens, TokenCounter
from quoth.models.chat.messages import ChatProvider, ModelError, Reply, Request, Usage
from quoth.models.chat.replay import replayable, with_origin
from quoth.models.chat.schemas import with_portable_schemas
from quoth.models.chat.tokens import estimate_message, estimate_prompt

log = logging.getLogger("quoth.llm")

FIRST_PAUSE = 0.5


def today() -> str:
    return datetime.now(UTC).date().isoformat()


@dataclass
class Meter:
    """The calls and tokens that a turn has used. Every attempt counts as a call, whether it succeeded or not."""

    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Chat:
    """A `ChatProvider` that asks each of `models` in order until one replies. It logs every failure that it raises."""

    def __init__(
        self,
        models: Sequence[ChatProvider],
        settings: ModelSettings,
        counter: TokenCounter | None = None,
        *,
        judges: Sequence[ChatProvider] = (),
    ) -> None:
        self.meter = Meter()
        self.models = models
        self._judges = judges or models
        self._settings = settings
        self._daily_tokens = DailyTokens(counter)
        self._timed_out: list[ChatProvider] | None = None

    def for_turn(self) -> "Chat":
        """The same models under the same cap, with a meter at zero. One that times out isn't waited for again."""
        turn = copy.copy(self)
        turn.meter, turn._timed_out = Meter(), []
        return turn

    def as_judge(self) -> "Chat":
        """The models that judge claims, under the same cap and on the same meter."""
        judge = copy.copy(self)
        judge.models = self._judges
        return judge

    def room(self, request: Request) -> int:
        """The tokens that can still be added to this prompt. Below zero, `reply` refuses it."""
        return self._settings.model_prompt_tokens - estimate_prompt(request)

    async def reply(self, request: Request) -> Reply:
        if (room := self.room(request)) < 0:
            message = f"The prompt is about {-room} tokens over its budget. Raise model_prompt_tokens."
            log.warning("%s", message)
            raise ModelError(message, "prompt_too_long")
        try:
            await step_aside()
        except NoPlace:
            message = "Too many turns are waiting on the model. Check it, or raise server.concurrency."
            log.warning("%s", message)
            raise ModelError(message, "model_busy") from None
        longest = self._settings.model_reply_tokens
        request = replace(with_portable_schemas(request), max_tokens=min(request.max_tokens or longest, longest))
        for model in self.models[:-1]:
            try:
                return await self._with_retries(model, request)
            except ModelError as error:
                if error.reason == "daily_cap":
                    raise
                log.warning("Asking the fallback model.")
        return await self._with_retries(self.models[-1], request)

    async def _with_retries(self, model: ChatProvider, request: Request) -> Reply:
        if any(model is late for late in self._timed_out or ()):
            raise ModelError("The model has already timed out in this turn.", "model_timeout")
        clock = asyncio.get_running_loop().time
        deadline = clock() + self._settings.model_timeout
        request = replayable(request, self.models.index(model), self._settings.model_prompt_tokens)
        retries = 0
        while True:
            try:
                return await self._attempt(model, request, deadline)
            except ModelError as error:
                log.warning("%s", error)
                if error.reason == "model_timeout" and self._timed_out is not None:
                    self._timed_out.append(model)
                if error.retry_after is None or retries == self._settings.model_retries:
                    raise
                pause = max(error.retry_after, FIRST_PAUSE * 2**retries * random.uniform(0.5, 1))
                if clock() + pause >= deadline:
                    raise
            retries += 1
            await asyncio.sleep(pause)

    async def _attempt(self, model: ChatProvider, request: Request, deadline: float) -> Reply:
        """Makes one call. Its greatest cost is counted first, so that calls made at once can't slip under the cap."""
        day, prompt, cap = today(), estimate_prompt(request), self._settings.model_daily_tokens
        reserved = prompt + (request.max_tokens or 0)
        used = Usage()
        try:
            total = await self._daily_tokens.add(day, reserved)
            if cap and total - reserved >= cap:
                message = f"Today's {cap:,} tokens are spent. Wait for midnight UTC, or raise model_daily_tokens."
                raise ModelError(message, "daily_cap")
            self.meter.calls += 1
            used = Usage(prompt)  # A call that times out or is cancelled has probably been billed.
            async with asyncio.timeout_at(deadline):
                reply = await model.reply(request)
            used = Usage(reply.usage.prompt or prompt, reply.usage.reply or estimate_message(reply.message))
            return replace(with_origin(reply, request, self.models.index(model)), usage=used)
        except TimeoutError:
            message = f"The model gave no whole reply in {self._settings.model_timeout:g} s. Raise model_timeout."
            raise ModelError(message, "model_timeout") from None
        except ModelError as error:
            used = error.usage
            raise
        finally:
            self.meter.prompt_tokens += used.prompt
            self.meter.reply_tokens += used.reply
            await self._daily_tokens.add(day, used.total - reserved)
