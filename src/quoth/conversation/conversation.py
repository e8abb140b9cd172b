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
from quoth.core.pending import Pending
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.gate.verdict import Reason
from quoth.markup.html import escape
from quoth.understand.turn import Turn

TRIES = 2
"""After this many replies that were no answer, the reader is offered ways out."""
OFFERS = {"guide": 3, "parameter": 1, "page": 1}
"""How many answers in a row offer to go back to a question that was put aside."""
COMMAND = "/guide"


class Conversations:
    """Shared by all turns, and keeps nothing of any."""

    def __init__(
        self, settings: Settings, prompts: Prompts, strings: Strings, services: Services, secret: bytes | None = None
    ) -> None:
        self.strings, self.services = strings, services
        self.guides = load_guides(settings)
        self.signer = StateSigner(settings, secret)
        self.interpreter = ReplyInterpreter(settings, prompts, strings)

    def open(self, turn: Turn) -> "Conversation":
        state = self.signer.open(turn.state) if turn.state else State()
        if state is None or not all(map(self._stands, filter(None, (state.asked, state.held)))):
            turn.report.notice(self.strings("reply.bad_state"))
            state = State()
        return Conversation(self, turn, state)

    def _stands(self, pending: Pending) -> bool:
        """The owner may have changed the guides since."""
        if pending.kind != "guide":
            return True
        if "step" in pending.data:
            return Run.resume(pending, self.guides) is not None
        return pending.data["guide"] in self.guides


class Conversation:
    """For one turn. Call `reply` first, and pass whatever answer the turn ends with through `close`."""

    def __init__(self, shared: Conversations, turn: Turn, before: State) -> None:
        if before.as_user and turn.credential is None:
            turn = replace(turn, credential="")
        self._shared, self._turn, self._before = shared, turn, before
        self._strings, self._guides = shared.strings, shared.guides
        self._after = State(held=before.held, offers=before.offers)

    async def reply(self) -> Answer | None:
        """None if the message is no reply, and is to be answered as a new one."""
        asked, held, message = self._before.asked, self._before.held, self._turn.question
        says = self._shared.interpreter.reader.says
        if held and (key(message) == key(self._offer(held)) or (not asked and says(message, "resume"))):
            self._after = State()
            return await self._take_up(held)
        if started := await self._start(message):
            return started
        if asked:
            return await self._go_on(asked, await self._shared.interpreter.hear(self._turn, asked, self._before.last))
        if held and (says(message, "cancel") or says(message, "no")):
            self._after = State()
            return self._cancelled()
        return None

    def ask(self, pending: Pending, *lead: str, reason: str | None = None) -> Answer:
        self._after = replace(self._after, asked=pending)
        text = "\n\n".join(map(escape, filter(None, [*lead, pending.question])))
        return make_answer(Outcome.ASKED, text, reason or pending.kind, choices=list(pending.choices))

    def offer_guide(self, answer: Answer) -> Answer:
        """For a diagnosis. A guide that is under way is not displaced."""
        if self._after.offers or not (name := matching(self._guides, self._turn.question)):
            return answer
        self._say_closed(self._after.held)
        self._after = State(held=Pending("guide", "", data={"guide": name, "diagnosis": self._turn.question}), offers=1)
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
        if token := signer.close(after, credential) or signer.close(replace(after, last=""), credential):
            return replace(answer, choices=choices, state=token)
        if after.asked and after.asked.kind == "guide" and (run := Run.resume(after.asked, self._guides)):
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
        if held.kind != "guide":
            return self.ask(held, reason=Reason.AMBIGUOUS if held.kind == "page" else None)
        name = held.data["guide"]
        if "step" in held.data and (run := Run.resume(held, self._guides)):
            return await self._advance(run)
        return await self._advance(
            Run.start(name, self._guides[name], held.data["diagnosis"]), self._guides[name].intro
        )

    async def _go_on(self, asked: Pending, heard: Interpretation) -> Answer | None:
        if heard.move == "aside":
            self._put_aside(asked)
            return None
        if heard.move == "cancel":
            return self._cancelled()
        if heard.move == "again":
            return self._again(asked, heard)
        if asked.kind == "guide" and (run := Run.resume(asked, self._guides)):
            return await self._in_guide(run, asked, heard)
        if heard.move == "skip" and asked.kind == "parameter":
            return said(Outcome.DECLINED, f"{heard.say} {self._strings('reply.no_value')}", heard.reason)
        result = await self._shared.services.resume(self._turn, asked, heard.value if heard.move == "answer" else None)
        return self.ask(result) if isinstance(result, Pending) else around(result, [escape(heard.say)], [])

    async def _in_guide(self, run: Run, asked: Pending, heard: Interpretation) -> Answer:
        if heard.move == "answer":
            # A branch says yes and no, in whatever language the choices are shown.
            value = ("yes", "no")[asked.choices.index(heard.value)] if asked.expects == "yes_no" else heard.value
            return await self._advance(run.answered(value, heard.words))
        declined = heard.reason == "boundary_set"
        run = run.skipped(for_good=declined)
        if not declined or isinstance(run.at, Ending):
            return await self._advance(run, heard.say)
        lead = f"{heard.say} {self._strings('reply.way_on')}"
        answer = self.ask(run.pending(self._strings), lead, reason=heard.reason)
        return replace(answer, choices=[*answer.choices, self._strings("reply.cancel")])

    async def _advance(self, run: Run, lead: str = "") -> Answer:
        if isinstance(run.at, Ending):
            return await finish(self._turn, run, run.at, lead, self._shared.services, self._strings)
        return self.ask(run.pending(self._strings), lead)

    def _again(self, asked: Pending, heard: Interpretation) -> Answer:
        tries = self._before.tries + 1
        ways_out = ["skip", "cancel"] if tries >= TRIES else []
        last = self._turn.question if heard.keepable else ""
        self._after = replace(self._after, asked=asked, tries=tries, last=last)
        text = "\n\n".join(map(escape, [heard.say, *[self._strings("reply.may_skip")] * bool(ways_out)]))
        choices = [*asked.choices, *(self._strings(f"reply.{name}") for name in ["keep"] * bool(last) + ways_out)]
        return make_answer(Outcome.ASKED, text, heard.reason, choices=choices)

    def _put_aside(self, asked: Pending) -> None:
        held = self._after.held
        if not (held and self._after.offers and held.kind == "guide"):
            self._after = State(held=asked, offers=OFFERS[asked.kind])

    def _say_closed(self, held: Pending | None) -> None:
        if held and held.kind == "guide" and "step" in held.data:
            self._turn.report.notice(self._strings("guide.closed", title=self._guides[held.data["guide"]].title))

    def _offer(self, held: Pending) -> str:
        if held.kind != "guide":
            return self._strings("reply.resume")
        title = self._guides[held.data["guide"]].title
        return self._strings("guide.resume" if "step" in held.data else "guide.start", title=title)

    def _cancelled(self) -> Answer:
        return said(Outcome.GREETED, self._strings("reply.cancelled"), "cancelled")
