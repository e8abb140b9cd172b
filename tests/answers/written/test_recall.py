import threading
import time

import pytest
from support.scripted import DOCS_WORDS, Scripted

from quoth.answers.cache.backend import MemoryCache
from quoth.models.chat import ModelError

QUESTION = "How do I rotate an API key?"
TRUE = f"{DOCS_WORDS} [@Rotate]."
HISTORY = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": "Run a command."}]


@pytest.fixture
def model(says):
    return Scripted(then=says(TRUE))


def test_a_rewording_reuses_the_answer_and_another_question_does_not(writing, model):
    assistant = writing(model)
    first, again = assistant.ask(QUESTION), assistant.ask("How can I rotate an API key?")
    assert (again.model_calls, len(again.notices)) == (0, 1)
    assert again.sources == first.sources
    assert (again.outcome, again.html, again.checks) == (first.outcome, first.html, first.checks)
    assert assistant.ask("How do I revoke an API key?").model_calls == 1


def test_the_key_holds_index_settings_prompts_scope_and_identity(writing, model, index, tmp_path):
    cache_backend = MemoryCache()
    (tmp_path / "write.txt").write_text("Be brief.")
    edited = {"prompts_dir": tmp_path}
    writing(model, cache_backend=cache_backend, writing=edited).ask(QUESTION)
    assistant = writing(model, cache_backend=cache_backend, writing=edited)
    assert assistant.ask(QUESTION).model_calls == 0
    assert assistant.ask(QUESTION, scope=["account"]).model_calls == 1
    assert [assistant.ask(QUESTION, credential=who).model_calls for who in ("ann", "bob", "ann")] == [1, 1, 0]
    assert (
        writing(model, cache_backend=cache_backend, writing=edited, model="openai:other").ask(QUESTION).model_calls == 1
    )
    assert (
        writing(Scripted("NOT_COVERED"), cache_backend=cache_backend, writing=edited, index=index)
        .ask(QUESTION)
        .model_calls
        == 1
    )
    (tmp_path / "write.txt").write_text("Be long.")
    assert writing(model, cache_backend=cache_backend, writing=edited).ask(QUESTION).model_calls == 1


def test_a_hit_does_not_extend_the_expiry(writing, model, monkeypatch):
    assistant, start, paid = writing(model, cache={"seconds": 100}), time.time(), []
    for elapsed in (0, 90, 110):
        monkeypatch.setattr(time, "time", lambda now=start + elapsed: now)
        paid.append(assistant.ask(QUESTION).model_calls)
    assert paid == [1, 0, 1]


def test_follow_ups_selections_and_partial_answers_are_not_cached(writing, model, says):
    assistant = writing(model)
    assert [assistant.ask("How long does it work after that?", HISTORY).model_calls for _ in "12"] == [1, 1]
    assert [assistant.ask(QUESTION, selection="API keys").model_calls for _ in "12"] == [1, 1]
    assert [assistant.ask(QUESTION, history).model_calls for history in (HISTORY, [], HISTORY)] == [1, 1, 0]
    assistant = writing(Scripted(then=says(f"{TRUE}\nPARTIAL")))
    for _ in "12":
        answer = assistant.ask(QUESTION)
        assert (answer.partial, answer.model_calls, "PARTIAL" in answer.text) == (True, 1, False)


@pytest.mark.parametrize(
    ("ruling", "reused"), [({"same": True}, True), ({"same": False}, False), (ModelError("x"), False)]
)
def test_a_model_may_widen_reuse_only_where_values_agree(writing, model, ruling, reused):
    assistant = writing(model, cache={"ask_model": True})
    assistant.ask(QUESTION)
    model.queue(ruling)
    assert assistant.ask("How do I cycle and swap out an API key?").model_calls == (1 if reused else 2)
    assert assistant.ask("How do I rotate 2 API keys?").model_calls == 1
    assert model.requests[-1].schema is None


@pytest.mark.parametrize("fault", ["raises", "hangs", "damaged"])
def test_a_bad_shelf_neither_fails_nor_stalls_an_answer(writing, model, fault):
    released, touched = threading.Event(), []

    class Bad:
        def recent(self, *_):
            touched.append(1)
            if fault == "raises":
                raise OSError("disk full")
            released.wait(60 * (fault == "hangs"))
            return [(QUESTION, "{")]

        put = recent

    assistant, started = writing(model, cache_backend=Bad()), time.monotonic()
    assert [assistant.ask(QUESTION).outcome for _ in "12"] == ["written", "written"]
    assert time.monotonic() - started < 30
    assert len(touched) == (1 if fault == "hangs" else 4)
    released.set()


def test_the_memory_shelf_is_bounded_and_gives_the_newest_first():
    cache_backend = MemoryCache(3)
    for question, expires in [("a", 9), ("b", 9), ("c", 1), ("d", 9)]:
        cache_backend.put("key", question, "{}", expires)
    assert cache_backend.recent("key", 1, 9) == [("d", "{}"), ("b", "{}")]
    assert cache_backend.recent("key", 0, 1) == [("d", "{}")]
    assert cache_backend.recent("other", 0, 9) == []


class Watched(MemoryCache):
    stored = ""

    def put(self, key, question, answer, expires):
        self.stored += question + answer
        super().put(key, question, answer, expires)


@pytest.mark.parametrize("private", ["203.0.113.9", "2001:db8::7", "opensesame", "plainly-the-owner"])
def test_a_question_that_the_log_would_mask_is_not_stored(writing, model, private):
    cache_backend = Watched()
    assistant = writing(model, cache_backend=cache_backend, server={"admin_token": "plainly-the-owner"})
    answer = assistant.ask(f"How do I rotate an API key with {private}?", credential="Bearer opensesame")
    assert (answer.outcome, cache_backend.stored) == ("written", "")


def test_an_answer_that_the_log_would_mask_is_not_stored(writing, says):
    cache_backend = Watched()
    model = Scripted(then=says(f"{DOCS_WORDS} [@Rotate]."))
    answer = writing(model, cache_backend=cache_backend).ask(QUESTION, credential="working")
    assert (answer.outcome, "working" in answer.text, cache_backend.stored) == ("written", True, "")


def test_questions_that_are_masked_alike_share_no_answer(writing, model):
    assistant = writing(model, cache={"ask_model": True})
    for origin in ("[address]", "203.0.113.9", "203.0.113.10"):
        answer = assistant.ask(f"How do I rotate an API key from {origin}?")
        assert (answer.outcome, answer.model_calls) == ("written", 1)


def test_a_reply_to_quoths_question_is_not_stored(writing, model):
    cache_backend = Watched()
    assert (
        writing(model, cache_backend=cache_backend).ask(QUESTION, state="q1.expired").outcome,
        cache_backend.stored,
    ) == ("written", "")
