"""Pages that only link to the day before and after: a calendar is left, and a daily column is read whole."""

from datetime import timedelta

import pytest

from tests.archive.direct import crawl
from tests.archive.paper import story, text
from tests.support.pages import NOW, numbered, site


def daily(form, heading, body, future, past):
    """A site with three stories, and a link to today's page."""
    pages = site(numbered(3), extra=f'<a href="{NOW:{form}}">Today</a>')
    for day in (NOW - timedelta(days=count) for count in range(-future, past)):
        links = [f"{day + timedelta(days=step):{form}}" for step in (-1, 1)]
        page = story(heading(day), day.isoformat(), links=links, seed="same")
        pages[f"{day:{form}}"] = page.replace(text("same"), f"{day:{body}}")
    return pages


def with_weekday(day):
    return f"Events on {day:%A, %B %d, %Y}"


def with_ordinal(day):
    return f"Events on {day:%B} {day.day}" + {1: "st", 2: "nd", 3: "rd"}.get(day.day, "th")


@pytest.mark.parametrize(
    ("form", "heading", "body"),
    [
        ("/events-%Y-%m-%d", with_weekday, "<p>No events.</p>"),
        ("/events-%Y-%m-%d", with_ordinal, text("how to send us an event")),
        ("/cal?d=%Y%m%d", with_weekday, "<p>Nothing is planned for %A, %B %d. Please try another day.</p>"),
    ],
    ids=["bare", "ordinal", "date in the text"],
)
def test_a_calendar_ends_although_its_days_look_like_stories(serve, tmp_path, form, heading, body):
    server = serve(daily(form, heading, body, future=150, past=150))
    assert crawl(tmp_path, server).traps
    assert len(server.paths) < 230


@pytest.mark.parametrize("future", [0, 14])
def test_results_that_differ_only_in_their_numbers_are_all_listed(serve, tmp_path, future):
    body = "<p>The winning numbers of the draw were %d, %m and %j.</p>" + text("how to claim")
    pages = daily("/draw-%Y-%m-%d", lambda day: f"Lottery results for {day:%B %d, %Y}", body, future, 150)
    result = crawl(tmp_path, serve(pages))
    assert result.listed >= 153
    assert not result.traps


@pytest.mark.parametrize("etags", [False, True])
def test_a_repeated_archive_keeps_its_pages_and_leaves_the_calendar_again(serve, tmp_path, etags):
    server = serve(daily("/events-%Y-%m-%d", with_weekday, "<p>No events.</p>", 400, 400), etags=etags)
    first, second = (crawl(tmp_path, server).listed for _ in range(2))
    assert first <= second < 110
