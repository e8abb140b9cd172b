"""What is wrong with a guide. A fault keeps it from running; a warning is only likely to be a slip."""

import re
from collections import Counter
from collections.abc import Iterator

from quoth.conversation.guides.schema import END, SLOT, SUMMARY, Ending, Guide, Step

# No slot may come before the path, or a reader's words would choose the host.
_LINK = re.compile(r"https?://[^/?#{}\s]+(?:[/?#]\S*)?|mailto:[^?{}\s]+(?:\?\S*)?", re.IGNORECASE)


def faults(guide: Guide) -> list[str]:
    names = Counter([step.id for step in guide.steps] + [ending.id for ending in guide.endings])
    found = [f'The id "{name}" is used twice. Give each step and ending its own.' for name in names if names[name] > 1]
    found += [fault for step in guide.steps for fault in _of_step(guide, step)]
    found += [fault for ending in guide.endings for fault in _of_ending(guide, ending)]
    return found or list(_dead_ends(guide))


def warnings(guide: Guide) -> Iterator[str]:
    """The likely slips of a guide that has no fault: places that nothing reaches, and slots never filled."""
    reached = _reached(guide, guide.steps[0].id)
    for name in [step.id for step in guide.steps] + [ending.id for ending in guide.endings]:
        if name not in reached:
            yield f'Nothing leads to "{name}". Branch to it, or take it out.'
    for ending in (ending for ending in guide.endings if ending.id in reached):
        for slot in sorted(_slots(ending) - {SUMMARY}):
            if ending.id not in _reached(guide, slot):
                yield f'The ending "{ending.id}" uses {{{slot}}}, which is never asked on the way there.'


def _of_step(guide: Guide, step: Step) -> Iterator[str]:
    where = f'The step "{step.id}"'
    options = [option.casefold() for option in step.options]
    if step.id in (END, SUMMARY):
        yield f"{where} has a reserved id. Give it another."
    if step.choices and step.type != "text":
        yield f"{where} has both a type and choices. Keep one."
    if len(set(options)) < len(options) or len({option.casefold() for option in step.branches}) < len(step.branches):
        yield f"{where} lists a choice twice. Keep one."
    if step.from_diagnosis and (step is not guide.steps[0] or options or step.type != "text"):
        yield f"{where} can't have from_diagnosis. Only a first step of plain text can."
    for option in step.branches:
        if option.casefold() not in options:
            advice = f"Use one of: {', '.join(step.options)}." if options else 'Give it choices, or type = "yes_no".'
            yield f'{where} branches on "{option}", which is none of its choices. {advice}'
    for target in dict.fromkeys([*step.branches.values(), step.next or END]):
        if not guide.place(target):
            yield f'{where} leads to "{target}", which is no step or ending. Correct the id.'


def _of_ending(guide: Guide, ending: Ending) -> Iterator[str]:
    where = f'The ending "{ending.id}"'
    for slot in sorted(_slots(ending) - {SUMMARY, *(step.id for step in guide.steps)}):
        yield f"{where} uses {{{slot}}}, which is no step. Correct the id."
    if ending.search and ending.operation:
        yield f"{where} has both a search and an operation. Keep one."
    if ending.arguments and not ending.operation:
        yield f"{where} has arguments but no operation. Name one."
    if ending.link and not _LINK.fullmatch(ending.link):
        yield f"{where} has a bad link. Write an https:// or mailto: address, with no space, and slots after the host."


def _dead_ends(guide: Guide) -> Iterator[str]:
    """The loops that a reader who skips could never leave. A branch may lead back, but skipping must not."""
    told: set[str] = set()
    for step in guide.steps:
        path: list[str] = []
        place: Step | Ending | None = step
        while isinstance(place, Step) and place.id not in path:
            path.append(place.id)
            place = guide.place(guide.after(place))
        if isinstance(place, Step) and place.id not in told:
            told.update(loop := path[path.index(place.id) :])
            yield f"A dead end: {' → '.join([*loop, place.id])} never ends for a reader who skips. Change a `next`."


def _slots(ending: Ending) -> set[str]:
    return set(SLOT.findall(" ".join([ending.say, ending.search, ending.link, *ending.arguments.values()])))


def _reached(guide: Guide, start: str) -> set[str]:
    reached: set[str] = set()
    waiting = [start]
    while waiting:
        if (place := guide.place(waiting.pop())) and place.id not in reached:
            reached.add(place.id)
            if isinstance(place, Step):
                waiting += [*place.branches.values(), guide.after(place)]
    return reached
