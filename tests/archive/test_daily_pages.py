"""A daily column whose pages only link to the day before and after. It looks much like an endless calendar."""

from datetime import timedelta

from tests.archive.direct import crawl
from tests.archive.paper import listed, story
from tests.support.pages import NOW, numbered, site

DRAW = "/lottery/draw-%Y-%m-%d"


def test_a_column_with_pages_for_future_days_is_read_whole(serve, tmp_path):
    pages = site(numbered(3), extra=f'<a href="{NOW:{DRAW}}">Today</a>')
    for day in (NOW - timedelta(days=count) for count in range(-90, 600)):
        links = [f"{day + timedelta(days=step):{DRAW}}" for step in (-1, 1)]
        headline = f"Lottery results for {day:%B %d, %Y}"
        pages[f"{day:{DRAW}}"] = story(headline, day.isoformat(), links=links, seed="same")
    crawl(tmp_path, serve(pages))
    assert sum("/draw" in url for url in listed(tmp_path)) >= 600
