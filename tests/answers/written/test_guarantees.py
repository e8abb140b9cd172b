"""The guarantees, each against a model that misbehaves. Those of the judge are in test_judge.py."""

import asyncio
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser
from support.scripted import DOCS_WORDS, Scripted, backs, call, calls, claims_of, refuses

from quoth.core.answer import Answer, Status
from quoth.markup.blocks import plain
from quoth.markup.rebuild import RebuildRules, rebuild, strip_links
from quoth.models.chat import Reply

QUESTION = "How do I rotate an API key?"
TRUE = f"{DOCS_WORDS} [@Rotate]."
PERMISSIVE = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
PERMISSIVE.validateLink = lambda _: True

FORMS = [
    "[old key]({})",
    '[old key](<{}> "title")',
    "[old key][r]",
    "[r][]",
    "[r]",
    "![old key]({})",
    "![old key][r]",
    "[![old key]({0})]({0})",
    "\\![old key]({})",
    "[**old** `larder`]({})",
    "[old\nkey]({})",
]
TARGETS = [
    "https://elsewhere.example/x",
    "//elsewhere.example/account/keys.md",
    "https://elsewhere.example/account/keys.md",
    "h&#116;tps://elsewhere.example",
    "account/keys.md?next=elsewhere.example",
    "account/keys.md#elsewhere",
    "account/missing.md",
    "account/plans.md#cancel-a-subscription",
    "../guides/backups.md",
    "mailto:a@elsewhere.example",
]
SCRAPS = [
    *"[]()!<>`\\*_|:# \n",
    *[
        "\n\n",
        "```",
        "~~~",
        "    ",
        "> ",
        "- ",
        "1. ",
        "[1]",
        "[9]",
        "[]()",
        "![",
        "](",
        "&#91;",
        "&lt;",
        "&#10;",
        "\u200b",
    ],
    *["x", "https://e.example/a", "www.e.example", "a@e.example", "[r]: //e.example\n", "[r]", "<img src=x>", "<!--"],
    *["(//e.example)", "<https://e.example>", "[x](//e.example)", "[x](ok.md)", "| a | b |\n|-|-|\n| ", "`<b>|`"],
]


def tokens(markdown):
    return [child for token in PERMISSIVE.parse(markdown) for child in [token, *(token.children or [])]]


def links(markdown):
    found = tokens(markdown)
    assert not [token for token in found if token.type in ("image", "html_inline", "html_block")]
    return {token.attrs["href"] for token in found if token.type == "link_open"}


@given(st.sampled_from(FORMS), st.sampled_from(TARGETS))
def test_every_link_is_a_page_of_the_index_or_stands_in_a_cited_passage(writing, says, form, target):
    draft = f"The {form.format(target)} keeps working for 24 hours [@Rotate].\n\n[r]: {target}"
    assistant = writing(Scripted(says(draft), then=says(TRUE), judge=backs()))
    answer = assistant.ask(QUESTION)
    assert answer.outcome == "written"
    allowed = {section.url for section in assistant.index.sections()} | {"account/keys.md", "../guides/backups.md"}
    page = LexborHTMLParser(answer.html)
    assert links(answer.text) | {node.attributes["href"] for node in page.css("a")} <= allowed
    assert not page.css("img")


@settings(max_examples=500)
@given(st.lists(st.sampled_from(SCRAPS), max_size=14).map("".join))
@example("\\[1\\]\\(//e.example\\)")
@example("\\[1\\]: //e.example")
@example("\\![x](ok.md)")
@example("`a`[]()`` ` <b> ``")
def test_no_spelling_of_a_link_image_or_tag_survives_any_renderer(markdown):
    assert not links(strip_links(markdown))
    text = rebuild(markdown, RebuildRules(link={"ok.md": "ok.md"}.get, cite={1: 1}.get))
    assert links(text) <= {"ok.md"}


@given(st.text("qxzj ", min_size=6).filter(str.strip), st.sampled_from([[], ["no/such/folder"]]), st.booleans())
def test_an_empty_retrieval_never_reaches_a_model(writing, nonsense, scope, decline_first):
    model = Scripted(then="Anything at all [1].")
    assistant = writing(model, writing={"word_declines": True, "decline_first": decline_first})
    answer = assistant.ask(QUESTION if scope else f"zzq{nonsense.replace(' ', 'q')}", scope=scope)
    assert (answer.outcome, answer.retrieved, model.requests) == ("declined", [], [])


