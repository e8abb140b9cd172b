"""A reader's way through a guide. Nothing else moves it on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from quoth.conversation.guides.schema import Ending, Guide, Step
from quoth.core.pending import GuideStep, Pending
from quoth.core.strings import Strings

LABEL_CHARS = 70
"""The most of a label that a choice shows."""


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
    passed: tuple[str, ...] = ()
    """The steps that were answered or skipped, with the latest last."""
    settled: tuple[str, ...] = ()
    """Steps that came after one that is being changed. Their answers stand, if the way still leads through them."""

    @classmethod
    def start(cls, name: str, guide: Guide, diagnosis: str = "") -> Self:
        run = cls(name, guide, guide.steps[0])
        return run.answered(diagnosis, diagnosis) if diagnosis and guide.steps[0].from_diagnosis else run

    @classmethod
    def resume(cls, saved: GuideStep, guides: Mapping[str, Guide]) -> Self | None:
        """The run at its saved step, or None if the owner has since taken the guide or the step away."""
        guide = guides.get(saved.guide)
        if not (guide and (place := guide.place(saved.step))):
            return None
        passed = tuple(name for name in saved.passed if isinstance(guide.place(name), Step))
        return cls(saved.guide, guide, place, saved.values, saved.words, saved.declined, passed, saved.settled)

    def saved(self, *, choosing: bool = False) -> GuideStep:
        return GuideStep(
            guide=self.name,
            step=self.at.id,
            values=self.values,
            words=self.words,
            declined=self.declined,
            passed=self.passed,
            settled=self.settled,
            choosing=choosing,
        )

    def pending(self, strings: Strings) -> Pending:
        step = self._step
        choices = [strings("reply.yes"), strings("reply.no")] if step.type == "yes_no" else list(step.choices)
        return Pending(self.saved(), step.question, choices, self.guide.topic, step.type, step.simpler, step.clarify)

    def answered(self, value: str, words: str) -> Self:
        step = self._step
        put = {name: text for name, text in {**self.words, step.id: words}.items() if name != step.id or text != value}
        return replace(self, values={**self.values, step.id: value}, words=put)._leave(step, value)

    def skipped(self, *, for_good: bool) -> Self:
        step = self._step
        declined = (*self.declined, step.id) if for_good else self.declined
        return replace(self, declined=declined)._leave(step, None)

    def reopened(self, name: str) -> Self:
        """The run back at a step that it has passed, whose answer or refusal is forgotten."""
        at = self.passed.index(name)
        return replace(
            self._without({name}),
            at=next(step for step in self.guide.steps if step.id == name),
            declined=tuple(other for other in self.declined if other != name),
            passed=self.passed[:at],
            settled=(*self.passed[at + 1 :], *self.settled),
        )

    def changeable(self) -> dict[str, str]:
        """The id of each step that was passed, by a short label that no other has."""
        found: dict[str, str] = {}
        for step in (step for step in self.guide.steps if step.id in self.passed):
            label = step.label or step.question
            label = label if len(label) <= LABEL_CHARS else f"{label[:LABEL_CHARS]}…"
            found[f"{label} ({len(found) + 1})" if label in found else label] = step.id
        return found

    def said(self, name: str) -> str:
        """The reader's own words at a step. Empty if it has no answer."""
        return self.words.get(name, self.values.get(name, ""))

    def summary(self) -> list[tuple[str, str]]:
        """Each answered step's label, and the reader's own words."""
        steps = (step for step in self.guide.steps if step.id in self.values)
        return [(step.label or step.question, self.said(step.id)) for step in steps]

    @property
    def _step(self) -> Step:
        assert isinstance(self.at, Step)
        return self.at

    def _leave(self, step: Step, value: str | None) -> Self:
        """The run at the next step that needs asking, or at its ending."""
        passed, settled = [*self.passed, step.id], list(self.settled)
        place = self.guide.place(self.guide.after(step, value))
        while isinstance(place, Step) and (place.id in settled or place.id in self.declined):
            if place.id in settled:
                settled.remove(place.id)
                passed.append(place.id)
            value = None if place.id in self.declined else self.values.get(place.id)
            place = self.guide.place(self.guide.after(place, value))
        assert place, "a guide is checked when it is loaded"
        latest = tuple(name for at, name in enumerate(passed) if name not in passed[at + 1 :])
        run = replace(self, at=place, passed=latest, settled=tuple(settled))
        # What is still settled at the end was on a branch that the reader has since left.
        return replace(run._without(settled), settled=()) if isinstance(place, Ending) else run

    def _without(self, names: Collection[str]) -> Self:
        values = {name: text for name, text in self.values.items() if name not in names}
        return replace(self, values=values, words={name: text for name, text in self.words.items() if name in values})
