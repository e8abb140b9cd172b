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
        # This also migrates, which is better done now than under the first turn's short deadline.
        await _meet_database(desk, logging.WARNING)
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
            if await asyncio.to_thread(current_version, desk.settings.index) != desk.assistant.index.version:
                await asyncio.to_thread(desk.reopen)
                log.info("Now serving index %s.", desk.assistant.index.version)
            pause, complaint = usual, ""
        except Exception as error:  # noqa: BLE001 - whatever is wrong with the new index, the old one still serves
            if str(error) != complaint:
                log.warning("Still serving the earlier index. %s", error)
            pause, complaint = max(usual, min(2 * pause, LONGEST_PAUSE)), str(error)


async def _meet_database(desk: Desk, level: int) -> None:
    try:
        await asyncio.to_thread(desk.adopt_secret)
    except QuothError as error:
        log.log(level, "%s Answers go on without it.", error)


async def _keep_database(desk: Desk) -> None:
    while desk.lacks_secret:
        await asyncio.sleep(RETRY_SECONDS)
        await _meet_database(desk, logging.DEBUG)
    while True:
        with suppress(QuothError):
            while await desk.database.run_async(partial(prune, days=desk.settings.log.days)):
                await asyncio.sleep(0.1)
        await asyncio.sleep(PRUNE_SECONDS)
