"""The second pass: the model reads each question beside the text that should, or should not, answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from pydantic import BaseModel

from quoth.core.prompts import as_data
from quoth.models.chat import ChatProvider, Message, ModelError, Request, ask_json, estimate_tokens


class Verdicts(BaseModel):
    answered: list[int]
    unanswered: list[int]


@dataclass(frozen=True)
class TextToCheck:
    text: str
    questions: Sequence[str]


async def answered(model: ChatProvider, prompt: str, readings: Sequence[TextToCheck], room: int) -> list[set[str]]:
    """For each reading, the questions that its text answers. A call holds up to `room` tokens of them."""
    calls: list[list[TextToCheck]] = []
    for reading in readings:
        if calls and estimate_tokens(_shown([*calls[-1], reading])) <= room:
            calls[-1].append(reading)
        else:
            calls.append([reading])
    return [found for call in calls for found in await _ask(model, prompt, call)]


def _shown(readings: Sequence[TextToCheck]) -> str:
    numbers, parts = count(1), []
    for reading in (each for each in readings if each.questions):
        listed = "\n".join(f"{next(numbers)}. {question}" for question in reading.questions)
        parts += [as_data("passage", reading.text), as_data("question", listed)]
    return "\n\n".join(parts)


async def _ask(model: ChatProvider, prompt: str, readings: Sequence[TextToCheck]) -> list[set[str]]:
    asked = range(1, sum(len(reading.questions) for reading in readings) + 1)
    if not asked:
        return [set() for _ in readings]
    verdicts = await ask_json(model, Request(prompt, [Message("user", _shown(readings))]), Verdicts)
    if any((number in verdicts.answered) == (number in verdicts.unanswered) for number in asked):
        raise ModelError("The model didn't judge every question once. Try a stronger model.")
    numbers = iter(asked)
    return [{each for each in reading.questions if next(numbers) in verdicts.answered} for reading in readings]
