"""Escalation through a reverse proxy that only attaches the model's key."""

import re
from string import Template
from typing import Any
from urllib.parse import urlsplit

from quoth.config import Settings
from quoth.core.errors import UsageError
from quoth.core.prompts import Prompts
from quoth.core.resources import DATA
from quoth.core.strings import Strings

ROUTE = "chat/completions"
EXAMPLE_PATH = "/quoth-model/"
BYTES_A_TOKEN = 10
"""The most that a token of the estimate can take in JSON, where a run of spaces is the cheapest text."""
_SAFE_IN_NGINX = re.compile(r"[\w.~/:%?&=\[\]-]+", re.ASCII)
_WRITING_STRINGS = "writing own_code no_model withdrawn history_trimmed citations_dropped links_dropped"


def model_name(settings: Settings) -> str:
    provider, _, name = (settings.model or "").partition(":")
    if provider != "openai":
        raise UsageError('export.proxy needs an OpenAI-compatible model. Set model = "openai:NAME".')
    return name


def writing_rules(settings: Settings) -> dict[str, Any]:
    """What the browser needs in order to prompt the model. It has neither the key nor the provider's address."""
    strings, writing = Strings(settings.strings), settings.writing
    return {
        "address": settings.export.proxy + ROUTE,
        "model": model_name(settings),
        "prompt": Prompts(writing.prompts_dir)("write"),
        "seconds": settings.model_timeout,
        "promptTokens": settings.model_prompt_tokens,
        "replyTokens": settings.model_reply_tokens,
        "passageTokens": writing.passage_tokens,
        "historyTokens": writing.history_tokens,
        "strings": {key: strings.areas["writing"][key] for key in _WRITING_STRINGS.split()},
    }


def contract(settings: Settings) -> str:
    """An nginx configuration, whose comments say what any proxy must do and what none can."""
    provider = urlsplit(settings.model_url or "https://api.openai.com/v1")
    if provider.username is not None or re.search("key|token|secret|sig", provider.query, re.IGNORECASE):
        raise UsageError("model_url holds a credential, which would be printed. Move it to QUOTH_MODEL_KEY.")
    path = f"{provider.path.rstrip('/').removesuffix('/' + ROUTE)}/{ROUTE}"
    if not _SAFE_IN_NGINX.fullmatch(provider.netloc + path + provider.query):
        raise UsageError("model_url has a character that nginx would misread. Percent-encode it.")
    azure = "api-version" in provider.query or ".azure." in provider.netloc
    return Template((DATA / "export/proxy.conf").read_text(encoding="utf-8")).safe_substitute(
        ROUTE=urlsplit(settings.export.proxy or EXAMPLE_PATH).path + ROUTE,
        BASE=settings.export.proxy or EXAMPLE_PATH,
        MODEL=" ".join(model_name(settings).split()) if settings.model else "NAME",
        UPSTREAM=f"{provider.scheme}://{provider.netloc}{path}",
        HOST=provider.netloc,
        QUERY=provider.query,
        HEADER='api-key "YOUR_KEY"' if azure else 'Authorization "Bearer YOUR_KEY"',
        KILOBYTES=1 + settings.model_prompt_tokens * BYTES_A_TOKEN // 1024,
        REPLY_TOKENS=settings.model_reply_tokens,
        SECONDS=max(1, round(settings.model_timeout)),
    )
