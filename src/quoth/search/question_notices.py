"""Tells the owner which lines of quoth.questions.jsonl are left out of the index."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from quoth.search.placement import Placed, anchor

LINES_NAMED = 5


def left_out(path: Path, numbers: Iterable[int], placed: Sequence[Placed], most: int = LINES_NAMED) -> Iterator[str]:
    """A notice for the stale lines, and one for those that match nothing. `numbers` are the lines' own."""
    unused = [(number, each) for number, each in zip(numbers, placed, strict=True) if not each.current]
    if stale := [(number, each) for number, each in unused if each.section is not None and each.line.questions]:
        yield f"{path}: not used, as the section has changed since: {_named(stale, most)}. Run `quoth rehearse`."
    if lost := [(number, each) for number, each in unused if each.section is None]:
        yield f"{path}: not used, as the docs have no such section: {_named(lost, most)}. Correct or delete them."


def _named(lines: Sequence[tuple[int, Placed]], most: int) -> str:
    names = [f"line {at} ({f'{each.line.page}#{anchor(each.line.url)}'.rstrip('#')})" for at, each in lines]
    more = f" and {len(names) - most:,} more, which `quoth lint` names" if len(names) > most else ""
    return ", ".join(names[:most]) + more
