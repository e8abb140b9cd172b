import pytest

from quoth.sources.javascript_config import exported
from quoth.sources.yaml_values import UNKNOWN


def test_mkdocs_is_found_from_its_docs_folder_and_follows_inherited_settings(project):
    project.write(
        {
            "pyproject.toml": "",
            "base.yml": "site_url: !ENV [URL, 'https://x.io/p']\ntheme: {language: de}",
            "mkdocs.yml": """
                INHERIT: base.yml
                theme: {name: material}
                draft_docs: wip*
                nav: [{A: a.md}, {More: [gone.md, 'https://y.io/z.md']}]
                plugins: [blog, include-markdown, {i18n: {languages: [{locale: fr}, {locale: en, default: true}]}}]
                markdown_extensions:
                  pymdownx.keys: {}
                  pymdownx.snippets: {base_path: parts, auto_append: [links.md]}
                """,
            "parts/links.md": "[home]: https://x.io",
            "parts/n.txt": "1\n2\n3",
            "docs/a.md": "[home] [b](../b/) ++ctrl+c++\n\n--8<--\nn.txt:2:3\n;n.txt\nn.txt:nope\nhttps://y.io\n--8<--",
            "docs/a.fr.md": '{% include-markdown "../parts/n.txt" start="1" end="3" %}',
            "docs/wip.md": "x",
            "docs/blog/posts/p.md": "x",
        }
    )
    mark = '[See the example on the page.](https://x.io/p/a/ "…")'
    assert [(s.page, s.url, s.lang, s.text) for s in project.sections("docs")] == [
        ("a.fr.md", "https://x.io/p/fr/a/", "fr", "2"),
        ("a.md", "https://x.io/p/a/", "en", "[home](https://x.io) [b](https://x.io/p/b/) `Ctrl+C`\n\n2\n3\n\n" + mark),
    ]
    assert "no indexed content: gone.md." in project.notices("docs")
    assert "no such section" in project.notices("docs")
    assert list(project.texts("docs/a.md")) == ["https://x.io/p/a/"]
    assert "wip.md" in project.texts("docs", generator="plain")


@pytest.mark.parametrize(
    ("name", "config", "option"),
    [
        ("mkdocs.yml", "site_url: !ENV URL", "--base-url"),
        ("mkdocs.yml", "use_directory_urls: !ENV FLAT", "--url-style"),
        ("mkdocs.yml", "x: !!python/object/apply:os.mkdir [ran]\nplugins: [mike]", "--base-url"),
        ("docusaurus.config.ts", "export default {baseUrl: process.env.BASE ?? '/'}", "--base-url"),
        (".vitepress/config.mts", "export default {...shared, base: '/', srcExclude: []}", "--url-style"),
        ("conf.py", "import os\nproject = os.mkdir('ran')\nif project:\n  html_baseurl = 'x'", "--base-url"),
    ],
)
def test_a_setting_that_cannot_be_read_is_named_with_its_flag_and_never_run(project, tmp_path, name, config, option):
    assert option in project.write({name: config, "docs/a.md": "x", "docs/b.rst": "x"}).notices()
    assert not list(tmp_path.rglob("ran"))


def test_the_literal_part_of_a_script_is_read():
    script = """
        import type {Config} from 'x' // base: 'no'
        const name = "p"; const pattern = /['{]/
        const shared = {a: true}
        const config: Config = wrap({
          /* b: 1, */ ...shared, name, 'base': `/${name}/` + 'v1', run(x) { return {z: 1} }, f: (x) => [x, 1],
          list: [['a', {b: false} satisfies B], other.thing], env: ok ? 'a' : 'b',
        })
        export default config
    """
    known = {"a": True, "name": "p", "base": "/p/v1", "list": [["a", {"b": False}], UNKNOWN]}
    assert exported(script) == known | dict.fromkeys(["run", "f", "env"], UNKNOWN)
    assert exported("module.exports = async function () { return {url: 'u'} }") == {"url": "u"}


