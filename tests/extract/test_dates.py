import time
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmap.extract.dates.parser import DateParser
from newsmap_pipelines.reasons import Reason
from tests.extract.pages import (
    NOW,
    TEXT,
    TIME,
    html,
    meta,
    news_article,
    published,
    read,
    script,
    story,
    teasers,
)

LATER = "2030-03-10T11:00Z"


@pytest.mark.parametrize(
    ("written", "zone", "expected"),
    [
        ("2030-03-10T09:00:00Z", "Europe/Berlin", "2030-03-10T09:00:00+00:00"),
        ("2030-03-08 12:30", "Europe/Berlin", "2030-03-08T12:30:00+01:00"),
        ("2029-07-08 12:30", "Europe/Berlin", "2029-07-08T12:30:00+02:00"),
        ("2029-10-28T03:30:00", "Europe/Berlin", "2029-10-28T03:30:00+01:00"),
        ("2030-03-10T14:45:00+09:00", "Asia/Tokyo", "2030-03-10T14:45:00+09:00"),
        ("2030-03-10 2:45 PM", "Asia/Tokyo", "2030-03-10T14:45:00+09:00"),
        ("2030-03-10T09:00:00.123+0100", None, TIME),
        ("2030-03-10T09:00+01:00", None, TIME),
        ("2030-03-10 09:00:00 +0100", None, TIME),
        ("2030-03-10T09:00:00+01", None, TIME),
        ("2030-03-10CET09:00:00+01:00", None, TIME),
        ("2030-03-10 09:00:00 UTC", None, "2030-03-10T09:00:00+00:00"),
        ("Sun, 10 Mar 2030 09:00:00 +0100", None, TIME),
        ("Sun, 10 Mar 2030 03:00:00 -0500", None, "2030-03-10T03:00:00-05:00"),
        ("Sun Mar 10 09:00:00 CET 2030", None, TIME),
        ("Sun Mar 10 2030 09:00:00 GMT+0100 (Central European Time)", None, TIME),
        ("1899360000", None, "2030-03-10T08:00:00+00:00"),
        ("20300310", None, "2030-03-10"),
        ("2030-03-14T06:00:00Z", None, "2030-03-14T06:00:00+00:00"),
        ("2030-03", None, None),
        ("March 10", None, None),
        ("2030-02-30T09:00:00Z", None, None),
        ("1970-01-01T00:00:00Z", None, None),
        ("0001-01-01T00:00:00Z", None, None),
    ],
)
def test_a_declared_time(written, zone, expected):
    assert published(html(news_article(datePublished=written)), timezone=zone) == expected


