"""What a server does between requests: following the index, and pruning the database."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from quoth.errors import QuothError
from quoth.index.location import current_version
from quoth.server.desk import Desk
from quoth.store.journal import prune

log = logging.getLogger(__name__)

PRUNE_SECONDS = 60
LONGEST_PAUSE = 30


@asynccontextmanager
async def upkeep(desk: Desk) -> AsyncIterator[None]:
    settings = desk.settings
    if settings.log.enabled or desk.assistant.chat or desk.database.shared:
        # Migrating now, and not under the first turn's short deadline.
        await _prune_once(desk, loudly=True)
    tasks = [asyncio.create_task(_follow_index(desk)), asyncio.create_task(_keep_pruning(desk))]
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
            if await asyncio.to_thread(current_version, desk.settings.index) != desk.assistant.index.version:
                await asyncio.to_thread(desk.reopen)
                log.info("Now serving index %s.", desk.assistant.index.version)
            pause, complaint = usual, ""
        except Exception as error:  # noqa: BLE001 - whatever is wrong with the new index, the old one still serves
            if str(error) != complaint:
                log.warning("Still serving the earlier index. %s", error)
            pause, complaint = max(usual, min(2 * pause, LONGEST_PAUSE)), str(error)


async def _keep_pruning(desk: Desk) -> None:
    while True:
        while desk.database.opened and await _prune_once(desk):
            await asyncio.sleep(0.1)
        await asyncio.sleep(PRUNE_SECONDS)


async def _prune_once(desk: Desk, *, loudly: bool = False) -> bool:
    try:
        return await desk.database.run_async(partial(prune, days=desk.settings.log.days))
    except QuothError as error:
        log.log(logging.WARNING if loudly else logging.DEBUG, "%s Answers go on without it.", error)
        return False
