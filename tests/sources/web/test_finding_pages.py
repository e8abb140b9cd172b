import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.web.sites import HTML, page, redirect, sitemap
from support.mock_http import Response

from quoth.core.errors import QuothError
from quoth.sources.web.scope import SiteScope


def test_robots_txt_leads_to_an_index_of_packed_sitemaps(site, other):
    lines = f"\ufeff{site.url}/b/\r\n\r\n{site.url}/secret/\r\n{other}/c/\r\n"
    site.files = {
        "/robots.txt": f"\ufeffuser-agent: quoth\r\ndisallow: /secret/\r\nSITEMAP: {site.url}/maps/all.xml\r\n",
        "/maps/all.xml": sitemap(*(f"{site.url}/maps/{n}" for n in ("1.gz", "2", "all.xml")), kind="sitemapindex"),
        "/maps/1.gz": gzip.compress(("\n" + sitemap(f"{site.url}/a/", f" {site.url}/gone/ ")).encode()),
        "/maps/2": lines,
        "/": page("Home", "a/", "b/", "unlisted/"),
        **{f"/{name}/": page(name) for name in ("a", "b", "secret", "unlisted")},
    }
    report = site.index()
    assert site.pages() == ["/", "/a/", "/b/"]
    assert report.generators == ["site, by sitemap"]
    assert not {"/secret/", "/unlisted/"} & set(site.asked)
    for said in ("1 forbidden by robots.txt (/secret/)", "1 not found (/gone/)", "not listed by the site (/unlisted/)"):
        assert said in report.notices[0]
    assert all(request.headers["user-agent"].startswith("Quoth/") for request in site.requests)


@pytest.mark.parametrize("listed", [["/docs/", "/docs/a", "/pricing"], [], "<urlset><url>"])
def test_links_are_followed_where_the_sitemap_lacks_most_pages(site, listed):
    site.files = {f"/docs/{name}": page(name) for name in "abcd"} | {"/docs/": page("Home", *"abcd")}
    site.files["/sitemap.xml"] = listed if isinstance(listed, str) else sitemap(*(site.url + path for path in listed))
    report = site.index("/docs")
    assert len(site.pages()) == 5
    assert ("well-formed XML" in "".join(report.notices)) == isinstance(listed, str)


def test_the_crawl_and_its_header_stay_under_the_origin_and_path(site, other, monkeypatch):
    monkeypatch.setenv("DOCS_HEADER", "Authorization: Bearer sesame-4711")
    ways_out = [other, "/blog/", "../up", "%2e%2e/up", "..%2fup", "/docs-old/", "mailto:a@b.c", "http://["]
    site.files = {
        "/robots.txt": f"Sitemap: {other}/sitemap.xml",
        "/llms.txt": redirect(f"{other}/llms.txt"),
        "/docs/": page("Home", *ways_out, "out", "aside", "old", "sly", head=f'<link rel=canonical href="{other}/">'),
        "/docs/out": redirect(other),
        "/docs/aside": redirect("/blog/?token=abc", 302),
        "/docs/old": redirect("new/"),
        "/docs/sly": redirect("/docs/..%2fup"),
        "/docs/new/": page("New"),
    }
    report = site.index("/docs/", header_env="DOCS_HEADER")
    assert all(path.startswith(("/docs/", "/sitemap", "/robots", "/llms")) and ".." not in path for path in site.asked)
    assert site.pages() == ["/docs/", "/docs/new/"]
    assert report.skipped == {"aside.html": f"it redirects to {site.url}/blog/, which is outside {site.url}/docs/"}


@given(st.lists(st.sampled_from(["/", "..", ".", "%2e", "%2F", "\\", "a", "docs", "?", "#", ":", "@", ";", " ", "é"])))
def test_no_link_is_taken_for_one_in_scope_that_climbs_out(pieces):
    scope = SiteScope.of("https://example.com/docs/")
    if scope.holds(target := scope.target("".join(pieces), "/docs/a/b")):
        path = target.partition("?")[0]
        assert f"{path}/".startswith("/docs/")
        assert ".." not in path.replace("%2F", "/").replace("%5C", "/").split("/")
        assert scope.target(target) == target


def test_noindex_and_nofollow_are_obeyed(site):
    site.files = {
        "/": page("Home", "tag", "header", "other", "closed"),
        "/tag": page("Tag", "behind", head='<meta name="ROBOTS" content="noindex">'),
        "/header": Response(page("Header"), headers=HTML | {"x-robots-tag": "noindex"}),
        "/other": Response(page("Other"), headers=HTML | {"x-robots-tag": "otherbot: noindex"}),
        "/closed": page("Closed", "never", head='<meta name="robots" content="nofollow">'),
        "/behind": page("Behind"),
    }
    assert "2 marked noindex (/header, /tag)" in site.index().notices[0]
    assert site.pages() == ["/", "/behind", "/closed", "/other"]
    assert "/never" not in site.asked
    assert site.index(keep_noindex=True).pages == 6


def test_canonical_links_and_copies_are_folded_but_not_versions(site):
    front = '<link rel="canonical" href="/">'
    versions = [f"{version}/{name}" for version in ("v1", "v2") for name in ("setup", "keys")]
    site.files = {
        "/": page("Home", "index.html", "print/a", "b", "b/", "b?ref=menu", "mirror/of/b", "careless", *versions),
        "/print/a": page("A", head='<link rel="canonical" href="/long/way/to/a">', body="<p>For print.</p>"),
        "/long/way/to/a": page("A"),
        **dict.fromkeys(("/b", "/b/", "/mirror/of/b"), page("B", body='<p>See <a href="#x">this</a>.</p>')),
        "/careless": page("Careless", head=front),
        **{f"/{path}": page(path[3:]) for path in versions},
    }
    assert "3 a copy of another page" in site.index().notices[0]
    assert site.pages() == sorted(["/", "/b", "/careless", "/long/way/to/a", *(f"/{path}" for path in versions)])


