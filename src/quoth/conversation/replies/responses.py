"""What Quoth says to a reply that it can't use: in the model's words if they pass, or else a template's."""

import re
from dataclasses import dataclass

from quoth.conversation.replies.classify import exchange
from quoth.core.pending import Pending
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.models.chat import ChatProvider, Message, ModelError, Request

LONGEST = 240
_QUESTION_MARK = re.compile("[?？؟\u037e]")


@dataclass(frozen=True)
class Responses:
    model: ChatProvider | None
    prompts: Prompts
    strings: Strings
    locale: str

    async def clarify(self, pending: Pending, reply: str, *, explain: bool = False) -> str:
        """Asks again for what is missing. `explain` is for a reader who asked what the question means."""
        missing = "choice" if pending.choices and pending.expects == "text" else pending.expects
        if explain:
            lead = self.strings("reply.explain_choice" if pending.choices else "reply.explain")
            template = f"{lead} {pending.simpler or pending.question}"
        else:
            template = pending.clarify or self.strings(f"reply.missing_{missing}")
        shown = {"topic": pending.topic, "question": pending.question, "choices": " | ".join(pending.choices)}
        message = exchange(**shown, reply=reply, fallback=template)
        # The reply is no evidence: a figure that only the reader gave must not come back as Quoth's.
        return await self._worded("reply_clarify", message, [*shown.values(), template], questions=1) or template

    async def redirect(self, pending: Pending) -> str:
        """Leads back to the question. The model isn't shown the reply, so it can neither follow nor criticise it."""
        message = exchange(topic=pending.topic, question=pending.question)
        worded = await self._worded("reply_redirect", message, [pending.topic, pending.question], questions=1)
        return worded or f"{self.strings('reply.redirect')} {pending.simpler or pending.question}"

    async def boundary(self) -> str:
        """Accepts a refusal. The model isn't shown the question, so it can't repeat it."""
        template = self.strings("reply.boundary")
        return await self._worded("reply_boundary", exchange(fallback=template), [], questions=0) or template

    async def _worded(self, prompt: str, message: Message, evidence: list[str], *, questions: int) -> str:
        if not self.model:
            return ""
        from quoth.checks.judges import plain_note

        try:
            reply = await self.model.reply(Request(self.prompts(prompt, locale=self.locale), [message]))
        except ModelError:
            return ""
        text = plain_note(reply.text, evidence) if reply.complete else ""
        return text if len(text) <= LONGEST and len(_QUESTION_MARK.findall(text)) == questions else ""
