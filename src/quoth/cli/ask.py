"""`quoth ask`."""

import asyncio
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.answer import Answer, Outcome
from quoth.assistant import Assistant
from quoth.cli.batch import answer_batch, read_batch
from quoth.cli.explain import explanation
from quoth.cli.options import ConfigOption, IndexOption, JsonOption, NoVectorsOption
from quoth.cli.terminal import notice, printable, show_answer, show_markdown
from quoth.config import load_settings
from quoth.errors import QuothError, UsageError
from quoth.text.html import link
from quoth.turn import HISTORY_MESSAGES, Ask, Earlier, parse_ask


def run_ask(
    question: Annotated[list[str] | None, Argument(help="With none, a conversation starts.")] = None,
    index: IndexOption = None,
    docs: Annotated[Path | None, Option(help="Build or refresh the index from these docs first.")] = None,
    as_json: JsonOption = False,
    batch: Annotated[str | None, Option(metavar="FILE", help="Answer each JSON line; - is standard input.")] = None,
    scope: Annotated[list[str] | None, Option(help="Keep to a page, a folder, lang:de or version:2.0.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show every signal and threshold.")] = False,
    prompts: Annotated[bool, Option("--prompts", help="Show what the chat model is told, and stop.")] = False,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Answer a question, a file of questions, or a conversation."""
    if batch and (question or explain or scope):
        raise UsageError("--batch takes no question, --scope or --explain. Put questions and scopes in its lines.")
    settings = load_settings(
        config, index=index, vectors=False if no_vectors else None, cache={"seconds": 0} if batch else None
    )
    asks = read_batch(batch) if batch else []
    if docs:
        from quoth.cli.index import index_docs

        index_docs(settings, [docs], quiet=True)
    assistant = Assistant.from_settings(settings)
    if prompts:
        _show_prompts(assistant, scope or [], as_json)
    elif batch:
        answer_batch(assistant, asks)
    elif question:
        _answer(assistant, parse_ask({"question": " ".join(question), "scope": scope}), as_json, explain)
    else:
        converse(assistant, scope or [], as_json=as_json, explain=explain)


def _show_prompts(assistant: Assistant, scope: list[str], as_json: bool) -> None:
    if not (texts := assistant.prompts()):
        raise QuothError("There are no prompts to show. Set QUOTH_MODEL, and leave writing.show_prompts on.")
    listed = [
        f"scope: {', '.join(scope) or 'all the docs'}",
        *(f"== {name}.txt\n{text}" for name, text in texts.items()),
    ]
    print(json.dumps({"scope": scope, "prompts": texts}) if as_json else printable("\n\n".join(listed)))


def _respond(assistant: Assistant, request: Ask) -> Answer:
    """A model can take a while, so a person is told what is going on."""
    if not (assistant.chat and sys.stderr.isatty()):
        return asyncio.run(assistant.respond(request))
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as line:
        return asyncio.run(assistant.respond(request, report=lambda status: line.update(Text(status.text))))


def _with_sources(answer: Answer) -> Answer:
    """A terminal can't follow a citation, so the sections are listed by number."""
    if answer.outcome is not Outcome.WRITTEN:
        return answer
    listed = (f"{n}. {link(source.heading or source.title, source.url)}" for n, source in enumerate(answer.sources, 1))
    return replace(answer, text="\n".join([answer.text, "", "Sources:", "", *listed]))


def _answer(assistant: Assistant, request: Ask, as_json: bool, explain: bool) -> Answer:
    answer = _respond(assistant, request)
    explained = explanation(assistant, request) if explain and answer.retrieved else None
    if as_json:
        print(json.dumps(answer.to_dict() | ({"explain": explained.to_dict()} if explained else {})), flush=True)
        return answer
    show_answer(_with_sources(answer))
    if explain:
        show_markdown(explained.to_markdown() if explained else f"\nNo gate ran: {answer.outcome}, {answer.reason}.")
    return answer


def converse(
    assistant: Assistant, scope: list[str], last: Answer | None = None, *, as_json: bool = False, explain: bool = False
) -> None:
    """`last` is an answer that has been shown and awaits a reply."""
    history: list[Earlier] = []
    for line in _lines():
        if line == "/new":
            history, last = [], None
            continue
        choices = {str(number): choice for number, choice in enumerate(last.choices if last else [], 1)}
        fields = {"question": choices.get(line, line), "history": history, "scope": scope}
        request = parse_ask(fields | {"state": last and last.state})
        answer = _answer(assistant, request, as_json, explain)
        if answer.outcome is not Outcome.BLOCKED:
            said = [Earlier(role="user", content=request.question), Earlier(role="assistant", content=answer.text)]
            history, last = [*history, *said][-HISTORY_MESSAGES:], answer


def _lines() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        notice("Ask away. /new starts afresh; /quit or Ctrl-D ends.")
    while True:
        try:
            line = input("\n> " if interactive else "").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if line == "/quit":
            return
        if line:
            yield line
