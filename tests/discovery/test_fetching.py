"""The URL filter, the link extractor, the redirect follower and the budget of misses, each by itself."""

from datetime import timedelta

import pytest

from newsmap.config.sources import load
from newsmap.discovery.links import LinkExtractor
from newsmap.discovery.sessions import SessionParams
from newsmap.discovery.url_filter import UrlFilter
from newsmap.extract import parse
from newsmap.fetch.frontier import GeneratorFrontier
from newsmap.fetch.redirects import follow_redirects
from newsmap.fetch.requests import FetchRequest, from_response
from newsmap.fetch.robots import Robots
from newsmap.fetch.site import Site
from newsmap.news.lists.miss_budget import SORTED_MISSES, MissBudget
from newsmap_pipelines.reasons import Reason
from tests.support.pages import NOW

SITE = "https://news.example"


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        (f"{SITE}/a/1", None),
        ("https://partner.example/a/1", Reason.OFF_SITE),
        (f"{SITE}:8443/a/1", Reason.OFF_SITE),
        (f"{SITE}/ads/1", Reason.EXCLUDED),
        (f"{SITE}/private/1", Reason.ROBOTS),
        (f"{SITE}/app.js", Reason.NOT_HTML),
        (f"{SITE}/tech/why-node.js", None),
        (f"{SITE}/tech/ads/node.js", Reason.EXCLUDED),
        (f"{SITE}/login", Reason.NOT_ARTICLE),
        (f"{SITE}/a/b/a/b/a/b/a/b", Reason.TRAP),
    ],
)
def test_why_a_url_is_skipped(url, reason):
    site = Site(SITE)
    site.robots[SITE] = Robots(b"User-agent: *\nDisallow: /private/")
    verdict = UrlFilter(site, load(url=SITE, exclude="*/ads/", articles="/tech/")).skip_reason(url)
    assert (verdict and verdict.reason) == reason


@pytest.mark.parametrize("with_blocks", [True, False])
def test_both_kinds_of_crawl_get_the_same_links(with_blocks):
    html = """<link rel=alternate type=application/rss+xml href=/rss><link rel=stylesheet href=/s.css>
        <link rel=next href=/p/2><meta http-equiv=refresh content="0; url=/start">
        <a href="http://www.news.example/a/1?utm_source=x#top">1</a><a href="2">2</a><a href="#">Top</a>
        <a href="mailto:desk@news.example">Mail</a><map><area href=/a/3></map>
        <select><option value="/2030/03/">March<option value="de">German</select>"""
    page = parse(html.encode(), f"{SITE}/a/", headers={}, fetched_at=NOW)
    links = LinkExtractor(Site(SITE), SessionParams(SITE), with_blocks=with_blocks).extract(page)
    assert sorted(url.removeprefix(SITE) for url in links.urls) == [
        "/2030/03/",
        "/a/1",
        "/a/2",
        "/a/3",
        "/p/2",
        "/start",
    ]
    assert (links.feeds, links.frames_and_refreshes) == ((f"{SITE}/rss",), (f"{SITE}/start",))


def test_redirects_that_meet_are_fetched_once_and_a_loop_ends():
    targets, fetched = {"/a": "/c", "/b": "/c", "/loop": "/loop"}, []
    frontier = GeneratorFrontier(follow_redirects(FetchRequest(SITE + path) for path in targets))
    while request := frontier.next_request():
        fetched.append(path := request.url.removeprefix(SITE))
        status, headers = (301, {"location": targets[path]}) if path in targets else (200, {})
        frontier.receive(from_response(request.url, NOW, status, headers, b""))
    assert [(len(chain), chain[-1].reason) for chain in frontier.value] == [
        (2, None),
        (2, None),
        (9, Reason.REDIRECT),
    ]
    assert fetched.count("/c") == 1


@pytest.mark.parametrize(
    ("ages", "read"),
    [
        ([3, 4, 5, 6, 7, 8, 9], 5),
        ([3, 4, 5, 6, 0, 7, 8, 9, 10, 11, 12], 10),
        ([0, 3, 0, *range(4, 40)], 27),
        (range(40, 3, -1), 17),
    ],
    ids=["from new to old", "below sticky posts", "in an editor's order", "from old to new"],
)
def test_how_far_a_block_is_followed(ages, read):
    budget, count = MissBudget(SORTED_MISSES, NOW), 0
    for age in ages:
        if budget.left > 0:
            count += 1
            budget.miss(NOW - timedelta(days=age), is_list=False) if age else budget.hit(None)
    assert count == read
