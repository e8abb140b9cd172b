"""What a site doesn't publish, or keeps out of its search, is never indexed."""

import json

import pytest

from quoth.core.errors import QuothError

SITES = {
    "plain": {},
    "mkdocs": {"mkdocs.yml": "site_name: S"},
    "sphinx": {"docs/conf.py": "extensions = ['myst_parser']"},
    "docusaurus": {"docusaurus.config.js": "export default {presets: ['classic']}"},
    "vitepress": {"docs/.vitepress/config.js": "export default {}"},
}
DRAFTS = [
    "---\ndraft: true\n---",
    "---\npublished: false\n---",
    "---\nunlisted: yes\n---",
    "\ufeff\r\n---\r\nDraft: TRUE\r\n---\r",
    '+++\ntitle = "T"\ndraft   = true # soon\n+++',
]
MARKS = [
    "---\nsearch:\n  exclude: true\n---",
    "---\nsearch: false\n---",
    "---\nnosearch: true\n---",
    "---\nrobots: noindex, nofollow\n---",
    "---\nhead:\n  - [meta, {name: robots, content: noindex}]\n---",
    "---\nmyst: {html_meta: {robots: none}}\n---",
    "---\ntitle: A: slip\nsearch:\n  exclude: true # old\n---",
    '<head>\n  <meta name="robots" content="noindex" />\n</head>',
]
PAGES = {"docs/a.md": "Public", "docs/a.rst": "Public", "docs/internal/b.md": "Secret", "docs/internal/b.rst": "Secret"}


def text_of(project, under=".", **options):
    return " ".join(section.text for section in project.sections(under, **options))


@pytest.mark.parametrize("site", SITES)
def test_a_marked_page_is_left_out_and_counted(project, site):
    marked = {f"docs/m{n}.md": f"{mark}\n\nSecret".encode() for n, mark in enumerate(MARKS)}
    shown = "---\ndraft: false\npublished: 2024-01-01\n---\nPublic\n\n```\n<meta name=robots content=noindex>\n```"
    corpus = project.write({**SITES[site], **marked, "docs/a.md": shown}).read()
    assert ([page.name for page in corpus.pages], corpus.skipped) == (["docs/a.md"], [])
    assert "4 kept out of the site's search (docs/m0.md" in project.notices()


@pytest.mark.parametrize("site", SITES)
def test_a_draft_is_left_out_unless_its_generator_publishes_it(project, site):
    drafts = {f"docs/d{n}.md": f"{mark}\n\nDraft".encode() for n, mark in enumerate(DRAFTS)}
    text = text_of(project.write({**SITES[site], **drafts, "docs/a.md": "Public"}))
    assert text == "Public" + ("" if site in ("plain", "docusaurus") else " Draft" * len(DRAFTS))


def test_a_page_that_is_newly_excluded_leaves_the_next_build(project):
    project.write({"mkdocs.yml": "plugins: [meta]", **PAGES, "docs/c.md": "Secret"})
    before = {page.name: page for page in project.read().pages}
    project.write(
        {"docs/c.md": "---\nsearch: false\n---\nSecret", "docs/internal/.meta.yml": "search: {exclude: true}"}
    )
    project.write({"docs/internal/own.md": "---\nsearch: {exclude: false}\n---\nPublic"})
    assert len(before) == 3
    assert [page.name for page in project.read(previous=before).pages] == ["docs/a.md", "docs/internal/own.md"]


@pytest.mark.parametrize("generator", ["html", "plain"])
def test_noindex_is_obeyed_in_html_unless_it_is_kept(project, generator):
    tag = '<META NAME="Robots" CONTENT="{}"><p>{}</p>'.format
    project.write({"a.html": tag("max-image-preview: none", "Public"), "b.html": tag("NoIndex,follow", "Secret")})
    kept = {page.name: page for page in project.read(generator=generator, keep_noindex=True).pages}
    assert list(kept) == ["a.html", "b.html"]
    assert [page.name for page in project.read(previous=kept, generator=generator).pages] == ["a.html"]
    with pytest.raises(QuothError, match=r"1 marked noindex.*--keep-noindex"):
        project.read("b.html")


