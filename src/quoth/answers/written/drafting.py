"""The exchange with the model: what it is sent, and its further searches."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from quoth.answers.loop import CheckedDraft, DraftLoop
from quoth.answers.written.checker import DraftChecker
from quoth.answers.written.context import Passage, PromptPassages
from quoth.core.prompts import Prompts, as_data
from quoth.models.chat import Message, Reply, Request, Tool, ToolCall, estimate_tokens
from quoth.search.searcher import Searcher, SearchResult

CALLS_A_ROUND = 3
QUERY_CHARS = 300
EARLIER_CHARS = 600
KEPT_FREE = 0.2
"""The share of the prompt's room that is left for the model's own calls and its draft."""
_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
_NOT_COVERED = re.compile(r"[*`]{0,2}\bNOT\\?_COVERED\b[*`.]{0,3}")
_OLD_CITATION = re.compile(r" ?(?<![\w`])\[\d{1,3}\](?!\()")


def search_tool(prompts: Prompts) -> Tool:
    return Tool("search", prompts("search_tool"), _QUERY)


class DocsDrafter:
    """Gets one draft from the docs out of the model, and serves the loop that checks it."""

    area, slowest_check = "writing", "claims"

    def __init__(self, loop: DraftLoop, searcher: Searcher, checker: DraftChecker, prompts: Prompts) -> None:
        self._turn, self._chat, self._settings = loop.turn, loop.chat, loop.settings.writing
        self._searcher, self._checker, self._prompts, self._strings = searcher, checker, prompts, loop.strings
        self._shown = PromptPassages(searcher.index)
        self._tools = [search_tool(prompts)] if self._settings.searches else []
        self._history = ""
        self.rewrite_prompt = prompts("rewrite")

    def read(self, found: SearchResult) -> bool:
        """Takes the first passages, then as much of the conversation as fits. False if no passage does."""
        self._shown.add(found, min(self._settings.passage_tokens, self._room()))
        self._history = self._trimmed_history(min(self._settings.history_tokens, self._room()))
        return bool(self._shown.passages)

    async def draft(self) -> Reply:
        request = replace(self._request(), tools=self._tools)
        for rounds_left in reversed(range(self._settings.searches)):
            reply = await self._chat.reply(request)
            if not reply.tool_calls:
                return reply
            self._turn.report.status("retrieve", self._strings("writing.searching_again"))
            calls = reply.tool_calls[:CALLS_A_ROUND]
            share = min(self._settings.passage_tokens, self._room()) // max(2, len(calls))
            results = [call.result(await asyncio.to_thread(self._search, call, share)) for call in calls]
            request = replace(request, messages=[*request.messages, Message("assistant", "", calls), *results])
            if not rounds_left or self._chat.room(request) < 0:
                break
        # Some providers refuse past tool calls when no tool is on offer, so the last request starts afresh.
        return await self._chat.reply(self._request())

    def refusal(self, text: str) -> str | None:
        return "not_covered" if _NOT_COVERED.match(text) or (_NOT_COVERED.search(text) and "[" not in text) else None

    def evidence(self, tokens: int, cited: Sequence[Passage] = ()) -> str:
        return "\n\n".join(f"[{at}]\n{passage.text}" for at, passage in enumerate(cited or self._shown.passages, 1))

    def check(self, text: str, question: str) -> CheckedDraft:
        return self._checker.check_draft(text, self._shown.passages, question)

    def requests(self) -> list[Request]:
        return [self._request()]

    def _search(self, call: ToolCall, tokens: int) -> str:
        """Runs the model's search in the turn's scope and edition, which no argument can widen."""
        query = call.arguments.get("query")
        if call.name != "search" or not isinstance(query, str) or not query.strip():
            return self._prompts("search_misused")
        pages = self._turn.searched.pages
        found = self._searcher.search(query[:QUERY_CHARS].encode(errors="replace").decode(), "", pages)
        return "\n".join(new.framed for new in self._shown.add(found, tokens)) or self._prompts("search_empty")

    def _request(self) -> Request:
        given = {"conversation": self._history, "selection": self._turn.selection, "question": self._turn.question}
        parts = [passage.framed for passage in self._shown.passages]
        parts += [as_data(tag, text) for tag, text in given.items() if text]
        return Request(self._prompts("write"), [Message("user", "\n".join(parts))])

    def _room(self) -> int:
        return int(self._chat.room(replace(self._request(), tools=self._tools)) * (1 - KEPT_FREE))

    def _trimmed_history(self, tokens: int) -> str:
        """The latest messages. Their citations go, since those numbers now mean other passages."""
        kept: list[str] = []
        whole = True
        for message in reversed(self._turn.history):
            text = _OLD_CITATION.sub("", message.content) if message.role == "assistant" else message.content
            line = f"{message.role}: {text[:EARLIER_CHARS]}"
            tokens -= estimate_tokens(line) + 1
            whole = whole and tokens >= 0 and len(text) <= EARLIER_CHARS
            if tokens < 0:
                break
            kept.insert(0, line)
        if not whole:
            self._turn.report.notice(self._strings("writing.history_trimmed"))
        return "\n".join(kept)
