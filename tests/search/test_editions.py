"""Which version and language a question is answered from."""

import json
from types import SimpleNamespace

import pytest
from export.engine import Exported

import quoth
from quoth.config import Settings
from quoth.core.section import Standing
from quoth.search.editions import Editions
from quoth.search.index import Index
from quoth.search.versions import find_versions

PORT = "# Ports\n\n## Change the port\n\nAcme listens on port {}. Set `port` in acme.toml to change the port.\n"
BACKUP = "# Backups\n\nAcme writes a backup of every table each night, and keeps it for a week.\n"
GERMAN = "# Anschlüsse\n\nAcme lauscht auf dem Anschluss 2000. Den Anschluss ändern Sie in der Datei acme.toml.\n"
SITE = {
    "en/v1/ports.md": PORT.format(1000),
    "en/v1/backups.md": BACKUP,
    "en/v1/fax.md": "# Fax\n\nAcme sends a fax with `acme fax`, to any number that you give it.\n",
    "en/v2/ports.md": PORT.format(2000),
    "en/v2/backups.md": BACKUP,
    "en/next/ports.md": PORT.format(3000),
    "en/next/backups.md": BACKUP,
    "en/about.md": "# About\n\nAcme is made in Leeds by a cooperative of six people.\n",
    "de/v2/ports.md": GERMAN,
    "de/v2/backups.md": BACKUP,
    "de/v1/ports.md": GERMAN.replace("2000", "1000"),
    "de/v2/impressum.md": "# Impressum\n\nVerantwortlich ist die Genossenschaft.\n",
}
ASKS = [
    ({"question": "How do I change the port?"}, "en/v2/ports.md"),
    ({"question": "How do I change the port in v1?"}, "en/v1/ports.md"),
    ({"question": "In 1.0, how do I change the port?"}, "en/v1/ports.md"),
    ({"question": "How do I change the port in Acme 1.0?"}, "en/v1/ports.md"),
    ({"question": "How do I change the port in the next version?"}, "en/next/ports.md"),
    ({"question": "How do I change the port in 1.0 seconds?"}, "en/v2/ports.md"),
    ({"question": "How do I change the port for TLS 1.0?"}, "en/v2/ports.md"),
    ({"question": "How do I change the port of /v1/users?"}, "en/v2/ports.md"),
    ({"question": "How do I change the port?", "page": "https://a.example/d/en/v1/fax.md#x"}, "en/v1/ports.md"),
    ({"question": "How do I change the port?", "page": "/en/v1/unknown/"}, "en/v1/ports.md"),
    ({"question": "How do I change the port in v2?", "page": "/en/v1/fax.md"}, "en/v2/ports.md"),
    ({"question": "How do I change the port?", "scope": ["version:v1"], "page": "/en/v2/ports.md"}, "en/v1/ports.md"),
    ({"question": "How do I change the port?", "scope": ["en/next"]}, "en/next/ports.md"),
    ({"question": "Does the port change if I upgrade from v1 to v2?", "page": "/en/v1/fax.md"}, "en/v2/ports.md"),
    ({"question": "Wie kann ich den Anschluss ändern?"}, "de/v2/ports.md"),
    ({"question": "acme.toml", "page": "/de/v1/ports.md"}, "de/v1/ports.md"),
    ({"question": "backup of a table", "page": "/de/v2/ports.md"}, "en/v2/backups.md"),
    ({"question": "Impressum", "page": "/en/v2/ports.md"}, "de/v2/impressum.md"),
    ({"question": "Is Acme made in Leeds?", "page": "/en/v1/ports.md"}, "en/about.md"),
]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def built(folder, files):
    write(folder / "docs", files)
    quoth.build_index(folder / "docs", out=folder / "index", vectors=False)
    return folder / "index"


def searched(folder, **ask):
    index = Index(folder)
    pages = Editions(index).choose("port", **ask).pages
    return [page[0] for at, page in enumerate(index.pages) if pages is None or pages[at]]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built(tmp_path_factory.mktemp("site"), SITE)


@pytest.mark.parametrize(("ask", "page"), ASKS)
def test_one_edition_of_a_page_is_found(site, ask, page):
    found = [hit.page for hit in quoth.Assistant.open(site).ask(**ask).retrieved]
    assert found[0] == page
    assert {each for each in found if each.endswith(page.rpartition("/")[2])} == {page}


def test_another_version_is_named_and_its_name_is_no_missing_word(site):
    assistant = quoth.Assistant.open(site)
    named = assistant.ask("How do I change the port in v1?")
    assert "I looked in the docs for version v1. The current version is v2." in named.notices
    assert named.confidence == assistant.ask("How do I change the port?", page="/en/v1/fax.md").confidence
    assert not assistant.ask("How do I change the port?").notices


def test_what_only_an_old_version_covers_is_neither_quoted_nor_suggested(site):
    answer = quoth.Assistant.open(site).ask("How do I send a fax?")
    assert answer.outcome == "declined"
    assert "Fax" not in answer.text + "".join(answer.suggestions)


