"""Every address that is read from source must be in what the generator really builds."""

import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
from support.needs import program

BASE = "https://example.com/docs/"
HEADINGS = ["What's new in 2.4?", "Größe & Café", "Options", "Options", "恢复", "1. First", "A_b -- c", "idle"]
MARKDOWN = "".join(f"## {heading}\n\nText {n}.\n\n" for n, heading in enumerate([*HEADINGS, "The `x<y>` *flag*"]))
RST = "".join(f"{heading}\n{'-' * 30}\n\nText {n}.\n\n" for n, heading in enumerate(HEADINGS))


def assert_all_land(project, source, built, least):
    sections = project.sections(source)
    links = [link for section in sections for link in re.findall(r"\]\(([^)]+)\)", section.text)]
    assert len(sections) >= least
    assert links
    for url in [*(section.url for section in sections), *links]:
        path, _, anchor = unquote(url).removeprefix(BASE).partition("#")
        html = (project.folder / built / (path if path.endswith(".html") else path + "index.html")).read_text("utf-8")
        assert not anchor or f'id="{anchor}"' in html, url
    published = project.texts(built, base_url=BASE)
    for section in sections:
        if section.text.startswith("Text"):
            assert section.text.replace("/index.html", "/") == published[section.url.replace("/index.html", "/")]


def build(project, *arguments):
    subprocess.run([sys.executable, "-m", *arguments], cwd=project.folder, check=True, capture_output=True)


@pytest.mark.parametrize(
    "settings",
    [
        "  - toc: {permalink: true}",
        "  - toc:\n      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}\n"
        "use_directory_urls: false",
    ],
)
def test_every_link_lands_in_a_real_mkdocs_site(project, settings):
    extensions = ["attr_list", "admonition", "pymdownx.snippets", "pymdownx.superfences"]
    config = f"site_name: T\nsite_url: {BASE}\ntheme: {{name: material, font: false}}\nmarkdown_extensions:\n"
    config += "".join(f"  - {name}\n" for name in extensions) + "  - pymdownx.tabbed: {alternate_style: true}\n"
    own_ids = "## Mine ## {#own}\n\nText.\n\n## X {#options_1}\nText"
    project.write(
        {
            "mkdocs.yml": config + settings,
            "part.md": "## Options\n\nText from a part.\n",
            "docs/index.md": "# Home\n\nText [a](guide/a%20b.md#own) and [b](guide/README.md).",
            "docs/guide/README.md": '#Tight\n\nText.\n\n=== "One"\n\n    A\n\n=== "Two"\n\n    !!! tip\n        B',
            "docs/guide/a b.md": f'# A\n\n{MARKDOWN}--8<-- "part.md"\n\n{own_ids}',
        }
    )
    build(project, "mkdocs", "build", "-q")
    assert_all_land(project, ".", "site", 14)


def test_every_link_lands_in_a_real_sphinx_site(project):
    api = """
        API
        ===

        .. module:: pkg

        .. class:: Vault(path)

           Holds the copies of one folder.

           .. method:: open(mode)

              Opens the vault for reading.

        .. envvar:: VAULT_HOME

           Where the vaults are kept.

        .. _far away:

        API
        ---

        Text :doc:`guide/rst`, :ref:`far away`, :ref:`target` and :func:`~pkg.run`.
        """
    project.write(
        {
            "src/conf.py": f"project = 'T'\nextensions = []\nextensions += ['myst_parser']\nhtml_baseurl = '{BASE}'",
            "src/index.rst": api,
            "src/guide/rst.rst": f":orphan:\n\nTop\n===\n\n.. contents::\n\nA note [#]_.\n\n.. [#] Here.\n\n{RST}",
            "src/guide/myst.md": "# Top\n\nText [](../index.rst) {ref}`far away`.\n\n"
            f"{MARKDOWN}(target)=\n## Options\nText",
        }
    )
    build(project, "sphinx", "-q", "src", "html")
    assert_all_land(project, "src", "html", 24)


def test_every_link_lands_in_a_real_mdbook(project):
    more = "## Use --force...\n\nText.\n\n## हिन्दी x²\n\nText.\n\n## Mine {#own .wide}\n\nText."
    project.write(
        {
            "book.toml": f"[book]\ntitle = 'T'\n[output.html]\nsite-url = '{BASE}'",
            "part.md": "## Options\n\nText from a part.\n",
            "src/SUMMARY.md": "[Home](index.md)\n\n- [Guide](guide/README.md)\n  - [A](<guide/a b.md>)",
            "src/index.md": "# Home\n\nText [a](guide/a%20b.md#own).",
            "src/guide/README.md": "# Guide\n\nText.",
            "src/guide/a b.md": f"# A\n\n{MARKDOWN}{{{{#include ../../part.md}}}}\n\n{more}",
        }
    )
    subprocess.run([program("mdbook"), "build"], cwd=project.folder, check=True, capture_output=True)
    assert_all_land(project, ".", "book", 15)
