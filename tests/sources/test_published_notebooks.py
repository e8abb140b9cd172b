"""Notebooks in the projects of MkDocs and Sphinx."""

import json

import pytest


def notebook(markdown):
    cells = [{"cell_type": "markdown", "source": markdown}, {"cell_type": "code", "source": "fill()"}]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


GAPS = notebook("# Gaps\nWhy.\n## Fill Short Gaps\nHow.")


def mkdocs(project, settings, **files):
    pages = {"docs/index.md": "See [gaps](how/gaps.ipynb).", "docs/how/gaps.ipynb": GAPS}
    return project.write({"mkdocs.yml": f"site_url: https://x.io/\n{settings}", **pages, **files})


def sphinx(project, settings):
    index = "Home\n====\n\nSee :doc:`how/gaps`.\n\n.. toctree::\n\n   how/gaps\n"
    return project.write({"conf.py": f"project = 'x'\n{settings}", "index.rst": index, "how/gaps.ipynb": GAPS})


def names(project):
    return [page.name for page in project.read().pages]


@pytest.mark.parametrize(("setting", "address"), [("", "how/gaps/"), ("use_directory_urls: false", "how/gaps.html")])
def test_mkdocs_jupyter_publishes_a_notebook_as_a_page(project, setting, address):
    texts = mkdocs(project, f"plugins: [mkdocs-jupyter]\n{setting}").texts()
    assert texts[f"https://x.io/{address}#fill-short-gaps"] == "How.\n\n```\nfill()\n```"
    assert f"See [gaps](https://x.io/{address})." in texts.values()


@pytest.mark.parametrize(
    ("options", "is_read"),
    [
        ("{ignore: ['how/*.ipynb']}", False),
        ("{ignore: ['', 'other/*']}", True),
        ("{include: ['*.py']}", False),
        ("{no_input: true}", False),
        ("{show_input: false}", False),
        ("{remove_tag_config: {remove_cell_tags: [internal]}}", False),
        ("{remove_tag_config: {remove_cell_tags: [remove_cell]}}", True),
    ],
)
def test_what_mkdocs_jupyter_may_withhold_is_not_read(project, options, is_read):
    assert ("docs/how/gaps.ipynb" in names(mkdocs(project, f"plugins:\n- mkdocs-jupyter: {options}"))) == is_read


def test_without_the_plugin_a_notebook_is_a_download(project):
    assert list(mkdocs(project, "").texts().values()) == ["See [gaps](https://x.io/how/gaps.ipynb)."]


@pytest.mark.parametrize(("extension", "anchor"), [("nbsphinx", "Fill-Short-Gaps"), ("myst_nb", "fill-short-gaps")])
def test_sphinx_publishes_a_notebook_with_its_extension_s_anchors(project, extension, anchor):
    texts = sphinx(project, f"extensions = ['{extension}']").texts()
    assert texts[f"/how/gaps.html#{anchor}"] == "How.\n\n```\nfill()\n```"
    assert any("See [Gaps](/how/gaps.html)." in text for text in texts.values())


@pytest.mark.parametrize(
    "settings",
    [
        "extensions = ['myst_parser']",
        "extensions = ['nbsphinx']\nexclude_patterns = ['how/*.ipynb']",
        "extensions = ['myst_nb']\nnb_remove_code_source = True",
    ],
)
def test_what_sphinx_may_withhold_is_not_read(project, settings):
    assert names(sphinx(project, settings)) == ["index.rst"]


def test_a_notebook_gives_way_to_a_page_and_a_broken_one_is_named(project):
    sphinx(project, "extensions = ['myst_nb']").write({"how/gaps.md": "Paired", "bad.ipynb": b"[1]"})
    assert names(project) == ["how/gaps.md", "index.rst"]
    assert [skip.page for skip in project.read().skipped] == ["bad.ipynb"]
