"""Opening the services behind a chat platform, and keeping its connection until told to stop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress

from quoth.assistant import Assistant
from quoth.channels.cutting import Fits
from quoth.channels.messages import Adapter
from quoth.channels.responder import Responder
from quoth.config import Settings
from quoth.config.channels import PlatformSettings
from quoth.server.maintenance import maintenance
from quoth.server.service import TurnService
from quoth.store.database import Database, Unavailable
from quoth.store.replica_state import signing_secret


@asynccontextmanager
async def responding(
    platform: str,
    rules: PlatformSettings,
    fits: Fits,
    settings: Settings,
    open_assistant: Callable[..., Assistant] = Assistant.from_settings,
) -> AsyncIterator[Responder]:
    """Gives a responder. Its service for live data exists only if the owner has named who may ask."""
    # Threads need the database even with the log off, and a service uses one that exists.
    with closing(Database(settings.database)) as database, suppress(Unavailable):
        database.run(signing_secret)
    documented = tuple(api.model_copy(update={"base_url": ""}) for api in settings.apis)
    async with AsyncExitStack() as stack:

        async def opened(given: Settings) -> TurnService:
            service = stack.enter_context(closing(TurnService(given, open_assistant)))
            await stack.enter_async_context(maintenance(service))
            return service

        docs = await opened(settings.model_copy(update={"apis": documented}))
        live = await opened(settings) if rules.live_users and documented != settings.apis else None
        yield Responder(platform, rules, fits, docs, live)


async def keep_listening(
    adapter: Adapter, responder: Responder, stop: asyncio.Event, ready: Callable[[str], None]
) -> None:
    """Listens until `stop` is set or the platform refuses for good. Open turns are answered before it disconnects."""
    listening, stopped = asyncio.create_task(adapter.listen(ready)), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([listening, stopped], return_when=asyncio.FIRST_COMPLETED)
        if listening.done():
            listening.result()
    finally:
        listening.cancel()
        stopped.cancel()
        await asyncio.wait([listening])
        await responder.stop()
        await adapter.close()
