"""Pages that only link to the day before and after: a calendar is left, and a daily column is read to its end."""

from datetime import timedelta

import pytest

from tests.archive.direct import crawl
from tests.archive.paper import story, text
from tests.support.pages import NOW, numbered, site

DAYS = [NOW - timedelta(days=count) for count in range(-130, 130)]


def daily(form, page_of, days=DAYS):
    """A site with three stories, and a link to today's page."""
    pages = site(numbered(3), extra=f'<a href="{NOW:{form}}">Today</a>')
    for day in days:
        pages[f"{day:{form}}"] = page_of(day, [f"{day + timedelta(days=step):{form}}" for step in (-1, 1)])
    return pages


@pytest.mark.parametrize("form", ["/events-%Y-%m-%d", "/cal?d=%Y%m%d"])
@pytest.mark.parametrize("body", ["<p>No events.</p>", text("how to send us an event")], ids=["bare", "text"])
def test_a_calendar_ends_although_its_days_look_like_stories(serve, tmp_path, form, body):
    def page_of(day, links):
        page = story(f"Events on {day:%A, %B %d, %Y}", day.isoformat(), links=links, seed="same")
        return page.replace(text("same"), body)

    server = serve(daily(form, page_of))
    assert crawl(tmp_path, server).traps
    assert len(server.paths) < 150


@pytest.mark.parametrize("differs", ["seed", "image"])
def test_the_editions_of_a_column_differ_in_their_text_or_picture(serve, tmp_path, differs):
    def page_of(day, links):
        own = {"seed": "same"} | {differs: f"/{day:%Y%m%d}.jpg"}
        return story(f"From the town on {day:%B %d, %Y}", day.isoformat(), links=links, **own)

    result = crawl(tmp_path, serve(daily("/town-%Y-%m-%d", page_of, DAYS[130:])))
    assert (result.listed, result.traps) == (133, {})
