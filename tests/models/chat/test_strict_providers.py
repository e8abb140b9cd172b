import asyncio
import json
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import BaseModel, ValidationError
from support.mock_http import MockServer, Response
from support.providers import HELLO, SEARCH, chat_with
from support.strict_providers import (
    PROVIDERS,
    Claude,
    DeepSeek,
    Gemini,
    Provider,
    ReasoningOpenAI,
    ThinkingOllama,
    refusal,
)

from quoth.api.agent.planning import Plan
from quoth.config import load_settings
from quoth.config.model import ModelSettings
from quoth.models.chat import Message, ModelError, Request, Tool, ask_json

LOOK = replace(HELLO, tools=[SEARCH])


def searches(body):
    return [("search", {"q": "a"}), ("search", {"q": "b"})] if body.get("tools") else "Done"


def play(server, provider, **settings):
    server.then = provider
    return chat_with(server, provider.model, **settings)


def next_round(chat, request, result="found", most=2):
    """The request after one more round, put together as the drafters do: without the reply's text."""
    calls = asyncio.run(chat.reply(request)).tool_calls[:most]
    assert calls
    results = [call.result(result) for call in calls]
    return replace(request, messages=[*request.messages, Message("assistant", "", calls), *results])


def rounds_replayed(server):
    return sum(message["role"] == "assistant" for message in server.requests[-1].json["messages"])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_rounds_that_are_only_added_to_go_back_as_they_came(server, provider):
    chat = play(server, provider(searches))
    next_round(chat, next_round(chat, next_round(chat, LOOK)))
    assert rounds_replayed(server) == 2


def shortened(request):
    return replace(request, messages=[replace(each, text=each.text[:5]) for each in request.messages])


