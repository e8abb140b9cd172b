"""The exchange with the model: what it is sent, its further searches, and the one rewrite."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from quoth.answers.written.context import Passage, PromptPassages
from quoth.config.writing import WritingSettings
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.models.chat import Chat, Message, Reply, Request, Tool, ToolCall, estimate_tokens
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.turn import Turn

CALLS_A_ROUND = 3
QUERY_CHARS = 300
EARLIER_CHARS = 600
FAULTS_SHOWN = 8
FAULT_CHARS = 300
KEPT_FREE = 0.2
"""The share of the prompt's room that is left for the model's own calls and its draft."""
_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
_OLD_CITATION = re.compile(r" ?(?<![\w`])\[\d{1,3}\](?!\()")


class Drafting:
    def __init__(
        self, turn: Turn, chat: Chat, searcher: Searcher, settings: WritingSettings, prompts: Prompts, strings: Strings
    ) -> None:
        self._turn, self._chat, self._searcher = turn, chat, searcher
        self._settings, self._prompts, self._strings = settings, prompts, strings
        self._reading = PromptPassages(searcher.index)
        self._tools = [Tool("search", prompts("search_tool"), _QUERY)] if settings.searches else []
        self._history = ""

    @property
    def passages(self) -> Sequence[Passage]:
        return self._reading.passages

    def read(self, found: SearchResult) -> bool:
        """Takes the first passages, then as much of the conversation as fits. False if no passage does."""
        self._reading.add(found, min(self._settings.passage_tokens, self._room()))
        self._history = self._trimmed_history(min(self._settings.history_tokens, self._room()))
        return bool(self.passages)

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

    async def rewrite(self, draft: str, faults: Sequence[str]) -> Reply:
        listed = "\n".join(f"- {fault[:FAULT_CHARS]}" for fault in faults[:FAULTS_SHOWN])
        complaint = f"{as_data('faults', listed)}\n{self._prompts('rewrite')}"
        first = self._request()
        request = replace(first, messages=[*first.messages, Message("assistant", draft), Message("user", complaint)])
        if self._chat.room(request) < 0:
            request = replace(first, messages=[Message("user", f"{first.messages[0].text}\n{complaint}")])
        return await self._chat.reply(request)

    def _search(self, call: ToolCall, tokens: int) -> str:
        """The scope is the turn's. No argument of the model's can widen it."""
        query = call.arguments.get("query")
        if call.name != "search" or not isinstance(query, str) or not query.strip():
            return self._prompts("search_misused")
        pages = self._searcher.index.pages_in(self._turn.scope) if self._turn.scope else None
        found = self._searcher.search(query[:QUERY_CHARS].encode(errors="replace").decode(), "", pages)
        return "\n".join(new.framed for new in self._reading.add(found, tokens)) or self._prompts("search_empty")

    def _request(self) -> Request:
        given = {"conversation": self._history, "selection": self._turn.selection, "question": self._turn.question}
        parts = [passage.framed for passage in self.passages]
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
