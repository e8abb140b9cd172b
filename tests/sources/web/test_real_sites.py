"""Real builds of four generators, served by nginx, and the commands that an owner runs on them."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.cli import quoth
from support.needs import ROOT, missing, program
from support.nginx import nginx

from quoth import Assistant, build_index
from quoth.core.errors import UsageError
from quoth.search.index import Index
from quoth.sources import pool
from quoth.sources.web.credentials import private_headers

MODULES = ROOT / "tests/plugins/generators/node_modules"
TOKEN = "sesame-4711-open"
QUESTION = "How do I rotate a key?"
KEYS = (
    "## Rotate a key\n\nRun `larder keys rotate` to rotate a key. See [the start]({home}).\n\n## Größe\n\nIt is 2 kB.\n"
)


def titled(title, text, more=""):
    return f"---\ntitle: {title}\n{more}---\n\n{text}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def material(folder, url):
    hidden = titled("Hidden", "Not for search.", "search:\n  exclude: true\n")
    files = {"docs/index.md": "# Larder\n\nIt keeps copies.", "docs/hidden.md": hidden}
    files |= {"docs/guides/keys.md": "# Keys\n\n" + KEYS.format(home="../index.md")}
    write(folder, files | {"mkdocs.yml": f"site_name: L\nsite_url: {url}\ntheme: {{name: material, font: false}}"})
    return [sys.executable, "-m", "mkdocs", "build", "-q", "-d", "out"]


def sphinx(folder, url):
    files = {"src/index.md": "# Larder\n\nIt keeps copies.\n\n```{toctree}\nguides/keys\n```"}
    files |= {"src/guides/keys.md": "# Keys\n\n" + KEYS.format(home="../index.md")}
    write(folder, files | {"src/conf.py": "project = 'L'\nextensions = ['myst_parser']"})
    return [sys.executable, "-m", "sphinx", "-q", "src", "out"]


def hugo(folder, url):
    layout = """<!doctype html><html lang="en"><head><title>{{ .Title }}</title></head><body>
        <nav>{{ range site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a>{{ end }}</nav>
        <main><h1>{{ .Title }}</h1>{{ .Content }}</main></body></html>"""
    files = {"layouts/_default/single.html": layout, "layouts/_default/list.html": layout}
    files |= {"content/_index.md": titled("Larder", "It keeps copies."), "config.toml": f"baseURL = '{url}'"}
    write(folder, files | {"content/guides/keys.md": titled("Keys", KEYS.format(home="../../"))})
    return [program("hugo"), "--quiet", "--minify", "-d", "out"]


def starlight(folder, url):
    if not (MODULES / "@astrojs/starlight").exists():
        missing("run npm ci --prefix tests/plugins/generators")
    config = f"""import starlight from "@astrojs/starlight";
        export default {{ site: "{url}", base: "/starlight", outDir: "out", cacheDir: "cache",
            vite: {{ cacheDir: "cache/vite" }},
            image: {{ service: {{ entrypoint: "astro/assets/services/noop" }} }},
            integrations: [starlight({{ title: "L", pagefind: false }})] }};"""
    content = """import { docsLoader } from "@astrojs/starlight/loaders";
        import { docsSchema } from "@astrojs/starlight/schema";
        import { defineCollection } from "astro:content";
        export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) };"""
    files = {"package.json": '{"type": "module"}', "astro.config.mjs": config, "src/content.config.ts": content}
    files |= {"src/content/docs/index.md": titled("Larder", "It keeps copies.")}
    write(folder, files | {"src/content/docs/guides/keys.md": titled("Keys", KEYS.format(home="../../"))})
    return [program("node"), MODULES / ".bin/astro", "build"]


GENERATORS = {each.__name__: each for each in (material, sphinx, hugo, starlight)}


@pytest.fixture(scope="module")
def top():
    """Astro can't build through a link to its packages, so the sites lie beside them, in a folder that Git ignores."""
    (ignored := MODULES.with_name(".quoth")).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=ignored) as folder:
        yield Path(folder)


@pytest.fixture(scope="module")
def served(top):
    """Gives a generator's address and built folder, and nginx's log. Each is built once."""
    places = "".join(f"location /{name}/ {{ alias {top}/{name}/out/; }}" for name in GENERATORS)
    private = f"""location /private/ {{
        if ($http_authorization != "Bearer {TOKEN}") {{ return 401; }}
        alias {top}/hugo/out/; sub_filter "It keeps" "Signed in with $http_authorization. It keeps"; }}"""
    server = f"{places} {private} location / {{ return 404; }} access_log {top}/log short; charset utf-8;"
    with nginx(server, http="gzip on; log_format short '$status $uri';") as origin:

        def build(name):
            folder, url = top / name, f"{origin}/{name}/"
            if not (folder / "out").exists():
                command, quiet = GENERATORS[name](folder, url), os.environ | {"ASTRO_TELEMETRY_DISABLED": "1"}
                ended = subprocess.run(command, cwd=folder, env=quiet, capture_output=True, text=True)
                assert ended.returncode == 0, ended.stdout + ended.stderr
            return url, folder / "out", top / "log"

        yield build