@pytest.mark.parametrize(
    ("language", "byline", "expected"),
    [
        ("en", "By Ann Lee, 10 March 2030", "2030-03-10"),
        ("en", "By Ann Lee on Sunday, March 10th, 2030 at 12:05 a.m.", "2030-03-10T00:05:00+00:00"),
        ("en", "Posted Mar. 9, 2030, 12:30 PM", "2030-03-09T12:30:00+00:00"),
        ("en", "Posted by Ann Lee on 9 March 2030.", "2030-03-09"),
        ("en", "By Ann Lee, Staff Reporter. Saturday, 9 March 2030.", "2030-03-09"),
        ("en", "Sunday, 10 March, 2030, 09:14 GMT", "2030-03-10T09:14:00+00:00"),
        ("en", "4:15 pm EST, Sat March 9, 2030", "2030-03-09T16:15:00-05:00"),
        ("en", "July 9, 2029 6 p.m. ET", "2029-07-09T18:00:00-04:00"),
        ("en", "9th of March 2030, 3.45pm", "2030-03-09T15:45:00+00:00"),
        ("en", "09-Mar-30", "2030-03-09"),
        ("en", "Published 8 March 2030 10:00 | Updated 10 March 2030 11:00", "2030-03-08T10:00:00+00:00"),
        ("en", "Updated 10 March 2030; first published 8 March 2030", "2030-03-08"),
        ("en-US", "03/02/2030", "2030-03-02"),
        ("en-GB", "03/02/2030", "2030-02-03"),
        ("en", "25/02/2030", "2030-02-25"),
        ("en", "02/25/30", "2030-02-25"),
        ("en", "10/03/2030", "2030-03-10"),
        ("de", "Von Eva Roth, 9. März 2030, 14.30 Uhr", "2030-03-09T14:30:00+00:00"),
        ("de", "03.02.2030 – 08:05 MEZ", "2030-02-03T08:05:00+01:00"),
        ("de", "um 12:30 am 9.3.2030", "2030-03-09T12:30:00+00:00"),
        ("de-AT", "9. Jänner 2030", "2030-01-09"),
        ("fr", "Publié le 1er février 2030 à 14h30", "2030-02-01T14:30:00+00:00"),
        ("es", "9 de marzo de 2030", "2030-03-09"),
        ("pt-BR", "03/02/2030 09h15", "2030-02-03T09:15:00+00:00"),
        ("it", "9 marzo 2030", "2030-03-09"),
        ("nl", "9 mrt. 2030", "2030-03-09"),
        ("pl", "9 lutego 2030", "2030-02-09"),
        ("cs", "9. 2. 2030", "2030-02-09"),
        ("fi", "9. maaliskuuta 2030", "2030-03-09"),
        ("hu", "2030. március 9.", "2030-03-09"),
        ("tr", "9 ŞUBAT 2030", "2030-02-09"),
        ("ru", "9 марта 2030, 18:20 МСК", "2030-03-09T18:20:00+03:00"),
        ("el", "9 Μαρτίου 2030", "2030-03-09"),
        ("ar", "٩ مارس ٢٠٣٠", "2030-03-09"),
        ("ar", "9 كانون الثاني 2030", "2030-01-09"),
        ("hi", "9 मार्च 2030", "2030-03-09"),
        ("th", "9 มี.ค. 2573", "2030-03-09"),
        ("vi", "ngày 9 tháng 3 năm 2030", "2030-03-09"),
        ("id", "Sabtu, 9 Maret 2030 13:00 WIB", "2030-03-09T13:00:00+07:00"),
        ("ja", "2030年3月9日 午後2時05分", "2030-03-09T14:05:00+00:00"),
        ("ko", "입력 2030.03.09 14:05 수정 2030.03.10 09:00", "2030-03-09T14:05:00+00:00"),
        ("en", "3 hours ago", "2030-03-10T09:00:00+00:00"),
        ("de", "vor 20 Minuten", "2030-03-10T11:40:00+00:00"),
        ("de", "gestern, 14:30", "2030-03-09T14:30:00+00:00"),
        ("en", "Updated 3 hours ago", None),
        ("en", "Last updated: 9 March 2030", None),
        ("en", "Edited by Ann Lee, 9 March 2030", "2030-03-09"),
        ("en", "Submitted by ann on Sat, 2030-03-09 14:05.", "2030-03-09T14:05:00+00:00"),
        ("en", "9 March", None),
        ("en", "March 2030", None),
    ],
)
def test_a_byline(language, byline, expected):
    page = story(
        f"<div>{byline}</div>", lang=language, text="<p>Lorem ipsum dolor sit amet, consectetur.</p>"
    )
    assert published(page, timezone="UTC") == expected


