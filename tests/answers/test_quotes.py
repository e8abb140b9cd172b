import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import quoth
from quoth.answers.excerpt import BUDGET
from quoth.config import Settings
from quoth.config.search import GateSettings
from quoth.core.section import Page, Section
from quoth.search.index import Index
from quoth.search.index_writer import write_index

ALWAYS = Settings(vectors=False, gate=GateSettings(quote=0, decline=0, margin=0, coverage=0, thin=0))
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord"]
words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
sizes = st.sampled_from([1, 3, 20, 120])
block = st.one_of(
    st.builds(lambda w, n: " ".join([f"Use `a. B` with {w}."] * n), words, sizes),
    st.builds(lambda w, n: "```py\n" + f"if {w}:\n\n    go()\n" * n + "```", words, sizes),
    st.builds(lambda w, n: "\n".join([f"- Item {w}"] * n), words, sizes),
    st.builds(lambda w: f"1. Step:\n\n   - Inner:\n\n     ```\n     {w}\n     ```", words),
    st.builds(
        lambda rows: "| Name | Use |\n| --- | --- |\n" + "\n".join(f"| {w} | y |" for w in rows), st.lists(words)
    ),
)
texts = st.lists(st.lists(block, min_size=1, max_size=6).map("\n\n".join), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def answer_from(tmp_path_factory):
    root, numbers = tmp_path_factory.mktemp("quotes"), count()

    def answer(bodies, question):
        out = root / str(next(numbers))
        sections = tuple(Section("p.md", f"p.md#s{n}", "Page", f"S{n}", text) for n, text in enumerate(bodies))
        write_index(lambda _: [Page("p.md", sections)], out, ALWAYS, lambda *_: None)
        return quoth.Assistant(Index(out), ALWAYS).ask(question)

    return answer


@given(texts, words)
def test_a_quote_without_its_template_is_the_docs_own_words(answer_from, bodies, topic):
    answer = answer_from(bodies, f"How do I configure {topic}?")
    if answer.outcome != "quoted":
        assert not any(source.quote for source in answer.sources)
        return
    for source in answer.sources:
        assert source.quote.strip()
        assert source.quote in bodies[int(source.heading[1:])]
        assert source.quote.count("```") % 2 == 0
        assert source.quote.count("`") % 2 == 0
    assert len({source.url for source in answer.sources}) <= 2
    assert sum(len(source.quote) for source in answer.sources) <= BUDGET
    template = r"(?m)^From \[Page › S\d\]\(p\.md#s\d\):$|^Not what you needed\? Ask again in other words\.$|^>"
    assert re.sub(template, "", answer.text).split() == " ".join(source.quote for source in answer.sources).split()


def test_a_long_table_is_quoted_by_its_header_and_the_row_that_answers(answer_from):
    rows = [f"| Limit number {n} | {n * 7} |" for n in range(200)]
    rows[150] = "| Largest upload | 512 MB |"
    answer = answer_from(["| Limit | Value |\n| --- | --- |\n" + "\n".join(rows)], "What is the largest upload?")
    assert [source.quote for source in answer.sources] == ["| Limit | Value |\n| --- | --- |", rows[150]]
    assert [cell.text() for cell in LexborHTMLParser(answer.html).css("th, td")] == [
        "Limit",
        "Value",
        "Largest upload",
        "512 MB",
    ]
    assert "Part of" in answer.notices[0]


def test_the_code_that_a_sentence_introduces_comes_with_it(answer_from):
    filler, code = "Other matters are described here at length. " * 10, "```sh\n" + "run --step\n" * 140 + "```"
    answer = answer_from(
        ["\n\n".join([filler, filler, "To purge the cache, run:", code, filler])], "How do I purge the cache?"
    )
    assert f"To purge the cache, run:\n\n{code}" in answer.sources[0].quote


def test_code_that_is_too_long_to_quote_is_pointed_at_and_never_cut(answer_from):
    answer = answer_from(["```\n" + "purge cache\n" * 400 + "```"], "How do I purge the cache?")
    assert (answer.outcome, answer.reason) == ("pointed", "too_long_to_quote")


def test_a_question_in_another_language_that_finds_nothing_is_not_called_uncovered(lexical_index):
    assistant = quoth.Assistant.open(lexical_index)
    answer = assistant.ask("Как восстановить резервную копию?")
    assert (answer.outcome, answer.reason) == ("declined", "other_language")
    assert "another language" in answer.text
    assert assistant.ask("Where do penguins huddle?").reason == "not_covered"
