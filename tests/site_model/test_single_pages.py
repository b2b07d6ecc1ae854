"""The same misleading markup, where there is only one page to go by."""

import pytest

from tests.extract.pages import TEXT, html, news_article, published, read, story

DAY = "2030-02-01"
DATES = {
    "labels in an unknown language": story("<p>Atnaujinta: 2030-03-10</p><p>Paskelbta: 2030-02-01</p>"),
    "the same on one line": story("<p>Paskelbta: 2030-02-01 Atnaujinta: 2030-03-10</p>"),
    "the same as time elements": story(
        '<p>Atnaujinta: <time datetime="2030-03-10">2030-03-10</time></p>'
        '<p>Paskelbta: <time datetime="2030-02-01">2030-02-01</time></p>'
    ),
    "update in an id": story('<p id="last-update">Published 1 February 2030</p>'),
    "update in a class": story('<p>Published <span class="updated">1 February 2030</span></p>'),
    "a subtitle": story("<p>Interview of 24 October 2029</p><p>1 February 2030</p>"),
    "a side column": story(after='<aside><time datetime="2030-02-01">Friday</time></aside>'),
    "the heading": html(body=f"<h2>Dam opens<span>2030-02-01 09:12:44</span></h2>{TEXT}"),
}


@pytest.mark.parametrize("page", DATES.values(), ids=DATES)
def test_the_date_of_publication(page):
    assert published(page) == DAY


def test_a_date_in_the_heading_is_no_part_of_the_headline():
    assert read(DATES["the heading"]).headline == "Dam opens"


@pytest.mark.parametrize(
    ("shown", "url"), [("2030-03-10", "/blog/20300318"), ("2029-03-10", "/blog/20290318/")]
)
def test_a_url_may_name_the_day_of_an_event(shown, url):
    assert published(story(f"<p>{shown}</p>"), f"https://news.example{url}") == shown


def test_a_short_story_about_a_missing_page_is_a_story():
    headline = "Page not found: council website down for third day"
    assert (
        read(story(head=news_article(headline=headline), headline=headline, text=TEXT[:200])).reason is None
    )


def test_paragraphs_may_open_with_a_linked_credit():
    credited = TEXT.replace("<p>", '<p><a href="https://agency.example/">Source of this part:</a> ') * 2
    assert (
        read(html(body=f"<h2>Mill reopens after three years</h2>{credited}<p>Posted {DAY}</p>")).reason
        is None
    )


@pytest.mark.parametrize(
    "body",
    [
        '<article><h1>Mill reopens</h1><p><a href="/a/1/mill" rel="attachment">{}</a></p>{}</article>',
        '<article><h1>Mill reopens</h1><div class="entry_author_Anna">{}</div>{}</article>',
        "<div><div>{}</div><article><h1>Mill reopens</h1>{}</article></div>",
    ],
)
def test_the_lead_image(body):
    page = html(body=body.format('<img src="/mill.jpg" width="800" height="450">', TEXT))
    assert read(page).image == "https://news.example/mill.jpg"
