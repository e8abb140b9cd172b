import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import quoth
from quoth.config import Settings
from quoth.search import bm25, vectors
from quoth.search.index import Index
from quoth.search.searcher import Searcher
from quoth.search.storage import FolderReader, Manifest, writing


def pages(answer):
    return [hit.page for hit in answer.retrieved]


def test_bm25_agrees_with_an_independent_implementation(tmp_path):
    rng = np.random.default_rng(0)
    texts = [[f"w{n}" for n in rng.zipf(1.5, rng.integers(3, 60))] for _ in range(200)]
    builder = bm25.PostingsBuilder()
    for text in texts:
        builder.add(text)
    with writing(tmp_path) as writer:
        builder.write(writer)
        writer.commit(Manifest())
    ours = bm25.Lexicon(FolderReader(tmp_path), np.arange(200, dtype=np.int32), 200)
    theirs = bm25s.BM25(k1=bm25.K1, b=bm25.B, method="lucene")
    theirs.index(texts, show_progress=False)
    question = ["w2", "w7", "w11"]
    scores, most = ours.score(dict.fromkeys(question, 1.0)), sum(map(ours.idf, question))
    assert scores.passages * most == pytest.approx(theirs.get_scores(question), rel=1e-5)
    assert scores.pages == pytest.approx(scores.passages)


@given(st.lists(st.integers(0, 5)), st.integers(1, 8))
def test_the_best_are_those_of_a_stable_sort(scores, most):
    assert list(vectors.best(np.array(scores), most)) == sorted(range(len(scores)), key=lambda at: -scores[at])[:most]


def test_the_shortlist_by_signs_finds_what_an_exact_search_does(index, monkeypatch):
    searcher = Searcher(Index(index), Settings())
    [query] = searcher.semantic.embedder.embed(["throwing away spoiled food"])
    exact = searcher.semantic.vectors.nearest(query, 2, None)
    monkeypatch.setattr(vectors, "SHORTLIST", 8)
    assert list(searcher.semantic.vectors.nearest(query, 2, None)) == list(exact)


def test_vectors_find_a_paraphrase_that_shares_no_word(index):
    assert quoth.Assistant.open(index).ask("rotten vegetables binned").retrieved[0].heading == "Record waste"


def test_a_changelog_ranks_below_the_page_that_explains(index):
    assert pages(quoth.Assistant.open(index).ask("rotate API key"))[0] == "account/keys.md"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("restoer a bakup", "restore a backup"),
        ("Cancle my subscripton", "cancel my subscription"),
        ("does it work with Suppler or `bakup` or my.bakup", "does it work with Suppler or `bakup` or my.bakup"),
        ("a stick count for a mount", "a stick count for a mount"),
    ],
)
def test_typos_are_corrected_but_names_code_and_real_words_are_not(index, typed, read):
    assert Searcher(Index(index), Settings()).correct(typed) == read


def test_synonyms_put_the_docs_words_in_place_of_the_readers(lexical_index, tmp_path):
    (tmp_path / "quoth.toml").write_text('[synonyms]\nVendor = "supplier"\n"sign up" = "add"')
    answer = quoth.Assistant.open(lexical_index).ask("How do I Sign Up a vendor?")
    assert answer.retrieved[0].heading == "Add a supplier"


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [
        (["guides"], "guides/"),
        (["./guides/"], "guides/"),
        (["account/plans.md"], "account/plans.md"),
        (["url:/account/plans.md#top"], "account/plans.md"),
        (["url:https://example.com/account/*"], "account/"),
        ("reference", "reference/"),
    ],
)
def test_search_keeps_to_the_scope(index, scope, allowed):
    found = pages(quoth.Assistant.open(index).ask("How do I rotate an API key?", scope=scope))
    assert found
    assert all(page.startswith(allowed) for page in found)


def test_a_scope_that_holds_no_page_is_named(lexical_index):
    answer = quoth.Assistant.open(lexical_index).ask("rotate an API key", scope=["guide"])
    assert (answer.outcome, answer.retrieved, answer.suggestions) == ("declined", [], [])
    assert answer.notices == ["No page is in the scope guide."]


def test_several_sources_keep_their_language_and_version(tmp_path):
    texts = {("en", "1"): "The port is 80.", ("en", "2"): "The port is 90.", ("zh-CN", "2"): "默认端口 port 是九十。"}
    config = "vectors = false\n"
    for (lang, version), text in texts.items():
        (tmp_path / lang / version).mkdir(parents=True)
        (tmp_path / lang / version / "net.md").write_text(f"# Network\n\n{text}")
        place = f"{lang}/{version}"
        config += f'[[sources]]\npath = "{place}"\nprefix = "{place}"\nlang = "{lang}"\nversion = "{version}"\n'
    (tmp_path / "quoth.toml").write_text(config)
    quoth.build_index()
    ask = quoth.Assistant.open().ask
    assert pages(ask("port", scope=["lang:en", "version:2"])) == ["en/2/net.md"]
    assert pages(ask("port", scope=["lang:ZH"])) == pages(ask("端口是多少")) == ["zh-CN/2/net.md"]
    assert sorted(pages(ask("port", scope=["version:1", "version:2"]))) == ["en/1/net.md", "en/2/net.md"]


def test_a_question_in_another_language_finds_its_section_with_the_multilingual_models(docs, tmp_path):
    quoth.build_index(docs, out=tmp_path, languages=["en", "ru"])
    answer = quoth.Assistant.open(tmp_path).ask("Как восстановить резервную копию?")
    assert answer.retrieved[0].heading == "Restore a backup"
    assert answer.outcome != "declined"
