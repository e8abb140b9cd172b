"""`quoth ask`."""

import asyncio
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Annotated

from typer import Argument, Option

from quoth.assistant import Assistant
from quoth.cli.batch import answer_batch, read_batch
from quoth.cli.explain import explain_dict, explain_markdown
from quoth.cli.options import ConfigOption, HeaderEnvOption, IndexOption, JsonOption, NoVectorsOption
from quoth.cli.terminal import notice, numbered, printable, show_answer, show_markdown, waiting
from quoth.config import load_settings
from quoth.core.answer import Answer, Outcome
from quoth.core.errors import QuothError, UsageError
from quoth.core.request import HISTORY_MESSAGES, AskRequest, HistoryMessage, parse_request
from quoth.core.section import joined
from quoth.markup.html import link
from quoth.understand.admission import admit


def run_ask(
    question: Annotated[list[str] | None, Argument(help="With none, a conversation starts.")] = None,
    index: IndexOption = None,
    docs: Annotated[str | None, Option(metavar="PATH|URL", help="Index this folder or site first.")] = None,
    header_env: HeaderEnvOption = "",
    as_json: JsonOption = False,
    batch: Annotated[
        str | None, Option(metavar="FILE", help="Answer each JSON line or CSV row; - is standard input.")
    ] = None,
    scope: Annotated[list[str] | None, Option(help="Keep to a page, a folder, lang:de or version:2.0.")] = None,
    escalate: Annotated[bool, Option("--escalate", help="Pass over the quote: other passages, or the model.")] = False,
    explain: Annotated[bool, Option("--explain", help="Show every signal and threshold.")] = False,
    prompts: Annotated[bool, Option("--prompts", help="Show what the chat model is told, and stop.")] = False,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Answer a question, a file of questions, or a conversation."""
    if escalate and not question:
        raise UsageError('--escalate needs a question. In a conversation type /more; in a batch add "escalate": true.')
    if batch and (question or explain or scope):
        raise UsageError("--batch takes no question, --scope or --explain. Put questions and scopes in its lines.")
    settings = load_settings(
        config, index=index, vectors=False if no_vectors else None, cache={"seconds": 0} if batch else None
    )
    asks = read_batch(batch) if batch else []
    if docs:
        from quoth.cli.index import index_docs
        from quoth.search.build import with_sources

        index_docs(with_sources(settings, [docs], header_env=header_env), quiet=True)
    assistant = Assistant.from_settings(settings)
    if prompts:
        _show_prompts(assistant, scope or [], as_json)
    elif batch:
        answer_batch(assistant, asks)
    elif question:
        request = parse_request({"question": " ".join(question), "scope": scope, "escalate": escalate})
        _answer(assistant, request, as_json, explain)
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


def _respond(assistant: Assistant, request: AskRequest, as_json: bool) -> Answer:
    """Runs a turn. A model can take a while, so a person is told what is going on, and given passages to read."""
    if not (assistant.chat and sys.stderr.isatty()):
        return asyncio.run(assistant.respond(request))
    with waiting(assistant.strings, with_passages=sys.stdout.isatty() and not as_json) as report:
        return asyncio.run(assistant.respond(request, report=report))


def _with_sources(answer: Answer) -> Answer:
    """The answer with its sources listed by number, since a terminal can't follow a citation."""
    if answer.outcome is not Outcome.WRITTEN:
        return answer
    listed = (f"{n}. {link(joined(s.above, s.heading) or s.title, s.url)}" for n, s in enumerate(answer.sources, 1))
    return replace(answer, text="\n".join([answer.text, "", "Sources:", "", *listed]))


def _answer(assistant: Assistant, request: AskRequest, as_json: bool, explain: bool) -> Answer:
    answer = _respond(assistant, request, as_json)
    was_gated = bool(answer.retrieved)
    judged = assistant.lookup.judge(admit(request, assistant.strings)) if explain and was_gated else None
    if as_json:
        print(json.dumps(answer.to_dict() | ({"explain": explain_dict(judged)} if judged else {})), flush=True)
        return answer
    show_answer(_with_sources(answer), assistant.strings)
    if explain:
        show_markdown(explain_markdown(judged) if judged else f"\nNo gate ran: {answer.outcome}, {answer.reason}.")
    return answer


def converse(
    assistant: Assistant, scope: list[str], *, opening: str = "", as_json: bool = False, explain: bool = False
) -> None:
    """Holds a conversation in the terminal. With an `opening` message, it ends when there is nothing to reply to."""
    history: list[HistoryMessage] = []
    last: Answer | None = None
    quoted: AskRequest | None = None
    hint = "/quit or Ctrl-D ends." if opening else "Ask away. /new starts afresh; /quit or Ctrl-D ends."
    if sys.stdin.isatty():
        notice(hint)
    for line in chain(filter(None, [opening]), _lines()):
        if line == "/new":
            history, last, quoted = [], None, None
            if not (line := opening):
                continue
        choices = numbered(last, assistant.strings) if last else {}
        fields = {"question": choices.get(line, line), "history": history, "scope": scope}
        request = parse_request(fields | {"state": last and last.state})
        if line == "/more":
            if not quoted:
                notice("/more passes over a quote, and the last answer was none. Ask a question.")
                continue
            request = quoted.model_copy(update={"escalate": True, "state": request.state})
        answer = _answer(assistant, request, as_json, explain)
        quoted = request if answer.outcome is Outcome.QUOTED and answer.retrieved and not opening else None
        if quoted and sys.stdin.isatty():
            notice("Or type /more for another answer.")
        if answer.outcome is not Outcome.BLOCKED:
            said = [
                HistoryMessage(role="user", content=request.question),
                HistoryMessage(role="assistant", content=answer.text),
            ]
            history, last = [*history, *said][-HISTORY_MESSAGES:], answer
            if opening and not answer.state:
                return


def _lines() -> Iterator[str]:
    while True:
        try:
            line = input("\n> " if sys.stdin.isatty() else "").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if line == "/quit":
            return
        if line:
            yield line
