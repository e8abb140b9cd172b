"""The public functions that need no index.

Each goes by its arguments and QUOTH_MODELS_DIR. None reads quoth.toml, or asks a chat model unless told to.
`check_figures` uses no model, and so needs nothing from here.
"""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from quoth.core.errors import UsageError

if TYPE_CHECKING:
    from quoth.checks.claims import ClaimReport
    from quoth.conversation.replies.verdict import ReplyVerdict

Folder = str | os.PathLike[str] | None


def check_claims(
    answer: str, passages: Sequence[str], *, question: str = "", models_dir: Folder = None, encoders: bool = True
) -> "ClaimReport":
    """Checks each sentence of a Markdown answer against English passages.

    Names and values in `question` may be repeated. Without `encoders`, only the checks in code run.
    """
    from quoth.checks import claims

    return claims.check_claims(answer, passages, question=question, models_dir=_folder(models_dir), encoders=encoders)


def same_question(earlier: str, new: str, *, models_dir: Folder = None, encoders: bool = True) -> bool:
    """Whether one answer serves both questions. Without `encoders`, a typo or an unlisted synonym is a difference."""
    from quoth.answers.cache import equivalence

    return equivalence.same_question(earlier, new, models_dir=_folder(models_dir), encoders=encoders)


def classify_reply(
    question: str,
    reply: str,
    topic: str = "",
    *,
    models_dir: Folder = None,
    encoders: bool = True,
    use_model: bool = False,
) -> "ReplyVerdict":
    """Judges `reply` against the question that was asked. Without `encoders`, it goes by the words alone.

    With `use_model`, the chat model that QUOTH_MODEL names judges, and the local classifier only if that fails.
    """
    from quoth.conversation.replies.local import EMBEDDER, shipped_classifier
    from quoth.models.encoders import embedder

    if use_model and (verdict := _by_chat_model(question, reply, topic)):
        return verdict
    model = embedder(EMBEDDER, _folder(models_dir)) if encoders else None
    return shipped_classifier(model).judge(question, reply, topic)


def _by_chat_model(question: str, reply: str, topic: str) -> "ReplyVerdict | None":
    from quoth.config import load_settings
    from quoth.conversation.replies.classify import judge_by_model
    from quoth.core.prompts import Prompts
    from quoth.models.chat import connect

    settings = load_settings(os.devnull)  # An empty file, so that only the environment counts.
    if not (chat := connect(settings)):
        raise UsageError("use_model=True needs a chat model. Set QUOTH_MODEL: quoth.toml isn't read here.")
    judging = judge_by_model(question, reply, topic, chat, Prompts(settings.writing.prompts_dir))
    # In a thread of its own, so that it also works where a loop is running.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, judging).result()


def _folder(models_dir: Folder) -> Path | None:
    named = models_dir or os.environ.get("QUOTH_MODELS_DIR")
    return Path(named) if named else None