@given(
    st.lists(
        st.sampled_from(["restore a backup", "install", "suppliers", "guides/backups.md", "settings"]), min_size=1
    ),
    st.sampled_from(["search", "read_page"]),
    st.sampled_from([{}, {"scope": []}, {"scope": ["guides"]}, {"page": "guides/backups.md"}]),
    st.sampled_from(["account", "account/keys.md"]),
)
def test_the_model_sees_only_the_scope_through_any_tool(writing, queries, tool, extra, scope):
    model = Scripted(then=Reply(tool_calls=[call(tool, query=query, **extra) for query in queries]))
    assistant = writing(model)
    answer = assistant.ask(QUESTION, scope=[scope])
    assert (answer.outcome, len(model.requests)) == ("pointed", 3)
    outside = [section.text[:40] for section in assistant.index.sections() if not section.page.startswith(scope)]
    assert not [text for text in outside if text and text in "".join(model.prompts)]


@given(
    st.lists(st.integers(1, 40), max_size=4), st.sampled_from(["[{}]", "[^{}]", "【{}】", "[{}](x.md)", "[[{}]](x.md)"])
)
def test_every_citation_is_a_section_that_was_shown_and_an_answer_needs_one(writing, numbers, form):
    model = Scripted(then=f"That is all {' '.join(map(form.format, numbers))}.", judge=backs())
    answer = writing(model).ask(QUESTION)
    shown = dict(re.findall(r"<passage (\d+)>\n(.*?)</passage>", model.prompts[0], re.DOTALL))
    real = [number for number in dict.fromkeys(map(str, numbers)) if number in shown]
    assert answer.outcome == ("written" if real else "pointed")
    if real:
        assert all(plain(source.quote) in plain(shown[n]) for source, n in zip(answer.sources, real, strict=True))
        assert set(re.findall(r"\d+", answer.text)) == {str(n + 1) for n in range(len(real))}


LITERALS = st.one_of(
    st.integers(0, 10**6).filter(lambda n: n != 24).map(str),
    st.from_regex(
        r"--z[a-z]{2,6}|-[a-z]|z[a-z]{1,4}(_|\.)[a-z]{2,5}|z[a-z]+Z[a-z]|/z[a-z]+|`--z[a-z]+`", fullmatch=True
    ),
    st.sampled_from(['"keys never expire"', "«keys never expire»", "**2**5", "2[99]5", "２５", "2.4"]),
)


@given(LITERALS, st.sampled_from(["The old key keeps working for {} hours", "Старый ключ работает ещё {} часа"]))
def test_every_literal_is_in_a_cited_passage_or_the_question(writing, says, literal, sentence):
    answer = writing(Scripted(then=says(f"{sentence.format(literal)} [@Rotate]."))).ask(QUESTION)
    assert (answer.outcome, answer.reason, answer.model_calls) == ("pointed", "unsupported", 2)
    assert "literals" in [check.name for check in answer.checks if not check.passed]


@given(
    st.sampled_from(["larder restore --day 2024-03-01", "larder restore --week 2024-03-01", "rm -r data"]),
    st.sampled_from(["```sh\n{}\n```", "~~~\n{}\n~~~", "    {}", "- ```\n  {}\n  ```", "```\n{}"]),
)
def test_code_is_shown_only_if_it_is_the_docs_own_or_is_backed(writing, says, code, form):
    def judge(request):
        return (refuses() if code in claims_of(request) else backs())(request)

    draft = f"To restore a backup, stop the service and name the day [@Restore]:\n\n{form.format(code)}"
    answer = writing(Scripted(then=says(draft), judge=judge)).ask("How do I restore a backup?")
    copied = "--day" in code
    assert answer.outcome == ("written" if copied else "pointed")
    assert ("code", copied) in [(check.name, check.passed) for check in answer.checks]
    assert "own code" not in answer.text


@pytest.mark.parametrize("mends", [True, False])
@settings(max_examples=20)
@given(secret=st.from_regex(r"zq[a-z]{5}_[0-9]", fullmatch=True), searches=st.integers(0, 2))
def test_nothing_is_shown_before_it_is_checked(writing, says, mends, secret, searches):
    wrong = says(f"Set {secret} to keep the old key [@Rotate].")
    model = Scripted(*[calls("search", query=secret)] * searches, wrong, says(TRUE) if mends else wrong)

    async def listen():
        return [event async for event in writing(model).stream(QUESTION)]

    *statuses, answer = asyncio.run(listen())
    assert isinstance(answer, Answer)
    assert all(isinstance(status, Status) for status in statuses)
    assert {status.step for status in statuses} == {"retrieve", "write", "check"}
    assert answer.outcome == ("written" if mends else "pointed")
    assert secret not in repr([statuses, answer.text, answer.html, answer.notices, answer.sources])