def test_the_browser_chooses_the_same(site, tmp_path):
    asks, assistant = [ask for ask, _ in ASKS], quoth.Assistant.open(site)
    for ask, answer in zip(asks, Exported(site, Settings(), tmp_path).ask(asks), strict=True):
        own = assistant.ask(**ask)
        assert [hit["page"] for hit in answer["retrieved"]] == [hit.page for hit in own.retrieved], ask
        assert (answer["notices"], answer["confidence"]) == (own.notices, pytest.approx(own.confidence, abs=2e-4)), ask


@pytest.mark.parametrize(
    ("names", "left_out"),
    [
        ("en/latest/a.md en/stable/a.md en/9.0/a.md", "en/latest/a.md en/9.0/a.md"),
        ("1.9/a.md 1.10/a.md 2.0rc1/a.md", "1.9/a.md 2.0rc1/a.md"),
        ("docs/a.md versioned_docs/version-1.0/a.md", "docs/a.md"),
        ("a.md v1/a.md zh-CN/a.md", "v1/a.md zh-CN/a.md"),
        ("releases/1.0/notes.md releases/2.0/notes.md 3.0/index.md 4.0/index.md", ""),
        ("api/v1/index.md api/v1/users.md api/v2/index.md api/v2/orders.md", ""),
        ("js/install.md go/install.md py/install.md", ""),
    ],
)
def test_folders_tell_editions(tmp_path, names, left_out):
    index = built(tmp_path, dict.fromkeys(names.split(), BACKUP))
    assert set(names.split()) - set(searched(index)) == set(left_out.split())


def test_each_docusaurus_plugin_has_its_current_version(tmp_path):
    config = """export default {url: "https://a.example", baseUrl: "/",
        presets: [["classic", {docs: {lastVersion: "1.0"}}]],
        plugins: [["@docusaurus/plugin-content-docs", {id: "cli", path: "cli", routeBasePath: "cli"}]]}"""
    folders = "docs cli versioned_docs/version-1.0 versioned_docs/version-2.0 cli_versioned_docs/version-2.0"
    files = {"docusaurus.config.js": config, "versions.json": '["2.0", "1.0"]', "cli_versions.json": '["2.0"]'}
    files |= {f"{folder}/a.md": BACKUP for folder in folders.split()}
    for _ in ("built", "updated"):
        index = built(tmp_path, files)
        assert searched(index) == ["cli_versioned_docs/version-2.0/a.md", "versioned_docs/version-1.0/a.md"]
    assert searched(index, page="https://a.example/docs/next/a") == ["cli_versioned_docs/version-2.0/a.md", "docs/a.md"]


def test_an_index_of_format_1_tells_docusaurus_s_versions_by_their_addresses():
    places = {"docs": ("docs/next", "current"), "cli": ("cli/next", "current")}
    for plugin, version, route in (("", "1.0", "docs"), ("", "2.0", "docs/2.0"), ("cli_", "0.1", "cli")):
        places[f"{plugin}versioned_docs/version-{version}"] = route, version
    pages = [(f"{folder}/a.md", f"/{route}/a", "en", version) for folder, (route, version) in places.items()]
    versions, _ = find_versions(SimpleNamespace(pages=pages, standings=[Standing()] * len(pages)))
    assert {version.name for version in versions if version.current} == {"1.0", "0.1"}


def html(head=""):
    return f"<html lang=en><head>{head}</head><body><main><h1>Ports</h1><p>Acme listens on a port.</p></main>"


def test_a_built_docusaurus_site_tells_by_its_tags(tmp_path):
    tags = '<meta name=docusaurus_version content="{0}"><meta name=docusaurus_tag content="docs-default-{0}">'
    folders = {"docs": "1.0", "docs/2.0": "2.0", "docs/next": "current"}
    index = built(tmp_path, {f"{folder}/a.html": html(tags.format(name)) for folder, name in folders.items()})
    assert searched(index) == ["docs/a.html"]


def test_mike_tells_by_its_aliases(tmp_path):
    listing = [{"version": "3.0", "aliases": ["dev"]}, {"version": "2.0", "aliases": ["latest"]}]
    files = {f"{folder}/a/index.html": html() for folder in ("3.0", "2.0", "latest")}
    index = built(tmp_path, files | {"versions.json": json.dumps(listing)})
    assert searched(index) == ["2.0/a/index.html"]
    assert searched(index, page="https://a.example/dev/a/") == ["3.0/a/index.html"]


@pytest.mark.parametrize(("setting", "current"), [("", "new"), ("current = true", "old")])
def test_of_several_sources_the_highest_or_the_named_is_current(tmp_path, setting, current):
    write(tmp_path, {"old/a.md": BACKUP, "new/a.md": BACKUP, "tool/b.md": BACKUP})
    versions = {"tool": "0.1", "new": "1.10", "old": "1.9"}
    tables = (f'[[sources]]\npath = "{name}"\nprefix = "{name}"\nversion = "{v}"\n' for name, v in versions.items())
    write(tmp_path, {"quoth.toml": "".join(tables) + setting})
    quoth.build_index(out=tmp_path / "index", config=tmp_path / "quoth.toml", vectors=False)
    assert searched(tmp_path / "index") == [f"{current}/a.md", "tool/b.md"]