EDITS = {
    "shorter results": shortened,
    "another system prompt": lambda request: replace(request, system="Be kind."),
    "other tools": lambda request: replace(request, tools=[replace(SEARCH, description="Look.")]),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_under_thinking_is_never_refused_and_loses_no_result(server, edit):
    chat = play(server, claude := Claude(searches))
    request = next_round(chat, next_round(chat, LOOK, "alpha and more"), "bravo and more")
    next_round(chat, next_round(chat, edit(request)))
    assert not claude.refusals
    assert all(word in server.requests[-1].body for word in (b"Hello", b"alpha", b"bravo"))
    assert rounds_replayed(server) == 1


def test_a_round_cut_to_its_first_calls_is_never_refused(server):
    chat = play(server, Claude(searches))
    next_round(chat, next_round(chat, LOOK, "alpha", most=1))
    assert b"alpha" in server.requests[-1].body


def test_an_edit_leaves_the_rounds_of_a_model_that_does_not_think(server):
    chat = play(server, Provider(searches))
    next_round(chat, shortened(next_round(chat, next_round(chat, LOOK, "alpha and more"))))
    assert rounds_replayed(server) == 2


@pytest.mark.parametrize("second", [DeepSeek, Gemini, Claude])
@pytest.mark.parametrize("first", [Provider, DeepSeek])
def test_a_fallback_takes_over_between_rounds(server, first, second):
    with MockServer(then=second(searches)) as other:
        chat = play(server, first(searches), model_fallback=second.model, model_fallback_url=other.url)
        request = next_round(chat, LOOK, "alpha")
        server.then = Response("no", 401)
        next_round(chat, next_round(chat, request))
    assert b"alpha" in other.requests[-1].body
    assert rounds_replayed(other) == 1


def test_reasoning_that_would_overfill_the_prompt_is_left_out(server):
    deepseek = DeepSeek(searches)
    deepseek.thought = "Hmm, well. " * 300
    chat = play(server, deepseek, model_prompt_tokens=256)
    next_round(chat, next_round(chat, LOOK, "alpha"))
    assert b"Hmm" not in server.requests[-1].body


def test_reasoning_goes_off_for_tools_alone_and_is_asked_about_once(server):
    chat = play(server, openai := ReasoningOpenAI(searches), model_options={"reasoning_effort": "low"})
    next_round(chat, next_round(chat, LOOK))
    asyncio.run(chat.reply(HELLO))
    assert len(openai.refusals) == 2
    assert [sent.json["reasoning_effort"] for sent in server.requests[2:]] == ["none", "none", "low"]


def test_a_model_whose_reasoning_cannot_go_off_fails_with_its_own_words(server):
    server.then = refusal("Function tools with reasoning_effort are not supported")
    with pytest.raises(ModelError, match="reasoning_effort"):
        asyncio.run(chat_with(server).reply(LOOK))
    assert len(server.requests) == 2


class Awkward(BaseModel):
    enum: Literal["", "a"]
    grade: Literal[1, 2]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("wanted", [Plan(kind="docs"), Awkward(enum="", grade=2)], ids=["plan", "awkward"])
def test_every_provider_gives_json(server, provider, wanted):
    mock = provider(lambda _: wanted.model_dump_json())
    assert asyncio.run(ask_json(play(server, mock), HELLO, type(wanted))) == wanted
    assert not any("enum" in complaint for complaint in mock.refusals)


def test_a_tools_choices_are_kept_where_no_value_is_lost_by_it(server):
    fields = {"optional": {"enum": ["", "a"], "default": ""}, "needed": {"type": "string", "enum": ["", "a"]}}
    next_round(play(server, Gemini(searches)), Request("", HELLO.messages, [Tool("t", "", {"properties": fields})]))
    sent = server.requests[0].json["tools"][0]["function"]["parameters"]["properties"]
    assert sent == {"optional": {"enum": ["a"]}, "needed": {"type": "string"}}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_temperature_is_left_to_the_provider(server, provider):
    assert asyncio.run(play(server, provider(searches)).reply(HELLO)).text == "Done"
    assert b"temperature" not in server.requests[-1].body


def test_options_are_merged_into_the_request_and_thinking_goes_back_to_ollama(server):
    chat = play(server, ThinkingOllama(searches), model_options={"think": "low", "options": {"temperature": 0}})
    next_round(chat, next_round(chat, LOOK))
    sent = server.requests[1].json
    assert sent["options"] == {"num_ctx": 8000, "num_predict": 2000, "temperature": 0}
    assert sent["messages"][2]["thinking"] == "Hmm."


def test_options_join_anthropics_schema_and_each_model_has_its_own(server):
    options = {"model_options": {"seed": 1}, "model_fallback_options": {"output_config": {"effort": "low"}}}
    server.queue(Response("no", 401), Claude(lambda _: '{"kind": "docs"}'))
    chat = chat_with(server, model_fallback="anthropic:m", model_fallback_url=server.url, **options)
    asyncio.run(ask_json(chat, HELLO, Plan))
    first, second = (sent.json for sent in server.requests)
    assert (first["seed"], "seed" in second, "output_config" in first) == (1, False, False)
    assert second["output_config"].keys() == {"effort", "format"}


def test_an_option_that_the_server_refuses_is_reported_and_not_dropped(server):
    server.then = refusal("Unsupported value: 'temperature'")
    with pytest.raises(ModelError, match="temperature"):
        asyncio.run(chat_with(server, model_options={"temperature": 0}).reply(HELLO))


@pytest.mark.parametrize(
    "wrong", [{"stream": False}, {"max_tokens": 9}, {"options": {"num_predict": -1}}, {"a": float("nan")}, "think"]
)
def test_options_that_would_break_a_request_or_a_limit_are_refused(wrong):
    with pytest.raises(ValidationError, match="model_options"):
        ModelSettings(model_options=wrong)


def test_options_come_from_the_file_and_the_variable_as_written(tmp_path, monkeypatch):
    (tmp_path / "quoth.toml").write_text('model_options = { think = "low", search = { index = "docs" } }')
    monkeypatch.setenv("QUOTH_MODEL_OPTIONS", json.dumps({"seed": 1}))
    options = load_settings(tmp_path / "quoth.toml").model_options
    assert options == {"think": "low", "search": {"index": "docs"}, "seed": 1}
