import time
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.timing import allowed

from quoth.sources.files import Unreadable
from quoth.sources.javascript_config import exported
from quoth.sources.yaml_values import front_matter

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
REFUSED = {
    "huge": ("a.md", b"x" * 10_000_001, "larger than 10 MB"),
    "binary": ("a.md", b"a\0b", "NUL character"),
    "deep quotes": ("a.md", ">" * 5000 + " x", "nested"),
    "deep HTML": ("a.html", "<div>" * 200_000, "nested"),
    "deep inline HTML": ("a.html", "<b>" * 500 + "x", "nested"),
    "deep reST": ("a.rst", "".join(" " * n + "x\n\n" for n in range(400)), "nested"),
    "deep YAML": ("a.md", "---\na: " + "[" * 50_000 + "\n---\nx", "nested"),
    "aliases": ("a.md", f"---\n{BOMB}---\nx", "aliases"),
    "loop": ("a.md", "{!a.md!}", "loop"),
    "reST loop": ("a.rst", "x\n\n.. include:: a.rst\n", "loop"),
}


@pytest.mark.parametrize(("name", "content", "why"), REFUSED.values(), ids=REFUSED)
def test_a_page_past_a_limit_is_named_and_the_rest_is_read(project, name, content, why):
    start = time.process_time()
    corpus = project.write({name: content, "good.md": "x"}).read()
    assert [page.name for page in corpus.pages] == ["good.md"]
    assert [(skipped.page, why in skipped.why) for skipped in corpus.skipped] == [(name, True)]
    assert time.process_time() - start < allowed(10)


PIECES = [
    *"\n\n\n`*_[]()<>|\\#&!{}:'\" ", "\n\n", "    ", "word", "```", "- ", "1. ", "> ", "# ", "](a.md)", "![",
    "<b>", "</b>", "<a href=x>", "</a>",
    "<code>", "</code>", "<!--", "-->", "<div>", "<table>", "<tr>", "<td>", "</table>", "<pre>",
    "<dl><dt id=a>", "<dd>", "<h2>", "<ul><li>", "<br>", "!!! note", ":::", "|-|-|", "{#a}",
    "<Tab label='a'>", "import ",
    "&lt;", "\n.. note::", "\n====\n", ":ref:`", "```{note}", "--8<-- ", "<<< ", "é", "\x01",
]  # fmt: skip
SOUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
SITES = {
    "a.md": {},
    "a.html": {},
    "a.mdx": {},
    "a.rst": {},
    "docs/a.md": {"mkdocs.yml": "markdown_extensions: [pymdownx.snippets, attr_list]"},
    "myst.md": {"conf.py": "extensions = ['myst_parser']"},
    "vite.md": {".vitepress/config.js": ""},
}


@pytest.mark.parametrize("name", SITES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=SOUP)
def test_any_page_gives_commonmark_with_no_html_images_or_headings(project, name, text):
    project.write({**SITES[name], name: text.encode(), name.replace(".", "2."): "word"})
    for section in project.sections():
        blocks = MarkdownIt("commonmark").enable("table").parse(section.text)
        kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
        assert not kinds & {"html_block", "html_inline", "image", "heading_open", "code_block"}, section.text
        assert section.text == section.text.strip("\n")


@given(
    st.lists(st.sampled_from([*"{}[](),:;=+'\"`/\n-&*!a", "export default ", "const a ", "...", "---\n"])).map("".join)
)
def test_any_settings_are_read_or_refused(text):
    with suppress(Unreadable):
        assert isinstance(exported("export default {" + text), dict)
        assert front_matter(f"---\na: {text}\n---\nend")[1].endswith("end")


def test_a_question_mark_in_a_list_leaves_front_matter_whole():
    text = "---\ntitle: >-\n  Two\n  lines\ntags: [why?, NO]\n---\nx"
    assert front_matter(text) == ({"title": "Two lines", "tags": ["why?", "NO"]}, "x")
