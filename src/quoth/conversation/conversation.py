"""The reply step of a turn: what was asked before it, and what is asked or offered after it."""

import time
from dataclasses import replace

from quoth.answers.templates import make_answer, said
from quoth.config import Settings
from quoth.conversation.guides.ending import around, finish
from quoth.conversation.guides.loading import load_guides, matching
from quoth.conversation.guides.runner import Run
from quoth.conversation.guides.schema import Ending
from quoth.conversation.replies.interpreter import Interpretation, ReplyInterpreter
from quoth.conversation.replies.values import key
from quoth.conversation.services import Services
from quoth.conversation.state import State, StateSigner
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import GuideOffer, GuideStep, Pending
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.markup.html import escape
from quoth.search.searcher import Searcher
from quoth.understand.turn import Turn

TRIES = 2
"""After this many replies that were no answer, the reader is offered ways out."""
OFFERS = {"guide": 3, "parameter": 1}
"""How many answers in a row offer to go back to a question that was put aside."""
COMMAND = "/guide"


class Conversations:
    """Opens each turn's `Conversation`. It holds the guides and the key, and nothing of any turn."""

    def __init__(
        self,
        settings: Settings,
        prompts: Prompts,
        strings: Strings,
        searcher: Searcher | None,
        secret: bytes | None = None,
    ) -> None:
        self.strings = strings
        self.lifetime = settings.replies.expire_hours * 3600
        self.guides = load_guides(settings)
        self.signer = StateSigner(settings, secret)
        self.interpreter = ReplyInterpreter(settings, prompts, strings, searcher)

    def open(self, turn: Turn, services: Services) -> "Conversation":
        state = self._read(turn.state) if turn.state else State()
        if state is None:
            turn.report.notice(self.strings("reply.bad_state"))
        return Conversation(self, services, turn, state or State())

    def unmoved(self, blocked: Answer, token: str | None) -> Answer:
        """The answer to a blocked message, with the choices and the state that stood before it."""
        state = self._read(token) if token else None
        return (
            replace(blocked, choices=self.choices(state), state=token) if state and not state.has_expired else blocked
        )

    def choices(self, state: State) -> list[str]:
        """What the reader can pick next: the question's own choices, and then the ways around it."""
        if not (asked := state.asked):
            return self._offers(state.held) if state.held else []
        run, stuck = self.run_of(asked), state.tries >= TRIES
        has_declined = run and run.passed and run.passed[-1] in run.declined
        ways = {"keep": state.last, "back": run and run.passed, "skip": stuck, "cancel": stuck or has_declined}
        return [*asked.choices, *(self.strings(f"reply.{name}") for name, offered in ways.items() if offered)]

    def summary_of(self, pending: Pending | None) -> Run | None:
        """The run of a guide that has ended, and whose answers can still be changed."""
        run = self.run_of(pending)
        return run if run and isinstance(run.at, Ending) else None

    def _offers(self, held: Pending) -> list[str]:
        if isinstance(held.data, GuideOffer):
            return [self.strings("guide.start", title=self.guides[held.data.guide].title)]
        if self.summary_of(held):
            return [self.strings("reply.change"), self.strings("reply.done")]
        run = self.run_of(held)
        return [self.strings("guide.resume", title=run.guide.title) if run else self.strings("reply.resume")]

    def _read(self, token: str) -> State | None:
        state = self.signer.verify(token)
        return None if state is None or self._is_outdated(state.asked) or self._is_outdated(state.held) else state

    def run_of(self, pending: Pending | None) -> Run | None:
        """The run of a guide that the question is a step of."""
        return Run.resume(pending.data, self.guides) if pending and isinstance(pending.data, GuideStep) else None

    def _is_outdated(self, pending: Pending | None) -> bool:
        """Whether the owner has since taken its guide or its step away."""
        if isinstance(data := pending and pending.data, GuideOffer):
            return data.guide not in self.guides
        return isinstance(data, GuideStep) and not self.run_of(pending)


