import re

from support.llama import llama_server

from quoth.assistant import Assistant
from quoth.checks.literals import unfounded
from quoth.config import Settings

QUESTION = "How long does the old key keep working after I rotate it?"


def test_the_guarantees_hold_with_a_real_and_poor_model(lexical_index):
    with llama_server(context=2048) as url:
        settings = Settings(
            index=str(lexical_index),
            model="openai:smollm",
            model_url=url,
            model_timeout=600,
            model_reply_tokens=80,
            gate={"quote": 1, "decline": 0, "thin": 10**6},
            writing={"passage_tokens": 200},
        )
        answer = Assistant.from_settings(settings).ask(QUESTION, scope=["account/keys.md"])
    assert answer.model_calls >= 1
    assert answer.tokens > 200
    assert answer.outcome in ("written", "declined") or answer.reason in ("unsupported", "incomplete", "model_failed")
    assert {source.page for source in answer.sources} <= {"account/keys.md"}
    assert all(href.startswith(("account/", "guides/backups.md")) for href in re.findall('href="(.*?)"', answer.html))
    if answer.outcome == "written":
        assert "[1]" in answer.text
        assert not unfounded(answer.text, [QUESTION, *(f"{s.heading} {s.quote}" for s in answer.sources)])
    elif answer.outcome == "pointed":
        assert answer.text.startswith("I'm not sure")
