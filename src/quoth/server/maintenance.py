"""What a server does between requests: following the index and the owner's labels, and pruning the database."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from quoth.core.deadlines import in_daemon_thread
from quoth.core.errors import QuothError
from quoth.search.location import current_version
from quoth.server.service import TurnService
from quoth.store.log_writer import count_late_votes, prune

log = logging.getLogger(__name__)

PRUNE_SECONDS = 60
LABEL_SECONDS = 1
RETRY_SECONDS = 2
LONGEST_PAUSE = 30


@asynccontextmanager
async def maintenance(service: TurnService) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_follow_index(service))]
    if service.uses_database:
        tasks += [asyncio.create_task(work(service)) for work in (_follow_labels, _keep_database)]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()


async def _follow_index(service: TurnService) -> None:
    """A new index that fails to open is tried again, less and less often: its files may still be on their way."""
    usual = pause = service.settings.server.watch
    complaint = ""
    while usual:
        await asyncio.sleep(pause)
        try:
            served = service.assistant.index.version
            if await asyncio.to_thread(current_version, service.settings.index) != served:
                await asyncio.to_thread(service.reopen)
                if service.assistant.index.version == served:  # A failed fetch opens the last good copy.
                    raise QuothError("The new one could not be fetched whole.")
                log.info("Now serving index %s.", service.assistant.index.version)
            pause, complaint = usual, ""
        except Exception as error:  # noqa: BLE001 - whatever is wrong with the new index, the old one still serves
            if str(error) != complaint:
                log.warning("Still serving the earlier index. %s", error)
            pause, complaint = max(usual, min(2 * pause, LONGEST_PAUSE)), str(error)


async def _follow_labels(service: TurnService) -> None:
    """While the database is out, the labels that were last read stay in force."""
    while True:
        await asyncio.sleep(LABEL_SECONDS)
        try:
            await asyncio.wrap_future(in_daemon_thread(service.follow_labels))
        except QuothError:
            continue
        except Exception:
            log.exception("The dashboard's labels could not be put in force.")
            await asyncio.sleep(LONGEST_PAUSE)


async def _keep_database(service: TurnService) -> None:
    while service.lacks_secret:
        await asyncio.sleep(RETRY_SECONDS)
        with suppress(QuothError):
            await asyncio.to_thread(service.adopt_secret)
    while True:
        with suppress(QuothError):
            while await service.database.run_async(partial(prune, days=service.settings.log.days)):
                await asyncio.sleep(0.1)
            while await service.database.run_async(count_late_votes):
                await asyncio.sleep(0.1)
            await asyncio.to_thread(service.database.checkpoint)
        await asyncio.sleep(PRUNE_SECONDS)
