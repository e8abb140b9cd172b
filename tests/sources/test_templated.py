import pytest

from quoth.core.errors import QuothError

PAGE = "---\ntitle: A\n---\nWords."
BUILT = "<h1>A</h1><p>Words.</p>"
BARE = {"_config.yml": "theme: jekyll-theme-minimal"}


@pytest.mark.parametrize(
    ("files", "under", "way_on"),
    [
        ({"hugo.toml": "", "content/a.md": PAGE}, ".", "public"),
        ({"config.yaml": "baseURL: /\npublishDir: out", "content/a/b.md": PAGE}, "content/a", "out"),
        ({"config/_default/hugo.toml": "contentDir = 'text'", "text/a.md": PAGE}, ".", "public"),
        ({"docs/hugo.json": "{}", "docs/content/a.md": PAGE}, ".", "docs/public"),
        ({"hugo.toml": "", "content/a.md": PAGE} | {f"public/{n}.html": BUILT for n in range(9)}, ".", "public"),
        (BARE | {"Gemfile": "gem 'jekyll'", "a.md": "Words."}, ".", "_site"),
        (BARE | {"_layouts/a.html": "", "_docs/a.md": PAGE}, "_docs", "_site"),
        (BARE | {"a.md": "---\r\nlayout: page\r\n---\r\nWords."}, ".", "_site"),
        (BARE | {"a.md": PAGE + "{% include b.md %}"}, ".", "_site"),
    ],
)
def test_templates_stop_the_build_and_name_the_ways_on(project, files, under, way_on):
    with pytest.raises(QuothError, match=f"index .*project/{way_on}, or pass the site's address. --generator plain"):
        project.write(files).read(under)
    assert project.read(under, generator="plain").pages


@pytest.mark.parametrize(
    ("files", "under", "generator"),
    [
        (BARE | {"README.md": "Words.", "a.md": PAGE}, ".", "plain"),
        (BARE | {"_layouts/a.html": "", "notes/a.md": "Words."}, "notes", "plain"),
        (BARE | {"_toc.yml": "", "a.md": "---\nlayout: x\n---\nWords."}, ".", "plain"),
        (BARE | {"a.md": PAGE, "_site/a.html": BUILT}, "_site", "html"),
        (BARE | {"_posts/a.md": PAGE, "out/a.html": BUILT, "out/a.md": PAGE}, "out", "html"),
        (BARE | {"index.html": BUILT}, ".", "html"),
        ({"hugo.toml": "", "content/a.md": PAGE, "public/a.html": BUILT}, "public", "html"),
        ({"hugo.toml": "", "content/a.md": PAGE, "notes/a.md": PAGE}, "notes", "plain"),
        ({"config.toml": "port = 1", "content/a.md": PAGE}, ".", "plain"),
    ],
)
def test_other_files_in_such_a_project_are_read(project, files, under, generator):
    assert project.write(files).read(under).generators == [generator]


def test_a_lone_config_gets_a_notice_about_the_links(project):
    assert "_config.yml is not followed" in project.write(BARE | {"a.md": "Words."}).notices()
