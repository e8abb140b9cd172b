"""The real SDKs against the stand-ins: what both platforms must do alike."""

import asyncio
import shutil
from pathlib import Path

import pytest
from channels.stand_in import eventually
from server.calls import OFF_TOPIC, ROTATE, WRITING, HeldReply, logged
from support import cli
from support.descriptions import get, openapi, saved
from support.mock_http import MockServer, json_response
from support.needs import free_port
from support.scripted import Scripted

import quoth

QUOTE = "larder keys rotate"
DATABASE = ".quoth/quoth.db"
PASTED = "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a"
GUIDE = {"guides": ["survey.toml"]}
SURVEY = """
title = "Survey"
topic = "a kitchen"
[[steps]]
id = "oven"
label = "Has an oven"
question = "Is there an oven?"
type = "yes_no"
[[steps]]
id = "sink"
label = "Has a sink"
question = "Is there a sink?"
type = "yes_no"
[[steps]]
id = "name"
label = "Name"
question = "What is it called?"
[[endings]]
id = "done"
"""
PINGS = (
    "@everyone @here @channel <!here> <!channel|channel> <!everyone> <!subteam^S012> <@U0ALICE000> <@&1003> <@!2002>"
)


@pytest.fixture(autouse=True)
def _survey(_own_folder):
    Path("survey.toml").write_text(SURVEY)


def stored():
    return b"".join(path.read_bytes() for path in Path(".quoth").glob("quoth.db*"))


async def test_a_mention_and_a_direct_message_are_answered_in_their_threads(chat, replica):
    async with replica():
        assert await chat.replies_to(ROTATE) == []
        [answer] = await chat.replies_to(ROTATE, mention=True)
        assert QUOTE in answer.text and (answer.channel, answer.thread) == (chat.general, chat.last.thread)
        [direct] = await chat.replies_to(ROTATE, channel=chat.direct(chat.alice))
        assert QUOTE in direct.text and (direct.channel, direct.thread) == (chat.last.channel, chat.last.thread)
        [greeting] = await chat.replies_to("", mention=True)
        assert "Ask me anything" in greeting.text
        assert QUOTE in (await chat.replies_to(ROTATE, thread=greeting))[0].text

        assert await chat.replies_to_press(answer, "👎") == []
        assert chat.whispers == [(chat.alice, "Thanks for telling me.")]
    rows = logged(DATABASE)
    assert [(row["channel"], row["question"]) for row in rows] == [(chat.platform, ROTATE)] * 3
    assert [row["helpful"] for row in rows if row["helpful"] is not None] == [False]
    assert chat.alice.encode() not in stored() and chat.general.encode() not in stored()


async def test_a_thread_is_the_conversation_until_people_talk_among_themselves(chat, replica):
    async with replica():
        [first] = await chat.replies_to(ROTATE, mention=True)
        [second] = await chat.replies_to("How long does the old one keep working?", thread=first)
        assert second.thread == first.thread and "24 hours" in second.text
        assert await chat.replies_to("I can help with that", thread=first, user=chat.bob) == []
        assert await chat.replies_to("Can you? Great", thread=first) == []
        assert len(await chat.replies_to(ROTATE, thread=first, mention=True)) == 1
        assert await chat.replies_to(f"{chat.mention(chat.bob)} is that right?", thread=first) == []
    assert sorted(row["context"] for row in logged(DATABASE)) == [[], ["history"], ["history"]]


async def test_no_bot_is_answered(chat, replica):
    async with replica(rules={"unasked": [chat.help]}):
        for where in ({"mention": True}, {"channel": chat.help}, {"channel": chat.direct(chat.bob)}):
            assert await chat.replies_to(ROTATE, user=chat.bob, bot=True, **where) == []
    assert logged(DATABASE) == []


async def test_unasked_it_quotes_or_is_silent_and_the_silence_is_a_gap(chat, replica, lexical_index):
    model = Scripted()
    async with replica(rules={"unasked": [chat.help]}, model=model):
        [quote] = await chat.replies_to(ROTATE, channel=chat.help)
        assert QUOTE in quote.text and "Mention me" in quote.text and quote.thread == chat.last.thread
        for remark in (OFF_TOPIC, "I rotated an API key today.", f"{chat.mention(chat.bob)} {ROTATE}", "thanks!"):
            assert await chat.replies_to(remark, channel=chat.help) == []
        assert await chat.replies_to("And a webhook secret?", thread=quote) == []
        assert await chat.replies_to(ROTATE, channel=chat.general) == []
    report = cli.quoth("gaps", "--index", lexical_index)
    assert "football" in report.out and ROTATE not in report.out
    assert len(logged(DATABASE)) == 2 and model.prompts == []


