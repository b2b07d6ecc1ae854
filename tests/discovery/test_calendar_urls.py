"""A URL that ends with a distant day or month is a calendar's, unless the site shows it as a story."""

import pytest

from tests.archive.direct import crawl
from tests.support.pages import ago, feed_link, front, numbered, rss, site, story

CALENDARS = {
    "weekdays": {"2030/04/30": "martes, 30 de abril de 2030", "2030/05/01": "miércoles, 1 de mayo de 2030"},
    "ordinals": {"2030-05-01": "View all events on May 1st", "2030-06-02": "View all events on June 2nd"},
    "months": {"2030/06": "All that is on in June 2030 (3)", "2030/07": "All that is on in July 2030 (12)"},
    "steps": {"2030/01": "Go to the previous month", "2030/05": "Go to the next month"},
    "no dates": {"2030/08/01": "See all events this day", "2030/08/02": "See all events this day"},
    "unspaced": {
        "2030/09/09": "2030年9月9日のイベントを見る",
        "2030/10/10": "2030年10月10日のイベントを見る",
    },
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
    assert cron.crawl(server).exit_status == 0
    assert not [asked for asked in server.paths if asked.startswith("/on/")]


def test_all_stories_of_a_list_may_be_about_other_days(serve, cron, tmp_path):
    headlines = {
        "2030-04-20": "Cup final moves after the flood",
        "2030-05-02": "Polls open early for the county vote",
        "2030-06-11": "Mill invites its old workers back",
        "1945-05-08": "How the town heard of peace",
    }
    stories = {f"/day/{day}": story(headline) for day, headline in headlines.items()}
    server = serve({"/": front(extra=listed(headlines, "day")), **stories})
    assert cron.crawl(server).exit_status == 0
    assert cron.entries.keys() == stories.keys()
    assert crawl(tmp_path, server).listed == 4


def test_an_archive_lists_a_story_about_a_later_day(serve, tmp_path):
    server = serve(paper("/fixtures/2030-04-20", is_in_feed=False))
    assert crawl(tmp_path, server).listed == 4
    assert not [asked for asked in server.paths if asked.startswith("/on/")]