@pytest.mark.parametrize(
    "page",
    [
        html(meta("article:published_time", TIME)),
        html(meta("DC.date.issued", TIME)),
        html(meta("parsely-pub-date", TIME)),
        html(meta("sailthru.date", TIME)),
        html(meta("date", TIME)),
        html(f'<script>var page = {{"publishedAt": "{TIME}"}}</script>'),
        html(news_article(datePublished="2030-03-10T08:00:00Z") + meta("article:published_time", TIME)),
        html(news_article(datePublished="2030-03-10T09:00:00Z") + meta("article:published_time", TIME)),
        story(f'<span data-datetime="{TIME}">this morning</span>'),
        story(f'<time datetime="{TIME}">9:00</time>', headline="Flood update"),
        html(news_article(dateModified="2030-03-10T11:00:00Z")),
        html(news_article(datePublished="2030-03-10") + meta("article:published_time", TIME)),
        html(news_article(datePublished="2030-03-10T09:00:00") + meta("pubdate", "2030-03-10T08:00:00Z")),
        html(script(f'{{"@type": "NewsArticle", "headline": "A "fair" plan", "datePublished": "{TIME}"}}')),
        story(f'<abbr class="published" title="{TIME}">Sunday</abbr>'),
        story(f'<time class="updated" datetime="{LATER}">11:00</time><time datetime="{TIME}">9:00</time>'),
        story(f'Updated <time datetime="{LATER}">11</time><br>Published <time datetime="{TIME}">9</time>'),
        story(text=f'{TEXT * 3}<footer><time datetime="{TIME}">10 March</time></footer>'),
        html(
            body=f'<div itemscope itemtype="https://schema.org/NewsArticle">'
            f'<meta itemprop="datePublished" content="{TIME}">{TEXT}</div>'
        ),
        html(body=f'<h1>Mill reopens</h1><time datetime="{TIME}"></time>{TEXT}'),
        html(body=f'<time datetime="{TIME}">10 March 2030</time><h1>Mill reopens</h1>{TEXT}'),
    ],
)
def test_where_a_time_may_stand(page):
    assert published(page) == TIME


@pytest.mark.parametrize(
    "page",
    [
        story(after="<footer>Today is 10 March 2030</footer>"),
        story(before='<header><a href="/">Post</a> <span>Sunday, 10 March 2030</span></header>'),
        html(body=f"<div>Sunday, 10 March 2030</div><h1>The mill and its history</h1>{TEXT}"),
        html(body=f'<header><time datetime="2030-03-10">Sunday</time></header><h1>The old mill</h1>{TEXT}'),
        html(body=f"<h1>The mill and its history</h1>{TEXT}<div>10 March 2030</div>"),
        story(after=f'<div id="comments"><p>Bob, <time datetime="{TIME}">10 March 2030</time></p></div>'),
        story(after="<h3>Comments</h3><div><b>Bob</b> 9 March 2030<p>About time, too.</p></div>"),
        story(after=f"<aside>{teasers(3)}</aside>"),
        story(after=teasers(1)),
        story(text=f"<p>The mill closed on 9 March 2030.</p>{TEXT}"),
        story(text=f"<p>The report on the mill was published on 9 March 2030, the council said.</p>{TEXT}"),
        story(text=f"<p>It closed 3 hours ago, and nobody knows why.</p>{TEXT}"),
        story("<figure><img src='/a.jpg'><figcaption>The mill, 9 March 2030</figcaption></figure>"),
        story(head=meta("article:modified_time", TIME)),
        story(head=meta("date", "2030-03-10T12:00:00Z")),
    ],
)
def test_other_dates_are_not_the_publication(page):
    reading = read(page)
    assert (reading.published, reading.reason) == (None, Reason.NO_DATE)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/2030/03/09/mill/", "2030-03-09"),
        ("/news/2030-03-09-mill.html", "2030-03-09"),
        ("/2030/mar/09/mill", "2030-03-09"),
        ("/news/20300309/mill", "2030-03-09"),
        ("/2030/03/7-ways-to-mill", None),
        ("/2030/03/mill", None),
        ("/story.php?id=20300309", None),
    ],
)
def test_a_date_in_the_url(path, expected):
    assert published(story(), f"https://news.example{path}") == expected


def test_a_time_without_a_zone_is_cut_to_its_date():
    reading = read(html(news_article(datePublished="2030-03-09 23:30")))
    assert (reading.published, reading.zone_missing) == (date(2030, 3, 9), True)


def test_an_abbreviation_of_several_zones_is_no_zone():
    assert read(story("<p>9 March 2030 14:00 IST</p>")).zone_missing


