"""Lexical search finds what people type: other spellings, pieces of names, typos and pasted errors."""

import pytest
from search.matching import CASES, PAGES, PASTED, UNCHANGED

import quoth
from quoth.config import Settings
from quoth.search.index import Index
from quoth.search.query import make_query
from quoth.search.searcher import Searcher


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    root = tmp_path_factory.mktemp("matching")
    (root / "docs").mkdir()
    for name, text in PAGES.items():
        (root / "docs" / f"{name}.md").write_text(text, encoding="utf-8")
    quoth.build_index(root / "docs", out=root / "index", vectors=False)
    return Searcher(Index(root / "index"), Settings())


@pytest.mark.parametrize(("typed", "page"), CASES.items())
def test_the_page_comes_first_and_no_name_is_missing(searcher, typed, page):
    found = searcher.search(typed)
    assert found.hits[0].section.page == f"{page}.md"
    assert all(map(searcher.index.lexicon.holders, found.query.names))


@pytest.mark.parametrize("typed", UNCHANGED)
def test_real_words_and_other_names_are_not_corrected(searcher, typed):
    assert searcher.correct(typed) == typed


@pytest.mark.parametrize(("pasted", "message"), PASTED.items())
def test_a_pasted_error_is_read_as_its_message(searcher, pasted, message):
    query = searcher.search(pasted).query
    assert (query.pasted, query.text) == (True, message)


@pytest.mark.parametrize("typed", ["Why is /etc/app/keys not found?", "How do I handle a ValueError?", "what is it?"])
def test_a_question_is_not_taken_for_a_paste(typed):
    query = make_query(typed, "", 0.5)
    assert (query.pasted, query.text) == (False, typed)
