"""The docs' text as a reader gets it in a passage."""

import pytest

from quoth.config import Settings
from quoth.markup.blocks import link_share, plain
from quoth.markup.examples import mark, without_marks
from quoth.markup.html import to_html
from quoth.search import passages
from quoth.sources.corpus import read_all

LABEL = "See the example on the page."
MKDOCS = {"mkdocs.yml": "site_name: x\ndocs_dir: .\nmarkdown_extensions: [pymdownx.snippets]"}
VITEPRESS = {".vitepress/config.js": "export default {}"}


@pytest.mark.parametrize(
    ("name", "example", "site"),
    [
        ("a.md", "{* ../../src/app.py hl[2] *}", {}),
        ("a.md", "{* one.py *}\n\n{* two.py *}", {}),
        ("a.md", "```python\n{!> gone.py!}\n```", {}),
        ("a.md", '--8<-- "gone.md"', {}),
        ("a.md", '```py\n--8<-- "gone.txt"\n```', MKDOCS),
        ("a.md", '--8<-- "https://example.com/app.py"', MKDOCS),
        ("a.md", "<<< @/gone.js#part", VITEPRESS),
        ("a.md", "![The form](form.png)", {}),
        ("a.md", '<div class="shot">\n<img src="form.png">\n</div>', {}),
        ("a.mdx", "import App from '!!raw-loader!./gone.py';\n\n<Runnable>\n  {App}\n</Runnable>", {}),
        ("a.mdx", "<CodeBlock>{sources.app}</CodeBlock>", {}),
        ("a.mdx", '<CodeSample file="app.py" />', {}),
        ("a.rst", ".. literalinclude:: gone.py", {}),
        ("a.html", '<p><a href="big.png"><img src="form.png"></a></p>', {}),
        ("a.rst", ".. include:: gone.rst", {}),
    ],
)
def test_a_missing_example_is_a_link_to_its_section(project, name, example, site):
    [section] = project.write({**site, name: f"For example:\n\n{example}\n\nThen run it."}).sections()
    assert section.text == f"For example:\n\n{mark(LABEL, section.url)}\n\nThen run it."
    assert f">{LABEL}</a>" in to_html(section.text)
    assert plain(section.text) == "For example: Then run it."
    assert link_share(section.text) == 0


def test_a_mark_keeps_its_place_in_a_list(project):
    [section] = project.write({"a.md": "1. Write it.\n   {* gone.py *}\n2. Run it."}).sections()
    assert section.text == f"1. Write it.\n\n   {mark(LABEL, 'a.md')}\n2. Run it."


def test_what_is_no_example_and_what_has_no_words_get_no_mark(project):
    page = 'One.\n\n--8<-- "links.md"\n\n![Logo](logo.png)\n\nTwo.\n\n## Bare\n\n{* gone.py *}'
    assert project.write({"a.md": page}).texts() == {"a.md": "One.\n\nTwo."}


def test_a_component_that_holds_an_imported_file_shows_it(project):
    page = "import App from '!!raw-loader!./app.py';\n\n<Runnable language='python'>\n  {App}\n</Runnable>"
    assert project.write({"a.mdx": page, "app.py": "run()"}).texts() == {"a.mdx": "```python\nrun()\n```"}


def test_marks_change_no_passage_and_stay_with_their_lead_in():
    link = mark(LABEL, "a.md#b")
    text = "\n\n".join([link, *(f"{'Some words here. ' * size}Like so:\n\n{link}" for size in range(1, 60, 4))])
    own = without_marks(text)
    windows = [text[start:end] for start, end, *_ in passages.cut(text)]
    assert list(map(plain, windows)) == [plain(own[start:end]) for start, end, *_ in passages.cut(own)]
    assert not any(window.endswith(":") for window in windows)
    assert not any(text[: unit.end].endswith(":") for unit in passages.units(text))


def test_an_owner_rewords_the_mark_and_can_take_that_back(project):
    project.write({"a.md": "So:\n\n{* gone.py *}"})
    pages = {}
    for label in (None, "Voir [l'exemple]", None):
        strings = {"example": {"on_page": label}} if label else {}
        corpus = read_all(Settings(sources=[{"path": project.folder}], strings=strings), pages)
        pages = {page.name: page for page in corpus.pages}
        [section] = pages["a.md"].sections
        assert (section.text, plain(section.text)) == (f"So:\n\n{mark(label or LABEL, 'a.md')}", "So:")


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(
    "code", [r"--flag \<a&#124;b>", r"\-\-flag &lt;a\|b&gt;", r"--flag \<a|b\>", r"--flag \<a&vert;b>"]
)
@pytest.mark.parametrize("around", ["Use {}.", "| A | B |\n| - | - |\n| {} | `c\\|d` |"])
def test_escapes_and_entities_in_a_code_tag_are_read(project, name, code, around):
    [section] = project.write({name: around.format(f"<code>{code}</code>")}).sections()
    shown = to_html(section.text)
    assert "<code>--flag &lt;a|b&gt;</code>" in shown
    assert "\\" not in shown


def test_a_backslash_that_escapes_nothing_stays(project):
    page = "<code>C:\\Users</code> `a\\*` <code>&amp;lt;</code>\n\n<table><tr><td><code>a\\.b</code></td></tr></table>"
    assert project.write({"a.md": page}).texts() == {"a.md": "`C:\\Users` `a\\*` `&lt;`\n\n`a\\.b`"}


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("```console\n$ pip install x\n\n---> 100%\n\nDone\n```", "```console\n$ pip install x\n\nDone\n```"),
        ("```py\n# (1)!\nf(2)\ng()  # (2)!\n```", "```py\nf(2)\ng()\n```"),
        ("```js\n// highlight-start\nf()\n  // highlight-end\n```", "```js\nf()\n```"),
        ('```py title="The <code>x</code> file"\nf()\n```', "**The x file**\n\n```py\nf()\n```"),
        ("`#!py3 False` and `x`{.python} and **y**{ #z .big }", "`False` and `x` and **y**"),
        ("```md\n{!file.md!}\n```", "```md\n{!file.md!}\n```"),
    ],
)
def test_instructions_to_the_renderer_are_not_shown(project, source, shown):
    assert project.write({"a.md": source}).texts() == {"a.md": shown}
