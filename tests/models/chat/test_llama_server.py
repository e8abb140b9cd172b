import asyncio
from typing import Literal

import pytest
from pydantic import BaseModel
from support.llama import llama_server

from quoth.config.model import ModelSettings
from quoth.models.chat import Message, ModelError, Request, ask_json, connect, estimate_prompt


class Colour(BaseModel):
    colour: Literal["blue", "green"]


def test_a_real_server_streams_counts_follows_a_schema_and_reports_its_errors():
    story = Request("Be helpful.", [Message("user", "Tell a long story.")], max_tokens=4)
    with llama_server(context=512) as url:
        for provider in ("anthropic", "openai"):
            chat = connect(ModelSettings(model=f"{provider}:smollm", model_url=url, model_timeout=300))
            reply = asyncio.run(chat.reply(story))
            assert reply.text
            assert not reply.complete
            assert reply.usage.reply == 4
            assert 10 < reply.usage.prompt < estimate_prompt(story)
        sky = Request("", [Message("user", "What colour is the sky?")], max_tokens=60)
        assert asyncio.run(ask_json(chat, sky, Colour)).colour in ("blue", "green")
        with pytest.raises(ModelError, match="context size"):
            asyncio.run(chat.reply(Request("", [Message("user", "word " * 1000)])))
