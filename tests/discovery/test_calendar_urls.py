"""A URL that ends with a distant day or month is a calendar's, unless the site shows it as a story."""

import pytest

from tests.archive.direct import crawl
from tests.support.pages import ago, feed_link, front, numbered, rss, site, story

CALENDARS = {
    "weekdays": {
        f"2030/05/0{n}": f"{day}, {n} de mayo de 2030"
        for n, day in enumerate(["miércoles", "jueves", "viernes"], 1)
    },
    "ordinals": {f"2030-05-0{n[0]}": f"View all events on May {n}" for n in ("1st", "2nd", "3rd")},
    "months": {
        f"2030/0{n}": f"All that is on in {month} 2030 ({n})"
        for n, month in enumerate(["May", "June", "July"], 5)
    },
    "programme": {f"2030-08-{n:02}": f"The {chr(96 + n) * 5} band in concert" for n in range(1, 25)},
    "no dates": {f"2030/08/0{n}": "See all events this day" for n in (1, 2, 3)},
    "unspaced": {f"2030/09/{n:02}": f"2030年9月{n}日のイベントを見る" for n in (8, 9, 10)},
}


def listed(links, folder):
    items = "".join(f'<li><a href="/{folder}/{day}">{text}</a></li>' for day, text in links.items())
    return f'<div class="events"><ul>{items}</ul></div>'


def paper(path, *, is_in_feed):
    linked = [*numbered(3), *([] if is_in_feed else [path])]
    home = front(*linked, head=feed_link("/feed") * is_in_feed, extra=listed(CALENDARS["months"], "on"))
    home = home.replace("Read the whole of story number 3", "Cup final moves to 20 April 2030")
    return {"/": home, path: story(), **numbered(3)} | (
        {"/feed": rss((path, ago(hours=3)))} if is_in_feed else {}
    )


@pytest.mark.parametrize("path", ["/fixtures/2030-04-20", "/remembering/1945/05/08/", "/plans/2030/09"])
@pytest.mark.parametrize("is_in_feed", [False, True])
def test_a_news_run_lists_a_story_about_another_day(serve, cron, path, is_in_feed):
    server = serve(paper(path, is_in_feed=is_in_feed))
    assert cron.crawl(server).exit_status == 0
    assert path in cron.entries
    assert not [asked for asked in server.paths if asked.startswith("/on/")]


@pytest.mark.parametrize("beside", ["", '<h2><a href="/a/0">Council takes its first vote</a></h2>'])
def test_the_lead_story_may_be_about_another_day(serve, cron, beside):
    lead = (
        f'<div class="top"><h2><a href="/final/2030-04-20">Cup final moves after flood</a></h2>{beside}</div>'
    )
    cron.crawl(serve({"/": front(*numbered(3), extra=lead), "/final/2030-04-20": story(), **numbered(3)}))
    assert "/final/2030-04-20" in cron.entries


@pytest.mark.parametrize("calendar", CALENDARS)
def test_a_calendar_whose_links_are_long_is_not_followed(serve, cron, calendar):
    server = serve(site(numbered(3), extra=listed(CALENDARS[calendar], "on")))
    server.pages["/"] = server.pages["/"].replace('"en"', '"es"' if calendar == "weekdays" else '"en"')
    assert cron.crawl(server).exit_status == 0
    assert not [asked for asked in server.paths if asked.startswith("/on/")]


def test_a_calendar_of_single_links_ends_at_its_first_page(serve, cron, tmp_path):
    def link(day):
        return f'<div><a href="/on/2030-06-{day:02}">Go to the next day</a></div>'

    days = {f"/on/2030-06-{day:02}": front(extra=link(day + 1)) for day in range(1, 20)}
    server = serve(site(numbered(3), extra=link(1)) | days)
    crawl(tmp_path, server)
    assert [asked for asked in server.paths if asked.startswith("/on/")] == ["/on/2030-06-01"]


@pytest.mark.parametrize(
    "titles",
    [
        [
            "Cup final moves after the flood",
            "Polls open early for the county vote",
            "How the town heard of peace",
        ],
        [f"Rovers v {team}: match preview" for team in ("United", "City", "Town")],
        ["Road closures planned for Saturday", "Road closures planned for Sunday"],
    ],
)
def test_all_stories_of_a_list_may_be_about_other_days(serve, cron, tmp_path, titles):
    headlines = dict(zip(["2030-04-20", "2030-05-02", "1945-05-08"], titles, strict=False))
    stories = {f"/day/{day}": story(headline) for day, headline in headlines.items()}
    server = serve({"/": front(extra=listed(headlines, "day")), **stories})
    assert cron.crawl(server).exit_status == 0
    assert cron.entries.keys() == stories.keys()
    assert crawl(tmp_path, server).listed == len(stories)


def test_a_story_about_another_day_may_lead_to_the_next(serve, cron):
    first, second = (
        {"2030-04-20": "Cup final moves after the flood"},
        {"2030-04-27": "Tickets for the replay go on sale"},
    )
    stories = {
        "/match/2030-04-20": story(*first.values(), extra=listed(second, "match")),
        "/match/2030-04-27": story(*second.values()),
    }
    cron.crawl(serve(site(numbered(3), extra=listed(first, "match")) | stories))
    assert stories.keys() <= cron.entries.keys()


@pytest.mark.parametrize("label", ["", '<h2><a href="{}">Arts and Culture</a></h2>'])
def test_its_headline_may_stand_above_a_link_to_read_more(serve, cron, label):
    headlines = {
        "/day/2030-04-20": "Cup final moves after the flood",
        "/a/1": "Council takes a vote",
        "/a/2": "Dam opens at last",
    }
    cards = (
        f'<div>{label.format(url)}<h3>{text}</h3><h5><a href="{url}">Read more</a></h5></div>'
        for url, text in headlines.items()
    )
    cron.crawl(
        serve({"/": front(extra="".join(cards))} | {url: story(text) for url, text in headlines.items()})
    )
    assert cron.entries.keys() == headlines.keys()


@pytest.mark.parametrize("is_apart", [False, True])
def test_the_list_of_a_day_may_have_a_story_about_another(serve, cron, is_apart):
    stories = numbered(4) | {"/a/cup-final/2030-04-20": story()}
    lead = listed({"2030-04-20": "Cup final moves after the flood"}, "a/cup-final")
    day = front(*numbered(4), extra=lead) if is_apart else front(*stories)
    day = day.replace("Read the whole of story number 4", "Cup final moves after the flood")
    home = front(extra='<nav><a href="/a/2030-03-10">Today</a></nav>')
    cron.crawl(serve({"/": home, "/a/2030-03-10": day} | stories))
    assert cron.entries.keys() == stories.keys()


def test_an_archive_lists_a_story_about_a_later_day(serve, tmp_path):
    server = serve(paper("/fixtures/2030-04-20", is_in_feed=False))
    assert crawl(tmp_path, server).listed == 4
    assert not [asked for asked in server.paths if asked.startswith("/on/")]
