"""`quoth rehearse`."""

import asyncio
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, confirm

from quoth.cli.options import ConfigOption, QuestionsOption
from quoth.cli.terminal import notice, printable, progress_bars
from quoth.config import Settings, load_settings
from quoth.core.errors import QuothError, UsageError
from quoth.models.chat import Chat, connect
from quoth.rehearse.by_agent import next_batch, take_back
from quoth.rehearse.by_model import ModelRehearsal
from quoth.rehearse.docs import FOLDER, open_docs
from quoth.rehearse.ledger import QuestionsLedger, locked
from quoth.rehearse.tasks import Task, due, parse_languages
from quoth.search.build import with_sources
from quoth.search.questions import questions_path

FAULTS_NAMED = 10
LOG_LINES = 10
"""Of progress, where no bar is drawn."""


def run_rehearse(
    docs: Annotated[list[str] | None, Argument(help="By default quoth.toml's sources, or else the index.")] = None,
    index: Annotated[str | None, Option(metavar="DIR", help="Rehearse this index's sections.")] = None,
    questions: QuestionsOption = None,
    languages: Annotated[str, Option(help="Write questions in these languages too, such as de,ru.")] = "",
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Take at most this many sections.")] = None,
    parallel: Annotated[int, Option(min=1, max=32, metavar="N", help="Calls to the model at once.")] = 4,
    yes: Annotated[bool, Option("--yes", help="Accept the cost without being asked.")] = False,
    agent: Annotated[bool, Option("--agent", help="Print a batch for a coding agent, even with a model set.")] = False,
    answers: Annotated[Path | None, Option(metavar="FILE", help="Take back a coding agent's questions.")] = None,
    config: ConfigOption = None,
) -> None:
    """Write the questions that each section answers, with your chat model or a coding agent."""
    settings = with_sources(load_settings(config, index=index, questions=questions), docs or [])
    wanted = parse_languages(languages)
    chat = None if agent or answers else connect(settings)
    with locked(settings):
        with progress_bars() as progress:
            opened = open_docs(settings, progress, from_index=bool(index and not docs))
        ledger = QuestionsLedger(questions_path(settings), opened)
        ledger.save()
        notice(*opened.notices)
        tasks = due(ledger, wanted)
        try:
            if answers:
                _take_back(answers, tasks, ledger)
            elif chat and tasks:
                _ask_model(chat, settings, ledger, tasks[:limit], parallel, yes)
        finally:
            notice(*ledger.notices())
        left = due(ledger, wanted)
    if not left:
        build = _command("index", docs, out=index, questions=questions, config=config)
        step = f"Run `{build}`" if settings.sources else "Build the index again with `quoth index`"
        print(printable(f"All is rehearsed, and nothing is left to write. {step}, and commit {ledger.path}."))
    elif chat:
        print(f"{len(left):,} sections are left. Run the same command to go on, or `quoth index` to use what there is.")
    else:
        file = answers or settings.home / FOLDER / "answers.jsonl"
        kept = {"index": index, "questions": questions, "languages": ",".join(wanted), "limit": limit, "config": config}
        command = _command("rehearse", docs, **kept, answers=file)
        listing = _command("sections", None, index=opened.location)
        print(printable(next_batch(left[:limit], len(left), file, command, listing)))


def _command(name: str, docs: Sequence[str] | None, **options: object) -> str:
    flags = [part for flag, value in options.items() if value for part in (f"--{flag}", str(value))]
    return shlex.join(["quoth", name, *(docs or ()), *flags])


def _take_back(file: Path, tasks: Sequence[Task], ledger: QuestionsLedger) -> None:
    receipt = take_back(file, tasks, ledger)
    repeated = f" Passed over {receipt.repeated:,} that were rehearsed already." if receipt.repeated else ""
    print(printable(f"Saved the questions of {receipt.saved:,} sections in {ledger.path}.{repeated}\n"), flush=True)
    if receipt.faults:
        notice(*receipt.faults[:FAULTS_NAMED])
        raise UsageError(
            f"{len(receipt.faults):,} lines of {file} were not saved. Correct or delete them, and run the same command "
            'again. Each is one whole JSON object on one line: {"id": "…", "questions": ["…"]}.'
        )


def _ask_model(
    chat: Chat, settings: Settings, ledger: QuestionsLedger, tasks: Sequence[Task], parallel: int, yes: bool
) -> None:
    rehearsal = ModelRehearsal(chat, settings, ledger, tasks)
    cost = rehearsal.estimate()
    notice(
        f"Rehearsing {len(tasks):,} sections with {settings.model} takes about {cost.calls:,} calls, "
        f"{cost.prompt_tokens:,} prompt tokens and {cost.reply_tokens:,} reply tokens, besides any reasoning."
    )
    if 0 < settings.model_daily_tokens < cost.prompt_tokens + cost.reply_tokens:
        notice(f"The run will stop at model_daily_tokens, {settings.model_daily_tokens:,}. The next one goes on.")
    if not yes and not sys.stdin.isatty():
        raise UsageError("Nothing was spent. Pass --yes to accept that cost, or --agent to use a coding agent.")
    if not yes and not confirm("Go on?", err=True):
        raise Exit(1)
    with progress_bars() as bar:
        logged = set[int]()

        def progress(done: int) -> None:
            bar("Rehearsing", done, len(tasks))
            if not sys.stderr.isatty() and (step := done * LOG_LINES // len(tasks)) not in logged:
                logged.add(step)
                notice(f"Rehearsed {done:,} of {len(tasks):,} sections.")

        bar("Rehearsing", 0, len(tasks))
        asyncio.run(rehearsal.run(parallel, progress))
    meter = chat.meter
    summary = (
        f"Rehearsed {rehearsal.done:,} sections into {ledger.path}, with {meter.calls:,} calls, "
        f"{meter.prompt_tokens:,} prompt tokens and {meter.reply_tokens:,} reply tokens. "
        f"The check dropped {rehearsal.rejected:,} questions."
    )
    print(printable(summary))
    if undone := len(tasks) - rehearsal.done:
        raise QuothError(f"{undone:,} sections are undone. {rehearsal.error} The same command takes them up again.")
