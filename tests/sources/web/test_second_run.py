from pathlib import Path

import pytest
from sources.web.sites import page, sitemap
from support.cli import quoth
from support.mock_http import DROP, Response

from quoth import build_index
from quoth.core.errors import QuothError

PAGES = ["/", "/a", "/b", "/c", "/deep"]


@pytest.fixture(params=["links", "sitemap"])
def built(site, request):
    site.files = {"/": page("Home", "a", "b", "c", "later"), "/a": page("A", "deep"), "/deep": page("Deep")}
    site.files |= {"/b": page("B"), "/c": page("C")}
    if request.param == "sitemap":
        site.files["/sitemap.xml"] = sitemap(*(site.url + path for path in [*PAGES, "/later"]))
    site.index()
    return site


def manifest(site):
    return (site.folder / "manifest.json").read_bytes()


def test_an_unchanged_site_sends_no_page_and_gives_the_same_index(built):
    before = manifest(built)
    built.index()
    assert not set(built.sent) & set(PAGES)
    assert manifest(built) == before


def test_changes_are_taken_and_give_what_a_first_run_gives(built):
    built.files |= {"/b": page("B", body="<p>New.</p>"), "/later": page("Later"), "/c": Response("", 410)}
    built.index()
    assert set(built.sent) - {"/sitemap.xml"} == {"/b", "/later"}
    assert built.pages() == ["/", "/a", "/b", "/deep", "/later"]
    updated, built.folder = manifest(built), built.folder.with_name("fresh")
    built.index()
    assert manifest(built) == updated


def test_only_what_changed_is_embedded(site):
    site.files = {"/": page("Home", "a"), "/a": page("A")}
    assert build_index(site.url, "index").embedded == 2
    site.files["/a"] = page("A", body="<p>New.</p>")
    assert build_index(site.url, "index").embedded == 1


@pytest.mark.parametrize("failure", [Response("", 503), Response(["<html>", DROP], 200, {"content-type": "text/html"})])
def test_a_page_that_fails_for_now_keeps_its_text_and_its_links(built, failure):
    before, good = built.texts(), built.files["/a"]
    built.files["/a"] = failure
    for _ in range(2):
        assert built.index().skipped["a.html"].endswith("its earlier text is kept")
        assert built.texts() == before
    built.files["/a"] = good.replace("All about", "More on")
    assert built.index().skipped == {}
    assert built.texts()["/a"] == "More on A."


@pytest.mark.parametrize("answer", [Response("", 502), Response("", 404), Response("", 403), page("Back soon")])
def test_a_site_that_is_down_leaves_the_index_as_it_was(built, answer):
    before = manifest(built)
    built.files, built.otherwise = {}, answer
    with pytest.raises(QuothError, match="earlier index is unchanged"):
        built.index()
    assert manifest(built) == before


def test_a_sitemap_that_fails_for_now_loses_no_page(site):
    site.files = {"/sitemap.xml": sitemap(f"{site.url}/a", f"{site.url}/b"), "/a": page("A"), "/b": page("B")}
    site.index()
    site.files["/sitemap.xml"] = Response("", 503)
    assert "/sitemap.xml (it answered 503)" in site.index().notices[0]
    assert site.pages() == ["/a", "/b"]


def test_a_crawl_that_ends_early_keeps_the_pages_that_it_did_not_reach(built):
    (why,) = built.index(max_pages=2).skipped.values()
    assert "over 2 addresses; raise --max-pages" in why
    assert built.pages() == PAGES


def test_a_page_that_becomes_private_or_forbidden_is_forgotten(built):
    built.files |= {"/b": Response("", 403), "/robots.txt": "User-agent: *\nDisallow: /c"}
    built.index()
    assert built.pages() == ["/", "/a", "/deep"]


def test_the_doctor_asks_only_for_what_has_changed(built):
    Path("quoth.toml").write_text(f'index = "{built.folder}"\n[[sources]]\nurl = "{built.url}/"\n')
    built.sent.clear()
    assert "The index is up to date" in quoth("doctor").out
    assert not set(built.sent) & set(PAGES)
