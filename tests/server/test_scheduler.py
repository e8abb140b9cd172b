"""Neither slow turns nor one client can take every place."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server.calls import QUOTING, STREAM, WRITING, HeldReply, ask, http, refusal
from support.mock_http import MockServer, json_response
from support.scripted import Scripted
from support.waiting import until

from quoth.server import scheduler

FOR_THE_MODEL = "How long does the old API key work after I rotate it?"
ONE, OTHER = ({"X-Forwarded-For": address} for address in ("192.0.2.1", "192.0.2.2"))


def open_turns(server):
    return server.service.metrics.registry.get_sample_value("quoth_open_turns")


@pytest.fixture
def threads():
    with ThreadPoolExecutor(20) as pool:
        yield pool


@pytest.fixture
def hung(start, threads):
    """Starts a server whose model answers once `server.reply` is released. The pinned question is still quoted."""
    reply = HeldReply()

    def started(**settings):
        model = Scripted(then=reply)
        server = start(**QUOTING | WRITING, chat=model.chat(), server={"proxies": ["127.0.0.1"], **settings})
        server.model, server.reply = model, reply
        return server

    yield started
    reply.released.set()


def test_while_one_client_waits_on_the_model_all_get_quotes_and_others_reach_it(hung, threads):
    server = hung()
    waiting = [threads.submit(ask, server.url, FOR_THE_MODEL, ONE) for _ in range(18)]
    until(lambda: open_turns(server) == 18 and len(server.model.requests) >= 8)
    for client in (ONE, OTHER):
        assert ask(server.url, headers=client).json()["outcome"] == "quoted"
        assert ask(server.url, "hello", client).json()["outcome"] == "greeted"
    assert len(server.model.requests) == 8
    waiting.append(threads.submit(ask, server.url, f"{FOR_THE_MODEL} Tell me.", OTHER))
    until(lambda: any("Tell me" in prompt for prompt in server.model.prompts))
    server.reply.released.set()
    assert {future.result().json()["outcome"] for future in waiting} == {"written"}


@pytest.mark.parametrize(("queue", "seconds"), [(0, 30), (5, 0.1)])
def test_a_turn_that_gets_no_place_at_the_model_gets_the_closest_sections(hung, threads, monkeypatch, queue, seconds):
    monkeypatch.setattr(scheduler, "QUEUE_SECONDS", seconds)
    server = hung(concurrency=1, queue=queue)
    threads.submit(ask, server.url, FOR_THE_MODEL)
    until(lambda: server.model.requests)
    answer = ask(server.url, FOR_THE_MODEL).json()
    assert (answer["outcome"], answer["reason"], answer["model_calls"]) == ("pointed", "model_busy", 0)
    assert answer["sources"]


def test_turns_that_wait_on_an_api_hold_no_place_of_a_quote(start, threads, tmp_path):
    paths = {"/orders": {"get": {"summary": "List orders", "responses": {"200": {"description": "OK"}}}}}
    (tmp_path / "shop.json").write_text(json.dumps({"openapi": "3.0.3", "info": {"title": "Shop"}, "paths": paths}))
    released = threading.Event()
    with MockServer(then=lambda _: released.wait(60) and json_response([{"id": 1}])) as api:
        apis = [{"path": tmp_path / "shop.json", "base_url": api.url}]
        server = start(apis=apis, server={"concurrency": 1, "queue": 0})
        waiting = threads.submit(ask, server.url, "List my orders")
        until(lambda: api.requests or waiting.done())
        quote, second = ask(server.url), ask(server.url, "List my orders")
        released.set()
        assert (quote.json().get("outcome"), refusal(second)) == ("quoted", (503, "busy"))
        assert waiting.result().json()["outcome"] == "fetched"


@pytest.fixture
def stalled(start, threads):
    """Starts a server whose searches last until `server.released` is set."""
    released = threading.Event()

    def started(**settings):
        server = start(server={"proxies": ["127.0.0.1"], **settings})
        lookup, judge = server.service.assistant.lookup, server.service.assistant.lookup.judge
        lookup.judge = lambda turn: released.wait(60) and judge(turn)
        server.released = released
        return server

    yield started
    released.set()


def test_a_full_queue_refuses_the_client_who_filled_it_and_takes_another(stalled, threads):
    server = stalled(concurrency=1, queue=2)
    waiting = [threads.submit(ask, server.url, headers=ONE) for _ in range(3)]
    until(lambda: open_turns(server) == 3)
    for response in (ask(server.url, headers=ONE), ask(server.url, headers=ONE | STREAM)):
        assert (refusal(response), response.headers["retry-after"]) == ((503, "busy"), "5")
    assert http.get(f"{server.url}/healthz").is_success
    other = threads.submit(ask, server.url, headers=OTHER)
    until(lambda: any(future.done() for future in waiting))
    server.released.set()
    assert other.result().json()["outcome"] == "quoted"
    assert sorted(future.result().status_code for future in waiting) == [200, 200, 503]


def test_a_turn_does_not_queue_for_ever(stalled, threads, monkeypatch):
    monkeypatch.setattr(scheduler, "QUEUE_SECONDS", 0.1)
    server = stalled(concurrency=1)
    threads.submit(ask, server.url)
    until(lambda: open_turns(server) == 1)
    assert refusal(ask(server.url)) == (503, "busy")


@given(st.integers(1, 8), st.integers(0, 4), st.lists(st.sampled_from("aaabc") | st.integers(0, 20), max_size=60))
def test_a_lane_keeps_its_limits_and_loses_no_place(size, queue, steps):
    """A letter is a client who joins, and a number is a ticket that leaves."""
    lane, tickets = scheduler.Lane(size, queue), []
    for step in steps:
        if isinstance(step, str):
            tickets.append(lane.join(step))
        elif tickets:
            lane.leave(tickets.pop(step % len(tickets)))
        tickets = [ticket for ticket in tickets if ticket.granted or not ticket.decided.is_set()]
        running = [ticket.client for ticket in tickets if ticket.granted]
        assert len(running) <= size and len(tickets) <= size + queue
        assert all(running.count(client) <= (size + 1) // 2 for client in running)
        assert len(running) == size or {ticket.client for ticket in tickets} == set(running)
