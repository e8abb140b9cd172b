"""Replies as validated objects."""

import json
import logging
from dataclasses import replace
from string import Template
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from quoth.core.resources import DATA
from quoth.models.chat.messages import ChatProvider, Message, ModelError, Request

log = logging.getLogger("quoth.llm")

Shape = TypeVar("Shape", bound=BaseModel)
_SHOWN_AGAIN = 600  # Characters of a bad reply that go into the retry's prompt.


async def ask_json(model: ChatProvider, request: Request, shape: type[Shape]) -> Shape:
    """Asks for an object of this shape. An invalid reply is sent back once; a second is a `ModelError`."""
    schema = shape.model_json_schema()
    # Servers that constrain decoding don't show the model the schema, and others ignore it.
    instruction = _prompt("json", schema=json.dumps(schema, ensure_ascii=False, separators=(",", ":")))
    request = replace(request, system=f"{request.system}\n\n{instruction}".strip(), schema=schema)
    text = (await model.reply(request)).text
    try:
        return _parse(text, shape)
    except ValidationError as error:
        again = [Message("assistant", text[:_SHOWN_AGAIN] or "{}"), Message("user", _complaint(error))]
    text = (await model.reply(replace(request, messages=[*request.messages, *again]))).text
    try:
        return _parse(text, shape)
    except ValidationError as error:
        message = f"The model twice gave no valid {shape.__name__} ({error.errors()[0]['type']}). Try a stronger model."
        log.warning("%s", message)
        raise ModelError(message) from None


def _parse(text: str, shape: type[Shape]) -> Shape:
    """The object in a reply, without any code fence or sentence around it."""
    return shape.model_validate_json(text[max(text.find("{"), 0) : text.rfind("}") + 1])


def _complaint(error: ValidationError) -> str:
    faults = [f"{'.'.join(map(str, fault['loc'])) or 'reply'}: {fault['msg']}" for fault in error.errors()[:5]]
    return _prompt("json_retry", problem="; ".join(faults)[:_SHOWN_AGAIN])


def _prompt(name: str, **values: str) -> str:
    text = (DATA / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()
