import asyncio
import gc
import os
import shutil
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import pytest
from server import calls
from server.calls import ROTATE, STREAM, WRITING, HeldReply, ask, events, load, log_of, logged, refusal
from support.cli import quoth as command
from support.mock_http import HANG, MockServer, Response, openai_reply, sse
from support.nginx import nginx
from support.scripted import Scripted
from support.serving import process
from support.waiting import accepts, until

import quoth

SOAK_TURNS = int(os.environ.get("SOAK_TURNS", 600))


def open_turns(server):
    return server.service.metrics.registry.get_sample_value("quoth_open_turns")


@pytest.fixture
def held(start):
    """A server whose turns last until the reply is released."""
    reply = HeldReply()
    with ThreadPoolExecutor(4) as threads:
        yield (
            reply,
            threads,
            lambda **server: start(**WRITING, pins=[], chat=Scripted(then=reply).chat(), server=server),
        )
        reply.released.set()


@pytest.mark.parametrize("grace", [30, 0.1])
def test_at_shutdown_turns_finish_or_are_told_to_come_back(held, grace):
    reply, threads, start = held
    server = start(grace=grace)
    whole, streamed = threads.submit(ask, server.url), threads.submit(ask, server.url, headers=STREAM)
    until(lambda: open_turns(server) == 2)
    server.should_exit = True
    if grace > 1:
        until(lambda: not any(listener.is_serving() for listener in server.servers))
        reply.released.set()
        assert whole.result().json()["outcome"] == events(streamed.result().text)[-1][1]["outcome"] == "written"
        assert len(log_of(server)) == 2
    else:
        assert refusal(whole.result()) == (503, "shutting_down")
        assert events(streamed.result().text)[-1][1]["error"] == "shutting_down"


def test_serve_indexes_answers_and_on_sigterm_finishes_its_stream(docs, tmp_path):
    def late(request):
        child.send_signal(signal.SIGTERM)
        until(lambda: not accepts(urlsplit(child.url).port))
        return openai_reply(calls.true_answer(request.json["messages"][-1]["content"]))

    with MockServer(late) as provider:
        model = {"model": "openai:any", "model_url": f"{provider.url}/v1", "gate_thin": 10**6, "gate_decline": 0}
        with process("serve", docs, "--no-vectors", **model) as child:
            _, answer = events(ask(child.url, headers=STREAM).text)[-1]
            assert child.wait(60) == 0
            assert "Traceback" not in child.output.read_text()
    assert [(row["id"], row["outcome"]) for row in logged(tmp_path / ".quoth/quoth.db")] == [(answer["id"], "written")]


def test_a_port_in_use_is_explained(start, lexical_index):
    run = command("serve", "--index", lexical_index, "--port", urlsplit(start().url).port)
    assert run.status == 1 and "Change --host or --port" in run.err


def test_a_rebuilt_index_is_picked_up_under_load_and_a_damaged_one_is_not(start, docs, tmp_path, caplog):
    own, index = shutil.copytree(docs, tmp_path / "docs"), tmp_path / "index"
    quoth.build_index(own, out=index, vectors=False)
    server, page = start(index, server={"watch": 0.05, "rate": 0}), own / "account/keys.md"
    with load(server.url) as responses:
        for before, after in [(24, 48), (48, 72)]:
            responses.grows_by(5)
            page.write_text(page.read_text().replace(f"{before} hours", f"{after} hours"))
            quoth.build_index(own, out=index, vectors=False)
            until(lambda after=after: f"{after} hours" in responses[-1].text)
        (index / "manifest.json").write_text("{")
        until(lambda: "Still serving the earlier index" in caplog.text)
        responses.grows_by(5)
    assert {response.json()["outcome"] for response in responses} == {"quoted"}
    assert len(log_of(server)) == len(responses)
    assert len({row["index_version"] for row in log_of(server)}) == 3


def test_a_published_index_is_followed_once_all_of_it_is_there(start, docs, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    own, published, new = shutil.copytree(docs, tmp_path / "docs"), tmp_path / "www", tmp_path / "new"
    quoth.build_index(own, out=published, vectors=False)
    page = own / "account/keys.md"
    page.write_text(page.read_text().replace("24 hours", "48 hours"))
    quoth.build_index(own, out=new, vectors=False)
    with nginx(f"root {published};") as address:
        server = start(address, server={"watch": 0.05, "rate": 0})
        shutil.copy(new / "manifest.json", published)
        until(lambda: "could not be fetched whole" in caplog.text)
        assert "24 hours" in ask(server.url).text
        shutil.copytree(new, published, dirs_exist_ok=True)
        until(lambda: "48 hours" in ask(server.url).text)


def test_a_model_that_hangs_then_fails_then_comes_back(start):
    def good(request):
        return openai_reply(calls.true_answer(request.json["messages"][-1]["content"]))

    with MockServer(sse(HANG), Response("<h1>Bad gateway</h1>", 502), good) as provider:
        model = {"model": "openai:any", "model_url": f"{provider.url}/v1", "model_timeout": 3, "model_retries": 0}
        server = start(**WRITING, **model, pins=[])
        answers = [ask(server.url).json() for _ in range(3)]
    assert [answer["outcome"] for answer in answers] == ["pointed", "pointed", "written"]
    assert [answer["reason"] for answer in answers[:2]] == ["model_timeout", "model_failed"]
    assert {row["id"] for row in log_of(server)} == {answer["id"] for answer in answers}


@pytest.mark.parametrize("limits", [{"rate": 0}, {"rate": 150, "concurrency": 4, "queue": 20}])
def test_200_clients_at_once_each_get_an_answer_or_a_clean_refusal(start, limits):
    server = start(server=limits)

    async def all_at_once():
        async with httpx2.AsyncClient(timeout=60, trust_env=False, limits=httpx2.Limits(max_connections=200)) as client:
            asking = (client.post(f"{server.url}/v1/ask", json={"question": ROTATE}) for _ in range(200))
            return await asyncio.gather(*asking)

    responses = asyncio.run(all_at_once())
    answered = [response.json() for response in responses if response.is_success]
    refused = Counter(refusal(response) for response in responses if not response.is_success)
    assert set(refused) <= {(429, "rate_limited"), (503, "busy")}
    assert refused[429, "rate_limited"] == (50 if limits["rate"] else 0)
    assert all("retry-after" in response.headers for response in responses if not response.is_success)
    assert len(answered) >= 24 and {answer["outcome"] for answer in answered} == {"quoted"}
    assert sorted(row["id"] for row in log_of(server)) == sorted(answer["id"] for answer in answered)


def test_memory_stays_flat(start):
    """Counts live objects, so that a leak of one a turn shows in a short run. SOAK_TURNS=10000 makes it long."""
    server = start(server={"rate": 10**6})
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    questions = [ROTATE, calls.OFF_TOPIC, "restore a backup", "hello"]

    def objects_after(turns):
        for n in range(turns):
            # New questions of old words, since the words' stems are cached up to a bound that is far off.
            question = " ".join([questions[n % 4], *f"{n + turns:b}"]) if n % 2 else questions[n % 4]
            connection.request("POST", "/v1/ask", f'{{"question": "{question}"}}', STREAM if n % 3 == 0 else {})
            assert b'"outcome"' in connection.getresponse().read()
        server.service.log_writer.flush(60)
        sys._clear_type_cache()
        gc.collect()
        return sys.getallocatedblocks()

    warm = objects_after(200)
    assert objects_after(SOAK_TURNS) - warm < 500 + SOAK_TURNS // 20
    assert len(log_of(server)) == SOAK_TURNS + 200
