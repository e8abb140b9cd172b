import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from support.cli import quoth as run

import quoth
from quoth.search import incremental, passages
from quoth.search.index import Index

QUESTION = "How do I rotate an API key?"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def best_page(folder):
    return quoth.Assistant.open(folder).ask(QUESTION).retrieved[0].page


@pytest.fixture
def site(docs, tmp_path):
    return shutil.copytree(docs, tmp_path / "docs")


@pytest.fixture
def out(lexical_index, tmp_path):
    return shutil.copytree(lexical_index, tmp_path / "index")


def test_two_builds_of_one_input_are_byte_identical(site, index, tmp_path):
    quoth.build_index(site, out=tmp_path / "again")
    assert contents(tmp_path / "again") == contents(index)


def test_a_rebuild_embeds_only_what_changed_forgets_deleted_pages_and_equals_a_full_build(site, index, tmp_path):
    out = shutil.copytree(index, tmp_path / "index")
    page = site / "guides/counts.md"
    page.write_text(page.read_text().replace("12 hours", "9 hours"))
    (site / "changelog.md").unlink()
    assert quoth.build_index(site, out=out).embedded == 1
    assert "changelog.md" not in {section.page for section in Index(out).sections()}
    quoth.build_index(site, out=tmp_path / "full")
    assert contents(out) == contents(tmp_path / "full")


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_ends_as_a_full_build_does(site, out, seed, tmp_path):
    chance = random.Random(seed)
    for step in range(3):
        one, other = chance.sample(sorted(site.rglob("*.md")), 2)
        one.write_text(f"{other.read_text()}\n## Zebra{step}\n\n{'quagga ' * chance.randrange(400)}")
        other.rename(site / f"{chance.choice('agz')}{step}.md") if step % 2 else other.unlink()
        quoth.build_index(site, out=out, vectors=False)
    quoth.build_index(site, out=tmp_path / "full", vectors=False)
    assert contents(out) == contents(tmp_path / "full")


def test_a_rebuild_cuts_only_the_changed_page_unless_the_recipe_is_another(site, out, monkeypatch):
    (site / "new.md").write_text("New words.")
    cut = Mock(wraps=passages.cut)
    monkeypatch.setattr(passages, "cut", cut)
    quoth.build_index(site, out=out, vectors=False)
    assert cut.call_count == 1
    monkeypatch.setattr(incremental, "_recipe", lambda: "another")
    assert quoth.build_index(site, out=out, vectors=False).sections == cut.call_count - 1


def test_vectors_can_be_added_and_dropped(docs, out, index, lexical_index):
    quoth.build_index(docs, out=out)
    assert contents(out) == contents(index)
    quoth.build_index(docs, out=out, vectors=False)
    assert contents(out) == contents(lexical_index)


def test_an_index_among_its_docs_is_not_read_as_docs(site):
    assert [quoth.build_index(site, out=site / "index", vectors=False).pages for _ in range(2)] == [9, 9]


def test_racing_builds_and_readers_only_ever_see_a_whole_index(docs, site, out):
    (site / "account/keys.md").rename(site / "account/tokens.md")
    with ThreadPoolExecutor(2) as pool:
        builds = [pool.submit(quoth.build_index, source, out, vectors=False) for source in (docs, site) * 3]
        seen = {best_page(out)}
        while not all(build.done() for build in builds):
            seen.add(best_page(out))
    assert all(build.result().pages == 9 for build in builds)
    assert seen <= {"account/keys.md", "account/tokens.md"}
    assert len(contents(out)) == len(Index(out).manifest.files) + 2


def test_an_open_index_outlives_its_files(site, out):
    assistant = quoth.Assistant.open(out)
    (site / "account/keys.md").unlink()
    quoth.build_index(site, out=out, vectors=False)
    assert assistant.ask(QUESTION).retrieved[0].page == "account/keys.md"


def flip_a_byte(out):
    path = next(out.glob("sections-*"))
    path.write_bytes(path.read_bytes().replace(b"24 hours", b"42 hours"))


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_byte,
        lambda out: next(out.glob("postings-*")).unlink(),
        lambda out: (out / "manifest.json").write_text("{"),
        lambda out: (out / "manifest.json").write_text("[]"),
        lambda out: (out / "manifest.json").write_text('{"format": 1}'),
    ],
)
def test_a_damaged_index_gets_one_line_and_a_rebuild_mends_it(docs, out, damage):
    damage(out)
    failed = run("ask", QUESTION, "--index", out)
    assert (failed.status, failed.err.count("\n")) == (1, 1)
    assert "damaged" in failed.err
    assert "quoth index" in failed.err
    assert run("index", docs, "--out", out, "--no-vectors").status == 0
    assert best_page(out) == "account/keys.md"


def test_a_newer_format_is_neither_read_nor_overwritten(docs, out):
    (out / "manifest.json").write_text(json.dumps({"format": 99}))
    before = contents(out)
    for failed in (run("ask", QUESTION, "--index", out), run("index", docs, "--out", out, "--no-vectors")):
        assert failed.status == 1
        assert "Upgrade Quoth" in failed.err
    assert contents(out) == before


def test_other_files_in_the_folder_are_left_alone(docs, out, tmp_path):
    (out / "notes.txt").write_text("mine")
    assert run("index", docs, "--out", out, "--no-vectors").status == 0
    assert (out / "notes.txt").exists()
    (tmp_path / "manifest.json").write_text('{"name": "My web app"}')
    assert "isn't Quoth's" in run("index", docs, "--out", tmp_path, "--no-vectors").err
    assert "My web app" in (tmp_path / "manifest.json").read_text()


def test_an_index_refuses_another_model_than_its_own(index, tmp_path):
    manifest = shutil.copytree(index, tmp_path / "index") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"digest": "', '"digest": "0'))
    with pytest.raises(quoth.QuothError, match="isn't the model"):
        quoth.Assistant.open(manifest.parent)
