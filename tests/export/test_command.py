import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from plugins.sites import recipe, write
from support.cli import quoth
from support.mock_http import MockServer, Response

from quoth.config import Settings
from quoth.export import shards
from quoth.gate.calibration import basis_of
from quoth.search.location import open_index
from quoth.search.searcher import Searcher


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def test_the_same_docs_give_the_same_bytes_in_another_place_and_process(docs, lexical_index, tmp_path):
    assert "Exported 9 pages into one" in quoth("export", "--index", lexical_index, "--out", "one").out
    shutil.copytree(docs, tmp_path / "elsewhere/docs", copy_function=shutil.copy)
    quoth("index", "elsewhere/docs", "--no-vectors", "--out", "elsewhere/index")
    other = os.environ | {"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Asia/Tokyo"}
    command = [sys.executable, "-m", "quoth", "export", "--index", "index", "--out", "../two"]
    subprocess.run(command, cwd="elsewhere", env=other, check=True, capture_output=True)
    assert contents("one") == contents("two")
    assert str(tmp_path).encode() not in b"".join(contents("one").values())


def test_a_new_export_replaces_the_old_and_leaves_other_files(lexical_index):
    quoth("export", "--index", lexical_index, "--out", "out")
    before = {path.name for path in Path("out").iterdir()}
    Path("out/CNAME").write_text("mine")
    Path("quoth.toml").write_text("[gate]\nquote = 0.99")
    quoth("export", "--index", lexical_index, "--out", "out")
    after = {path.name for path in Path("out").iterdir()}
    assert [name[:6] for name in before - after] == ["index-"]
    assert sorted(name[:6] for name in after - before) == ["CNAME", "index-"]


def test_the_export_carries_the_static_calibration(docs, lexical_index):
    assert "calibrate --static" in quoth("export", "--index", lexical_index, "--out", "out").err
    basis = basis_of(Searcher(open_index(str(lexical_index)), Settings(), lexical=True), "lexical").model_dump()
    Path("quoth.calibration.json").write_text(json.dumps({"lexical": {"quote": 0.61, "decline": 0.07, "basis": basis}}))
    quoth("index", docs, "--no-vectors")
    assert quoth("export", "--out", "out").err == ""
    [rules] = Path("out").glob("index-*/rules.json")
    assert (
        json.loads(rules.read_bytes())["thresholds"].items()
        >= {"quote": 0.61, "decline": 0.07, "calibrated": True}.items()
    )


def test_shards_grow_so_that_their_number_does_not(lexical_index, monkeypatch):
    for name, value in {
        "PASSAGE_SHARD_CHARS": 1,
        "TERM_SHARD_CHARS": 1,
        "MOST_PASSAGE_SHARDS": 5,
        "MOST_TERM_SHARDS": 3,
    }.items():
        monkeypatch.setattr(shards, name, value)
    folders = [name.partition("/")[0] for name in shards.index_files(open_index(str(lexical_index)))]
    assert folders.count("terms") == 3
    assert 3 <= folders.count("passages") <= 6


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "--out FOLDER"),
        (["--out", "site"], "a folder of its own"),
        (["--out", "site/index.html"], "is a file"),
        (["--out", "out", "--proxy", "/model/"], "openai:NAME"),
        (["--out", "out", "--proxy", "/model/?key=secret"], "no password or query"),
        (["--out", "out", "--server", "https://me:secret@example.com"], "no password or query"),
        (["--out", "out", "--server", "ask.example.com"], "an address or a path"),
        (["--out", "out", "--server", "/a", "--proxy", "/b"], "not both"),
        (["--site", "site", "--index", "http://127.0.0.1:1/index"], "Name a folder"),
    ],
)
def test_wrong_usage_is_named_and_nothing_is_written(lexical_index, arguments, named):
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    run = quoth("export", "--index", lexical_index, *arguments)
    assert (run.status, named in run.err, "secret" in run.err) == (2, True, False)
    assert contents(".") == {"site/index.html": b"mine"}


@pytest.mark.parametrize("variable", ["QUOTH_MODEL_KEY", "QUOTH_SECRET", "QUOTH_SERVER_ADMIN_TOKEN", "SHOP_TOKEN"])
def test_a_secret_that_stands_in_the_docs_is_not_published(monkeypatch, variable):
    monkeypatch.setenv(variable, "pasted-into-a-page-by-mistake")
    Path("quoth.toml").write_text('[[apis]]\npath = "shop.json"\ncredential_env = "SHOP_TOKEN"\nallow = ["*"]')
    Path("site").mkdir()
    Path("site/index.html").write_text("<h1>Keys</h1><p>Use pasted-into-a-page-by-mistake as the key.</p>")
    run = quoth("export", "--site", "site")
    assert (run.status, "is in the docs" in run.err, Path("site/quoth").exists()) == (1, True, False)


def test_a_site_is_exported_again_to_the_same_bytes_without_what_is_excluded():
    Path("site/blog").mkdir(parents=True)
    for name in ("index", "blog/post"):
        Path(f"site/{name}.html").write_text(f"<h1>{name}</h1><p>Some words about it.</p>")
    Path("quoth.toml").write_text('[export]\nexclude = ["blog/"]')
    assert "Exported 1 pages" in quoth("export", "--site", "site").out
    first = contents("site")
    quoth("export", "--site", "site")
    assert contents("site") == first


@pytest.mark.parametrize("escalation", ['proxy = "/quoth-model/"', 'server = "/ask/"'])
def test_the_ci_steps_need_no_model_key_but_one_that_is_given_is_tried(monkeypatch, escalation):
    command = recipe("CI")[0].partition("- run: quoth ")[2].partition("\n")[0].split()
    with MockServer(then=Response("no key", 401)) as provider:
        settings = f'model = "openai:any"\nmodel_url = "{provider.url}/v1"\n[export]\n{escalation}'
        write({"quoth.toml": settings, "site/index.html": "<h1>Larder</h1><p>Some words about it.</p>"})
        quoth("export", "--site", "site")
        assert (quoth(*command).status, provider.requests) == (0, [])
        assert quoth(*command[:-2]).status == 1
        monkeypatch.setenv("QUOTH_MODEL_KEY", "a-wrong-key")
        assert quoth(*command).status == 1


def test_a_pin_or_an_exclusion_that_matches_nothing_is_named():
    Path("site").mkdir()
    for name in ("index", "old"):
        Path(f"site/{name}.html").write_text(f"<h1>{name}</h1><p>Some words about it.</p>")
    pins = '[[pins]]\nquestion = "Cost?"\nsection = "plans.md"\n[[pins]]\nquestion = "Home?"\nsection = "index.html"'
    Path("quoth.toml").write_text(f'[export]\nexclude = ["drafts/", "old.html"]\n{pins}')
    said = " ".join(quoth("export", "--site", "site").err.split())
    assert '"drafts/" in export.exclude matches nothing' in said
    assert 'The pin "Cost?" is dead' in said
    assert '"old.html"' not in said
    assert "Home?" not in said
