import io
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from mkdocs.commands.build import build as build_mkdocs
from mkdocs.config import load_config
from plugins.sites import BACKUPS, HOME, SETTINGS, assert_a_quote_lands, build, recipe, write
from sphinx.cmd.build import build_main
from support.cli import quoth

from quoth.export.folder import LEFT_OUT
from quoth.plugins import guarded, worker
from quoth.search.location import open_index

MATERIAL = "site_name: Larder\ntheme: {name: material, font: false}\n"
PAGES = {"docs/index.md": HOME, "docs/guides/backups.md": BACKUPS}


def sphinx_project(settings):
    conf = f"{recipe('Sphinx')[0]}extensions += ['myst_parser']\nproject = 'Larder'\n"
    home = f"{HOME}\n```{{toctree}}\nguides/backups\n```"
    write(PAGES | {"docs/conf.py": conf, "docs/index.md": home, "docs/quoth.toml": settings})


def test_one_line_gives_a_material_site_a_quote_that_lands_and_the_ci_steps_pass(page):
    write(PAGES | {"mkdocs.yml": MATERIAL + recipe("MkDocs")[0], "quoth.toml": SETTINGS})
    assert "- run: mkdocs build --strict" in recipe("CI")[0]
    assert "Quoth: exported 2 pages" in build("mkdocs", "build", "--strict")
    assert_a_quote_lands(page, "site")
    assert [page[0] for page in open_index(".quoth/site").pages] == ["guides/backups.md", "index.md"]
    checked = quoth(*recipe("CI")[0].partition("- run: quoth ")[2].partition("\n")[0].split())
    assert (checked.status, "links to sections land" in checked.out, "has the widget" in checked.out) == (0, True, True)


@pytest.mark.parametrize(("builder", "start"), [("html", ""), ("dirhtml", "guides/backups/")])
def test_one_line_gives_a_sphinx_site_a_quote_that_lands(page, builder, start):
    sphinx_project(SETTINGS)
    assert build_main(["-W", "-q", "-b", builder, "docs", "site"]) == 0
    assert_a_quote_lands(page, "site", start)
    assert [page[0] for page in open_index("site/.doctrees/quoth").pages] == ["guides/backups.md", "index.md"]


def test_sphinx_pages_that_an_earlier_build_left_behind_are_not_exported():
    conf = f"{recipe('Sphinx')[0]}project = 'Larder'\nhtml_extra_path = ['extra']\n"
    orphans = {f"docs/{name}.rst": ":orphan:\n\nWords." for name in ("index", "old [1]", "gone")}
    write({"docs/conf.py": conf, "docs/extra/own.html": "Words.", "docs/off.rst": ":nosearch:\n\nWords.", **orphans})
    assert build_main(["-Q", "docs", "site"]) == 0
    Path("docs/old [1].rst").rename("docs/new.rst")
    Path("docs/gone.rst").unlink()
    write({"site/older theme.html": "Words."})
    assert build_main(["-Q", "docs", "site"]) == 0
    assert [page[0] for page in open_index("site/.doctrees/quoth").pages] == ["index.rst", "new.rst", "own.html"]


@pytest.mark.parametrize("plugins", ["[quoth]", "[search, quoth]"])
def test_a_page_that_material_keeps_out_of_search_is_not_exported(plugins):
    off = "---\nsearch: {exclude: true}\n---\nWords."
    write(PAGES | {"mkdocs.yml": f"{MATERIAL}plugins: {plugins}", "docs/off.md": off})
    build_mkdocs(load_config("mkdocs.yml"))
    assert [page[0] for page in open_index(".quoth/site").pages] == ["guides/backups.md", "index.md"]


def test_a_wrong_setting_breaks_no_strict_build_and_only_doctor_fails(caplog, capsys):
    sphinx_project("[gate]\nqoute = 1")
    assert build_main(["-W", "-b", "text", "docs", "text"]) == 0
    assert not list(Path("text").rglob("quoth*"))
    assert build_main(["-W", "docs", "html"]) == 0
    assert "without the widget.\n  - Wrong setting gate.qoute" in capsys.readouterr().out
    checked = quoth("doctor", "--site", "html")
    assert (checked.status, "The widget was left out" in checked.out) == (1, True)

    write({"mkdocs.yml": MATERIAL + recipe("MkDocs")[0], "quoth.toml": "not toml"})
    with caplog.at_level("INFO"):
        build_mkdocs(load_config("mkdocs.yml", strict=True))
    assert "without the widget.\n  - " in caplog.text
    assert Path("site/assets/quoth/quoth.js").read_bytes() == LEFT_OUT


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("import a_missing_library", "No module named 'a_missing_library'"),
        ("import os; os._exit(139)", "status 139"),
        ("import time; time.sleep(60)", "timed out"),
    ],
)
def test_a_crash_or_a_hang_of_ours_takes_only_the_widget_away(tmp_path, monkeypatch, code, named):
    write({f"site/quoth/{name}": "old" for name in ("quoth.js", "export.json", "index-0123456789ab/layout.json")})
    monkeypatch.setattr(guarded, "WORKER", ("-c", code))
    monkeypatch.setattr(guarded, "MOST_SECONDS", 0.2 if "sleep" in code else 60)
    assert named in guarded.export_guarded(Path("site"), Path("site/quoth"), tmp_path, Path("index"), {})
    assert [path.read_bytes() for path in Path("site/quoth").iterdir()] == [LEFT_OUT]


def run_worker(monkeypatch):
    job = {"site": "site", "out": "site/quoth", "home": ".", "index": "a-file/index", "names": {}}
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(json.dumps(job).encode())))
    worker.main()


def test_with_no_model_in_the_environment_and_nowhere_for_the_index_it_runs_with_less(monkeypatch, capsys):
    write({"site/index.html": "<h1>A</h1><p>Words.</p>", "quoth.toml": '[export]\nproxy = "/m/"', "a-file": ""})
    run_worker(monkeypatch)
    assert capsys.readouterr().out.startswith("Quoth: exported 1 pages, but:\n  - No model writes answers")
    assert json.loads(Path("site/quoth/export.json").read_bytes())["writing"] is None
    assert "export.proxy needs" in quoth("doctor").out


def test_a_site_with_no_pages_is_named_in_one_line(monkeypatch):
    Path("site").mkdir()
    with pytest.raises(SystemExit, match="has no pages"):
        run_worker(monkeypatch)


def test_loading_a_plugin_imports_no_library_that_could_fail():
    Path("probe.py").write_text("import sys, quoth.plugins.guarded\nprint(*sys.modules)")
    assert not {"numpy", "pydantic", "onnxruntime"} & set(build("probe").split())


def test_a_pin_or_an_exclude_that_matches_nothing_is_named_in_the_log():
    pins = "".join(f'[[pins]]\nquestion = "{name}?"\nsection = "{name}.md"\n' for name in ("index", "gone"))
    write({"site/index.html": "<p>Words.</p>", "site/a/index.html": "<p>A.</p>", "site/b/index.html": "<p>B.</p>"})
    write({"quoth.toml": f'{pins}[export]\nexclude = ["a.md", "b/"]'})
    names = {"index.html": "index.md", "a/index.html": "a.md"}
    assert worker.export("site", "site/quoth", ".", ".quoth/site", names).split("\n  - ")[1:] == [
        '"a.md" in export.exclude matches nothing. It takes the names of built files, such as a/index.html.',
        'The pin "gone?" is dead: the site has no gone.md. Correct it, or remove it.',
    ]
