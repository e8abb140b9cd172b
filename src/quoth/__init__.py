"""An assistant for a product's docs and HTTP API. The names here are the whole public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from quoth.answer import Answer as Answer
    from quoth.answer import Outcome as Outcome
    from quoth.answer import Status as Status
    from quoth.assistant import Assistant as Assistant
    from quoth.checks.figures import check_figures as check_figures
    from quoth.errors import QuothError as QuothError
    from quoth.indexing import build_index as build_index
    from quoth.live.catalog import Catalog as Catalog
    from quoth.standalone import check_claims as check_claims
    from quoth.standalone import classify_reply as classify_reply
    from quoth.standalone import same_question as same_question

# Each is imported when first used, so that a command loads only what it needs.
_HOMES = {
    "Answer": "answer",
    "Assistant": "assistant",
    "Catalog": "live.catalog",
    "Outcome": "answer",
    "QuothError": "errors",
    "Status": "answer",
    "build_index": "indexing",
    "check_claims": "standalone",
    "check_figures": "checks.figures",
    "classify_reply": "standalone",
    "same_question": "standalone",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'quoth' has no attribute {name!r}")
    return getattr(import_module(f"quoth.{_HOMES[name]}"), name)