def test_an_ambiguous_date_is_not_guessed():
    reading = read(story("<p>01/02/2030</p>"))
    assert (reading.published, reading.reason) == (None, Reason.NO_DATE)
    assert reading.possible_dates == (date(2030, 2, 1), date(2030, 1, 2))
    assert "date_format" in reading.detail


def test_a_date_in_the_slug_does_not_overrule_the_byline():
    reading = read(story("<p>Published 9 March 2030</p>"), "https://news.example/news/remembering-2001-09-11")
    assert reading.published.isoformat() == "2030-03-09"


def test_the_url_settles_an_ambiguous_date():
    assert published(story("<p>01/02/2030</p>"), "https://news.example/2030/01/02/mill") == "2030-01-02"


def test_a_change_before_the_publication_is_dropped():
    assert read(html(news_article(dateModified="2030-03-07T18:00:00Z"))).modified is None
    assert read(html(news_article(dateModified="2030-03-10T11:00:00Z"))).modified == NOW - timedelta(hours=1)


def test_the_machines_zone_does_not_count(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        found = [
            published(html(news_article(datePublished=when))) for when in ("1899360000", "2030-03-09 23:30")
        ]
    time.tzset()
    assert found == ["2030-03-10T08:00:00+00:00", "2030-03-09"]


@given(
    st.datetimes(datetime(1995, 1, 1), datetime(2030, 3, 1)),  # noqa: DTZ001
    st.integers(-11, 13),
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%S%z",
            "%a, %d %b %Y %H:%M:%S %z",
            "%B %d, %Y at %I:%M:%S %p GMT%z",
            "%H:%M:%S %z, %d %B %Y",
        ]
    ),
)
def test_any_time_is_read_back(local, hours, spelling):
    when = local.replace(microsecond=0, tzinfo=timezone(timedelta(hours=hours)))
    assert DateParser(NOW).value(when.strftime(spelling)) == when.isoformat()


@given(st.text("0123456789 :./-+TZ,amp年月日", max_size=40))
def test_any_text_gives_a_real_date_or_none(text):
    value = DateParser(NOW, ("en",), zone=UTC).value(text)
    assert value is None or all(
        1850 <= datetime.fromisoformat(meaning).year <= 2040 for meaning in value.split("|")
    )


@pytest.mark.parametrize(
    "ending",
    [
        "<h3>4 thoughts on “Mill reopens”</h3><p>Bob, 9 March 2030</p>",
        "<h3>Eine Antwort auf „Mühle“</h3><p>Bob, 9.3.2030</p>",
        "<p>Update of 9 March 2030</p>",
        "<p>Nachtrag 9.3.2030</p>",
    ],
)
def test_a_reply_or_an_addition_does_not_date_the_story(ending):
    assert published(story(text=TEXT * 2 + ending)) is None


@pytest.mark.parametrize(
    "byline",
    [
        "Mar 9 '30",
        "9. Mar. ’30",
        "2030-Mar-09",
        "<div>9</div><div>Mar</div><div>2030</div>",
        "<div>March 9</div><div>2030</div>",
        '<span class="date" title="9 March 2030">a day ago</span>',
        '<local-time datetime="2030-03-09">Saturday</local-time>',
    ],
)
def test_other_ways_to_show_a_day(byline):
    assert published(story(f"<div>{byline}</div>")) == "2030-03-09"


def test_a_count_below_a_day_is_not_its_year():
    assert published(story("<div>9 March</div><div>12</div><div>likes</div>")) is None


def test_the_tooltip_of_a_year_is_not_read():
    assert published(story('<p class="date" title="9 March 2020">Member since 2020</p>')) is None