KEYS = '<h2 id="k-1">Rotate a key</h2><p>Run rotate, then see setup.</p>'
MARKDOWN = "> For programs.\n\n# Keys\n\n## Rotate a *key*\n\nRun `rotate`, then see [setup](/setup.md#top).\n"


@pytest.mark.parametrize("told_by", ["llms.txt", "the page"])
def test_published_markdown_is_preferred_with_the_page_s_anchors(site, told_by):
    head = '<link rel="alternate" type="text/markdown" href="/keys.md">' if told_by == "the page" else ""
    site.files = {"/": page("Home", "keys/"), "/keys/": page("Keys", head=head, body=KEYS), "/keys.md": MARKDOWN}
    if told_by == "llms.txt":
        site.files |= {"/llms.txt": "# T\r\n\r\n- [Keys](/keys.md): all\r\n- [Only](only.md)", "/only.md": "# O\nText."}
    assert site.index().notices == []
    assert site.texts()["/keys/#k-1"] == f"Run `rotate`, then see [setup]({site.url}/setup/#top)."
    assert site.pages() == ["/", "/keys/#k-1", *(["/only.md"] if told_by == "llms.txt" else [])]
    site.index()
    assert not {"/keys/", "/keys.md"} & set(site.sent)
    site.files["/keys.md"] += "\nIt takes a minute."
    site.index()
    assert site.texts()["/keys/#k-1"].endswith("It takes a minute.")


def test_markdown_that_is_a_bare_source_gives_way_and_includes_no_local_file(site, tmp_path):
    (tmp_path / "own.md").write_text("Rotate a key. Run rotate, then see setup. Private.")
    head = '<link rel="alternate" type="text/markdown" href="index.md">'
    site.files = {
        "/": page("Keys", head=head, body=KEYS),
        "/index.md": f'--8<-- "own.md"\n\n--8<-- "{tmp_path}/own.md"',
    }
    assert site.index().notices[0].startswith("Read from HTML, since the published Markdown lacks")
    assert site.texts() == {"/#k-1": "Run rotate, then see setup."}


def test_the_header_s_encoding_the_base_tag_and_odd_names(site):
    text = page("Größe", body="<p>“Größe” <a href='b'>b</a></p>", head='<meta charset="utf-8"><base href="/x/">')
    site.files = {
        "/": '<html><head><meta http-equiv="refresh" content="0; URL=größe 1.html"></head></html>',
        "/gr%C3%B6%C3%9Fe%201.html": Response(
            text.encode("cp1252"), 200, {"content-type": "text/html; charset=latin1"}
        ),
    }
    site.index()
    assert site.texts() == {"/gr%C3%B6%C3%9Fe%201.html": f"“Größe” [b]({site.url}/x/b)"}
    assert "/x/b" in site.asked


def test_globs_choose_pages_and_a_copy_of_the_site_links_to_the_published_one(site, other):
    site.files = {"/": page("Home", "hub/", "old/"), "/hub/": page("Hub", f"{other}/docs/api/a.html")}
    site.files["/api/a.html"] = page("A")
    site.index(include=["api/"], exclude=["old/"], base_url=f"{other}/docs/")
    assert site.pages() == [f"{other}/docs/api/a.html"]
    assert "/old/" not in site.asked


def test_a_search_index_speaks_only_for_its_own_site(site):
    made = '<script src="{}_static/documentation_options.js"></script>'.format
    site.files = {
        "/": page("Home", "sub/", "sub/old.html", "sub/a/b.html", "bare/c.html", head=made("")),
        "/searchindex.js": 'Search.setIndex({"docnames":["index"],"titles":["Home"]})',
        "/sub/searchindex.js": 'Search.setIndex({"docnames":["index","a/b"],"titles":["Sub","B"]})',
        "/sub/": page("Sub", head=made("")),
        "/sub/old.html": page("Old", head=made("")),
        "/sub/a/b.html": page("B", head=made("../")),
        "/bare/c.html": page("C", head=made("")),
    }
    site.index()
    assert site.pages() == ["/", "/bare/c.html", "/sub/", "/sub/a/b.html"]
    assert sum(path.endswith("searchindex.js") for path in site.asked) == 3


SHELL = '<html><body><div id="app">{}</div><noscript><p>Turn it on.</p></noscript><script src="a.js"></script></html>'


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"/": SHELL.format("")}, "draws its text only with JavaScript"),
        ({"/": SHELL.format("Loading…")}, "draws its text only with JavaScript"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbidden by robots.txt .* `User-agent: Quoth`"),
        ({"/robots.txt": Response("", 503), "/": page("Home")}, "robots.txt, it answered 503"),
        ({"/": Response("", 401)}, "refused by the site .* --header-env"),
        ({"/": redirect("/")}, "redirects to itself"),
        ({"/": redirect("/a"), "/a": redirect("/")}, "a redirect"),
        ({"/": page("Home", head="<meta name=robots content=noindex>")}, "--keep-noindex"),
        ({}, r"1 not found \(/\)"),
    ],
)
def test_a_site_with_nothing_to_index_says_why(site, files, said):
    site.files = files
    with pytest.raises(QuothError, match=said):
        site.index()
    assert not site.folder.exists()


@pytest.mark.parametrize(("status", "said"), [(301, "has moved to {}/in,"), (302, "redirects to {}/in, .*private")])
def test_a_site_that_leads_to_another_origin_names_it(site, other, status, said):
    site.otherwise = redirect(f"{other}/in?token=1", status)
    with pytest.raises(QuothError, match=said.format(other)):
        site.index()
