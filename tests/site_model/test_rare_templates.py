"""A few stories may have another template than all the others. Static pages often do, and stay out."""

from datetime import timedelta

import pytest

from tests.archive.direct import crawl as archive
from tests.archive.paper import listed
from tests.support.pages import NAME, ago, feed_link, front, prose, rss, story

USUAL = {f"/news/{n}": (f"Council vote number {n}", ago(hours=1 + 7 * n)) for n in range(60)}
MATCHES = [
    "Rovers win the cup after extra time",
    "Swimmers break two county records",
    "New coach starts work at the club",
    "Rain stops play in the first match",
    "Runners raise money for the hospital",
    "Rowing crew takes silver on the lake",
]


def plain(headline, when):
    return (
        f'<html lang="en"><title>{headline} | {NAME}</title><div class="report"><h1>{headline}</h1>'
        f'<p class="date">{when:%B %d, %Y}</p>{prose(headline)}</div></html>'
    )


def paper(others, *, has_feed):
    """`others` are the headline and the time of each page in the plain template, by its path."""
    pages = {path: story(*own) for path, own in USUAL.items()} | {
        path: plain(*own) for path, own in others.items()
    }
    teasers = "".join(
        f'<h3><a href="{path}">{title}</a></h3>' for path, (title, _) in (others | USUAL).items()
    )
    pages["/"] = front(head=feed_link("/rss") * has_feed, extra=teasers)
    return pages | ({"/rss": rss(*((path, when) for path, (_, when) in USUAL.items()))} if has_feed else {})


def matches(count, gap):
    return {f"/sport/{n}": (MATCHES[n], ago(hours=2) - n * gap) for n in range(count)}


@pytest.mark.parametrize(("count", "has_feed"), [(1, False), (3, False), (6, False), (3, True)])
def test_an_archive_lists_them(serve, tmp_path, count, has_feed):
    sport = matches(count, timedelta(days=7))
    archive(tmp_path, server := serve(paper(sport, has_feed=has_feed)))
    assert listed(tmp_path, server.origin) == sorted(USUAL | sport)


@pytest.mark.parametrize("has_feed", [False, True])
def test_a_news_run_lists_them(crawl, has_feed):
    sport = matches(3, timedelta(hours=20))
    assert {"/sport/0", "/sport/1"} <= crawl(paper(sport, has_feed=has_feed)).keys()


@pytest.mark.parametrize("has_feed", [False, True])
def test_static_pages_of_one_day_stay_out(serve, tmp_path, has_feed):
    names = ["Where to buy the paper", "Rules for letters", "Our history", "Work with us"]
    static = {f"/info/{name.lower().replace(' ', '-')}": (name, ago(days=900)) for name in names}
    archive(tmp_path, server := serve(paper(static, has_feed=has_feed)))
    assert listed(tmp_path, server.origin) == sorted(USUAL)


@pytest.mark.parametrize("has_feed", [False, True])
def test_text_versions_of_the_stories_stay_out(crawl, has_feed):
    pages = paper({}, has_feed=has_feed)
    for number, (path, own) in enumerate(USUAL.items()):
        pages[path] = story(*own, extra=f'<a href="/t/{number}">Text version</a>')
        pages[f"/t/{number}"] = plain(*own)
    assert crawl(pages).keys() == {path for path, (_, when) in USUAL.items() if when > ago(hours=48)}
