"""From settings to a `Chat`."""

from pydantic import SecretStr

from quoth.config.model import ModelSettings
from quoth.core.errors import UsageError
from quoth.models.chat.client import Chat
from quoth.models.chat.daily_cap import TokenCounter
from quoth.models.chat.messages import ChatProvider, Json


def connect(settings: ModelSettings, counter: TokenCounter | None = None) -> Chat | None:
    """The `Chat` that the settings name, or None if they name none. Nothing is contacted until the first request."""
    if settings.model is None:
        return None
    models = [_adapter(settings.model, settings.model_url, settings.model_key, settings.model_options, settings)]
    if fallback := settings.model_fallback:
        url, key = settings.model_fallback_url, settings.model_fallback_key
        models.append(_further(fallback, url, key, settings.model_fallback_options, settings))
    judges = []
    if judge := settings.model_judge:
        url, key = settings.model_judge_url, settings.model_judge_key
        judges.append(_further(judge, url, key, settings.model_judge_options, settings))
    return Chat(models, settings, counter, judges=judges)


def _further(
    model: str, url: str | None, key: SecretStr | None, options: Json, settings: ModelSettings
) -> ChatProvider:
    """A model besides the first. The first model's key goes to the first model's address only."""
    if model.partition(":")[0] == (settings.model or "").partition(":")[0] and url in (None, settings.model_url):
        url, key = settings.model_url, key or settings.model_key
    return _adapter(model, url, key, options, settings)


def _adapter(
    model: str, url: str | None, secret: SecretStr | None, options: Json, settings: ModelSettings
) -> ChatProvider:
    # Late, because they import the HTTP client.
    from quoth.models.chat.anthropic import Anthropic
    from quoth.models.chat.ollama import Ollama
    from quoth.models.chat.openai import OpenAI
    from quoth.models.chat.plugin import PluginProvider

    key = secret.get_secret_value() if secret else ""
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"The key for {model} holds a line break or a character outside ASCII. Copy it again.")
    provider, _, name = model.partition(":")
    if provider == "anthropic":
        return Anthropic(name, url or "https://api.anthropic.com", key, settings.model_reply_tokens, options)
    if provider == "ollama":
        window = settings.model_prompt_tokens + settings.model_reply_tokens
        return Ollama(name, url or "http://127.0.0.1:11434", key, window, options)
    if provider == "openai":
        return OpenAI(name, url or "https://api.openai.com/v1", key, options)
    return PluginProvider(provider, name, url, key, options)
