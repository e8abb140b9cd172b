"""An assistant for a product's docs and HTTP API. The names here and in `extend` are the public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from quoth.api.catalog import Catalog as Catalog
    from quoth.assistant import Assistant as Assistant
    from quoth.checks.figures import check_figures as check_figures
    from quoth.core.answer import Answer as Answer
    from quoth.core.answer import Outcome as Outcome
    from quoth.core.answer import Status as Status
    from quoth.core.errors import QuothError as QuothError
    from quoth.search.build import build_index as build_index
    from quoth.standalone import check_claims as check_claims
    from quoth.standalone import classify_reply as classify_reply
    from quoth.standalone import same_question as same_question

# Each is imported when first used, so that a command loads only what it needs.
_HOMES = {
    "Answer": "core.answer",
    "Assistant": "assistant",
    "Catalog": "api.catalog",
    "Outcome": "core.answer",
    "QuothError": "core.errors",
    "Status": "core.answer",
    "build_index": "search.build",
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
