"""A reader's way through a guide. Nothing else moves it on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from quoth.conversation.guides.schema import Ending, Guide, Step
from quoth.core.pending import Pending
from quoth.core.strings import Strings


@dataclass(frozen=True)
class Run:
    name: str
    guide: Guide
    at: Step | Ending
    values: Mapping[str, str] = field(default_factory=dict)
    """By step: the choice, or the number, or all of the reply."""
    words: Mapping[str, str] = field(default_factory=dict)
    """By step: how the reader put it, where that is not the value."""
    declined: tuple[str, ...] = ()
    """Steps that are never asked again, even if a branch leads back."""

    @classmethod
    def start(cls, name: str, guide: Guide, diagnosis: str = "") -> Self:
        run = cls(name, guide, guide.steps[0])
        return run.answered(diagnosis, diagnosis) if diagnosis and guide.steps[0].from_diagnosis else run

    @classmethod
    def resume(cls, pending: Pending, guides: Mapping[str, Guide]) -> Self | None:
        """None if the owner has since taken the guide or its step away."""
        data = pending.data
        guide = guides.get(data["guide"])
        if not (guide and isinstance(step := guide.place(data["step"]), Step)):
            return None
        return cls(data["guide"], guide, step, data["values"], data["words"], tuple(data["declined"]))

    def pending(self, strings: Strings) -> Pending:
        step = self._step
        choices = [strings("reply.yes"), strings("reply.no")] if step.type == "yes_no" else list(step.choices)
        data = {
            "guide": self.name,
            "step": step.id,
            "values": dict(self.values),
            "words": dict(self.words),
            "declined": list(self.declined),
        }
        return Pending("guide", step.question, choices, self.guide.topic, data, step.type, step.simpler, step.clarify)

    def answered(self, value: str, words: str) -> Self:
        step = self._step
        put = {name: text for name, text in {**self.words, step.id: words}.items() if name != step.id or text != value}
        return replace(self, values={**self.values, step.id: value}, words=put)._go(self.guide.after(step, value))

    def skipped(self, *, for_good: bool) -> Self:
        step = self._step
        return replace(self, declined=(*self.declined, *[step.id] * for_good))._go(self.guide.after(step))

    def summary(self) -> list[tuple[str, str]]:
        """Each answered step's label, and the reader's own words."""
        steps = (step for step in self.guide.steps if step.id in self.values)
        return [(step.label or step.question, self.words.get(step.id, self.values[step.id])) for step in steps]

    @property
    def _step(self) -> Step:
        assert isinstance(self.at, Step)
        return self.at

    def _go(self, target: str) -> Self:
        place = self.guide.place(target)
        while isinstance(place, Step) and place.id in self.declined:
            place = self.guide.place(self.guide.after(place))
        assert place, "a guide is checked when it is loaded"
        return replace(self, at=place)
