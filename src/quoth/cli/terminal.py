"""Showing things in a terminal."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from quoth.core.answer import Answer
from quoth.core.strings import Strings
from quoth.markup.html import escape

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text without the control characters by which a page or a model could command the terminal."""
    return _CONTROL.sub("", text)


def notice(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def show_markdown(markdown: str) -> None:
    """Prints Markdown: rendered for a person, or as it is for a pipe."""
    if not sys.stdout.isatty():
        print(printable(markdown), flush=True)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console()
    console.print(Markdown(printable(markdown), hyperlinks=False), width=min(console.width, 110))


def numbered(answer: Answer, strings: Strings) -> dict[str, str]:
    """The choices that a number picks. Ways out have none, since the question may be asking for a number."""
    ways_out = {strings(f"reply.{name}") for name in ("keep", "skip", "cancel")}
    choices = [choice for choice in answer.choices if choice not in ways_out]
    if any(choice[:1].isdigit() for choice in choices):
        return {}
    return {str(number): choice for number, choice in enumerate(choices, 1)}


def show_answer(answer: Answer, strings: Strings) -> None:
    parts = [answer.text]
    if answer.suggestions:
        parts += ["Maybe try:", "\n".join(f"- {escape(question)}" for question in answer.suggestions)]
    if choices := numbered(answer, strings):
        parts.append("\n".join(f"{number}. {escape(choice)}" for number, choice in choices.items()))
    if typed := [escape(choice) for choice in answer.choices if choice not in choices.values()]:
        parts.append(strings("reply.or_type", choices=" · ".join(typed)))
    show_markdown("\n\n".join(parts))
    notice(*answer.notices)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a callback that draws a bar for each stage. Nothing is drawn into a pipe or a log."""
    from rich import progress
    from rich.console import Console

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    console = Console(stderr=True)
    bars = progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=console, transient=True, disable=not console.is_terminal
    )
    tasks: dict[str, progress.TaskID] = {}

    def update(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)

    with bars:
        yield update
