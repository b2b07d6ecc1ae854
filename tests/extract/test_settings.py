"""The escape hatch: settings that overrule the rules."""

import pytest

from newsmap.config.sources import load
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.reasons import Reason
from tests.extract.pages import TEXT, TIME, html, meta, news_article, published, read, story, teasers

ODD = html(
    news_article(headline="Wrong", image="/wrong.jpg"),
    f'<div id="h">Dam <i>opens</i></div><b id="d" data-at="2030-03-08">On 9.3.2030</b><u lang="cy">ga</u>'
    f'<div id="i"><img src="/logo.png"></div>{TEXT}',
)


@pytest.mark.parametrize(
    ("field", "selector", "expected"),
    [
        ("headline", "#h", "Dam opens"),
        ("headline", "//div[@id='h']", "Dam opens"),
        ("headline", "#h::text", "Dam"),
        ("published", "b#d", "2030-03-09"),
        ("published", "#d::attr(data-at)", "2030-03-08"),
        ("published", "string(//b/@data-at)", "2030-03-08"),
        ("language", "u", "cy"),
        ("language", "//u/text()", "ga"),
        ("image", "#i", "https://news.example/logo.png"),
        ("image", "//img/@src", "https://news.example/logo.png"),
    ],
)
def test_a_selector_wins(field, selector, expected):
    reading = read(ODD, **{f"{field}_selector": selector})
    assert (str(getattr(reading, field)), reading.sources[field]) == (expected, f"{field}_selector")


def test_a_selector_that_finds_nothing_leaves_it_to_the_rules():
    assert published(ODD, published_selector=".gone") == TIME


@pytest.mark.parametrize(
    ("date_format", "byline", "expected"),
    [
        ("%m/%d/%Y", "By Ann Lee, 01/02/2030", "2030-01-02"),
        ("%d/%m/%Y", "01/02/2030, 14:30", "2030-02-01T14:30:00+00:00"),
        ("%d/%m/%Y %H:%M", "01/02/2030", "2030-02-01"),
        ("%y%m%d-%H%M", "Filed 300201-1430", "2030-02-01T14:30:00+00:00"),
    ],
)
def test_a_date_format(date_format, byline, expected):
    assert published(story(f"<p>{byline}</p>"), date_format=date_format, timezone="UTC") == expected


def test_patterns_overrule_the_page_type():
    assert read(html(meta("pubdate", TIME), "<h1>Letters</h1>" + teasers()), articles="/a/").reason is None
    assert read(html(news_article()), not_articles="/a/").reason is Reason.NOT_ARTICLE
    assert read(html("<title>Page not found</title>"), articles="/a/").reason is Reason.SOFT_404


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("headline_selector", "h1 >"),
        ("headline_selector", ""),
        ("published_selector", "//time["),
        ("image_selector", "//img[nonsense()]"),
        ("date_format", "DD/MM/YYYY"),
        ("date_format", "%d %B"),
        ("date_format", "%Q"),
        ("encoding", "base64"),
        ("language", "German"),
    ],
)
def test_a_wrong_value_is_refused_at_once(name, value):
    with pytest.raises(UsageError, match=f"^{name}: "):
        load(**{name: value})
