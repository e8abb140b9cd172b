"""`quoth guide`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from quoth.assistant import Assistant
from quoth.cli.ask import converse
from quoth.cli.options import ConfigOption, IndexOption, JsonOption
from quoth.cli.terminal import printable
from quoth.config import load_settings
from quoth.conversation.conversation import COMMAND
from quoth.conversation.guides.loading import load_guides, locate, parse_guide
from quoth.conversation.guides.validation import faults, warnings
from quoth.models.chat import connect
from quoth.search.location import is_address, open_index


def run_guide(
    file: Annotated[str, Argument(help="A guide's .toml file, or troubleshooting or coaching.")],
    check: Annotated[bool, Option("--check", help="List its faults, and stop. Exits 1 on a fault.")] = False,
    show: Annotated[bool, Option("--print", help="Print the file, to copy and change it.")] = False,
    index: IndexOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Go through a guide's questions."""
    path = locate(file, Path())
    guide = parse_guide(path)
    if show:
        print(printable(path.read_text(encoding="utf-8-sig")), end="")
    elif check:
        found = faults(guide)
        lines = [f"fault    {line}" for line in found] or [f"warning  {line}" for line in warnings(guide)]
        print(printable("\n".join(lines) or f"{file} has no faults."))
        raise Exit(1 if found else 0)
    else:
        settings = load_settings(config, index=index, guides=[str(path.absolute())])
        load_guides(settings)  # A fault of the guide's is told before a missing index is.
        indexed = index or is_address(settings.index) or Path(settings.index).exists()
        needs_index = any(ending.search or ending.operation for ending in guide.endings)
        opened = open_index(settings.index) if indexed or needs_index else None
        assistant = Assistant(opened, settings, chat=connect(settings))
        converse(assistant, [], opening=f"{COMMAND} {path.stem}", as_json=as_json)
