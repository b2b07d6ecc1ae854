"""Pages that only link to the day before and after: a calendar is left, and a daily column is read whole."""

from datetime import timedelta

from tests.archive.direct import crawl
from tests.archive.paper import listed, story
from tests.support.pages import NOW, numbered, site

EVENTS, DRAWS = "/events-%Y-%m-%d", "/lottery/draw-%Y-%m-%d"


def daily(form, heading, future, past, *, is_column=False):
    """All days have the same text, except the past editions of a column."""
    pages = {}
    for day in (NOW - timedelta(days=count) for count in range(-future, past)):
        links = [f"{day + timedelta(days=step):{form}}" for step in (-1, 1)]
        seed = heading(day) if is_column and day <= NOW else "empty"
        pages[f"{day:{form}}"] = story(heading(day), day.isoformat(), links=links, seed=seed)
    return pages


def home(*forms):
    """Three stories, and links to today's pages."""
    return site(numbered(3), extra="".join(f'<a href="{NOW:{form}}">Today</a>' for form in forms))


def events_on(day):
    return f"Events on {day:%A, %B} {day.day}"


def results_for(day):
    return f"Lottery results for {day:%B %d, %Y}"


def test_a_calendar_is_left_and_a_column_beside_it_is_read_whole(serve, tmp_path):
    pages = home(EVENTS, DRAWS) | daily(EVENTS, events_on, 600, 600)
    pages |= daily(DRAWS, results_for, 600, 600, is_column=True)
    result = crawl(tmp_path, serve(pages))
    assert "/events-N-N-N" in result.traps
    assert sum("/events" in url for url in listed(tmp_path)) < 500
    assert sum("/draw" in url for url in listed(tmp_path)) >= 600


def test_a_repeated_archive_keeps_its_pages_and_leaves_the_calendar_again(serve, tmp_path):
    form = "/cal?d=%Y%m%d"
    server = serve(home(form) | daily(form, events_on, 600, 600), etags=True)
    first, second = (crawl(tmp_path, server).listed for _ in range(2))
    assert first <= second < 500
