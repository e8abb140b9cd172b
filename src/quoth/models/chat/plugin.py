"""Holds another package's chat provider to what Quoth's own promise: a well-formed reply, or a `ModelError`."""

from quoth.core.errors import QuothError
from quoth.core.extensions import load_extension
from quoth.models.chat.messages import ChatProvider, Json, ModelError, Reply, Request
from quoth.models.chat.streaming import PartialReply, PartialToolCall
from quoth.models.chat.transport import log_line


def _tidied(reply: Reply) -> Reply:
    """The reply under the limits and the cleaning that a streamed one gets."""
    draft = PartialReply(prompt_tokens=int(reply.usage.prompt), reply_tokens=int(reply.usage.reply))
    draft.complete = reply.complete
    draft.add_text(reply.text)
    for call in reply.tool_calls:
        draft.add_arguments(draft.add_call(PartialToolCall(call.id, call.name, echo=call.echo)), call.arguments)
    return draft.finish()


class PluginProvider:
    def __init__(self, provider: str, model: str, url: str | None, key: str, options: Json) -> None:
        self._name, self._key = f"{provider}:{model}", key
        factory = load_extension("providers", provider)
        try:
            self._provider: ChatProvider = factory(model, url, key or None, **options)
        except Exception as error:  # noqa: BLE001 - a plugin may raise anything
            raise QuothError(f"{self._failure(error)}. Check its settings.") from None

    async def reply(self, request: Request) -> Reply:
        try:
            return _tidied(await self._provider.reply(request))
        except ModelError as error:
            raise ModelError(self._failure(error), retry_after=error.retry_after, usage=error.usage) from None
        except Exception as error:  # noqa: BLE001 - a plugin may raise anything
            raise ModelError(self._failure(error), retry_after=0 if isinstance(error, OSError) else None) from None

    def _failure(self, error: Exception) -> str:
        return f"{self._name} failed: {log_line(f'{type(error).__name__} {error}', self._key)}"
