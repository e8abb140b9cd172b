"""Markdown to each platform's messages."""

import re

import pytest
from channels import discord_stand_in, slack_stand_in
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth.channels import discord_markdown, slack_blocks
from quoth.channels.cutting import cut
from quoth.channels.discord import _view
from quoth.channels.layout import MOST_MESSAGES, lay_out
from quoth.channels.messages import Outgoing
from quoth.channels.paragraphs import paragraphs_of
from quoth.channels.questions import is_question
from quoth.core.answer import Outcome
from quoth.core.strings import Strings
from quoth.server.service import LoggedAnswer

PINGS = ["@everyone", "@here", "<!here>", "<!subteam^S1>", "<@U1>", "<@&2>", "&lt;!channel&gt;", "[x](!here)", "<#C1>"]
MARKUP = ["**b**", "*i*", "`c`", "```", "_", "\\", "[a](https://a.test/(b))", "https://a.test/_x"]
PIECES = [*PINGS, *MARKUP, "word" * 8, "Some more words. ", " ", "\n", "😀" * 9, "漢"]
texts = st.builds(
    lambda parts, times: "".join(parts) * times,
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from([1, 3, 15, 60]),
)
FORMS = ["{}", "# {}", "- {}\n  - {}", "7. {}", "> {}", "~~~py\n{}\n~~~", "> ~~~\n> {}\n> ~~~", "|a|b|\n|-|-|\n|{}|{}|"]
documents = st.lists(st.builds(lambda form, text: form.replace("{}", text), st.sampled_from(FORMS), texts), max_size=6)
platforms = pytest.mark.parametrize("fits", [slack_blocks.fits, discord_markdown.fits], ids=["slack", "discord"])


def letters(paragraphs):
    return "".join("".join(paragraph.text.split()) for paragraph in paragraphs)


def on_discord(markdown):
    return discord_markdown.content(paragraphs_of(markdown))


@platforms
@settings(max_examples=30)
@given(documents)
def test_cutting_loses_nothing_and_splits_only_a_block_that_no_message_could_hold(fits, blocks):
    paragraphs = paragraphs_of("\n\n".join(blocks))
    messages = list(cut(paragraphs, fits))
    pieces = [piece for message in messages for piece in message]
    assert letters(pieces) == letters(paragraphs)
    remaining = iter(pieces)
    assert all(paragraph in remaining for paragraph in paragraphs if fits([paragraph]))
    for message in messages:
        if fits is slack_blocks.fits:
            sent = slack_blocks.arguments(Outgoing(message))
            assert slack_stand_in.faults_in(sent) == slack_stand_in.pings_in(sent) == []
        else:
            text = discord_markdown.content(message)
            assert discord_stand_in.faults_in({"content": text}) == []
            assert len(re.findall("```", text)) >= 2 * sum(piece.language is not None for piece in message)


def test_long_code_is_cut_between_lines_and_each_part_is_fenced():
    lines = [f"    print({number})" for number in range(300)]
    parts = [
        discord_markdown.content(each)
        for each in cut(paragraphs_of("\n".join(["```py", *lines, "```"])), discord_markdown.fits)
    ]
    assert len(parts) == 3 and all(part.startswith("```py\n") and part.endswith("\n```") for part in parts)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == lines


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("**a `b` c** *d* ~~e~~", "**a `b` c** *d* ~~e~~"),
        ("a_b 2\\*3 \\|\\| <@1> @everyone", "a\\_b 2\\*3 \\|\\| \\<\\@1\\> \\@everyone"),
        ("\\# a\n\n\\-# b", "\\# a\n\n\\-# b"),
        (
            "[a](https://a.test/b_(c)) [d](../d.md) <https://a.test/e_f>",
            "[a](<https://a.test/b_%28c%29>) d <https://a.test/e_f>",
        ),
        ("see https://a.test/e_f", "see https://a.test/e_f"),
        ("`` a`b `` ![a *cat*](https://a.test/c.png)", "`` a`b `` a *cat*"),
        ("> a\n>\n> ```sh\n> b\n> ```\n\nc", "> a\n> \n> ```sh\n> b\n> ```\n\nc"),
        ("~~~\n```\n~~~", "```\n`\u200b``\n```"),
        ("3. a\n   - b\n4. c", "3. a\n    • b\n4. c"),
        ("|Plan|Seats|\n|-|-|\n|Free|1|\n|Team||", "• **Plan**: Free · **Seats**: 1\n• **Plan**: Team"),
    ],
)
def test_markdown_as_discord_gets_it(markdown, shown):
    assert on_discord(markdown) == shown


def test_slack_gets_text_that_it_does_not_parse():
    sent = slack_blocks.arguments(
        Outgoing(paragraphs_of("> **a** [<!here>](https://a.test)\n>\n> ```\n> b & c\n> ```"))
    )
    words = [{"type": "text", "text": "a", "style": {"bold": True}}, {"type": "text", "text": " "}]
    assert sent["blocks"][0]["elements"] == [
        {"type": "rich_text_quote", "elements": [*words, {"type": "link", "url": "https://a.test", "text": "<!here>"}]},
        {"type": "rich_text_preformatted", "border": 1, "elements": [{"type": "text", "text": "b & c"}]},
    ]
    assert sent["text"] == "a &lt;!here&gt; b &amp; c"


@platforms
def test_an_endless_answer_says_that_it_is_cut_and_keeps_its_notices_and_buttons(fits):
    text = "\n\n".join(["word " * 100] * 200)
    answer = LoggedAnswer(Outcome.FETCHED, text, "", id="0" * 32, choices=["Go on"], notices=["Only page 1 was read."])
    messages = lay_out(answer, Strings(), fits, lead="", takes_feedback=True)
    assert len(messages) == MOST_MESSAGES and [len(each.choices) + len(each.thumbs) for each in messages[-2:]] == [0, 3]
    assert [each.text[:12] for each in messages[-1].paragraphs] == ["The rest is ", "Only page 1 "]


def test_choices_that_buttons_cannot_show_are_listed_too():
    choices = [f"{'😀' * 40} {number}" for number in range(22)]
    answer = LoggedAnswer(Outcome.POINTED, "Which?", "", id="0" * 32, choices=choices)
    [message] = lay_out(answer, Strings(), slack_blocks.fits, lead="", takes_feedback=True)
    assert [each.text[2:] for each in message.paragraphs[1:]] == choices and len(message.choices) == 20
    assert slack_stand_in.faults_in(slack_blocks.arguments(message)) == []
    assert discord_stand_in.faults_in({"content": "a", "components": _view(message).to_components()}) == []


@pytest.mark.parametrize("text", ["keys expire?", "hi all. how do i rotate a key", "can i export", "密钥会过期吗？"])
def test_a_question_is_known_by_its_mark_or_its_opening(text):
    assert is_question(text)


@pytest.mark.parametrize("text", ["", "will do", "see https://a.test/?b=1", "I know how that feels", "thanks!"])
def test_other_talk_is_no_question(text):
    assert not is_question(text)
