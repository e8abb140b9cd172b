"""Indexes of each released format, which must always open. Never rebuild them: a new format gets a new folder."""

import shutil
from pathlib import Path

import pytest
from sklearn.preprocessing import normalize

import quoth
from quoth.search.index import Index
from quoth.search.postings import passage_terms


@pytest.fixture(params=["lexical", "vectors"])
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1") / request.param, tmp_path / request.param)


def test_an_index_of_format_1_opens_and_answers(stored):
    opened = Index(stored)
    assert (opened.manifest.format, len(opened.pages)) == (1, 9)
    assert "24 hours" in " ".join(opened.section(number).text for number in opened.page_sections("account/keys.md"))
    assistant = quoth.Assistant.open(stored)
    assert (assistant.lookup.searcher.semantic is not None) == (stored.name == "vectors")
    answer = assistant.ask("How do I rotate an API key?")
    assert answer.text
    assert "account/keys.md" in [found.page for found in answer.retrieved]


def test_a_build_over_it_gives_what_a_new_one_does(stored, docs, index, lexical_index):
    report = quoth.build_index(docs, out=stored, vectors=stored.name == "vectors")
    new = index if stored.name == "vectors" else lexical_index
    rebuilt, fresh = Index(stored), Index(new)
    exact = [name for name in fresh.manifest.files if not name.startswith("embedder")]
    assert rebuilt.manifest.files.keys() == fresh.manifest.files.keys()
    assert [rebuilt.manifest.files[name] for name in exact] == [fresh.manifest.files[name] for name in exact]
    if stored.name == "vectors":
        # The stored vectors are kept, and the CPU that made them may round differently from this one.
        assert report.embedded == 0
        kept, made = (normalize(each.reader.array("embedder").astype(float)) for each in (rebuilt, fresh))
        assert (kept * made).sum(axis=1).min() > 0.995


def test_an_index_of_format_1_is_searched_with_todays_terms(stored):
    before = {path.name: path.read_bytes() for path in stored.iterdir()}
    opened = Index(stored)
    for passage, (number, *_) in enumerate(opened.spans.tolist()):
        [(found, extras)] = passage_terms(opened.section(number), [opened.body(passage)])
        assert all(passage in opened.lexicon.postings(term)[0] for term in found + extras)
    assert {path.name: path.read_bytes() for path in stored.iterdir()} == before
