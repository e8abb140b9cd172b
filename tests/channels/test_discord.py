import pytest
from channels.discord_stand_in import PERMISSIONS, ROLE, START_THREADS, TOKEN, Discord
from channels.stand_in import eventually
from server.calls import ROTATE
from support.cli import quoth
from support.needs import ROOT, free_port

from quoth.core.errors import QuothError

pytestmark = pytest.mark.parametrize("chat", [Discord], indirect=True, ids=[""])


def test_a_missing_token_or_library_is_named(chat, monkeypatch):
    run = quoth("discord")
    assert run.status == 2 and "QUOTH_DISCORD_TOKEN is not set" in run.err
    monkeypatch.setattr("quoth.cli.channels.find_spec", lambda _: None)
    assert "pip install 'discord.py>=" in quoth("discord").err


def test_the_command_says_when_discord_is_out_of_reach(chat, lexical_index, monkeypatch):
    monkeypatch.setenv("QUOTH_DISCORD_TOKEN", TOKEN)
    run = quoth("discord", "--index", lexical_index)
    assert run.status == 1 and "Can't reach Discord" in run.err


@pytest.mark.parametrize(
    ("rules", "granted", "message"),
    [
        ({"token": "reset-since"}, {}, "refused QUOTH_DISCORD_TOKEN"),
        ({}, {"may_read_content": False}, "Turn on Message Content Intent"),
        ({}, {"has_gateway": False}, "Can't reach Discord's gateway"),
        ({"unasked": [399999999999999999]}, {}, "in none of the bot's servers"),
        ({"unasked": [Discord.help]}, {"permissions": PERMISSIONS - START_THREADS}, "Create Public Threads in #help"),
    ],
)
async def test_a_refused_token_or_missing_permission_is_named(chat, replica, rules, granted, message):
    vars(chat).update(granted)
    with pytest.raises(QuothError, match=message):
        async with replica(rules=rules):
            pass


async def test_a_refused_reply_is_explained_and_the_bot_goes_on(chat, replica, caplog):
    chat.permissions -= START_THREADS
    async with replica():
        assert await chat.replies_to(ROTATE, mention=True) == []
        assert len(await chat.replies_to(ROTATE, channel=chat.direct(chat.alice))) == 1
    assert "lacks Create Public Threads in the server Larder" in caplog.text
    assert "Discord refused a reply (Missing Permissions)" in caplog.text


async def test_what_was_said_while_it_was_away_is_answered_and_an_ended_session_is_begun_anew(
    chat, replica, monkeypatch
):
    async def at_once(*_, **__):
        """discord.py waits five seconds before it identifies again."""

    monkeypatch.setattr("discord.Client.before_identify_hook", at_once)
    async with replica():
        await chat.drop()
        await chat.say(ROTATE, mention=True)
        await eventually(lambda: chat.posts)
        await chat.end_session()
        await eventually(lambda: chat.connections == 3 and len(chat.sockets) == 1)
        assert len(await chat.replies_to(ROTATE, mention=True)) == 1 and chat.resumes == 1


async def test_its_role_a_forums_post_and_a_thread_that_exists(chat, replica):
    async with replica(rules={"unasked": [int(chat.forum)]}):
        [answer] = await chat.replies_to(f"<@&{ROLE}> {ROTATE}")
        assert chat.threads[answer.thread]["name"] == ROTATE
        [answer] = await chat.replies_to(ROTATE, channel=chat.forum)
        assert (answer.channel, answer.thread) == (chat.forum, chat.last.thread)
        await chat._add_thread("499999999999999999", chat.general, "Someone was quicker")
        assert len(await chat.replies_to(ROTATE, mention=True, id="499999999999999999")) == 1
        assert await chat.replies_to(ROTATE, mention=True, webhook_id="499999999999999998") == []
        assert await chat.replies_to(ROTATE, mention=True, type=18) == []


async def test_two_replicas_post_once_even_while_the_database_is_out(chat, replica):
    out = {"database": f"postgresql://quoth@127.0.0.1:{free_port()}/none", "log": {"enabled": False}}
    async with replica(**out), replica(**out):
        assert len(await chat.replies_to(ROTATE, mention=True)) == 1 and chat.repeats == 1


def test_the_manual_invites_the_bot_with_the_permissions_that_it_needs(chat):
    assert f"permissions={PERMISSIONS}" in (ROOT / "docs/chat.md").read_text(encoding="utf-8")
