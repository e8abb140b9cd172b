"""`quoth guide`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from quoth.answers.templates import said
from quoth.assistant import Assistant, screened
from quoth.cli.ask import converse
from quoth.cli.options import ConfigOption, IndexOption, JsonOption
from quoth.cli.terminal import printable
from quoth.config import Settings, load_settings
from quoth.conversation.conversation import COMMAND, Conversations
from quoth.conversation.guides.loading import load_guides, locate, parse_guide
from quoth.conversation.guides.validation import faults, warnings
from quoth.conversation.services import Services
from quoth.core.answer import Answer, Outcome, Status
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.core.turn import AskRequest
from quoth.models.chat import connect
from quoth.search.location import is_address
from quoth.understand.turn import Turn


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
        assistant = Assistant.from_settings(settings) if indexed or needs_index else _WithoutDocs(settings)
        converse(assistant, [], opening=f"{COMMAND} {path.stem}", as_json=as_json)


class _WithoutDocs:
    """For a guide that only asks and sums up, where nothing has been indexed."""

    def __init__(self, settings: Settings) -> None:
        self.strings, self.chat = Strings(settings.strings), connect(settings)
        services = Services(self._no_docs, self._no_docs, self._no_docs)
        self._conversations = Conversations(settings, Prompts(settings.writing.prompts_dir), self.strings, services)

    async def respond(
        self, ask: AskRequest, credential: str | None = None, report: Callable[[Status], None] = lambda _: None
    ) -> Answer:
        return await screened(ask, self._turn, self.strings, self.chat, credential, report)

    async def _turn(self, turn: Turn) -> Answer:
        conversation = self._conversations.open(turn)
        return await conversation.close(await conversation.reply() or await self._no_docs())

    async def _no_docs(self, *_: object) -> Answer:
        return said(Outcome.DECLINED, self.strings("guide.no_index"), "no_index")