@pytest.mark.parametrize(
    "line",
    [
        "<p>4.3.2030 – 6.3.2030</p>",
        "<p>4. bis 6.3.2030</p>",
        "<p>4–6 March 2030</p>",
        "<p>https://archive.example/2030/03/04/</p>",
        "<p>minutes-2030-03-04.pdf</p>",
        "<p>Born 4 March 1931</p>",
        "<p>Town hall, 4 May 2030</p>",
        '<p><a href="/b">Council minutes for the 4 March 2030</a> too</p>',
        '<blockquote>Ann Lee <a href="https://social.example/1">4 March 2030</a></blockquote>',
    ],
)
def test_a_date_of_something_else_is_not_the_byline(line):
    assert published(story(line)) is None


def test_a_caption_with_a_date_class_yields_to_the_byline():
    caption = "The wheel of the mill on 2 May 2021, a year before the trust began to repair it with local oak"
    assert published(story(f'<p class="meta">{caption}</p><p>9 March 2030</p>')) == "2030-03-09"


def test_a_date_may_be_the_first_of_many_fields():
    byline = "<p>9 March 2030 - Author: Ann Lee - Section: Town - Tags: mill, river, flour</p>"
    assert published(story(byline)) == "2030-03-09"


OPENING = (
    "The mill opened its doors again on Sunday, after a restoration that the people of the town paid for. "
    * 3
)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("9 March 2030 ", "2030-03-09"),
        ("Leeds, 9 March 2030 ", "2030-03-09"),
        ("Leeds 9 March 2030 – ", "2030-03-09"),
        ("Leeds | 9 March 2030 | ", "2030-03-09"),
        ("[9 March 2030] ", "2030-03-09"),
        ("Mitteilung vom 9.3.2030 | ", "2030-03-09"),
        ("9 March 2030 was the day. ", None),
        ("On Saturday, 9 March 2030 ", None),
        ("Since 9 March 2030 ", None),
        ("Update, 9 March 2030: ", None),
    ],
)
def test_a_date_that_opens_the_text(start, expected):
    assert published(story(text=f"<p>{start}{OPENING}</p>{TEXT}")) == expected


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ("(al, 9 March 2030)", "2030-03-09"),
        ("(See our report of 9 March 2030)", None),
        ("(updated 9 March 2030)", None),
    ],
)
def test_a_date_that_closes_the_text(end, expected):
    assert published(story(text=f"{TEXT}<p>{OPENING}{end}</p>")) == expected


@pytest.mark.parametrize(
    "page",
    [
        story('<div class="meta has-bar comments-bar">9 March 2030</div>'),
        story('<span class="date updated">9 March 2030</span>'),
        html(
            body=f'<p>Post</p><div><div class="section-nav">9 March 2030</div><h1>Mill reopens at last</h1>{TEXT}</div>'
        ),
        html(
            body=f"<p>Post</p><div><h1>Mill reopens at last</h1>{TEXT * 2}<footer>9 March 2030</footer></div>"
        ),
        story(after="<aside><dl><dt>Published</dt><dd>9 March 2030</dd></dl></aside>"),
        story(text=f"{TEXT * 2}<p>This entry was posted on 9 March 2030. {OPENING}</p>"),
    ],
)
def test_the_storys_date_in_a_box_with_another_name(page):
    assert published(page) == "2030-03-09"


@pytest.mark.parametrize(
    "page",
    [
        story('<p>Updated <span class="date updated">9 March 2030</span></p>'),
        story('<span class="date updated" style="display:none">9 March 2030</span>'),
        story('<time class="updated">9 March 2030</time>'),
        story('<span class="updated date-modified">9 March 2030</span>'),
        story('<span class="last-updated">9 March 2030</span>'),
        story(after="<aside><p>Published 8 March 2030</p><p>Published 9 March 2030</p></aside>"),
        story(after='<aside class="related"><p>Published 9 March 2030</p></aside>'),
        story(after="<footer>Page created 10 March 2030</footer>"),
    ],
)
def test_a_doubtful_date_is_no_last_resort(page):
    assert published(page) is None


def test_a_url_may_put_the_year_last():
    assert published(story(), "https://news.example/news/25-02-2030/mill") == "2030-02-25"
    assert published(story("<p>1 March 2030</p>"), "https://news.example/25-01-2030-flood") == "2030-03-01"
