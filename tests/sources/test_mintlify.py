import json

import pytest

from quoth.core.errors import QuothError


def site(project, files, navigation=None, **settings):
    return project.write({"docs.json": json.dumps({"navigation": navigation or {"pages": ["a"]}} | settings)} | files)


def test_hidden_pages_are_read_only_if_the_site_searches_them(project):
    groups = [
        {"group": "G", "root": "g/index", "pages": ["index", "GET /users", {"group": "N", "pages": ["/a", "own"]}]},
        {"group": "H", "hidden": True, "pages": ["hidden", "a"]},
        {"group": "S", "hidden": True, "searchable": True, "pages": ["found"]},
        {"group": "M", "pages": ["staff", "off", "away", "noindex", "drafts/x"]},
    ]
    plain = ["index", "g/index", "hidden", "found", "unlisted", "drafts/x", "snippets/s", "shared/p"]
    marks = {"own": "hidden: true", "staff": "groups: [admin]", "off": "searchable: false"}
    marks |= {"away": "url: https://b.example", "noindex": "noindex: true"}
    files = {f"{name}.mdx": "x" for name in plain} | {f"{name}.mdx": f"---\n{m}\n---\nx" for name, m in marks.items()}
    files |= {
        "a.md": "import P from './shared/p.mdx'\n\n<P />",
        "README.md": "x",
        ".mintignore": "# Old\r\ndrafts/\r\n",
    }
    navigation = {"tabs": [{"tab": "T", "groups": groups}]}
    shown = {"/", "/g", "/a", "/found"}
    assert set(site(project, files, navigation).texts()) == shown
    assert "users" not in project.notices()
    assert set(site(project, {}, navigation, seo={"indexing": "all"}).texts()) == shown | {
        "/hidden",
        "/unlisted",
        "/own",
    }


def test_versions_and_languages_come_from_the_navigation_and_its_references(project):
    versions = [{"version": "1", "pages": ["old", "both"]}, {"version": "2", "default": True, "pages": ["a", "both"]}]
    files = dict.fromkeys(["old.mdx", "a.mdx", "both.mdx", "fr/a.mdx"], "x")
    files |= {"nav/en.json": '{"versions": {"$ref": "./v.json"}}', "nav/v.json": json.dumps(versions)}
    languages = [{"language": "en", "$ref": "nav/en.json"}, {"language": "fr", "pages": ["fr/a"]}]
    pages = site(project, files, {"languages": languages}).read().pages
    assert [(page.name, page.sections[0].lang, page.sections[0].version, page.standing.current) for page in pages] == [
        ("a.mdx", "en", "2", True),
        ("both.mdx", "en", "", False),
        ("fr/a.mdx", "fr", "", False),
        ("old.mdx", "en", "1", False),
    ]


@pytest.mark.parametrize("settings", ['{"navigation": [', '{"navigation": {"$ref": "docs.json"}}'])
def test_settings_that_cannot_be_read_stop_the_build(project, settings):
    with pytest.raises(QuothError, match="can't be read"):
        project.write({"docs.json": settings, "a.mdx": "x"}).read()


def test_the_older_settings_are_read_and_another_tools_are_not(project):
    assert project.write({"docs.json": '{"children": []}', "a.mdx": "x", "b.mdx": "x"}).read().generators == ["plain"]
    assert project.write({"mint.json": '{"navigation": [{"group": "G", "pages": ["a"]}]}'}).texts() == {"/a": "x"}


def test_links_get_the_base_path(project):
    files = {"g/a.mdx": "[1](/b#c) [2](./index.mdx) [3](../b)"}
    site(project, files, {"pages": ["g/a"]}, seo={"metatags": {"canonical": "https://a.example/docs"}})
    root = "https://a.example/docs"
    assert project.texts() == {f"{root}/g/a": f"[1]({root}/b#c) [2]({root}/g) [3]({root}/b)"}


def test_anchors_follow_mintlifys_rules(project):
    anchors = {
        "## What's next?": "#what%E2%80%99s-next",
        "## Step 1: Edit docs.json (v2)": "#step-1-edit-docs-json-v2",
        "## Read/write & `max_size`": "#read/write-&-max_size",
        "## Use --force": "#use-%E2%80%94force",
        "### Usage": "#usage",
        "#### usage": "#usage-2",
        "##### Deep": "#usage-2",
        "## Mine {#own}": "#own",
        '<Heading level={2} id="tag">\n  Tag\n</Heading>': "#tag",
        '<Update label="2.0 beta">': "#2-0-beta",
    }
    site(project, {"a.mdx": "".join(f"{heading}\n\nx\n\n" for heading in anchors)})
    assert [section.url for section in project.sections()] == [f"/a{anchor}" for anchor in anchors.values()]


def test_snippets_variables_and_fields_show_their_text(project):
    page = """
        ---
        description: About {{product}}.
        ---
        import Install from '/snippets/install.mdx';
        import { limits, name as who } from '/snippets/values.mdx';

        {who} gets {limits.days} days at /users/{id}.

        <Install tool="pip" />
        <Snippet file="old.mdx" />
        <Visibility for={{groups: ["staff"]}}>
          Secret <Visibility for="humans">too</Visibility> still
        </Visibility>
        <Visibility for="humans">Open</Visibility>

        <ParamField query="size" type="list<int>" default={10} required>
          How many.
        </ParamField>
        <Card title="More" href="/b" icon={<svg a="b" />} />
        """
    files = {"a.mdx": page, "snippets/install.mdx": "```bash With pip wrap icon='x'\n{tool} install {{product}}\n```"}
    files |= {"snippets/values.mdx": "export const name = 'Ann'\n\nexport const limits = {days: 30};"}
    assert site(project, files | {"snippets/old.mdx": "Old"}, variables={"product": "acme"}).texts() == {
        "/a": "About acme.\n\nAnn gets 30 days at /users/{id}.\n\n**With pip**\n\n```bash\npip install acme\n```\n\n"
        "Old\n\nOpen\n\n`size` (list\\<int>, required, default: `10`)\n\nHow many.\n\n**[More](/b)**"
    }
