"""Section fronts as sites really build them. The home page is curated, so only the front shows the news."""

import random
from datetime import timedelta

import pytest

from tests.support.pages import NOW, ago, canonical, front, links, prose, story
from tests.support.server import redirect

MENU = '<nav><a href="/">Home</a> <a href="/news/">News</a> <a href="/about">About</a></nav>'
OLD = 1000


class Section:
    """A section of 1,000 old stories and some fresh ones, five to a page. Subclasses lay it out."""

    def __init__(self, fresh):
        self.dates = [ago(days=3, hours=OLD - n) for n in range(OLD)] + [
            ago(hours=40 - n) for n in range(fresh)
        ]

    def publish(self, count, when):
        self.dates += [when] * count

    def truth(self):
        return {f"/a/{n}" for n in range(OLD, len(self.dates))}

    def reply(self, hit):
        path = hit.path.partition("?")[0]
        number = int("".join(filter(str.isdigit, path)) or 0)
        if path == "/":
            return front("/a/1", extra=MENU)
        if path.startswith("/a/"):
            return self.article(number)
        return self.page(number or 1) if path.startswith("/news") else None

    def article(self, number):
        return story(f"Council vote number {number}", self.dates[number], head=canonical(f"/a/{number}"))

    def shown(self, page):
        return [f"/a/{n}" for n in reversed(range(len(self.dates)))][(page - 1) * 5 : page * 5]

    def onward(self, page):
        return f'<a href="/news/page/{page + 1}/">Next</a>'

    def side(self):
        return ""

    def page(self, page):
        return front(*self.shown(page), extra=self.onward(page) + self.side() + MENU)


class TwelveStickyPosts(Section):
    def shown(self, page):
        return [f"/a/{n}" for n in range(12, 0, -1)] * (page == 1) + super().shown(page)


class OldStoriesPinnedLast(Section):
    def shown(self, page):
        return [*super().shown(page), "/a/9", "/a/8", "/a/7"]


class APictureForNext(Section):
    def onward(self, page):
        return f'<a href="/news{page + 1}"><img src="/n.gif"></a>'


class PageNumbersLikeStoryNumbers(Section):
    def reply(self, hit):
        folder, _, number = hit.path.rpartition("/")
        return self.page(int(number)) if folder == "/news" and number else super().reply(hit)

    def onward(self, page):
        return f'<div><a href="/news/{page + 1}">Show more</a></div>'

    def side(self):
        return '<aside><a href="/news/2029">In 2029</a> <a href="/news/2028">In 2028</a></aside>'


class ALongBoxOfRandomPicks(Section):
    dice = random.Random(1)

    def side(self):
        return f"<aside>{links(*(f'/a/{n}' for n in self.dice.sample(range(OLD), 12)))}</aside>"


class ATokenOnEachStoryLink(Section):
    dice = random.Random(1)

    def shown(self, page):
        return [f"{path}?cb={self.dice.getrandbits(40)}" for path in super().shown(page)]

    def article(self, number):
        return super().article(number).replace("</body>", links(*self.shown(1)))


class WholePosts(Section):
    def page(self, page):
        posts = (
            f'<div><h2><a href="{path}">Read the whole of this story here</a></h2><p>9 March 2030</p>{prose(path)}</div>'
            for path in self.shown(page)
        )
        return f"<title>News</title>{MENU}<h1>News</h1>{''.join(posts)}{self.onward(page)}"


@pytest.mark.system
@pytest.mark.parametrize("layout", [Section, *Section.__subclasses__()], ids=lambda layout: layout.__name__)
def test_a_first_run_and_a_burst_are_whole_and_a_quiet_run_is_cheap(serve, cron, layout):
    section = layout(fresh=12)
    server = serve(fallback=section.reply)
    for minutes, count in ((0, 0), (5, 13), (10, 0)):
        section.publish(count, NOW + timedelta(minutes=minutes))
        cron.crawl(server, NOW + timedelta(minutes=minutes))
        assert set(cron.entries) == section.truth()
    assert len(server.hits) <= 8


def test_a_section_that_runs_from_old_to_new_is_read_from_its_last_page(serve, cron):
    section = Section(fresh=8)
    section.shown = lambda page: [f"/a/{n}" for n in range(len(section.dates))][(page - 1) * 5 : page * 5]
    section.onward = lambda page: "".join(
        f'<a href="/news/page/{n}/">{n}</a> ' for n in (page - 1, page + 1, 202) if 0 < n <= 202
    )
    cron.crawl(serve(fallback=section.reply))
    assert set(cron.entries) == section.truth()


@pytest.mark.parametrize(
    "blip", [None, "<h1>Database error</h1>", redirect("/", 302)], ids=["404", "200", "302"]
)
def test_one_bad_answer_does_not_lose_a_front(serve, cron, blip):
    section = Section(fresh=2)
    server = serve(fallback=section.reply)
    cron.crawl(server)
    server.pages["/news/"] = blip
    cron.crawl(server, NOW + timedelta(minutes=5))
    server.pages.clear()
    section.publish(1, NOW)
    cron.crawl(server, NOW + timedelta(minutes=10))
    assert set(cron.entries) == section.truth()


def test_a_quiet_front_three_clicks_from_home_is_watched(serve, cron):
    section = Section(fresh=0)
    sport = front("/a/2", "/a/3", "/a/4", extra='<div><a href="/ball/">Ball games</a></div>')
    server = serve(
        {
            "/": front("/a/1", extra='<a href="/sport/">Sport</a>'),
            "/sport/": sport,
            "/ball/": '<a href="/news/">Rugby</a>',
        },
        fallback=section.reply,
    )
    cron.crawl(server)
    section.publish(1, NOW)
    cron.crawl(server, NOW + timedelta(minutes=5))
    assert set(cron.entries) == section.truth()


def test_a_page_of_many_small_boxes_is_not_read_whole(serve, cron):
    boxes = "".join(links(*(f"/a/{n + step}" for step in (2, 1, 0))) for n in range(900, 0, -3))
    server = serve({"/": front(f"/a/{OLD}", extra=boxes)}, fallback=Section(fresh=1).reply)
    assert cron.crawl(server).listed == 1
    assert len(server.hits) < 100


def test_a_front_that_lags_behind_the_home_page_loses_none_of_a_burst(serve, cron):
    section = Section(fresh=2)
    server = serve(fallback=section.reply)
    cron.crawl(server)
    server.pages["/news/"] = section.page(1)  # A cache holds on to it for one more run.
    section.publish(13, NOW)
    server.pages["/"] = front(*section.shown(1), extra=MENU)
    cron.crawl(server, NOW + timedelta(minutes=5))
    del server.pages["/news/"]
    cron.crawl(server, NOW + timedelta(minutes=10))
    assert set(cron.entries) == section.truth()
