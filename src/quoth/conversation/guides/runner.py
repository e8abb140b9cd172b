"""A reader's way through a guide. Nothing else moves it on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from quoth.conversation.guides.schema import Ending, Guide, Step
from quoth.core.pending import GuideStep, Pending
from quoth.core.strings import Strings


@dataclass(frozen=True)
class Run:
    """Where a reader stands in a guide, and their answers so far."""

    name: str
    guide: Guide
    at: Step | Ending
    values: dict[str, str] = field(default_factory=dict)
    """By step: the choice, or the number, or all of the reply."""
    words: dict[str, str] = field(default_factory=dict)
    """By step: how the reader put it, where that is not the value."""
    declined: tuple[str, ...] = ()
    """Steps that are never asked again, even if a branch leads back."""

    @classmethod
    def start(cls, name: str, guide: Guide, diagnosis: str = "") -> Self:
        run = cls(name, guide, guide.steps[0])
        return run.answered(diagnosis, diagnosis) if diagnosis and guide.steps[0].from_diagnosis else run

    @classmethod
    def resume(cls, saved: GuideStep, guides: Mapping[str, Guide]) -> Self | None:
        """The run at its saved step, or None if the owner has since taken the guide or the step away."""
        guide = guides.get(saved.guide)
        if not (guide and isinstance(step := guide.place(saved.step), Step)):
            return None
        return cls(saved.guide, guide, step, saved.values, saved.words, saved.declined)

    def pending(self, strings: Strings) -> Pending:
        step = self._step
        choices = [strings("reply.yes"), strings("reply.no")] if step.type == "yes_no" else list(step.choices)
        saved = GuideStep(guide=self.name, step=step.id, values=self.values, words=self.words, declined=self.declined)
        return Pending(saved, step.question, choices, self.guide.topic, step.type, step.simpler, step.clarify)

    def answered(self, value: str, words: str) -> Self:
        step = self._step
        put = {name: text for name, text in {**self.words, step.id: words}.items() if name != step.id or text != value}
        return replace(self, values={**self.values, step.id: value}, words=put)._go(self.guide.after(step, value))

    def skipped(self, *, for_good: bool) -> Self:
        step = self._step
        declined = (*self.declined, step.id) if for_good else self.declined
        return replace(self, declined=declined)._go(self.guide.after(step))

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