def test_rst_marks_and_conditional_content_are_left_out(project):
    conditional = "".join(f".. {head}\n\n   {body}\n\n" for head, body in [
        ("only:: internal", "Secret"), ("only:: html and staff", "Secret"), ("ifconfig:: beta", "Secret"),
        ("only:: html and not internal", "Public"),
    ])  # fmt: skip
    project.write({"conf.py": "project = 'P'\nrst_prolog = '.. note:: Public'", "a.rst": conditional})
    project.write({"b.rst": ":orphan:\n:nosearch:\n\nSecret", "c.rst": ".. meta::\n   :robots: noindex\n\nSecret"})
    assert text_of(project) == "**Note**\n\nPublic\n\nPublic"


def test_excluded_sections_and_blocks_are_left_out(project):
    page = """
        Public `{ data-search-exclude }`

        Secret
        {: .note data-search-exclude }

        <div data-search-exclude markdown>

        <div>Secret</div>

        ```
        Secret </div>
        ```

        </div>

        ## Use { data-search-exclude }

        Secret

        ## Use

        Public
        """
    project.write({"mkdocs.yml": "markdown_extensions: [attr_list]", "docs/a.md": page})
    assert project.texts() == {"/a/": "Public `{ data-search-exclude }`", "/a/#use_1": "Public"}
    html = "<p data-search-exclude>Secret</p><h2 data-search-exclude>Secret</h2><p>Secret</p><h2 id=b>B</h2>Public"
    assert project.write({"site/a.html": html}).texts("site") == {"/a.html#b": "Public"}


@pytest.mark.parametrize(
    ("sign", "name", "index"),
    [
        (
            '<meta name="generator" content="mkdocs-1.6">',
            "search/search_index.json",
            {"docs": [{"location": "a%20b/#x"}]},
        ),
        (
            '<script src="_static/documentation_options.js"></script>',
            "searchindex.js",
            {"docnames": ["a b", "off"], "titles": ["A", ""]},
        ),
    ],
)
def test_a_built_page_that_the_sites_search_omits_is_left_out(project, sign, name, index):
    listing = f"Search.setIndex({json.dumps(index)})" if name.endswith(".js") else json.dumps(index)
    project.write({name: listing, "a b/index.html": sign + "Public", "copied.html": "Public"})
    project.write({"off/index.html": sign + "Secret", "old.html": sign + "Secret"})
    assert text_of(project) == "Public Public"
    with pytest.raises(QuothError, match="tells which pages are published"):
        project.write({name: "{"}).read()


@pytest.mark.parametrize(
    ("name", "config", "cause"),
    [
        ("mkdocs.yml", "exclude_docs: internal/\nnav: [", "its YAML is not valid at line"),
        ("mkdocs.yml", "exclude_docs internal/", "key: value"),
        ("mkdocs.yml", "INHERIT: mkdocs.yml", "loop"),
        ("mkdocs.yml", "INHERIT: gone.yml", "no such file"),
        ("mkdocs.yml", "INHERIT: !ENV BASE", "INHERIT is computed"),
        ("mkdocs.yml", "docs_dir: dosc", "which is missing"),
        ("mkdocs.yml", "site_name: é".encode("utf-16"), "not UTF-8"),
        ("docs/conf.py", "project = (", "not valid Python at line 1"),
        ("docs/.vitepress/config.js", "export default {base: '/' srcExclude: ['internal']}", "comma is missing"),
    ],
)
def test_settings_that_cannot_be_read_stop_all_but_the_built_site(project, name, config, cause):
    project.write({name: config, **PAGES, "docs/out/a.html": "Built"})
    with pytest.raises(QuothError, match=cause):
        project.read()
    assert text_of(project, "docs/out") == "Built"
    assert "Secret" in text_of(project, generator="plain")


