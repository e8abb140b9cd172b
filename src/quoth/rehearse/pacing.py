"""Waits out a provider's rate limit."""

import asyncio

from quoth.models.chat import ChatProvider, ModelError, Reply, Request

PAUSES = (5.0, 20.0, 60.0)
LONGEST_PAUSE = 300


class Paced:
    """A model whose calls all wait once one is told to. A reader's turn can't wait this long, but a rehearsal can."""

    def __init__(self, model: ChatProvider) -> None:
        self._model, self._resume_at = model, 0.0
        self._has_replied = False

    async def reply(self, request: Request) -> Reply:
        clock, pauses = asyncio.get_running_loop().time, iter(PAUSES)
        while True:
            await asyncio.sleep(max(0, self._resume_at - clock()))
            try:
                reply = await self._model.reply(request)
            except ModelError as error:
                # A fault that names no wait may be a wrong address, unless an earlier call got through.
                is_limit = bool(error.retry_after) or self._has_replied
                pause = next(pauses, None)
                if error.retry_after is None or error.retry_after > LONGEST_PAUSE or not is_limit or pause is None:
                    raise
                self._resume_at = max(self._resume_at, clock() + max(pause, error.retry_after))
            else:
                self._has_replied = True
                return reply
