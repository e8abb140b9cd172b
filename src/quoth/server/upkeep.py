"""What a server does between requests: following the index, and pruning the database."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from quoth.errors import QuothError
from quoth.index.location import current_version
from quoth.server.desk import Desk
from quoth.store.journal import prune

log = logging.getLogger(__name__)

PRUNE_SECONDS = 60
RETRY_SECONDS = 2
LONGEST_PAUSE = 30


@asynccontextmanager
async def upkeep(desk: Desk) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_follow_index(desk))]
    if desk.uses_database:
        tasks.append(asyncio.create_task(_keep_database(desk)))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()


async def _follow_index(desk: Desk) -> None:
    """A new index that fails to open is tried again, less and less often: its files may still be on their way."""
    usual = pause = desk.settings.server.watch
    complaint = ""
    while usual:
        await asyncio.sleep(pause)
        try:
            served = desk.assistant.index.version
            if await asyncio.to_thread(current_version, desk.settings.index) != served:
                await asyncio.to_thread(desk.reopen)
                if desk.assistant.index.version == served:  # A failed fetch opens the last good copy.
                    raise QuothError("The new one could not be fetched whole.")
                log.info("Now serving index %s.", desk.assistant.index.version)
            pause, complaint = usual, ""
        except Exception as error:  # noqa: BLE001 - whatever is wrong with the new index, the old one still serves
            if str(error) != complaint:
                log.warning("Still serving the earlier index. %s", error)
            pause, complaint = max(usual, min(2 * pause, LONGEST_PAUSE)), str(error)


async def _keep_database(desk: Desk) -> None:
    while desk.lacks_secret:
        await asyncio.sleep(RETRY_SECONDS)
        with suppress(QuothError):
            await asyncio.to_thread(desk.adopt_secret)
    while True:
        with suppress(QuothError):
            while await desk.database.run_async(partial(prune, days=desk.settings.log.days)):
                await asyncio.sleep(0.1)
        await asyncio.sleep(PRUNE_SECONDS)