def test_docusaurus_publishes_versions_translations_and_further_plugins(project):
    project.write(
        {
            "package.json": "",
            ".git/HEAD": "",
            "website/docusaurus.config.js": """
                module.exports = {url: 'https://x.io', baseUrl: '/p/', trailingSlash: true,
                  i18n: {defaultLocale: 'en', locales: ['en', 'de']},
                  presets: [['classic', {docs: {path: '../docs', routeBasePath: '/'}}]],
                  plugins: [['@docusaurus/plugin-content-docs', {id: 'api', path: 'api', routeBasePath: 'ref'}]]}""",
            "website/versions.json": '["2.0", "1.0"]',
            "website/sidebars.js": "module.exports = {main: ['a', {type: 'category', label: 'L', items: ['gone']}]}",
            "docs/1-a.md": "[b](./1.2-b.md#x) [c](/ref/c) [d](/1.2-b.md)",
            "docs/1.2-b.md": "---\nslug: bee\n---\nx",
            "website/versioned_docs/version-2.0/a.md": "x",
            "website/versioned_docs/version-1.0/a.md": "x",
            "website/i18n/de/docusaurus-plugin-content-docs/current/a.md": "x",
            "website/api/c.md": "x",
            "website/src/pages/about.md": "x",
            "website/blog/post.md": "x",
        }
    )
    sections = project.sections()
    assert [(s.url.removeprefix("https://x.io/p"), s.lang, s.version) for s in sections] == [
        ("/next/a/", "en", "current"),
        ("/next/bee/", "en", "current"),
        ("/ref/c/", "en", ""),
        ("/de/next/a/", "de", "current"),
        ("/about/", "en", ""),
        ("/1.0/a/", "en", "1.0"),
        ("/a/", "en", "2.0"),
    ]
    assert sections[0].text == "[b](https://x.io/p/next/bee/#x) [c](https://x.io/p/ref/c) [d](https://x.io/p/next/bee/)"
    assert "no indexed content: docs/gone." in project.notices()
    assert project.sections("docs")[0].url == project.sections("website")[0].url == sections[0].url


def test_mdx_keeps_what_its_components_show(project):
    page = """
        ---
        title: T
        ---
        import Part from '@site/docs/_part.mdx';
        import Chart from './chart';
        import Source from '!!raw-loader!./a.py';
        export function A() {
          const a = 1;

          return a;
        }

        import a file with `<Tabs>`{' '}in {frontMatter.title}, <Link to="/b">here</Link>{/* no */}.

        1. Step

           <Tabs values={[{label: 'a > b'}]}>
             <TabItem value="one">One</TabItem>
           </Tabs>

        <div style={{color: 'red'}}>Red</div>

        <Admonition type="tip"><Part /></Admonition>
        <Chart />
        <CodeBlock language="py">{Source}</CodeBlock>

        ## Own {/* #mine */}
        x
        """
    project.write({"docusaurus.config.js": "", "docs/a.mdx": page, "docs/_part.mdx": "Part", "docs/a.py": "pass"})
    assert project.texts() == {
        "/docs/a": "import a file with `<Tabs>` in T, [here](/b).\n\n1. Step\n\n   **one**\n\n   One\n\nRed\n\n"
        "**Tip**\n\nPart\n\n```py\npass\n```",
        "/docs/a#mine": "x",
    }