CONF = "project = 'P'\nexclude_patterns = ['_build']\n"
COMPUTED = [
    *(("docs/conf.py", CONF + code) for code in [
        "if not tags.has('staff'):\n    exclude_patterns.append('internal/*')",
        "try:\n    import x\nexcept ImportError:\n    exclude_patterns = ['internal/*']",
        "for name in names():\n    exclude_patterns += [name]",
        "exclude_patterns = [HIDDEN]",
        "exclude_patterns = [] if staff else ['internal/*']",
        "exclude_patterns.insert(0, 'internal/*')",
        "exclude_patterns[:] = hidden()",
        "hide(exclude_patterns)",
        "same = exclude_patterns\nif public:\n    same.append('internal/*')",
        "more = []\nif public:\n    more.append('internal/*')\nexclude_patterns += more",
        "def setup(app):\n    app.config.exclude_patterns.append('internal/*')",
        "from shared import *",
        "from shared import exclude_patterns",
        "exec(open('shared.py').read())",
        "include_patterns = public()",
    ]),
    ("mkdocs.yml", "exclude_docs: !ENV HIDDEN"),
    ("mkdocs.yml", "draft_docs: !ENV [HIDDEN, '']"),
    ("mkdocs.yml", "plugins: [file-filter]"),
    ("docs/.vitepress/config.js", "export default {srcExclude: staff ? [] : ['internal/**']}"),
    ("docs/.vitepress/config.js", "export default {...shared}"),
    ("docs/.vitepress/config.js", "export default {extends: shared}"),
    ("docs/.vitepress/config.js", "const srcExclude = []; if (a) srcExclude.push('b'); export default {srcExclude}"),
    ("docusaurus.config.js", "export default {presets: [['classic', {docs: {exclude: [...hidden]}}]]}"),
    ("docusaurus.config.js", "export default {presets: [['classic', options]]}"),
    ("docusaurus.config.js", "module.exports = require('./shared')"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "config"), COMPUTED)
def test_exclusions_that_only_a_build_knows_stop_and_name_the_ways_on(project, name, config):
    project.write({name: config, **PAGES, "docs/_build/html/a.html": "Built"})
    with pytest.raises(QuothError, match=r"can't tell which pages.*built site.*--exclude"):
        project.read("docs")
    assert text_of(project, "docs", exclude=("internal/",)) == "Public"
    assert text_of(project, "docs/_build/html") == "Built"


def test_an_unrelated_exclude_keeps_out_what_a_condition_may_exclude(project):
    project.write({**dict(COMPUTED[:1]), **PAGES})
    assert text_of(project, exclude=("",)) == "Public"


ORDINARY = """
import os, sys
from shared import *
project = metadata("p")["Name"]
exec(open("version.py").read(), about := {})
hidden = ["internal/*"]
exclude_patterns = ["_build", *hidden]
exclude_patterns.extend(["tmp"])
extensions = []
if os.environ.get("CI"):
    extensions.append("spelling")
    print(exclude_patterns)
def setup(app):
    hidden = app.add_css_file("a.css")
"""


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("docs/conf.py", ORDINARY + "source_suffix = '.rst'\nexclude_patterns += ['*.md']"),
        ("mkdocs.yml", "plugins: [{exclude: {glob: ['*/b.md']}}]\nsite_name: !ENV NAME\nx: !relative"),
        ("mkdocs.yml", "plugins: [{exclude: {regex: int.*}}]"),
        ("MkDocs.YML", "exclude_docs: internal/"),
        ("mkdocs.yml", "a: &a {exclude_docs: internal/}\n<<: [*a]"),
        ("mkdocs.yml", "\ufeffexclude_docs: |\r\n  x\r\n  internal/\r\n".encode()),
        ("docs/.vitepress/config.js", "const a = {srcExclude: ['internal/**']}; export default {extends: a}"),
    ],
)
def test_exclusions_that_can_be_worked_out_are_followed_in_any_folder(project, name, config):
    assert text_of(project.write({name: config, **PAGES})) == "Public"
    with pytest.raises(QuothError, match="excluded by the site's settings"):
        project.read("docs/internal")