async def test_a_question_back_is_its_readers_alone(chat, replica):
    async with replica(**GUIDE):
        [oven] = await chat.replies_to("/guide survey", mention=True)
        assert await chat.replies_to_press(oven, "Yes", chat.bob) == []
        assert await chat.replies_to("yes", thread=oven, user=chat.bob) == []
        [aside] = await chat.replies_to("yes", thread=oven, user=chat.bob, mention=True)
        assert "sink" not in aside.text
        await chat.replies_to(f"{chat.mention(chat.alice)} hurry up", thread=oven, user=chat.bob)

        [sink] = await chat.replies_to("no", thread=oven)
        assert "Is there a sink?" in sink.text
        assert await chat.replies_to_press(oven, "Yes") == []
        [name] = await chat.replies_to_press(sink, "Yes")
        assert "You chose: Yes" in name.text and "What is it called?" in name.text
    [(bob, refusal), (alice, outdated)] = chat.whispers
    assert (bob, alice) == (chat.bob, chat.alice) and "person who asked" in refusal and "no longer open" in outdated


async def test_a_conversation_and_its_buttons_outlive_a_restart_even_with_no_log(chat, replica):
    async with replica(log={"enabled": False}, **GUIDE):
        [oven] = await chat.replies_to("/guide survey", channel=chat.direct(chat.alice))
        [quote] = await chat.replies_to(ROTATE, mention=True)
        assert "👍" not in quote.buttons
    async with replica(log={"enabled": False}, **GUIDE):
        [sink] = await chat.replies_to_press(oven, "No")
        assert "Is there a sink?" in sink.text
        assert len(await chat.replies_to("How long does the old one keep working?", thread=quote)) == 1


async def test_two_replicas_answer_each_event_once_and_share_conversations(chat, replica, postgres):
    shared = {"database": postgres.new_database(), **GUIDE}
    async with replica(**shared), replica(**shared):
        [quote] = await chat.replies_to(ROTATE, mention=True)
        for _ in range(3):
            await chat.deliver(chat.last)
        await chat.settled()
        assert chat.posts == [quote]

        [oven] = await chat.replies_to("/guide survey", mention=True)
        await asyncio.gather(chat.press(oven, "Yes", chat.alice), chat.press(oven, "No", chat.alice))
        await eventually(lambda: chat.whispers and len(chat.posts) > 2)
        await chat.settled()
        assert len(chat.posts) == 3 and len(chat.whispers) == 1
        [name] = await chat.replies_to("yes", thread=oven)
        assert "What is it called?" in name.text
        redelivered = chat.last
    async with replica(**shared):
        await chat.deliver(redelivered)
        await chat.settled()
    assert len(chat.posts) == len(logged(shared["database"])) == 4


async def test_it_answers_while_the_database_is_out(chat, replica, caplog):
    async with replica(database=f"postgresql://quoth@127.0.0.1:{free_port()}/none", log={"enabled": False}):
        caplog.clear()
        [quote] = await chat.replies_to(ROTATE, mention=True)
        await chat.deliver(chat.last)
        await chat.settled()
        assert QUOTE in quote.text and chat.posts == [quote] and "Answers go on without it" in caplog.text


async def test_it_reconnects(chat, replica, monkeypatch):
    monkeypatch.setattr("quoth.channels.slack.PING_SECONDS", 0.5)
    async with replica():
        for upset in (chat.ask_to_reconnect, chat.drop):
            before = chat.connections
            await upset()
            await eventually(lambda before=before: chat.connections > before and len(chat.sockets) == 1)
            assert QUOTE in (await chat.replies_to(ROTATE, mention=True))[0].text


async def test_a_credential_gets_a_warning_and_is_not_stored(chat, replica):
    async with replica(rules={"unasked": [chat.help]}, **GUIDE):
        [oven] = await chat.replies_to("/guide survey", mention=True)
        for where in ({"mention": True}, {"channel": chat.help}, {"thread": oven}, {"thread": oven, "user": chat.bob}):
            [warning] = await chat.replies_to(f"It says {PASTED} is wrong", **where)
            assert "delete it" in warning.text
        assert "delete it" in (await chat.replies_to("word " * 900 + PASTED, mention=True))[0].text
        assert await chat.replies_to(PASTED) == []
        assert "sink" in (await chat.replies_to_press(oven, "Yes"))[0].text
    assert PASTED[4:12] not in f"{stored()} {chat.posts} {getattr(chat, 'threads', '')}"
    assert sum(row["outcome"] == "blocked" for row in logged(DATABASE)) == 5