def test_vitepress_follows_rewrites_locales_and_regions(project):
    project.write(
        {
            "docs/.vitepress/config.js": """
                export default defineConfig({base: '/p/', srcDir: 'src', cleanUrls: true,
                  srcExclude: ['**/{x,part}.md'],
                  rewrites: {'en/:rest*': ':rest*'}, locales: {root: {lang: 'en'}, zh: {lang: 'zh-CN'}},
                  themeConfig: {sidebar: [{items: [{link: '/a'}, {link: '/gone/'}]}]}})""",
            "docs/src/en/a.md": """
                ## New :tada: <Badge text="2" />
                [z](/zh/a.html) [i](./index.md)

                <<< @/a.js#one{2} [Mine]

                <!--@include: ../part.md{2,2}-->

                <!--@include: ../part.md#deep-->
                <!--@include: ../part.md#nope-->
                """,
            "docs/src/a.js": "no\n  // #region one\n  yes // [!code focus]\n  // #endregion one",
            "docs/src/part.md": "1\n2\n## Deep\n3\n## Next\n4",
            "docs/src/zh/a.md": "x",
            "docs/src/[name].md": "x",
        }
    )
    assert [(s.url, s.lang, s.text) for s in project.sections(base_url="https://x.io")] == [
        (
            "https://x.io/p/a#new",
            "en",
            "[z](https://x.io/p/zh/a) [i](https://x.io/p/)\n\n**Mine**\n\n```js\nyes\n```\n\n2\n\n3",
        ),
        ("https://x.io/p/zh/a", "zh-CN", "x"),
    ]
    assert "no indexed content: docs/src/gone/index.md." in project.notices()


SPHINX = {
    "pyproject.toml": "",
    "code.py": "import a\n\n@b\ndef f():\n    pass\n# end",
    "docs/t.csv": "a,b\n1,2",
    "docs/conf.py": """
        project = "P"
        major: str = "1"
        version = f"{major}.0"
        extensions = ["myst_parser"]
        extensions.append("x")
        extlinks = {"issue": ("https://x.io/%s", "#%s")}
        rst_epilog = ".. |co| replace:: " + "Acme"
        """,
}


def test_rst_directives_and_roles_read_as_sphinx_shows_them(project):
    page = """
        .. include:: <isonum.txt>

        |co| |copy| |version| :issue:`7` :pep:`8` :menuselection:`A --> B` ``x``

        .. toctree::

           Gone <gone>

        .. literalinclude:: ../code.py
           :pyobject: f
           :language: python
           :caption: Mine

        .. include:: ../code.py
           :literal:
           :start-after: pass

        .. csv-table::
           :file: t.csv
           :header-rows: 1

        .. unheard-of:: argument
           :option: 1

           Kept

        .. only:: latex

           Dropped

        .. automodule:: pkg
        """
    (section,) = project.write({**SPHINX, "docs/a.rst": page}).sections()
    assert section.version == "1.0"
    assert section.text.split("\n\n") == [
        "Acme © 1.0 [#7](https://x.io/7) PEP 8 A ‣ B `x`",
        "**Mine**",
        "```python\n@b\ndef f():\n    pass\n```",
        "```\n# end\n```",
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
        "Kept",
    ]
    assert "automodule pkg" in project.notices()
    assert "no indexed content: docs/gone." in project.notices()


def test_myst_directives_read_as_sphinx_shows_them(project):
    page = """
        {{ project }} [x](#a_b)

        ```{include} ../code.py
        :start-at: pass
        :end-before: end
        :literal:
        ```

        :::{list-table}
        :header-rows: 1

        * - a
          - b
        * - `1`
          - 2
        :::

        ```{code-block} sh
        ---
        caption: Mine
        ---
        ls
        ```

        ```{eval-rst}
        .. tip:: Old
        ```

        ```{py:function} run(a)
        Runs it.
        ```
        """
    assert project.write({**SPHINX, "docs/a.md": page}).texts(url_style="directory") == {
        "/a/": "P [x](/a/#a-b)\n\n```\n    pass\n```\n\n| a | b |\n| --- | --- |\n| `1` | 2 |\n\n"
        "**Mine**\n\n```sh\nls\n```\n\n**Tip**\n\nOld",
        "/a/#run": "Runs it.",
    }


def test_a_snippet_base_path_that_is_a_file_offers_only_that_file(project):
    config = "markdown_extensions:\n  - pymdownx.snippets: {base_path: [notes/a.md]}"
    page = '--8<-- "a.md"\n\n--8<-- "b.md"'
    project.write({"mkdocs.yml": config, "docs/index.md": page, "notes/a.md": "Shown.", "notes/b.md": "Other."})
    assert project.texts() == {"/": "Shown."}
