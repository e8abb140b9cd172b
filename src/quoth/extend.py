"""The public names that a package needs in order to add a source, a chat provider, an encoder or a check."""

from quoth.checks.protocol import Check, Draft
from quoth.core.answer import CheckResult
from quoth.core.section import Page, Section
from quoth.models.chat.messages import ChatProvider, Message, ModelError, Reply, Request, Tool, ToolCall, Usage
from quoth.models.protocols import Embedder, Reranker
from quoth.sources.source import Corpus, Skipped, Source, markdown_page

__all__ = [
    "ChatProvider",
    "Check",
    "CheckResult",
    "Corpus",
    "Draft",
    "Embedder",
    "Message",
    "ModelError",
    "Page",
    "Reply",
    "Request",
    "Reranker",
    "Section",
    "Skipped",
    "Source",
    "Tool",
    "ToolCall",
    "Usage",
    "markdown_page",
]
