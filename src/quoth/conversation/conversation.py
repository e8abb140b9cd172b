"""The reply step of a turn: what was asked before it, and what is asked or offered after it."""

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
        self.guides = load_guides(settings)
        self.signer = StateSigner(settings, secret)
        self.interpreter = ReplyInterpreter(settings, prompts, strings, searcher)

    def open(self, turn: Turn, services: Services) -> "Conversation":
        state = self.signer.verify(turn.state) if turn.state else State()
        if state is None or self._is_outdated(state.asked) or self._is_outdated(state.held):
            turn.report.notice(self.strings("reply.bad_state"))
            state = State()
        return Conversation(self, services, turn, state)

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
        self._after = State(held=before.held, offers=before.offers)

    async def reply(self) -> Answer | None:
        """Answers a reply or a guide's command. None if the message is a new one."""
        asked, held, message = self._before.asked, self._before.held, self._turn.question
        says = self._shared.interpreter.parser.says
        if self._turn.escalate:
            if asked:
                self._put_aside(asked)
            return None
        if held and (key(message) == key(self._offer(held)) or (not asked and says(message, "resume"))):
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
        reason = reason or pending.kind
        return make_answer(Outcome.ASKED, text, reason, choices=list(pending.choices))

    def offer_guide(self, answer: Answer) -> Answer:
        """Adds the offer of a guide to the answer to a diagnosis. A guide that is under way is not displaced."""
        if self._after.offers or not (name := matching(self._guides, self._turn.question)):
            return answer
        self._say_closed(self._after.held)
        self._after = State(held=Pending(GuideOffer(guide=name, diagnosis=self._turn.question)), offers=1)
        return around(answer, [], [escape(self._strings("guide.offer"))])

    async def close(self, answer: Answer) -> Answer:
        """The answer, with the state that the next message needs."""
        after, choices = self._after, answer.choices
        if after.held and not after.offers:
            after = replace(after, held=None)
            self._say_closed(self._after.held)
        if after.held and not after.asked:
            choices = [self._offer(after.held)]
            after = replace(after, offers=after.offers - 1)
        if not (after.asked or after.held):
            return answer
        signer, credential = self._shared.signer, self._turn.credential
        after = replace(after, as_user=credential is not None)
        if token := signer.sign(after, credential) or signer.sign(replace(after, last=""), credential):
            return replace(answer, choices=choices, state=token)
        if run := self._shared.run_of(after.asked):
            self._turn.report.notice(self._strings("guide.ended_early"))
            while not isinstance(run.at, Ending):
                run = run.skipped(for_good=False)
            return await self._advance(run)
        self._turn.report.notice(self._strings("reply.too_much"))
        return replace(answer, choices=[])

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
        if reply.move == "skip" and asked.kind == "parameter":
            return said(Outcome.DECLINED, f"{reply.say} {self._strings('reply.no_value')}", reply.reason)
        return await self._resume(asked, reply.value if reply.move == "answer" else None, reply.say)

    async def _resume(self, asked: Pending, value: str | None, lead: str = "") -> Answer:
        result = await self._services.resume(self._turn, asked, value)
        return self.ask(result) if isinstance(result, Pending) else around(result, [escape(lead)], [])

    async def _in_guide(self, run: Run, asked: Pending, reply: Interpretation) -> Answer:
        if reply.move == "answer":
            # A branch says yes and no, in whatever language the choices are shown.
            value = ("yes", "no")[asked.choices.index(reply.value)] if asked.expects == "yes_no" else reply.value
            return await self._advance(run.answered(value, reply.words))
        declined = reply.reason == "boundary_set"
        run = run.skipped(for_good=declined)
        if not declined or isinstance(run.at, Ending):
            return await self._advance(run, reply.say)
        lead = f"{reply.say} {self._strings('reply.way_on')}"
        answer = self.ask(run.pending(self._strings), lead, reason=reply.reason)
        return replace(answer, choices=[*answer.choices, self._strings("reply.cancel")])

    async def _advance(self, run: Run, lead: str = "") -> Answer:
        if isinstance(run.at, Ending):
            return await finish(self._turn, run, run.at, lead, self._services, self._strings)
        return self.ask(run.pending(self._strings), lead)

    def _again(self, asked: Pending, reply: Interpretation) -> Answer:
        tries = self._before.tries + 1
        ways_out = ["skip", "cancel"] if tries >= TRIES else []
        last = self._turn.question if reply.keepable else ""
        self._after = replace(self._after, asked=asked, tries=tries, last=last)
        text = "\n\n".join(map(escape, [reply.say, self._strings("reply.may_skip")] if ways_out else [reply.say]))
        extras = ["keep", *ways_out] if last else ways_out
        choices = [*asked.choices, *(self._strings(f"reply.{name}") for name in extras)]
        return make_answer(Outcome.ASKED, text, reply.reason, choices=choices)

    def _put_aside(self, asked: Pending) -> None:
        held = self._after.held
        if asked.kind in OFFERS and not (held and self._after.offers and held.kind == "guide"):
            self._after = State(held=asked, offers=OFFERS[asked.kind])

    def _say_closed(self, held: Pending | None) -> None:
        if run := self._shared.run_of(held):
            self._turn.report.notice(self._strings("guide.closed", title=run.guide.title))

    def _offer(self, held: Pending) -> str:
        if isinstance(held.data, GuideOffer):
            return self._strings("guide.start", title=self._guides[held.data.guide].title)
        run = self._shared.run_of(held)
        return self._strings("guide.resume", title=run.guide.title) if run else self._strings("reply.resume")

    def _cancelled(self) -> Answer:
        return said(Outcome.GREETED, self._strings("reply.cancelled"), "cancelled")
