"""Optional passes in which a model reads a draft, each with a prompt and a context of its own.

They take plain texts, so they serve for answers from the docs and from live data alike.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, Field

from quoth.checks.literals import unfounded
from quoth.config.writing import JudgeSettings
from quoth.core.answer import CheckResult
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.markup.rebuild import strip_links
from quoth.markup.statements import lines
from quoth.models.chat import ChatProvider, Message, ModelError, Request, ask_json
from quoth.models.chat.client import today

LONGEST_NOTE = 400
Shape = TypeVar("Shape", bound=BaseModel)


class Review(BaseModel):
    edits: list[str]
    answer: str


class ClaimRuling(BaseModel):
    claim: str
    supported: bool


class Faithfulness(BaseModel):
    claims: list[ClaimRuling]
    note: str = ""


class Responsiveness(BaseModel):
    complete: bool
    caveat: str = ""


class Presentation(BaseModel):
    score: int = Field(ge=1, le=5)


@dataclass(frozen=True)
class Judgement:
    """What a pass found. It is empty if the pass is off, or failed."""

    checks: Sequence[CheckResult] = ()
    note: str = ""
    """Plain text that is fit to show to the reader."""


def plain_note(text: str, evidence: Sequence[str]) -> str:
    """A model's remark as plain text, or nothing if it is long or has a literal that `evidence` lacks."""
    if len(text) > LONGEST_NOTE or unfounded(stripped := strip_links(text), evidence):
        return ""
    return " ".join(word for line in lines(stripped) for word in line.text.split())


class Reviewer:
    """Runs the optional passes of one turn. A pass that fails is skipped, and `skipped` gets a notice that says so."""

    def __init__(
        self, model: ChatProvider, wanted: JudgeSettings, prompts: Prompts, strings: Strings, *, is_live: bool = False
    ) -> None:
        self._model, self._wanted, self._prompts, self._strings = model, wanted, prompts, strings
        self._is_live = is_live
        self.skipped: list[str] = []

    async def self_review(self, question: str, draft: str, evidence: str) -> tuple[str, Sequence[CheckResult]]:
        """The edited draft, which is as unchecked as the first."""
        review = await self._ask("self_review", Review, evidence=evidence, question=question, draft=draft)
        if review is None:
            return draft, []
        if not review.edits or review.answer.strip() in ("", draft.strip()):
            return draft, [CheckResult("self_review", True)]
        return review.answer, [CheckResult("self_review", True, review.edits)]

    async def faithfulness(self, question: str, draft: str, evidence: str, wrong: Sequence[str] = ()) -> Judgement:
        """Judges each claim. The model doesn't see `wrong`, what code found, but each counts against the score.

        Only this pass can tell a value that is given the wrong meaning, so it is never skipped: it raises `ModelError`.
        """
        if not self._wanted.faithfulness:
            return Judgement()
        found = await self._call("faithfulness", Faithfulness, evidence=evidence, question=question, draft=draft)
        note = "" if wrong else plain_note(found.note, [question, evidence])
        return Judgement([self._scored("faithfulness", found, len(wrong))], note)

    async def details(self, draft: str, reference: str) -> list[CheckResult]:
        """Grades the methods, paths and fields of reworded API operations, and nothing else."""
        found = await self._judge("details", Faithfulness, evidence=reference, draft=draft)
        return [self._scored("details", found)] if found else []

    async def final_review(self, question: str, draft: str, evidence: str) -> Judgement:
        """Judges responsiveness and presentation. The note is a caveat, checked against the unsent `evidence`."""
        responsive, presented = await asyncio.gather(
            self._ask("responsiveness", Responsiveness, question=question, draft=draft),
            self._ask("presentation", Presentation, question=question, draft=draft),
        )
        caveat = ""
        if responsive and not responsive.complete:
            caveat = plain_note(responsive.caveat, [question, evidence]) or self._strings("writing.partial")
        checks = [CheckResult("responsiveness", responsive.complete, [caveat] if caveat else [])] if responsive else []
        checks += [CheckResult("presentation", True, score=(presented.score - 1) / 4)] if presented else []
        return Judgement(checks, caveat)

    def _scored(self, name: str, found: Faithfulness, wrong: int = 0) -> CheckResult:
        doubted = [self._strings("writing.doubted", claim=each.claim) for each in found.claims if not each.supported]
        total = len(found.claims) + wrong
        score = round((len(found.claims) - len(doubted)) / total, 2) if total else None
        return CheckResult(name, not (doubted or wrong), doubted, score)

    async def _ask(self, name: str, shape: type[Shape], **texts: str) -> Shape | None:
        return await self._judge(name, shape, **texts) if getattr(self._wanted, name) else None

    async def _judge(self, name: str, shape: type[Shape], **texts: str) -> Shape | None:
        try:
            return await self._call(name, shape, **texts)
        except ModelError:
            if (notice := self._strings("writing.pass_skipped", name=name.replace("_", "-"))) not in self.skipped:
                self.skipped.append(notice)
            return None

    async def _call(self, name: str, shape: type[Shape], **texts: str) -> Shape:
        message = Message("user", "\n".join(as_data(tag, text) for tag, text in texts.items()))
        system = self._prompts(name)
        if self._is_live and f"live_{name}" in self._prompts.texts:
            system += f"\n{self._prompts(f'live_{name}', today=today())}"
        return await ask_json(self._model, Request(system, [message]), shape)