@pytest.mark.parametrize("name", GENERATORS)
def test_a_site_gives_the_sections_of_its_folder_and_is_not_sent_twice(served, name):
    url, folder, log = served(name)
    build_index(folder, f"{name}-folder", base_url=url, vectors=False)
    report = build_index(url, name, vectors=False)
    sections = list(Index(Path(name)).sections())
    assert sections == list(Index(Path(f"{name}-folder")).sections())
    assert [each.heading for each in sections] == ["Rotate a key", "Größe", "Larder"]
    assert (report.skipped, report.generators) == (
        {},
        [f"site, by {'links' if name == 'sphinx' else 'sitemap'}"],
    )
    seen = len(log.read_text().splitlines())
    build_index(url, name, vectors=False)
    again = [line for line in log.read_text().splitlines()[seen:] if "keys" in line]
    assert [line[:3] for line in again] == ["304"]


def test_one_line_answers_from_a_site(served, monkeypatch):
    monkeypatch.setattr(pool, "_python", lambda: sys.executable)
    url, *_ = served("hugo")
    run = quoth("ask", "--docs", url, "--no-vectors", "--json", QUESTION)
    assert json.loads(run.out)["sources"][0]["url"] == f"{url}guides/keys/#rotate-a-key"
    assert "Indexed 2 pages (site, by sitemap)" in run.err


def test_the_library_reads_a_site_inside_a_running_loop(served):
    async def build():
        return build_index(served("hugo")[0], "index", vectors=False)

    assert asyncio.run(build()).pages == 2
    assert "larder keys rotate" in Assistant.open("index").ask(QUESTION).text


def test_the_owner_s_commands_take_a_site(served, monkeypatch):
    url, folder, _ = served("hugo")
    monkeypatch.setenv("QUOTH_VECTORS", "false")
    assert quoth("init", url).status == 0
    assert url in Path("quoth.toml").read_text()
    assert "Indexed 2 pages" in quoth("index").out
    assert "The index is up to date" in quoth("doctor", "--site", folder).out
    batch = quoth("rehearse", url, "--agent").out
    assert "larder keys rotate" in batch and f"quoth rehearse {url} " in batch
    for command in (["lint"], ["export", "--index", ".quoth/index", "--out", "static"]):
        assert (run := quoth(*command)).status == 0, run


def test_a_private_site_s_header_is_sent_but_never_stored_or_printed(served, monkeypatch):
    url = served("hugo")[0].replace("/hugo/", "/private/")
    assert "--header-env" in quoth("index", url, "--no-vectors").err
    monkeypatch.setenv("DOCS_HEADER", f"Authorization: Bearer {TOKEN}\r\n")
    run = quoth("index", url, "--no-vectors", "--header-env", "DOCS_HEADER")
    assert "Signed in with Bearer withheld" in quoth("sections").out
    assert TOKEN not in run.out + run.err
    assert not any(TOKEN.encode() in file.read_bytes() for file in Path(".quoth/index").iterdir())


@pytest.mark.parametrize(
    ("address", "variable", "value", "said"),
    [
        ("{}", "DOCS_HEADER", "", "DOCS_HEADER is not set"),
        ("{}", "DOCS_HEADER", TOKEN, "doesn't hold a header"),
        ("{}", f"Authorization: {TOKEN}", "", "not the header itself"),
        (f"{{}}/?key={TOKEN}", "", "", "no password or query"),
        (f"http://me:{TOKEN}@{{host}}/", "", "", "no password or query"),
        ("https://", "", "", "a full address"),
    ],
)
def test_a_wrong_address_or_header_is_refused_without_being_repeated(site, monkeypatch, address, variable, value, said):
    monkeypatch.setenv("DOCS_HEADER", value)
    run = quoth("index", address.format(site.url, host=site.url.partition("//")[2]), "--header-env", variable)
    assert (run.status, site.requests) == (2, [])
    assert said in run.err
    assert TOKEN not in run.err


def test_a_header_is_not_given_out_for_a_public_site_without_https(monkeypatch):
    monkeypatch.setenv("DOCS_HEADER", f"Cookie: session={TOKEN}")
    with pytest.raises(UsageError, match="unencrypted"):
        private_headers("DOCS_HEADER", "http://docs.example.com")
