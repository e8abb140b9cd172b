import asyncio
import signal
import sys

import pytest
import yaml
from channels.slack_stand_in import APP_TOKEN, BOT_TOKEN, Slack
from channels.stand_in import eventually
from server.calls import ROTATE, logged
from support.cli import quoth
from support.needs import ROOT

from quoth.channels.slack import SCOPES
from quoth.channels.slack_blocks import as_typed
from quoth.core.errors import QuothError

on_slack = pytest.mark.parametrize("chat", [Slack], indirect=True, ids=[""])


@on_slack
async def test_the_command_answers_until_it_is_told_to_stop(chat, lexical_index, monkeypatch):
    monkeypatch.setenv("QUOTH_SLACK_BOT_TOKEN", f"{BOT_TOKEN}\n")
    monkeypatch.setenv("QUOTH_SLACK_APP_TOKEN", APP_TOKEN)
    command = [sys.executable, "-m", "quoth", "slack", "--index", str(lexical_index)]
    process = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
    try:
        assert await asyncio.wait_for(process.stderr.readline(), 120) == b"Answering in Slack as quoth.\n"
        await eventually(lambda: chat.sockets)
        await chat.say(ROTATE, mention=True)
        await eventually(lambda: chat.posts)
        process.send_signal(signal.SIGTERM)
        assert await asyncio.wait_for(process.communicate(), 60) == (None, b"") and process.returncode == 0
    finally:
        if process.returncode is None:
            process.kill()
    assert [row["question"] for row in logged(".quoth/quoth.db")] == [ROTATE]


@on_slack
@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ({}, "QUOTH_SLACK_BOT_TOKEN is not set"),
        ({"BOT": BOT_TOKEN}, "QUOTH_SLACK_APP_TOKEN is not set"),
        ({"BOT": APP_TOKEN, "APP": BOT_TOKEN}, "QUOTH_SLACK_BOT_TOKEN is the wrong kind of token"),
    ],
)
def test_a_missing_token_is_named_before_anything_is_opened(chat, monkeypatch, tokens, message):
    for kind, token in tokens.items():
        monkeypatch.setenv(f"QUOTH_SLACK_{kind}_TOKEN", token)
    run = quoth("slack")
    assert run.status == 2 and message in run.err and "for-tests" not in run.err


@on_slack
@pytest.mark.parametrize(
    ("rules", "granted", "message"),
    [
        ({"bot_token": "xoxb-revoked"}, {}, r"refused QUOTH_SLACK_BOT_TOKEN \(invalid_auth\)"),
        ({"app_token": "xapp-revoked"}, {}, r"refused QUOTH_SLACK_APP_TOKEN \(invalid_auth\)"),
        (
            {},
            {"scopes": "app_mentions:read, channels:history, groups:history"},
            "lacks the scope chat:write, im:history",
        ),
        ({}, {"app_scopes": ""}, "QUOTH_SLACK_APP_TOKEN lacks the scope connections:write"),
    ],
)
async def test_a_refused_token_or_missing_scope_is_named(chat, replica, rules, granted, message):
    vars(chat).update(granted)
    with pytest.raises(QuothError, match=message):
        async with replica(rules=rules):
            pass


@on_slack
async def test_a_failed_reconnection_asks_for_a_new_address(chat, replica, monkeypatch):
    monkeypatch.setattr("quoth.channels.slack.PING_SECONDS", 0.5)
    async with replica():
        chat.refuses_sockets = 1
        await chat.ask_to_reconnect()
        await eventually(lambda: chat.connections == 2)
        assert len(await chat.replies_to(ROTATE, mention=True)) == 1


@on_slack
async def test_edits_and_slackbot_are_passed_over_and_a_throttled_reply_is_sent_again(chat, replica):
    async with replica():
        assert await chat.replies_to(ROTATE, mention=True, subtype="message_changed") == []
        assert await chat.replies_to(ROTATE, mention=True, user="USLACKBOT") == []
        chat.throttles = 1
        assert len(await chat.replies_to(ROTATE, mention=True, subtype="file_share")) == 1


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@U1> is a &lt;b&gt; &amp;amp; c?", "is a <b> &amp; c?"),
        ("<!here> see <#C1|help> <https://a.test/?b=1&amp;c=2>", "see #help https://a.test/?b=1&c=2"),
        ("postgres://me:<mailto:Zq81xkfw@db.test|Zq81xkfw@db.test>/x", "postgres://me:Zq81xkfw@db.test/x"),
        ("<http://app.py|app.py> or <https://a.test|this>", "app.py or this https://a.test"),
    ],
)
def test_slacks_markup_is_read_as_it_was_typed(sent, typed):
    assert as_typed(sent) == typed


def test_the_manuals_manifest_has_the_scopes_that_are_checked():
    manifest = yaml.safe_load((ROOT / "docs/chat.md").read_text(encoding="utf-8").split("```yaml")[1].split("```")[0])
    assert manifest["oauth_config"]["scopes"]["bot"] == list(SCOPES) and manifest["settings"]["socket_mode_enabled"]
