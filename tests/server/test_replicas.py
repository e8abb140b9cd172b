"""Replicas on real PostgreSQL."""

from urllib.parse import urlsplit

import pytest
from server.calls import ADMIN, OWNER, WRITING, ask, http, load, log_of, logged, refusal, true_answer
from support.mock_http import MockServer, openai_reply
from support.nginx import nginx
from support.serving import process
from support.waiting import until

from quoth.store import database

BALANCED = """location / {
    proxy_pass http://quoth;
    proxy_set_header Host $host;
    proxy_next_upstream error timeout non_idempotent;
}"""


def upstream(*replicas):
    return "upstream quoth { " + " ".join(f"server {urlsplit(replica.url).netloc};" for replica in replicas) + " }"


@pytest.fixture
def pair(postgres, start, monkeypatch):
    # On a busy machine the usual deadline could pass, and a replica would then go on alone.
    monkeypatch.setattr(database, "BRIEF_SECONDS", 4)
    location = postgres.new_database()
    return lambda **settings: [start(database=location, **settings) for _ in range(2)]


@pytest.fixture
def model():
    with MockServer(then=lambda sent: openai_reply(true_answer(sent.json["messages"][-1]["content"]))) as provider:
        yield provider, WRITING | {"pins": [], "model": "openai:any", "model_url": f"{provider.url}/v1"}


def test_behind_nginx_they_share_the_rate_the_log_and_feedback(pair):
    replicas = pair(server={"rate": 4, "admin_token": ADMIN})
    with nginx(BALANCED, http=upstream(*replicas)) as url:
        responses = [ask(url) for _ in range(5)]
        assert [response.status_code for response in responses] == [200] * 4 + [429]
        # This reaches the second replica, and the turn was the first one's.
        http.post(f"{url}/v1/feedback", json={"id": responses[0].json()["id"], "helpful": False})
    for replica in replicas:
        assert replica.service.metrics.registry.get_sample_value("quoth_turns_total", {"outcome": "quoted"}) == 2
        log_of(replica)
    for replica in replicas:
        total = http.get(f"{replica.url}/admin/api/overview", headers=OWNER).json()["total"]
        assert (total["turns"], total["unhelpful"]) == (4, 1)


def test_they_share_the_cache_and_the_days_tokens(pair, model):
    provider, settings = model
    first, second = pair(**settings, model_daily_tokens=25)
    assert ask(first.url).json()["tokens"] == 25
    again = ask(second.url).json()
    assert (again["outcome"], again["model_calls"]) == ("written", 0)
    assert ask(second.url, "How do I revoke an API key?").json()["reason"] == "daily_cap"
    assert len(provider.requests) == 1


def carries_over(asker, other):
    asked = ask(asker.url, "/guide troubleshooting").json()
    assert asked["outcome"] == "asked"
    own, theirs = (ask(each.url, "skip", state=asked["state"]).json() for each in (asker, other))
    return own | {"id": "", "ms": 0} == theirs | {"id": "", "ms": 0}


def test_one_continues_the_others_conversation_even_if_it_started_without_the_database(postgres, start):
    location, guided = postgres.new_database(), {"guides": ["troubleshooting"]}
    first = start(database=location, **guided)
    assert not carries_over(first, start(**guided))
    with postgres.down():
        second = start(database=location, **guided)
        assert ask(second.url).is_success
    until(lambda: not second.service.lacks_secret)
    assert carries_over(first, second)


@pytest.mark.parametrize("fault", ["down", "hanging"])
def test_answers_go_on_while_the_database_is_out_and_are_logged_when_it_is_back(postgres, start, model, fault):
    server = start(**model[1], database=postgres.new_database(), server={"admin_token": ADMIN, "rate": 1000})
    answers = [ask(server.url).json()]
    with getattr(postgres, fault)():
        answers += [ask(server.url).json() for _ in range(4)]
        assert http.post(f"{server.url}/v1/feedback", json={"id": answers[1]["id"], "helpful": True}).is_success
        assert server.service.log_writer.backlog >= 5
        if fault == "down":
            assert refusal(http.get(f"{server.url}/admin/api/turns", headers=OWNER)) == (503, "database")
    assert {answer["outcome"] for answer in answers} == {"written"}
    assert {row["id"]: row["helpful"] for row in log_of(server)} == {a["id"]: a is answers[1] or None for a in answers}
    until(lambda: ask(server.url).json()["model_calls"] == 0)


def test_when_one_is_killed_no_request_fails_and_no_answered_turn_is_lost(postgres, start, lexical_index):
    location = postgres.new_database()
    survivor = start(database=location, server={"rate": 0})
    with process("serve", "--index", lexical_index, database=location, server_rate=0) as doomed:
        assert ask(doomed.url).is_success
        with nginx(BALANCED, http=upstream(survivor, doomed)) as url, load(url) as responses:
            responses.grows_by(30)
            doomed.kill()
            responses.grows_by(30)
    assert {response.status_code for response in responses} == {200}
    assert survivor.service.log_writer.flush(60)
    assert {response.json()["id"] for response in responses} <= {row["id"] for row in logged(location)}
