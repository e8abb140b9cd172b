"""Pages and settings that would take all the time or memory there is."""

import os
import signal
import subprocess
import sys

import pytest

import quoth
from quoth.config.docs import SourceSettings
from quoth.sources import pool, read_docs

CAPPED = "import resource as r; from quoth.cli import main; r.setrlimit(r.RLIMIT_DATA, (600 << 20,) * 2); main()"
MANY = 100_000
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
SUBSTITUTIONS = "".join(f".. |a{n + 1}| replace:: {f'|a{n}| ' * 10}\n" for n in range(12))
REFUSED = {
    "huge.md": ("x" * 10_000_001, "larger than 10 MB"),
    "quotes.md": (">" * MANY + " x", "nested"),
    "lists.md": ("- " * 5000 + "x", "nested"),
    "notes.md": ("".join("    " * n + "!!! note\n" for n in range(400)), "nested"),
    "deep.mdx": ("<Note>\n" + "> " * MANY + "x\n</Note>", "nested"),
    "deep.html": ("<div>" * MANY, "nested"),
    "custom.html": ("<x-y>" * MANY + "<p>x</p>" * MANY, "nested"),
    "deep.rst": ("".join(" " * n + ".. note::\n\n" for n in range(400)), "nested"),
    "aliases.md": (f"---\n{ALIASES}---\nx", "aliases"),
    "long-alias.mdx": (f"---\na: &a {'w' * 20_000}\nb: [{'*a,' * 1000}]\n---\n{{frontMatter.b}}", "aliases"),
    "loop.md": ("{!loop.md!}", "loop"),
    "loop.mdx": ("import A from './loop.mdx'\n\n<A />", "loop"),
    "loop.rst": ("x\n\n.. include:: loop.rst\n", "loop"),
    "includes.md": ("{!md0.inc!}", "includes more than"),
    "includes.rst": (".. include:: rst0.inc\n", "includes more than"),
    "stars.rst": (("*a " * 30 + "\n") * 3000, "paragraph of more than"),
    "substitutions.rst": (f".. |a0| replace:: word\n{SUBSTITUTIONS}\n|a12|\n", "far larger"),
    "circle.rst": (".. |a| replace:: |b|\n.. |b| replace:: |A|\n\n|a|\n", "loop"),
    "title.html": (f"<h1>{'word ' * MANY}</h1>" + "<h2>a</h2>x" * 1000, "far larger"),
    "values.mdx": (f"---\na: {'w' * MANY}\n---\n" + "{frontMatter.a}" * 20_000, "larger than 10 MB"),
    "snippet.md": ("{!lines.inc!}".rjust(MANY), "memory"),
}
INCLUDED = {f"md{n}.inc": f"{{!md{n + 1}.inc!}}\n" * 5 for n in range(15)}
INCLUDED |= {f"rst{n}.inc": f"x\n\n.. include:: rst{n + 1}.inc\n\n" * 5 for n in range(15)}
INCLUDED |= {"lines.inc": "x\n" * 20_000}
CHAIN = "const a0 = [];" + "".join(f"const a{n + 1} = [a{n}];" for n in range(5000))
SLOW = ("*a " * 30 + "\n") * 500 + "\n"


def written(folder, files):
    for name, text in (files | {"good.md": "Fine."}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def index_capped(folder, ending=(0, "Indexed 1 ")):
    """What a build says on standard error. Unless it is to end otherwise, its one good page is indexed."""
    command = [sys.executable, "-c", CAPPED, "index", folder, "--out", folder / ".index", "--no-vectors"]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "COLUMNS": "500"}
    done = subprocess.run(command, check=False, capture_output=True, text=True, env=env)
    assert (done.returncode, done.stdout[:10]) == ending, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    files = {name: text for name, (text, _) in REFUSED.items()}
    lines = index_capped(written(tmp_path_factory.mktemp("pages"), files | INCLUDED)).splitlines()
    return dict(line.removeprefix("Skipped ").split(": ", 1) for line in lines)


@pytest.mark.parametrize("name", REFUSED)
def test_a_page_is_refused_by_name_under_a_memory_cap(refusals, name):
    assert REFUSED[name][1] in refusals[name]


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("mkdocs.yml", ALIASES, "aliases expand"),
        ("mkdocs.yml", 'docs_dir: "a\\0b"', "null"),
        (".vitepress/config.js", CHAIN + "export default {themeConfig: {sidebar: a5000}}", "nested"),
    ],
    ids=["aliases", "null", "chain"],
)
def test_settings_are_refused_by_name_under_a_memory_cap(tmp_path, name, text, why):
    said = index_capped(written(tmp_path, {name: text}), ending=(1, ""))  # Unread settings may exclude pages.
    assert f"{name.partition('/')[0]}" in said
    assert why in said


def test_a_bad_glob_in_the_settings_is_named(tmp_path):
    with pytest.raises(quoth.QuothError, match="bad glob"):
        read_docs([SourceSettings(path=written(tmp_path, {"mkdocs.yml": "docs_dir: .\nexclude_docs: '[z-a]'"}))])


def test_a_page_that_passes_every_check_and_is_slow_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "MAX_SECONDS", 1)
    corpus = read_docs([SourceSettings(path=written(tmp_path, {"a.md": "Before.", "b.rst": SLOW * 20}))])
    assert [page.name for page in corpus.pages] == ["a.md", "good.md"]
    assert [(skip.page, skip.why[:17]) for skip in corpus.skipped] == [("b.rst", "it takes over 1 s")]


@pytest.mark.parametrize(("kills", "skipped"), [(1, []), (2, [pool.CRASHED])])
def test_a_page_whose_process_dies_gets_a_second_try(tmp_path, monkeypatch, kills, skipped):
    send, left = pool._Worker._send, iter(range(kills))

    def send_or_kill(worker, message):
        if isinstance(message, list) and next(left, None) is not None:
            worker._process.send_signal(signal.SIGKILL)
        send(worker, message)

    monkeypatch.setattr(pool._Worker, "_send", send_or_kill)
    corpus = read_docs([SourceSettings(path=written(tmp_path, {"a.md": "First."}))])
    assert [skip.why for skip in corpus.skipped] == skipped
    assert len(corpus.pages) == 2 - len(skipped)


def test_an_emoji_escaped_as_two_halves_is_one_letter(tmp_path):
    site = written(tmp_path, {"a.md": '---\ntitle: "Go \\ud83d\\ude80 \\ud800"\n---\nText.'})
    assert read_docs([SourceSettings(path=site)]).pages[0].sections[0].title == "Go 🚀 \ufffd"
