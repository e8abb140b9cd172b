import json
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint, EntryPoints
from pathlib import Path

import pytest

import quoth
from quoth.config import load_settings
from quoth.core import extensions
from quoth.evaluate.diagnostics.doctor import check_docs
from quoth.evaluate.diagnostics.project import Level
from quoth.search.index import Index, parse_section
from quoth.sources import Corpus, Skipped, markdown_page

TABLE = '[[sources]]\ntype = "wiki"\noptions = { url = "https://x.io/w/a" }\n'


class Wiki:
    text, seen = "# Tea\n\nBrew it.", None

    def __init__(self, settings):
        self.url = settings.options["url"]

    def read(self, previous, progress):
        Wiki.seen = {name: page.stamp for name, page in previous.items()}
        page = replace(markdown_page("a.md", self.text, self.url), stamp="v1")
        return Corpus([page], [Skipped("b", "it is locked")], ["Hello."])


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "wiki", sys.modules[__name__])
    points = EntryPoints([EntryPoint("wiki", "wiki:Wiki", "quoth.sources")])
    monkeypatch.setattr(extensions, "entry_points", points.select)


def build(config=TABLE):
    Path("quoth.toml").write_text(config)
    return quoth.build_index(vectors=False), list(Index(Path(".quoth/index")).sections())


def test_a_named_source_is_indexed_under_the_settings_of_its_table(monkeypatch):
    config = TABLE + 'prefix = "w"\nlang = "de"'
    report, (section,) = build(config)
    assert (section.page, section.url, section.lang) == ("w/a.md", "https://x.io/w/a#tea", "de")
    assert (report.skipped, report.notices, report.generators) == ({"w/b": "it is locked"}, ["wiki: Hello."], ["wiki"])
    monkeypatch.setattr(Wiki, "text", "# Tea\n\nSteep it for a good while.")
    build(config)
    assert Wiki.seen == {"a.md": "v1"}
    assert Index(Path(".quoth/index")).body(0) == "Steep it for a good while."


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[[sources]]\ntype = "wiki"', "The source wiki failed: KeyError: 'url'"),
        ('[[sources]]\ntype = "wikki"', r"No installed package adds 'wikki'.*added: wiki"),
        ('[[sources]]\nlang = "en"', "needs a path"),
        (TABLE + 'exclude = ["*"]', "gave no pages"),
        (TABLE + '[[sources]]\npath = "a.md"', "two pages named a.md.*--prefix"),
    ],
)
def test_a_source_that_fails_leaves_the_index_as_it_was(config, message):
    Path("a.md").write_text("Text.")
    _, before = build()
    with pytest.raises(quoth.QuothError, match=message):
        build(config)
    assert list(Index(Path(".quoth/index")).sections()) == before


def test_an_address_that_would_run_a_script_is_left_out():
    report, (section,) = build(TABLE.replace("https://x.io/w/a", "javascript:go()"))
    assert section.url == ""
    assert "not http or https" in report.notices[-1]


def test_doctor_compares_the_index_with_the_source(monkeypatch):
    class Project:
        build()
        settings, index = load_settings(), Index(Path(".quoth/index"))

    assert list(check_docs(Project))[-1] == (Level.OK, "The index is up to date.")
    monkeypatch.setattr(Wiki, "text", "Other.")
    assert "Changed since the index was built: a.md" in list(check_docs(Project))[-1][1]


def test_a_markdown_text_has_its_links_resolved_and_reads_no_file():
    Path("own.md").write_text("private")
    text = "\ufeff# A\r\n\r\n[b](../b) [c](/c) [d](#d) [e](javascript:x)\r\n\r\n## D\r\n\r\n{!own.md!}"
    first, second = markdown_page("a", text, "https://x.io/w/a/").sections
    assert first.text == "[b](https://x.io/w/b) [c](https://x.io/c) [d](https://x.io/w/a/#d) e"
    assert (second.url, second.title, second.text) == ("https://x.io/w/a/#d", "A", "{!own.md!}")
    assert markdown_page("a", "---\ndraft: true\n---\nText.").sections == ()


@pytest.mark.parametrize(("page", "api"), [("api/shop/get-pets_2", "shop"), ("api/shop/pets.md", ""), ("pets", "")])
def test_an_operation_in_an_index_of_format_1_is_still_one(page, api):
    stored = {"page": page, "url": "", "title": "Pets", "heading": "GET /pets", "text": "x", "trail": []}
    assert parse_section(json.dumps(stored)).api == api
    assert parse_section(json.dumps(stored | {"api": ""})).api == ""
