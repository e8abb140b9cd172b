from typing import get_args

from support.llama import llama_server

import quoth
from quoth.conversation.replies.verdict import ReplyStatus


def test_a_real_and_poor_model_gives_a_valid_verdict_or_the_local_one_stands(monkeypatch, caplog):
    with llama_server(context=2048) as url:
        for name, value in {"": "openai:smollm", "_URL": url, "_TIMEOUT": "600", "_REPLY_TOKENS": "100"}.items():
            monkeypatch.setenv(f"QUOTH_MODEL{name}", value)
        verdict = quoth.classify_reply("What is going wrong?", "I can't log in.", use_model=True)
    if verdict.judged_by == "model":
        assert verdict.status in get_args(ReplyStatus)
    else:
        assert verdict.status == "answered"
        assert "no valid ReplyJudgement" in caplog.text
