"""Shares out the places in which turns run, so that neither slow turns nor one client can take them all."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from quoth.core.deadlines import NoPlace

QUEUE_SECONDS = 30


@dataclass(eq=False)
class Ticket:
    """A turn's claim on a place in a lane."""

    lane: "Lane"
    client: str
    decided: asyncio.Event = field(default_factory=asyncio.Event)
    granted: bool = False

    async def wait(self) -> None:
        """Returns once the place is granted. Raises `NoPlace` after too long, or if it was pushed out of the queue."""
        try:
            async with asyncio.timeout(QUEUE_SECONDS):
                await self.decided.wait()
        except TimeoutError:
            if not self.granted:
                self.lane.leave(self)
        if not self.granted:
            raise NoPlace


class Lane:
    """Places, and a queue for them. A client gets a place only while it holds fewer than are free: half, at most."""

    def __init__(self, places: int, queue: int) -> None:
        self._places, self._room = places, places + queue
        self._running: list[Ticket] = []
        self._queued: list[Ticket] = []

    def join(self, client: str) -> Ticket:
        """Queues a ticket. If the lane is full, the client with the longest queue loses its latest: maybe this one."""
        ticket = Ticket(self, client)
        self._queued.append(ticket)
        self._grant()
        if len(self._running) + len(self._queued) > self._room:
            queued = Counter(each.client for each in self._queued)
            self.leave(max(reversed(self._queued), key=lambda each: queued[each.client]))
        return ticket

    def leave(self, ticket: Ticket) -> None:
        """Gives up a place or the wait for one. It may be repeated."""
        for tickets in (self._running, self._queued):
            if ticket in tickets:
                tickets.remove(ticket)
        ticket.decided.set()
        self._grant()

    def _grant(self) -> None:
        """Gives out free places: first to the client that holds least, then in order of arrival."""
        held = Counter(each.client for each in self._running)
        while self._queued:
            ticket = min(self._queued, key=lambda each: held[each.client])
            if held[ticket.client] >= self._places - len(self._running):
                return
            held[ticket.client] += 1
            self._queued.remove(ticket)
            self._running.append(ticket)
            ticket.granted = True
            ticket.decided.set()


class Place:
    """One turn's place: in the quick lane until it first needs a model or an API, and from then on in the slow one."""

    def __init__(self, quick: Lane, slow: Lane, client: str) -> None:
        """Joins the quick lane, or raises `NoPlace` if that has no room."""
        self._slow, self._ticket, self._left = slow, quick.join(client), False
        if self._ticket.decided.is_set() and not self._ticket.granted:
            raise NoPlace

    async def take(self) -> None:
        await self._ticket.wait()

    async def step_aside(self) -> None:
        if self._left:
            raise NoPlace
        if self._ticket.lane is not self._slow:
            self._ticket.lane.leave(self._ticket)
            self._ticket = self._slow.join(self._ticket.client)
        await self._ticket.wait()

    def leave(self) -> None:
        self._left = True
        self._ticket.lane.leave(self._ticket)
