"""With the official client."""

import asyncio
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from server.calls import QUOTING, ROTATE, ask, http, log_of, refusal
from support.cli import quoth
from support.serving import running

from quoth.server import app, docs_tools

TOKEN = "an-agents-token"
AGENT = {"Authorization": f"Bearer {TOKEN}"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(scope="module")
def server(lexical_index):
    with running(lexical_index, **QUOTING, server={"mcp": True, "tokens": [TOKEN], "rate": 0}) as server:
        yield server


@asynccontextmanager
async def connected(url, headers=AGENT, **options):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False, verify=False) as own,
        Client(streamable_http_client(f"{url}/mcp", http_client=own), **options) as client,
    ):
        yield client


def call(server, tool, headers=AGENT, **arguments):
    async def run():
        async with connected(server.url, headers) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(run())
    return result.content[0].text if result.is_error else result.structured_content


async def use_every_tool(client):
    tools = (await client.list_tools()).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
        ["ask", "search", "read_section"], True
    )
    answer = (await client.call_tool("ask", {"question": ROTATE})).structured_content
    assert answer["sources"][0]["page"] == "account/keys.md" and "html" not in answer["sources"][0]
    others = (await client.call_tool("ask", {"question": ROTATE, "escalate": True})).structured_content
    assert others["outcome"] == "pointed" and not any("html" in key for key in [*others, *others["sources"][0]])
    found = (await client.call_tool("search", {"query": "restore a backup", "limit": 2})).structured_content["results"]
    assert (len(found), found[0]["address"]) == (2, "guides/backups.md#restore-a-backup")
    text = (await client.call_tool("read_section", {"address": found[0]["address"]})).structured_content["text"]
    assert text.startswith("## Restore a backup") and "larder restore" in text and "error pages" not in text
    return answer


def test_over_stdio_it_leaves_nothing_in_the_agents_folder(lexical_index, tmp_path):
    async def run():
        arguments = ["-m", "quoth", "mcp", "--index", str(lexical_index)]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path)) as client:
            await use_every_tool(client)

    asyncio.run(run())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_it_answers_as_the_api_does_and_is_logged(server, mode):
    async def run():
        async with connected(server.url, mode=mode) as client:
            return await use_every_tool(client)

    answer = asyncio.run(run())
    assert answer["text"] == ask(server.url, headers=AGENT).json()["text"]
    assert {row["id"]: row["channel"] for row in log_of(server)}[answer["id"]] == "mcp"


def test_it_is_under_the_rules_of_asking(server, start):
    def post(headers, url=server.url):
        return http.post(f"{url}/mcp", json=LIST, headers={"Accept": "application/json, text/event-stream"} | headers)

    assert refusal(post({})) == (401, "unauthorized")
    assert refusal(post(AGENT | {"Origin": "https://example.net"})) == (403, "origin_not_allowed")
    assert refusal(post(AGENT | {"Host": "example.net"})) == (400, "host_not_allowed")
    assert http.post(f"{server.url}/mcp", json={"x": "x" * 2**20}, headers=AGENT).status_code == 413
    limited = start(server={"mcp": True, "rate": 1}).url
    assert ask(limited).is_success
    assert refusal(post({}, limited)) == (429, "rate_limited")


def test_the_readers_credential_reaches_the_assistant(server, monkeypatch):
    respond, seen = server.service.assistant.respond, []
    monkeypatch.setattr(
        server.service.assistant, "respond", lambda *given, **named: seen.append(given[1]) or respond(*given, **named)
    )
    call(server, "ask", AGENT | {"X-Quoth-Credential": "opensesame"}, question=ROTATE)
    assert seen == ["opensesame"]


def test_a_page_is_read_by_name_or_url_and_in_parts(server, monkeypatch):
    whole = call(server, "read_section", address="guides/backups.md")
    assert whole["text"].startswith("# Backups") and "error pages" in whole["text"] and whole["next_offset"] is None
    assert call(server, "read_section", address="https://example.com/guides/backups.md") == whole
    monkeypatch.setattr(docs_tools, "PART_CHARS", 300)
    first = call(server, "read_section", address="guides/backups.md")
    rest = call(server, "read_section", address="guides/backups.md", offset=first["next_offset"])
    assert first["text"] + rest["text"] == whole["text"]


def test_search_keeps_to_its_scope(server):
    found = call(server, "search", query="backups and keys", scope=["account"])["results"]
    assert found and all(result["address"].startswith("account/") for result in found)


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("ask", {"question": " "}, "is empty"),
        ("search", {"query": ""}, "is empty"),
        ("search", {"query": "word " * 1000}, "4000"),
        ("search", {"query": "keys", "limit": 9}, "limit"),
        ("read_section", {"address": "../quoth.toml"}, "no such page"),
        ("read_section", {"address": "http://["}, "no such page"),
        ("read_section", {"address": "index.md#none"}, "no such page"),
    ],
)
def test_a_wrong_call_is_told_why(server, tool, arguments, words):
    assert words in call(server, tool, **arguments)


def test_wrong_usage_is_explained(monkeypatch):
    assert "Add --http" in quoth("mcp", "--port", "1").err
    monkeypatch.setattr(app, "find_spec", lambda _: None)
    assert "pip install 'mcp>=" in quoth("mcp").err
