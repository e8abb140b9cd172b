import shutil
import subprocess
import sys

import pytest

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError, UsageError
from quoth.sources import jobs, pool, read_docs

SITE = {
    "mkdocs.yml": "markdown_extensions: [pymdownx.snippets]",
    "part.txt": "one",
    "docs/a.md": '--8<-- "part.txt"\n\n--8<-- "later.txt"',
    "docs/b.md": '--8<-- "never.txt"\n\nx',
}


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({}, ["docs/a.md", "docs/b.md"]),
        ({"docs/b.md": "y"}, ["docs/a.md"]),
        ({"part.txt": "two"}, ["docs/b.md"]),
        ({"later.txt": "new"}, ["docs/b.md"]),
        ({"mkdocs.yml": SITE["mkdocs.yml"] + "\nsite_url: https://x.io"}, []),
    ],
)
def test_a_rebuild_keeps_what_did_not_change_and_equals_a_fresh_read(project, change, kept):
    previous = {page.name: page for page in project.write(SITE).read().pages}
    again = project.write(change).read(previous=previous)
    assert again == project.read()
    assert [page.name for page in again.pages if page is previous[page.name]] == kept


def test_a_rebuild_follows_a_link_whose_target_moved(project):
    project.write({"docusaurus.config.js": "", "docs/a.md": "[b](b.md)", "docs/b.md": "x"})
    previous = {page.name: page for page in project.read().pages}
    again = project.write({"docs/b.md": "---\nslug: /c\n---\nx"}).read(previous=previous)
    assert again.pages[0].sections[0].text == "[b](/docs/c)"


def test_a_copy_elsewhere_reads_the_same(project, tmp_path):
    shutil.copytree(project.write(SITE).folder, tmp_path / "far/away")
    assert read_docs([SourceSettings(path=tmp_path / "far/away")]) == project.read()


def test_several_sources_need_prefixes_where_their_names_collide(project):
    project.write({"one/a.md": "x", "two/a.md": "y", "two/old/b.md": "z"})
    one, two = SourceSettings(path=project.folder / "one"), SourceSettings(path=project.folder / "two")
    with pytest.raises(UsageError, match="--prefix"):
        read_docs([one, two])
    two = SourceSettings(path=two.path, prefix="v2", lang="de", version="2", exclude=("old/",))
    steps = []
    corpus = read_docs([two, one], progress=lambda *step: steps.append(step))
    sections = [page.sections[0] for page in corpus.pages]
    assert [(s.page, s.url, s.lang, s.version) for s in sections] == [
        ("a.md", "a.md", "", ""),
        ("v2/a.md", "a.md", "de", "2"),
    ]
    assert steps[-1] == (2, 2)
    assert corpus.notices == ["Files left out: 1 excluded by --include or --exclude (v2/old/b.md)."]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, {}, "does not exist"),
        ({"a.png": "x"}, {}, "has no pages: looked for .md"),
        ({"a.md": "x"}, {"include": ("*.rst",)}, "no pages left: 1 excluded"),
        ({"a.md": b"\xff"}, {}, "a.md: it is not UTF-8"),
        ({"a.md": "x"}, {"generator": "hugo"}, "Use one of: mkdocs"),
        ({"a.md": "x"}, {"generator": "sphinx"}, "has no conf.py"),
        ({"a.md": "x"}, {"base_url": "example.com"}, "--base-url"),
    ],
)
def test_nothing_to_read_is_one_line_with_the_cause(project, files, options, message):
    with pytest.raises(QuothError, match=message):
        project.write(files).read(**options)


def test_includes_and_links_stay_inside_the_project(project, tmp_path):
    (tmp_path / "private.md").write_text("private")
    project.write({".git/config": "private", "README.md": "shared", "docs/b.md": "x"})
    project.write(
        {"docs/a.md": f"{{!../../private.md!}}\n{{!{tmp_path}/private.md!}}\n{{!out.md!}}\n{{!.git/config!}}\nx"}
    )
    links = {
        "out.md": "../../private.md",
        "in.md": "../README.md",
        "twin.md": "b.md",
        "loop": ".",
        "gone.md": "gone.md",
    }
    for name, target in links.items():
        (project.folder / "docs" / name).symlink_to(target)
    left_out = '[See the example on the page.](a.md "…")'
    assert project.texts("docs") == {"a.md": f"{left_out}\nx", "b.md": "x", "in.md": "shared"}
    assert "../../private.md (it is outside the project)" in project.notices("docs")


@pytest.mark.parametrize("executable", [sys.executable, "/missing/python"])
def test_workers_give_what_one_process_gives(project, monkeypatch, executable):
    alone = project.write({f"{n}.md": f"# {n}\nText" for n in range(40)}).read()
    monkeypatch.setattr(pool, "PAGES_PER_WORKER", 10)
    monkeypatch.setattr(pool, "CORES", 2)
    monkeypatch.setattr(pool, "_python", lambda: executable)
    if executable.startswith("/missing"):
        assert project.read() == alone
    else:
        monkeypatch.setattr(jobs, "PageReader", None)
        assert project.read() == alone


def test_an_unguarded_script_runs_once_and_loads_no_parser_that_it_does_not_need(project):
    script = """
        import sys
        from quoth.config.docs import SourceSettings
        from quoth.sources import read_docs
        print("markdown_it" in sys.modules)
        print(len(read_docs([SourceSettings(path="docs")]).pages), "docutils" in sys.modules)
        """
    project.write({"run.py": script} | {f"docs/{n}.md": "x" for n in range(250)})
    result = subprocess.run([sys.executable, "run.py"], cwd=project.folder, capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["False", "250", "False"]
