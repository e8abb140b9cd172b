"""What Quoth does with a message or a pressed button, whatever the platform."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from quoth.channels.cutting import Fits
from quoth.channels.layout import THUMBS, lay_out, line, offered, parse_button
from quoth.channels.messages import Origin, Outgoing, Post, Send, Whisper
from quoth.channels.questions import is_question
from quoth.channels.threads import Participant, Threads, ThreadView
from quoth.config.channels import PlatformSettings
from quoth.core.answer import MessageDict, Outcome
from quoth.core.errors import QuothError
from quoth.core.request import parse_request
from quoth.server.errors import HttpError
from quoth.server.service import LoggedAnswer, TurnService
from quoth.store import tables
from quoth.store.replica_state import WINDOW, Claims, RateLimit
from quoth.understand.masking import masked
from quoth.understand.screen import holds_credential

log = logging.getLogger(__name__)

REDELIVERY = 2 * tables.DAY
"""How long an event is known to be handled. Slack may retry one for a day."""
KEPT_MESSAGES = 10
KEPT_CHARS = 2000
FROM_DOCS = (Outcome.QUOTED, Outcome.WRITTEN, Outcome.POINTED)


class Responder:
    """Decides whom to answer, and answers each event once.

    `docs` is a service that has no API's address. Only those whom `rules` name ever reach `live`.
    """

    def __init__(
        self, platform: str, rules: PlatformSettings, fits: Fits, docs: TurnService, live: TurnService | None
    ) -> None:
        self.strings, self.settings = docs.strings, docs.settings
        self._platform, self._rules, self._fits, self._docs, self._live = platform, rules, fits, docs, live
        database = docs.database
        self._threads, self._claims = Threads(database, platform), Claims(database, platform, REDELIVERY)
        shared, rate = database if database.shared else None, docs.settings.server.rate
        self._questions, self._presses = (RateLimit(shared, f"{platform}-{name}", rate) for name in ("ask", "press"))
        self._locks: WeakValueDictionary[tuple[str, str, str], asyncio.Lock] = WeakValueDictionary()
        self._working: set[asyncio.Task[None]] = set()

    def hear(self, post: Post, send: Send) -> None:
        """Starts on a message, and returns at once."""
        self._start(post.origin, self._hear(post, send))

    def press(self, origin: Origin, button: str, send: Send, whisper: Whisper) -> None:
        """Starts on a pressed button, and returns at once."""
        self._start(origin, self._press(origin, button, send, whisper))

    async def settle(self, seconds: float | None = None) -> None:
        """Waits for the events that are under way."""
        if self._working:
            await asyncio.wait(self._working, timeout=seconds)

    async def stop(self) -> None:
        """Gives open turns their grace. Then their readers are told to try again."""
        await self.settle(self.settings.server.grace)
        for service in filter(None, (self._docs, self._live)):
            service.abandon()
        await self.settle(3)

    def _start(self, origin: Origin, work: Coroutine[Any, Any, None]) -> None:
        lock = self._locks.setdefault((origin.channel, origin.thread, origin.reader), asyncio.Lock())

        async def in_order() -> None:
            try:
                async with lock:
                    await work
            except QuothError as error:
                log.error("%s", error)
            except Exception:
                log.exception("A message could not be answered.")

        task = asyncio.create_task(in_order())
        self._working.add(task)
        task.add_done_callback(self._working.discard)

    async def _hear(self, post: Post, send: Send) -> None:
        origin = post.origin
        thread = await self._threads.view(origin) if post.in_thread else ThreadView()
        asked = origin.direct or post.mentions_quoth or (thread.is_talking and not post.mentions_others)
        watched = origin.channel in self._rules.unasked
        if not (asked or watched or thread.own or thread.others):
            return
        if await asyncio.to_thread(holds_credential, post.text):
            if await self._admits(origin, send):
                await self._warn(origin, post.text, send)
        elif asked:
            if (post.text or post.mentions_quoth) and await self._admits(origin, send):
                await self._answer(origin, post.text, thread, send)
        elif post.in_thread:
            await self._step_back(origin, thread)
        elif not post.mentions_others and is_question(post.text) and await self._admits(origin, None):
            await self._volunteer(origin, post.text, send)

    async def _press(self, origin: Origin, button: str, send: Send, whisper: Whisper) -> None:
        if not await self._claims.take(origin.id) or await self._presses.wait(origin.reader):
            return
        turn, name = parse_button(button)
        note = await (self._rate(turn, name) if name in THUMBS else self._choose(origin, turn, name, send))
        if note:
            await whisper(note)

    async def _rate(self, turn: str, thumb: str) -> str:
        """Logs feedback, and gives what to tell the reader."""
        try:
            await self._docs.feedback(turn, thumb == "helpful", "")
        except HttpError:
            return self.strings("chat.outdated")
        return self.strings("chat.thanks")

    async def _choose(self, origin: Origin, turn: str, number: str, send: Send) -> str | None:
        """Takes a choice as the reader's next message, or else gives what to tell them."""
        thread = await self._threads.view(origin)
        if not (thread.own and thread.own.turn == turn):
            is_anothers = any(other.turn == turn for other in thread.others)
            return self.strings("chat.not_yours" if is_anothers else "chat.outdated")
        choice = {str(at): each for at, each in enumerate(thread.own.choices)}.get(number)
        # Two quick presses may reach two replicas.
        if not (choice and await self._claims.take(turn)):
            return self.strings("chat.outdated")
        if not await self._answer(origin, choice, thread, send, lead=self.strings("chat.chosen", choice=choice)):
            await self._claims.release(turn)
        return None

    async def _warn(self, origin: Origin, text: str, send: Send) -> None:
        """Warns of a pasted credential. The service blocks it, and counts it with no text."""
        with suppress(HttpError):
            await self._turn(self._docs, origin, {"question": text}, quote_only=True)
        await send(Outgoing([line(self.strings("chat.credential"))]))

    async def _admits(self, origin: Origin, send: Send | None) -> bool:
        """Whether the message is this replica's to answer, and within its reader's rate. They are told once if not."""
        if not await self._claims.take(origin.id):
            return False
        seconds = await self._questions.wait(origin.reader)
        if seconds and send and await self._claims.take(f"limited {origin.reader} {tables.now() // WINDOW}"):
            await send(Outgoing([line(self.strings("server.rate_limited", seconds=seconds))]))
        return not seconds

    async def _step_back(self, origin: Origin, thread: ThreadView) -> None:
        """Notes that people are talking among themselves, so that Quoth waits for a mention."""
        own = thread.own or Participant()
        if (thread.own or thread.others) and not own.is_asked and await self._claims.take(origin.id):
            await self._threads.keep(origin, replace(own, invited=False))

    async def _volunteer(self, origin: Origin, question: str, send: Send) -> None:
        try:
            answer = await self._turn(self._docs, origin, {"question": question}, quote_only=True)
        except HttpError:
            return
        if answer.outcome is Outcome.QUOTED:
            answer = replace(answer, notices=[*answer.notices, self.strings("chat.mention_me")])
            await self._threads.keep(origin, Participant(history=self._exchange(question, answer, live=False)))
            await self._show(answer, send)

    async def _answer(self, origin: Origin, text: str, thread: ThreadView, send: Send, lead: str = "") -> bool:
        """Runs a turn and posts its answer. False if the service refused it."""
        own, is_named = thread.own or Participant(), origin.reader in self._rules.live_users
        if not text:
            await self._threads.keep(origin, replace(own, invited=True))
            await send(Outgoing([line(self.strings("answer.greeting"))]))
            return True
        live = self._live if is_named and (origin.direct or origin.channel in self._rules.live_channels) else None
        fields = {"question": text, "history": thread.history, "state": own.state}
        try:
            answer = await self._turn(live or self._docs, origin, fields)
        except HttpError as refusal:
            await send(Outgoing([line(str(refusal))]))
            return False
        if is_named and self._live and not live and answer.outcome in (Outcome.DECLINED, Outcome.POINTED):
            answer = replace(answer, notices=[*answer.notices, self.strings("chat.live_elsewhere")])
        if answer.outcome is not Outcome.BLOCKED:
            # A reply to Quoth's question is the reader's own business, and is in `state` for as long as it is needed.
            said = [] if own.is_asked else self._exchange(text, answer, live=bool(live))
            history = [*thread.history, *said][-KEPT_MESSAGES:]
            after = Participant(
                invited=True,
                live=own.live or bool(live),
                history=history,
                state=answer.state,
                is_asked=answer.outcome is Outcome.ASKED,
                turn=answer.id,
                choices=offered(answer),
            )
            await self._threads.keep(origin, after)
        await self._show(answer, send, lead)
        return True

    async def _turn(
        self, service: TurnService, origin: Origin, fields: dict[str, Any], *, quote_only: bool = False
    ) -> LoggedAnswer:
        task = service.ask(
            parse_request(fields), None, channel=self._platform, client=origin.reader, quote_only=quote_only
        )
        await asyncio.wait([task])
        return service.result(task)

    def _exchange(self, question: str, answer: LoggedAnswer, *, live: bool) -> list[MessageDict]:
        """What is kept of a turn for later ones: the masked question, and the answer if no live data can be in it."""
        if answer.outcome is Outcome.GREETED:
            return []
        said: list[MessageDict] = [{"role": "user", "content": masked(question, self.settings)[:KEPT_CHARS]}]
        if answer.outcome in FROM_DOCS and not live:
            said.append({"role": "assistant", "content": masked(answer.text, self.settings)[:KEPT_CHARS]})
        return said

    async def _show(self, answer: LoggedAnswer, send: Send, lead: str = "") -> None:
        messages = await asyncio.to_thread(
            lay_out, answer, self.strings, self._fits, lead=lead, takes_feedback=self._docs.logs
        )
        for message in messages:
            await send(message)
