"""A few pages that look like stories, in another template than all the others, make a run ask."""

from datetime import UTC, datetime

import pytest

from tests.archive.direct import crawl as archive
from tests.support.crawling import said
from tests.support.pages import NAME, NOW, ago, feed_link, front, prose, rss, story
from tests.teach.webmaster import Webmaster

USUAL = {f"/news/{n}": (f"Council vote number {n}", ago(hours=1 + 7 * n)) for n in range(40)}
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


def paper(others, *, has_feed=False, teaser="{}", usual=USUAL):
    """`others` are the headline and the time of each page in the plain template, by its path."""
    pages = {path: story(*own) for path, own in usual.items()}
    pages |= {path: plain(*own) for path, own in others.items()}
    titles = {path: teaser.format(title) for path, (title, _) in others.items()}
    titles |= {path: title for path, (title, _) in usual.items()}
    teasers = "".join(f'<h3><a href="{path}">{title}</a></h3>' for path, title in titles.items())
    pages["/"] = front(head=feed_link("/rss") * has_feed, extra=teasers)
    return pages | ({"/rss": rss(*((path, when) for path, (_, when) in usual.items()))} if has_feed else {})


def matches(count, hours, path="/sport/{}"):
    return {path.format(n): (MATCHES[n], ago(hours=2 + n * hours)) for n in range(count)}


@pytest.mark.parametrize("count", [3, 6])
def test_an_archive_asks(serve, tmp_path, count):
    result = archive(tmp_path, serve(paper(matches(count, hours=100))), status=3)
    assert "/sport/0 is left out, but may be a story" in said(result)


@pytest.mark.parametrize("hours", [1, 12])
@pytest.mark.parametrize(("setting", "is_listed"), [("articles", True), ("not_articles", False)])
def test_a_news_run_asks_until_a_setting_answers(serve, cron, hours, setting, is_listed):
    outcome = cron.crawl(server := serve(paper(matches(3, hours))))
    assert (outcome.exit_status, "/sport/0 is left out, but may be a story" in said(outcome)) == (3, True)
    assert cron.crawl(server, **{setting: ["/sport/"]}).exit_status == 0
    assert ("/sport/0" in cron.entries) == is_listed


@pytest.mark.parametrize("answer", ["--story", "--not-story"])
@pytest.mark.parametrize("path", ["/en/sport/441{}", "/en/441{}"])
def test_one_answer_to_teach_settles_all_its_pages(serve, tmp_path, path, answer):
    def of_today(pages, folder=""):
        return {
            folder + path: (title, datetime.now(UTC) - (NOW - when)) for path, (title, when) in pages.items()
        }

    sport = of_today(matches(4, hours=5, path=path))
    user = Webmaster(serve(paper(sport, usual=of_today(USUAL, "/en"))), tmp_path)
    before = user.listed(status=3).keys()
    user.teach(min(sport), answer)
    assert user.listed().keys() == before | (sport.keys() if answer == "--story" else set())


NO_DOUBT = {
    "the feed leaves them out": paper(matches(3, hours=12), has_feed=True),
    "no list shows their headlines": paper(matches(3, hours=12), teaser="Text version"),
    "they have no folder": paper(matches(3, hours=12, path="/441{}")),
    "they have the folder of the stories": paper(matches(3, hours=12, path="/news/10{}")),
    "each is alone in its folder": paper(
        {f"/{name}/1": (MATCHES[n], ago(hours=2 + 12 * n)) for n, name in enumerate("abc")}
    ),
    "they look little like stories": paper(
        {
            f"/info/{name}": (f"Our {name} rules", ago(hours=2 + 12 * n))
            for n, name in enumerate(["letter", "photo", "prize"])
        }
    ),
}


@pytest.mark.parametrize("pages", NO_DOUBT.values(), ids=NO_DOUBT)
def test_other_pages_stay_out_without_a_question(crawl, pages):
    assert crawl(pages).keys() == {path for path, (_, when) in USUAL.items() if when > ago(hours=48)}


def test_pages_that_every_page_links_to_raise_no_question(crawl):
    names = ["Where to buy the paper", "Our rules for your letters", "How we correct our mistakes"]
    info = {f"/info/{n}": (name, ago(hours=2 + 12 * n)) for n, name in enumerate(names)}
    box = "".join(f'<div><a href="{path}">{name}</a></div>' for path, (name, _) in info.items())
    assert info.keys().isdisjoint(
        crawl({path: page.replace("</html>", box) for path, page in paper(info).items()})
    )