class Conversation:
    """One turn's part in a conversation. Call `reply` first, and pass the turn's answer through `close`."""

    def __init__(self, shared: Conversations, services: Services, turn: Turn, before: State) -> None:
        if before.as_user and turn.credential is None:
            turn = replace(turn, credential="")
        self._shared, self._services, self._turn, self._before = shared, services, turn, before
        self._strings, self._guides = shared.strings, shared.guides
        self._after = State() if before.has_expired else State(held=before.held, offers=before.offers)

    async def reply(self) -> Answer | None:
        """Answers a reply or a guide's command. None if the message is a new one."""
        asked, held, message = self._before.asked, self._before.held, self._turn.question
        says = self._shared.interpreter.parser.says
        if self._before.has_expired:
            return None if self._turn.escalate else await self._start(message) or await self._expired()
        if self._turn.escalate:
            if asked:
                self._put_aside(asked)
            return None
        if not asked and (ended := self._shared.summary_of(held)):
            self._after = State()
            return await self._start(message) or self._after_summary(ended, message)
        if held and self._takes_up(held, message):
            self._after = State()
            return await self._take_up(held)
        if started := await self._start(message):
            return started
        if asked and asked.kind == "page":
            picked = self._shared.interpreter.parser.bare_value(message, asked)
            return await self._resume(asked, picked) if picked or says(message, "neither") else None
        if asked:
            return await self._go_on(
                asked, await self._shared.interpreter.interpret(self._turn, asked, self._before.last)
            )
        if held and (says(message, "cancel") or says(message, "no")):
            self._after = State()
            return self._cancelled()
        return None

    def ask(self, pending: Pending, *lead: str, reason: str | None = None) -> Answer:
        self._after = replace(self._after, asked=pending)
        text = "\n\n".join(map(escape, filter(None, [*lead, pending.question])))
        return make_answer(Outcome.ASKED, text, reason or pending.kind)

    def offer_guide(self, answer: Answer) -> Answer:
        """Adds the offer of a guide to the answer to a diagnosis. A guide that is under way is not displaced."""
        if self._after.offers or not (name := matching(self._guides, self._turn.question)):
            return answer
        self._say_closed(self._after.held)
        self._after = State(held=Pending(GuideOffer(guide=name, diagnosis=self._turn.question)), offers=1)
        return around(answer, [], [escape(self._strings("guide.offer"))])

    async def close(self, answer: Answer) -> Answer:
        """The answer, with the state that the next message needs."""
        after = self._after
        if after.held and not after.offers:
            after = replace(after, held=None)
            self._say_closed(self._after.held)
        if after.held and not after.asked:
            after = replace(after, offers=after.offers - 1)
        if not (after.asked or after.held):
            return answer
        signer, credential = self._shared.signer, self._turn.credential
        after = replace(after, as_user=credential is not None, expires=round(time.time() + self._shared.lifetime))
        for state in (after, replace(after, last="")):
            if token := signer.sign(state, credential):
                return replace(answer, choices=self._shared.choices(state), state=token)
        if self._shared.summary_of(after.held):
            return answer
        if run := self._shared.run_of(after.asked):
            self._turn.report.notice(self._strings("guide.ended_early"))
            while not isinstance(run.at, Ending):
                run = run.skipped(for_good=False)
            return await self._advance(run)
        self._turn.report.notice(self._strings("reply.too_much"))
        return answer

    async def _expired(self) -> Answer | None:
        """Says that a reply has come too late. None if the message is a new one."""
        asked, held, message = self._before.asked, self._before.held, self._turn.question
        interpreter = self._shared.interpreter
        if asked:
            if (await interpreter.interpret(replace(self._turn, chat=None), asked, self._before.last)).move == "aside":
                self._turn.report.notice(self._strings("reply.expired_notice"))
                return None
        elif ended := self._shared.summary_of(held):
            if not (self._step_to_change(ended, message) or interpreter.parser.says(message, "change")):
                return None
        elif not (held and self._takes_up(held, message)):
            return None
        if isinstance(data := (late := asked or held) and late.data, GuideOffer | GuideStep):
            self._after = State(held=Pending(GuideOffer(guide=data.guide, diagnosis="")), offers=1)
        return said(
            Outcome.DECLINED, self._strings("guide.expired" if self._after.held else "reply.expired"), "expired"
        )

    def _takes_up(self, held: Pending, message: str) -> bool:
        named = key(message) == key(self._shared.choices(State(held=held))[0])
        return named or (not self._before.asked and self._shared.interpreter.parser.says(message, "resume"))

    def _after_summary(self, run: Run, message: str) -> Answer | None:
        says = self._shared.interpreter.parser.says
        if name := self._step_to_change(run, message):
            return self._reopen(run, name)
        if says(message, "change"):
            return self._choose(run)
        if says(message, "done") or says(message, "cancel"):
            return said(Outcome.GREETED, self._strings("guide.done"), "farewell")
        return None

    def _step_to_change(self, ended: Run, message: str) -> str | None:
        parser, labels = self._shared.interpreter.parser, ended.changeable()
        if ended.passed and parser.says(message, "back"):
            return ended.passed[-1]
        return labels.get(parser.to_change(message, labels) or "")

    def _choose(self, run: Run) -> Answer:
        return self.ask(Pending(run.saved(choosing=True), self._strings("guide.which_answer"), list(run.changeable())))

    def _reopen(self, run: Run, name: str) -> Answer:
        """Asks an earlier step again. Free text that the reader gave there can be kept."""
        earlier, pending = run.said(name), run.reopened(name).pending(self._strings)
        self._after = replace(self._after, last=earlier if pending.is_free_text else "")
        return self.ask(pending, self._strings("guide.earlier", words=earlier) if earlier else "")

    async def _start(self, message: str) -> Answer | None:
        command, _, wanted = message.lower().partition(" ")
        for name, guide in self._guides.items():
            by_name = command == COMMAND and wanted.strip() == name
            if by_name or key(message) == key(self._strings("guide.start", title=guide.title)):
                self._after = State()
                return await self._advance(Run.start(name, guide), guide.intro)
        if command != COMMAND:
            return None
        if self._before.asked:
            self._put_aside(self._before.asked)
        starts = [self._strings("guide.start", title=guide.title) for guide in self._guides.values()]
        return replace(said(Outcome.DECLINED, self._strings("guide.no_such_guide"), "no_guide"), suggestions=starts[:3])

    async def _take_up(self, held: Pending) -> Answer:
        if isinstance(held.data, GuideOffer):
            guide = self._guides[held.data.guide]
            return await self._advance(Run.start(held.data.guide, guide, held.data.diagnosis), guide.intro)
        if held.kind == "page":
            return await self._resume(held, None)
        run = self._shared.run_of(held)
        return await self._advance(run) if run else self.ask(held)

    async def _go_on(self, asked: Pending, reply: Interpretation) -> Answer | None:
        if reply.move == "aside":
            self._put_aside(asked)
            return None
        if reply.move == "cancel":
            return self._cancelled()
        if reply.move == "again":
            return self._again(asked, reply)
        if run := self._shared.run_of(asked):
            return await self._in_guide(run, asked, reply)
        if reply.move == "skip":
            return said(Outcome.DECLINED, f"{reply.say} {self._strings('reply.no_value')}", reply.reason)
        return await self._resume(asked, reply.value, reply.say)

    async def _resume(self, asked: Pending, value: str | None, lead: str = "") -> Answer:
        result = await self._services.resume(self._turn, asked, value)
        return self.ask(result) if isinstance(result, Pending) else around(result, [escape(lead)], [])

    async def _in_guide(self, run: Run, asked: Pending, reply: Interpretation) -> Answer:
        if isinstance(asked.data, GuideStep) and asked.data.choosing:
            name = run.changeable().get(reply.value)
            return self._reopen(run, name) if name else await self._advance(run)
        if reply.move in ("back", "change"):
            if not run.passed:
                return self.ask(asked, self._strings("guide.at_start"))
            return self._reopen(run, run.passed[-1]) if reply.move == "back" else self._choose(run)
        if reply.move == "answer":
            # A branch says yes and no, in whatever language the choices are shown.
            value = ("yes", "no")[asked.choices.index(reply.value)] if asked.expects == "yes_no" else reply.value
            return await self._advance(run.answered(value, reply.words), reply.say)
        declined = reply.reason == "boundary_set"
        run = run.skipped(for_good=declined)
        if not declined or isinstance(run.at, Ending):
            return await self._advance(run, reply.say)
        lead = f"{reply.say} {self._strings('reply.way_on')}"
        return self.ask(run.pending(self._strings), lead, reason=reply.reason)

    async def _advance(self, run: Run, lead: str = "") -> Answer:
        if isinstance(run.at, Ending):
            self._after = State(held=Pending(run.saved()), offers=1)
            return await finish(self._turn, run, run.at, lead, self._services, self._strings)
        return self.ask(run.pending(self._strings), lead)

    def _again(self, asked: Pending, reply: Interpretation) -> Answer:
        tries = self._before.tries + 1
        last = self._turn.question if reply.keepable else ""
        self._after = replace(self._after, asked=asked, tries=tries, last=last)
        parts = [reply.say, self._strings("reply.may_skip")] if tries >= TRIES else [reply.say]
        return make_answer(Outcome.ASKED, "\n\n".join(map(escape, parts)), reply.reason)

    def _put_aside(self, asked: Pending) -> None:
        held = self._after.held
        has_guide = held and self._after.offers and held.kind == "guide"
        if self._before.has_expired or has_guide or asked.kind not in OFFERS:
            return
        self._after = State(held=asked, offers=1 if self._shared.summary_of(asked) else OFFERS[asked.kind])

    def _say_closed(self, held: Pending | None) -> None:
        if (run := self._shared.run_of(held)) and not self._shared.summary_of(held):
            self._turn.report.notice(self._strings("guide.closed", title=run.guide.title))

    def _cancelled(self) -> Answer:
        return said(Outcome.GREETED, self._strings("reply.cancelled"), "cancelled")
