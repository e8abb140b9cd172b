"""The settings that match nothing in a built site, each as a line for its owner."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from quoth.config import Settings
from quoth.search.index import Index


def idle_globs(globs: Sequence[str], site: Path, names: Mapping[str, str]) -> Iterator[str]:
    """A line for each glob of export.exclude that matches no built file."""
    files = [file.relative_to(site).as_posix() for file in site.rglob("*") if file.is_file()] if globs else []
    for glob in globs:
        try:
            spec = GitIgnoreSpec.from_lines([glob.removeprefix("!")])
        except (ValueError, re.error):
            continue  # The export stops, and names it.
        if glob.strip() and not any(map(spec.match_file, files)):
            meant = next((built for built, source in names.items() if spec.match_file(source)), "")
            hint = f", such as {meant}" if meant else ""
            yield f'"{glob}" in export.exclude matches nothing. It takes the names of built files{hint}.'


def dead_pins(settings: Settings, index: Index) -> list[str]:
    return [
        f'The pin "{pin.question}" is dead: the site has no {pin.section}. Correct it, or remove it.'
        for pin in settings.pins
        if index.find(pin.section) is None
    ]