async def test_no_text_of_the_docs_or_a_reader_pings(chat, replica, docs):
    shutil.copytree(docs, "docs")
    page = f"# Alerts @everyone\n\n## Notify <!here>\n\nWrite {PINGS}, or `{PINGS}`.\n\n```\n{PINGS}\n```\n"
    Path("docs/alerts.md").write_text(page.replace("Write @", "Write \\@").replace(" <", " \\<", 7))
    quoth.build_index("docs", out="index", vectors=False)
    pins = [{"question": "How do I notify @everyone?", "section": "alerts.md"}]
    name = "It is called the @everyone @here <!here> kitchen"
    async with replica(index="index", pins=pins, **GUIDE):
        [quote] = await chat.replies_to("How do I notify @everyone?", mention=True)
        assert PINGS in quote.text
        [oven] = await chat.replies_to("/guide survey", mention=True)
        await chat.replies_to("yes", thread=oven)
        await chat.replies_to("yes", thread=oven)
        summary = await chat.replies_to(name.replace("<", "&lt;") if chat.platform == "slack" else name, thread=oven)
        assert "@everyone @here" in summary[0].text
    assert chat.pings == []


async def test_a_reader_over_the_rate_is_told_once(chat, replica, monkeypatch):
    monkeypatch.setattr("quoth.channels.responder.WINDOW", 10**15)
    async with replica(server={"rate": 1}):
        replies = [await chat.replies_to(ROTATE, mention=True) for _ in range(3)]
        assert [len(each) for each in replies] == [1, 1, 0] and "Try again in" in replies[1][0].text
        assert QUOTE in (await chat.replies_to(ROTATE, mention=True, user=chat.bob))[0].text


async def test_a_written_answer_lists_its_sources_and_is_finished_at_shutdown(chat, replica):
    model = Scripted(held := HeldReply())
    async with replica(model=model, pins=[], **WRITING):
        await chat.say(ROTATE, mention=True)
        await eventually(lambda: model.prompts)
        asyncio.get_running_loop().call_later(0.2, held.released.set)
    [answer] = chat.posts
    assert QUOTE in answer.text and "[1] API keys › Rotate an API key" in answer.text


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("LARDER_KEY", "the-owners")
    described = saved(openapi({"/kitchens": get("List my kitchens")}))
    with MockServer(then=json_response([{"id": 1, "name": "chez-marker @everyone <!here>"}])) as server:
        server.apis = [{"path": described, "base_url": server.url, "credential_env": "LARDER_KEY", "allow": ["*"]}]
        yield server


async def test_live_data_is_off_unless_the_owner_names_who_may_ask(chat, replica, api):
    async with replica(apis=api.apis, server={"public": True}, rules={"live_channels": [chat.general]}):
        for where in ({"mention": True}, {"channel": chat.direct(chat.alice)}):
            [answer] = await chat.replies_to("List my kitchens", **where)
            assert "marker" not in answer.text
    assert api.requests == []


async def test_live_data_goes_only_to_named_readers_in_named_places(chat, replica, api):
    rules = {"live_users": [chat.alice], "live_channels": [chat.help], "unasked": [chat.help]}
    async with replica(apis=api.apis, rules=rules):
        [public] = await chat.replies_to("List my kitchens", mention=True)
        assert "ask me in a direct message" in public.text
        await chat.replies_to("List my kitchens", channel=chat.direct(chat.bob), user=chat.bob)
        assert await chat.replies_to("Can I list my kitchens?", channel=chat.help) == []
        assert api.requests == []
        for where in ({"channel": chat.direct(chat.alice)}, {"channel": chat.help, "mention": True}):
            [answer] = await chat.replies_to("List my kitchens", **where)
            assert "chez-marker" in answer.text
        [other] = await chat.replies_to("List my kitchens", thread=answer, user=chat.bob, mention=True)
        assert "marker" not in other.text
    assert [request.headers["authorization"] for request in api.requests] == ["Bearer the-owners"] * 2
    assert b"marker" not in stored() and not any(row["context"] for row in logged(DATABASE))
