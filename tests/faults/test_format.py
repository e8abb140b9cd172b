"""Indexes of each released format, which must always open. Never rebuild them: a new format gets a new folder."""

import shutil
from pathlib import Path

import pytest

import quoth
from quoth.index.index import Index


@pytest.fixture(params=["lexical", "vectors"])
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1") / request.param, tmp_path / request.param)


def test_an_index_of_format_1_opens_and_answers(stored):
    opened = Index(stored)
    assert (opened.manifest.format, len(opened.pages)) == (1, 9)
    assert "24 hours" in " ".join(opened.section(number).text for number in opened.page_sections("account/keys.md"))
    assistant = quoth.Assistant.open(stored)
    assert (assistant.lookup.searcher.meaning is not None) == (stored.name == "vectors")
    answer = assistant.ask("How do I rotate an API key?")
    assert answer.text
    assert "account/keys.md" in [found.page for found in answer.retrieved]


def test_a_build_over_it_gives_what_a_new_one_does(stored, docs, index, lexical_index):
    quoth.build_index(docs, out=stored, vectors=stored.name == "vectors")
    new = index if stored.name == "vectors" else lexical_index
    assert Index(stored).version == Index(new).version
