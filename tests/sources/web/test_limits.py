import gzip
import itertools
import time

import pytest
from sources.web.sites import HTML, page, redirect
from support.mock_http import HANG, Response

from quoth.sources.files import TOO_LARGE
from quoth.sources.web import client, crawl


def test_an_endless_calendar_ends(site, monkeypatch):
    monkeypatch.setattr(crawl, "MOST_ALIKE", 10)

    def month(request):
        if not request.path.startswith("/cal/"):
            return Response("", 404)
        n = int(request.path.split("/")[2])
        return page(f"Month {n}", *(f"/cal/{n + step}/" for step in (-12, -1, 1, 12)), "?view=week")

    site.files, site.otherwise = {"/": page("Home", "cal/5000/")}, month
    assert "in an endless series, such as a calendar" in site.index().notices[0]
    assert len(site.asked) < 40


def test_endless_links_and_redirects_end(site):
    site.files = {"/": page("Home", "x", "r")}
    site.otherwise = lambda got: page(got.path, f"{got.path}x") if got.path[1] == "x" else redirect(f"{got.path}r")
    assert "2 more than 3 links deep" in site.index(max_depth=3).notices[0]
    assert site.pages() == ["/", "/x", "/xx", "/xxx"]


def test_a_page_that_is_served_for_every_address_is_one_page(site):
    site.otherwise = page("Home", "a/", "b/", "c/")
    assert site.index().pages == 1
    assert len(site.asked) < 12


def test_huge_replies_and_bombs_are_named_and_the_rest_is_read(site):
    bomb = gzip.compress(b" " * (1 << 20)) * 4000
    laughs = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><urlset>&b;</urlset>'
    site.files = {
        "/sitemap.xml": laughs,
        "/sitemap.xml.gz": bomb,
        "/": page("Home", "endless", "bomb", "film", "film.mp4"),
        "/endless": Response(itertools.repeat("x" * 500_000), headers=HTML),
        "/bomb": Response(bomb, headers=HTML | {"content-encoding": "gzip"}),
        "/film": Response(["x", HANG], headers={"content-type": "video/mp4"}),
    }
    report = site.index()
    assert report.skipped == {"bomb.html": TOO_LARGE, "endless.html": TOO_LARGE}
    assert "well-formed XML), /sitemap.xml.gz (it is larger than 50 MB)" in report.notices[0]
    assert "2 not a kind of page" in report.notices[1]
    assert "/film.mp4" not in site.asked


@pytest.mark.parametrize("limit", ["request", "crawl"])
def test_a_reply_that_trickles_is_given_up(site, monkeypatch, limit):
    site.files = {"/": page("Home", "slow"), "/slow": Response(itertools.cycle(["x", 0.05]), headers=HTML)}
    monkeypatch.setattr(client, "REQUEST_SECONDS", 1.5 if limit == "request" else 30)
    why = site.index(max_seconds=2 if limit == "crawl" else 30).skipped["slow.html"]
    assert ("took over 1.5 s" if limit == "request" else "raise max_seconds") in why


def test_retry_after_is_waited_for_unless_it_is_long(site):
    times = []

    def busy(_):
        times.append(time.monotonic())
        return page("A", "b") if times[1:] else Response("", 429, {"retry-after": "1"})

    site.files = {"/": page("Home", "a"), "/a": busy, "/b": Response("", 503, {"retry-after": "3600"})}
    assert "asks for a pause of 3,600 s" in site.index().skipped["b.html"]
    assert times[1] - times[0] >= 1
    assert site.asked.count("/b") == 1
    assert site.pages() == ["/", "/a"]


@pytest.mark.parametrize(("robots", "most"), [("", client.AT_ONCE), ("User-agent: *\nCrawl-delay: 0.1", 1)])
def test_few_requests_are_open_at_once(site, robots, most):
    spans = []

    def slow(request):
        started = time.monotonic()
        time.sleep(0.05 if not robots else 0)
        spans.append((started, time.monotonic()))
        return page(request.path)

    site.files = {"/robots.txt": robots, "/": page("Home", *"abcdefgh")} | {f"/{name}": slow for name in "abcdefgh"}
    assert site.index().pages == 9
    assert max(sum(start <= at < end for start, end in spans) for at, _ in spans) <= most
    assert not robots or spans[-1][0] - spans[0][0] > 0.5


def test_a_site_that_stops_answering_is_left_alone(site):
    site.files = {"/": page("Home", *(f"p{n}" for n in range(100)))}
    site.otherwise = lambda request: Response("", 503 if request.path.startswith("/p") else 404)
    assert any("the site stopped answering" in why for why in site.index().skipped.values())
    assert len(site.asked) < 40


def test_a_header_s_value_is_not_taken_out_of_the_docs_in_silence(site, monkeypatch):
    monkeypatch.setenv("DOCS_HEADER", "X-Workspace: production")
    site.files["/"] = page("Keys")
    assert not site.index(header_env="DOCS_HEADER").notices
    site.files["/"] = page("Keys", body="<p>Rotate keys in production.</p>")
    [notice] = site.index(header_env="DOCS_HEADER").notices
    assert "repeats a value of DOCS_HEADER" in notice and "production" not in notice
    assert site.texts() == {"/": "Rotate keys in withheld."}


def test_a_retry_after_that_no_calendar_holds_is_passed_over(site):
    busy = Response("", 503, {"retry-after": f"Mon, 01 Jan {10**20} 00:00:00 GMT"})
    site.files |= {"/": page("Home", "/busy"), "/busy": busy}
    assert site.index().skipped == {"busy.html": "it answered 503"}
