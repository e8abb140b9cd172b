"""The addresses and anchors here are those of a build with Starlight 0.43."""

import pytest

from quoth.core.errors import QuothError

DOCS = "src/content/docs/"


def site(project, pages, settings="", theme="", **files):
    config = "import starlight from '@astrojs/starlight'\n"
    integrations = f"[other({{a: 1}}), starlight({{title: 'T', {theme}}})]"
    config += f"export default defineConfig({{{settings} integrations: {integrations}}})"
    return project.write({"astro.config.mjs": config} | {DOCS + name: text for name, text in pages.items()} | files)


@pytest.mark.parametrize(
    ("settings", "ending"), [("", "/"), ("trailingSlash: 'never',", ""), ("build: {format: 'file'},", ".html")]
)
@pytest.mark.parametrize("under", [".", DOCS])
def test_pages_are_published_by_their_slugs_below_the_base(project, settings, ending, under):
    pages = dict.fromkeys(["index.md", "V1.2 Notes/Read_Me.md", "guides/index.mdx", "guides/README.md", "_d/a.md"], "x")
    site(
        project,
        pages | {"s.md": "---\nslug: Own/Place\n---\nx"},
        f"site: 'https://a.example', base: 'help', {settings}",
    )
    routes = ["v12-notes/read_me", "guides", "guides/readme", "_d/a", "Own/Place"]
    root = "https://a.example/help/"
    assert set(project.texts(under)) == {root, *(root + route + ending for route in routes)}


def test_drafts_partials_and_unsearched_pages_are_left_out(project):
    marks = {"a.md": "---\ndraft: true\n---\nx", "b.mdx": "---\npagefind: false\n---\nx", "_c.mdx": "x", "404.md": "x"}
    site(project, marks | {"d.md": "---\nsidebar: {hidden: true}\n---\nx", "_e/f.md": "x"})
    assert set(project.texts()) == {"/d/", "/_e/f/"}
    project.write({"src/content/config.ts": "export const collections = {docs: defineCollection({schema})}"})
    assert set(project.texts()) == {"/d/"}
    project.write({"src/content/config.ts": "export const collections = {docs: defineCollection({loader: mine()})}"})
    with pytest.raises(QuothError, match="can't tell which pages are published"):
        project.read()


def test_links_are_resolved_as_a_browser_does_and_locales_are_told(project):
    pages = {"a/b.md": "[1](../c/) [2](/x/) [3](./c.md#y)", "a/c.md": "x", "pt-br/a/c.md": "x"}
    site(project, pages, "base: '/help',", "locales: {root: {lang: 'en'}, 'pt-br': {lang: 'pt-BR'}}")
    assert project.texts()["/help/a/b/"] == "[1](/help/a/c/) [2](/x/) [3](/help/a/c/#y)"
    assert [section.lang for section in project.sections()] == ["en", "en", "pt-BR"]


@pytest.mark.parametrize("suffix", ["md", "mdx"])
def test_anchors_are_made_after_typesetting(project, suffix):
    anchors = {"What's new -- in 2.4?": "whats-new--in-24", "Use --force": "use-force", "`a--b` *c*": "a--b-c"}
    anchors |= {"Options": "options", "options": "options-1", "[Link](/x) :tada: y": "link-tada-y"}
    site(project, {f"index.{suffix}": "".join(f"## {heading}\n\nx\n\n" for heading in anchors)})
    assert list(project.texts()) == [f"/#{anchor}" for anchor in anchors.values()]


def test_components_partials_and_values_show_their_text(project):
    page = """
        import { Badge, Code, Aside, LinkCard, LinkButton } from '@astrojs/starlight/components';
        import Part from '@parts/p.mdx';
        import source from '/src/parts/a.py?raw';
        import { version } from '~/../package.json';

        <Part n={3} />

        ## Options

        <Code code={source} lang="py" title="a.py" />
        <Code code={`a\\nb`} />
        <Aside>Hi</Aside>
        <LinkCard title="Go" href="/go/" description="There" />

        ## New <Badge text="Beta" />

        Get <LinkButton href="/get/">{version}</LinkButton>.
        """
    files = {"src/parts/p.mdx": "## Options\n\nPart {props.n}.", "src/parts/a.py": "pass"}
    files |= {"package.json": '{"version": "1.2"}'}
    files |= {"tsconfig.json": '{// Aliases\n"compilerOptions": {"paths": {"@parts/*": ["./src/parts/*"]}}}'}
    assert [(section.url, section.text) for section in site(project, {"index.mdx": page}, **files).sections()] == [
        ("/#options", "Part 3."),
        ("/#options", "**a.py**\n\n```py\npass\n```\n\n```\na\nb\n```\n\n**Note**\n\nHi\n\n**[Go](/go/)**\n\nThere"),
        ("/#new-", "Get [1.2](/get/)."),
    ]


def test_markdoc_tags_are_read_as_their_components(project):
    page = '## A {% #own %}\n\n{% aside type="tip" %}\nHi `{% x %}`\n{% /aside %}\n\n{% partial file="./_p.mdoc" /%}'
    assert site(project, {"a.mdoc": page, "_p.mdoc": "Part"}).texts() == {"/a/#own": "**Tip**\n\nHi `{% x %}`\n\nPart"}


def test_an_astro_site_without_starlight_is_a_plain_folder(project):
    assert project.write({"astro.config.mjs": "export default {}", "a.md": "x"}).read().generators == ["plain"]
