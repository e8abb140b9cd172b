"""Providers, embedders and rerankers that another package registers."""

import asyncio
import sys
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
from support.cli import quoth

from quoth.config.model import ModelSettings
from quoth.core.errors import QuothError
from quoth.models.chat import Message, ModelError, Reply, Request, Usage, connect
from quoth.models.encoders import LoadedEmbedder, LoadedReranker, cross_encoder, embedder

HELLO = Request("Be brief.", [Message("user", "Hello")])


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The module of an installed package called acme, whose three factories a test fills in."""
    (info := tmp_path / "site/acme-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    groups = ("providers", "embedders", "rerankers")
    (info / "entry_points.txt").write_text("".join(f"[quoth.{group}]\nacme = acme:{group}\n" for group in groups))
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setitem(sys.modules, "acme", module := type(sys)("acme"))
    monkeypatch.setattr("quoth.models.chat.client.FIRST_PAUSE", 0)
    yield module
    embedder.cache_clear()
    cross_encoder.cache_clear()


def chat_of(plugin, *outcomes, **settings):
    queue = list(outcomes)

    async def reply(request):
        if isinstance(outcome := queue.pop(0), Exception):
            raise outcome
        return await asyncio.Event().wait() if outcome == "hang" else outcome

    plugin.providers = lambda model, url, key: SimpleNamespace(reply=reply)
    return connect(ModelSettings(model="acme:big", model_key="hush", **settings))


def test_a_provider_is_retried_and_held_to_the_daily_cap(plugin):
    faults = ConnectionError(), ModelError("busy", retry_after=0)
    chat = chat_of(plugin, *faults, Reply("Hi", usage=Usage(90, 10)), model_daily_tokens=100)
    assert (asyncio.run(chat.reply(HELLO)).text, chat.meter.calls) == ("Hi", 3)
    with pytest.raises(ModelError, match="spent"):
        asyncio.run(chat.reply(HELLO))


@pytest.mark.parametrize("outcome", [KeyError("hush"), None, Reply(None), Reply("Hi" * 200_000), "hang"])
def test_whatever_a_provider_does_wrong_is_a_model_error_without_the_key(plugin, outcome, caplog):
    with pytest.raises(ModelError) as raised:
        asyncio.run(chat_of(plugin, outcome, model_timeout=0.2).reply(HELLO))
    assert raised.value.reason == ("model_timeout" if outcome == "hang" else "model_failed")
    assert "hush" not in caplog.text


def bag_of_words(texts, max_tokens, *, queries):
    return [np.bincount([0, *(zlib.crc32(word.encode()) % 64 for word in t.split())], minlength=64) for t in texts]


@pytest.mark.parametrize("role", ["embedder", "reranker"])
def test_an_index_loads_a_plugin_only_if_the_settings_name_it(plugin, docs, monkeypatch, role):
    loaded = []
    model = SimpleNamespace(embed=bag_of_words, rerank=lambda question, passages: [900] * len(passages))
    plugin.embedders = plugin.rerankers = lambda name: loaded.append(name) or model
    monkeypatch.setenv(f"QUOTH_ENCODERS_{role.upper()}", "acme:small")
    assert quoth("index", docs / "account", "--out", "made").status == 0
    assert "key" in quoth("ask", "--index", "made", "How do I rotate a key?").out
    monkeypatch.delenv(f"QUOTH_ENCODERS_{role.upper()}")
    embedder.cache_clear()
    cross_encoder.cache_clear()
    assert "only if the settings name it" in quoth("ask", "--index", "made", "How do I rotate a key?").err
    assert loaded == ["small"]


def test_a_rerankers_scale_is_no_evidence_for_the_gate(plugin):
    plugin.rerankers = lambda name: SimpleNamespace(rerank=lambda question, passages: [500, 900, 700])
    assert LoadedReranker("acme:x", None).read("q", ["a", "b", "c"]).tolist() == [[-20], [0], [-10]]


@pytest.mark.parametrize("rows", [[[0, 0]], [[1, float("nan")]], [[1, 2], [3, 4]], None])
def test_unusable_vectors_name_the_plugin(plugin, rows):
    plugin.embedders = lambda name: SimpleNamespace(embed=lambda *_, queries: rows)
    with pytest.raises(QuothError, match="acme:x failed"):
        LoadedEmbedder("acme:x", None).embed(["a"])
