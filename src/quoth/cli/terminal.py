"""Showing things in a terminal."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from quoth.core.answer import Answer, Citation, Status
from quoth.core.strings import Strings
from quoth.markup.html import escape

if TYPE_CHECKING:
    from rich.console import Console
    from rich.segment import Segments

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MARK, _UNMARK = "\u2062", "\u2063"
"""Characters of no width, which carry a match's edges through rendering."""
_MARKABLE = re.compile(r"[^\W_](?:[^|\n]*[^\W_])?")
_LINK_TARGET = re.compile(r"(\]\([^\s]*\)|<[^\s>]*>|&#?\w+;)")


def printable(text: str) -> str:
    """The text without the control characters by which a page or a model could command the terminal."""
    return _CONTROL.sub("", text)


def notice(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def _with_edges(markdown: str, sources: Sequence[Citation]) -> str:
    """The text with the edges of each source's match set inside its words, where they disturb no markup."""
    done, rest = "", markdown
    for source in sources:
        passage = source.quote.strip().partition("\n")[0]
        for at, line in enumerate([passage, *source.match.split("\n")] if source.match else []):
            if (start := rest.find(line.strip())) < 0:
                break
            done, rest = done + rest[:start], rest[start:]
            if at:
                parts = _LINK_TARGET.split(line.strip())
                parts[::2] = [_MARKABLE.sub(rf"{_MARK}\g<0>{_UNMARK}", part) for part in parts[::2]]
                done, rest = done + "".join(parts), rest[len(line.strip()) :]
    return done + rest


def show_markdown(markdown: str, sources: Sequence[Citation] = ()) -> None:
    """Prints Markdown: rendered for a person, with the `sources`' matches marked, or as it is for a pipe."""
    if not sys.stdout.isatty():
        print(printable(markdown), flush=True)
        return
    from rich.console import Console

    console = Console()
    console.print(_rendered(console, markdown, sources), end="")


def _rendered(console: "Console", markdown: str, sources: Sequence[Citation]) -> "Segments":
    from rich.markdown import Markdown
    from rich.segment import Segment, Segments
    from rich.style import Style

    rendered = Markdown(printable(_with_edges(markdown, sources)), hyperlinks=False)
    segments, depth = [], 0
    for text, style, _ in console.render(rendered, console.options.update_width(min(console.width, 110))):
        for piece in re.split(f"([{_MARK}{_UNMARK}])", text):
            if piece in (_MARK, _UNMARK):
                depth = depth + 1 if piece == _MARK else max(0, depth - 1)
            else:
                mark = Style(bold=True, color="yellow") if depth and piece.strip("▌ \n") else Style()
                segments.append(Segment(piece, mark if style is None else style + mark))
    return Segments(segments)


def numbered(answer: Answer, strings: Strings) -> dict[str, str]:
    """The choices that a number picks. Ways out have none, since the question may be asking for a number."""
    ways_out = {strings(f"reply.{name}") for name in ("keep", "back", "skip", "cancel")}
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
    show_markdown("\n\n".join(parts), answer.sources)
    notice(*answer.notices)


@contextmanager
def waiting(strings: Strings, *, with_passages: bool) -> Iterator[Callable[[Status], None]]:
    """Gives a callback that shows a turn's status, over as much of its passages as fits the screen.

    All of it is wiped at the end, for the answer to take its place. Ctrl-C prints the passages whole.
    """
    from rich.console import Console, Group
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    console, spinner = Console(stderr=True), Spinner("dots", style="status.spinner")
    live = Live(spinner, console=console, transient=True, refresh_per_second=8)
    passages: Answer | None = None

    def update(status: Status) -> None:
        nonlocal passages
        spinner.update(text=Text(printable(status.text)))
        if with_passages and status.passages:
            passages = status.passages
            live.update(Group(spinner, "", _rendered(console, passages.text, passages.sources)), refresh=True)

    try:
        with live:
            try:
                yield update
            finally:
                # The last frame is drawn uncropped, and lines that scroll off the screen can't be wiped.
                live.update("")
    except KeyboardInterrupt:
        if passages:
            show_answer(passages, strings)
        raise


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
