import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import quoth
from quoth.answers.excerpt import BUDGET, SCREEN
from quoth.config import Settings
from quoth.config.search import GateSettings
from quoth.core.section import Page, Section
from quoth.search.index import Index
from quoth.search.index_writer import write_index

ALWAYS = Settings(vectors=False, gate=GateSettings(quote=0, decline=0, margin=0, coverage=0, thin=0))
NEVER = Settings(vectors=False, gate=GateSettings(quote=1, decline=0, thin=100_000))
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

    def answer(bodies, question, settings=ALWAYS, **options):
        out = root / str(next(numbers))
        sections = tuple(Section("p.md", f"p.md#s{n}", "Page", f"S{n}", text) for n, text in enumerate(bodies))
        write_index(lambda _: [Page("p.md", sections)], out, ALWAYS, lambda *_: None)
        return quoth.Assistant(Index(out), settings).ask(question, **options)

    return answer


@given(texts, words)
def test_a_quote_without_its_template_is_the_docs_own_words(answer_from, bodies, topic):
    answer = answer_from(bodies, f"How do I configure {topic}?")
    if answer.outcome != "quoted":
        return
    for source in answer.sources:
        assert source.quote.strip()
        assert source.quote in bodies[int(source.heading[1:])]
        assert source.quote.count("```") % 2 == 0
        assert source.quote.count("`") % 2 == 0
    assert len({source.url for source in answer.sources}) <= 2
    assert sum(len(source.quote) for source in answer.sources) <= BUDGET
    template = r"(?m)^From \[Page › S\d\]\(p\.md#s\d\):$|^Not what you needed.*|^> (…|\*This continues.*)$|^>"
    assert all(line.strip() in "\n".join(bodies) for line in re.sub(template, "", answer.text).split("\n"))
    shown = " ".join(re.sub(template, "", answer.text).split())
    assert all(" ".join(source.quote.split()) in shown for source in answer.sources)


def test_a_section_whose_heading_is_the_question_is_quoted_from_its_start(tmp_path):
    filler = [f"Note {n} is about something else, and goes on for a good while about it." for n in range(30)]
    text = "\n\n".join(["Run `get larder` first.", *filler, "To install Larder offline, install Larder's bundle."])
    page = Page("p.md", (Section("p.md", "p.md#install", "Page", "Install Larder", text),))
    write_index(lambda _: [page], tmp_path / "index", ALWAYS, lambda *_: None)
    assistant = quoth.Assistant(Index(tmp_path / "index"), ALWAYS)
    broad, narrow = (assistant.ask(f"How do I install Larder{more}?").text for more in ("", " offline"))
    assert "get larder" in broad and "bundle" in broad
    assert "get larder" not in narrow and "bundle" in narrow


def test_a_long_table_is_quoted_by_its_header_and_the_row_that_answers(answer_from):
    rows = [f"| Limit number {n} | {n * 7} |" for n in range(200)]
    rows[150] = "| Largest upload | 512 MB |"
    answer = answer_from(["| Limit | Value |\n| --- | --- |\n" + "\n".join(rows)], "What is the largest upload?")
    assert [source.quote for source in answer.sources] == [rows[150]]
    assert "<th>Limit</th>" in answer.sources[0].html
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


def test_code_that_is_too_long_to_quote_is_pointed_at_in_part(answer_from):
    answer = answer_from(["```\n" + "purge cache\n" * 400 + "```"], "How do I purge the cache?")
    assert (answer.outcome, answer.reason) == ("pointed", "too_long_to_quote")
    assert set(answer.sources[0].quote.split("\n")) == {"purge cache"}
    assert re.fullmatch(r"(?s)<pre>.*</pre>\s*<p><em>This continues on the page.</em></p>\s*", answer.sources[0].html)


def test_a_question_in_another_language_that_finds_nothing_is_not_called_uncovered(lexical_index):
    assistant = quoth.Assistant.open(lexical_index)
    answer = assistant.ask("Как восстановить резервную копию?")
    assert (answer.outcome, answer.reason) == ("declined", "other_language")
    assert "another language" in answer.text
    assert assistant.ask("Where do penguins huddle?").reason == "not_covered"


def letters(text):
    return re.sub(r"[\W_]", "", text)


@given(texts, words)
def test_the_closest_passages_are_the_docs_own_words_with_the_match_marked(answer_from, bodies, topic):
    answer = answer_from(bodies, f"How do I configure {topic}?", NEVER)
    assert len({source.quote for source in answer.sources}) == len(answer.sources)
    assert sum(len(source.quote) for source in answer.sources) <= SCREEN
    for source in answer.sources:
        assert source.match in source.quote
        assert source.quote in bodies[int(source.heading[1:])]
        assert source.html in answer.html
        for html in filter(None, [source.html, source.context_html]):
            assert letters("".join(mark.text() for mark in LexborHTMLParser(html).css("mark"))) == letters(source.match)


def test_the_best_passage_is_whole_and_the_next_is_an_excerpt_that_opens(answer_from):
    best = "Caches fill up. To purge the stale cache, run `purge <all>` as **root**. It is safe."
    other = "\n\n".join(f"Note {n} is about {'the cache' if n == 20 else 'other things'} at length." for n in range(60))
    first, second = answer_from([best, other], "purge the stale cache", NEVER).sources
    assert (first.quote, first.context_html) == (best, "")
    assert first.match == "To purge the stale cache, run `purge <all>` as **root**."
    assert "<code><mark>purge &lt;all&gt;</mark></code>" in first.html
    assert second.match == "Note 20 is about the cache at length."
    assert second.html.count("<p>") < second.context_html.count("<p>") < 60


@pytest.mark.parametrize("settings", [ALWAYS, NEVER])
def test_items_deep_in_a_long_list_come_under_its_lead_in(answer_from, settings):
    items = [f"- Option {n} does something else.\n\n  It has a second paragraph." for n in range(150)]
    items[100] = "- `flush` is rare.\n\n  It will purge the cache."
    answer = answer_from(["The options are:\n\n" + "\n".join(items)], "How do I purge the cache?", settings)
    assert answer.sources[0].quote.startswith("- ")
    assert items[100] in answer.sources[0].quote
    assert answer.sources[0].html.startswith("<p>The options are:</p>\n<p>…</p>")


@pytest.mark.parametrize("settings", [ALWAYS, NEVER])
def test_a_lead_in_whose_example_does_not_fit_is_dropped_or_says_so(answer_from, settings):
    code = "```\n" + "step\n" * 900 + "```"
    dropped = answer_from([f"You can purge the cache.\n\nFor example:\n\n{code}"], "purge the cache", settings)
    assert dropped.sources[0].quote == "You can purge the cache."
    kept = answer_from([f"To purge the cache, run:\n\n{code}"], "purge the cache", settings)
    assert "run:\n> \n> *This continues on the page.*" in kept.text


def test_turning_down_a_quote_shows_what_it_did_not_hold(answer_from):
    bodies = ["Purge the cache with `purge`.", "The cache is purged nightly.", "A cache holds pages."]
    quoted = {source.quote for source in answer_from(bodies, "purge the cache").sources}
    others = answer_from(bodies, "purge the cache", escalate=True)
    assert (others.outcome, others.reason) == ("pointed", "escalated")
    assert {source.quote for source in others.sources} == set(bodies) - quoted
    alone = answer_from(bodies[:1], "purge the cache", escalate=True)
    assert (alone.outcome, alone.reason, alone.sources) == ("declined", "escalated", [])


def test_each_suggestion_leads_to_its_own_page_though_titles_are_shared(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, title, text in [("a", "Steps", "Bake."), ("b", "Steps", "Boil."), ("c", "Recap", "Steps, steps, steps.")]:
        (tmp_path / f"docs/{name}.md").write_text(f"# {title}\n\n{text}\n\n## Steps\n\n{text} Again.")
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False)
    ask = quoth.Assistant.open(tmp_path / "index").ask
    suggestions = ask("Where do penguins huddle?").suggestions
    assert suggestions[0] == "What do the docs say about Steps (a.md)?"
    assert [ask(suggestion).sources[0].page for suggestion in suggestions] == ["a.md", "b.md", "c.md"]
    assert ask("What do the docs say about Steps?").sources[0].page != "c.md"
    assert ask("What do the docs say about Recap › Steps?").sources[0].heading == "Steps"
