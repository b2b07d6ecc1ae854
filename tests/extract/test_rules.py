"""A rule's stored name and its traits decide. Its label is only for people."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from newsmap.extract import Evidence, ReadingSettings, SiteProfile, settle
from newsmap.site_model.evidence import Rule
from newsmap.site_model.mentions import Mentions
from tests.extract.pages import TIME, html, meta, read, read_site, story

SITE = meta("og:site_name", "Post") + meta("og:image", "/town.jpg")
PAGES = {
    "/": html(SITE),
    "/a/1": story("<p>3 hours ago</p>", head=SITE, headline="Post - a paper turns ten"),
    "/a/2": story('<img src="/town.jpg">', head=SITE + meta("pubdate", TIME)),
    "/a/3": story('<img class="featured" src="/town.jpg">', headline="Dam opens at last"),
    "/a/4": html(SITE + "<title>Inn to close | Post</title>"),
}


def results():
    site, readings = read_site(PAGES, {"/a/1": datetime(2030, 3, 10, 8, 41, tzinfo=UTC)})
    page = story(head=SITE + meta("og:type", "website") + meta("when", TIME), headline="Post")
    selectors = {"headline_selector": "h1", "published_selector": "meta[name=when]"}
    return site, [*readings.values(), read(page, "https://news.example/mill", **selectors)]


def test_rewording_every_label_changes_no_result(monkeypatch):
    site, before = results()
    for rule in Rule:
        monkeypatch.setattr(rule, "label", "other words")
    same_site, after = results()
    assert same_site == site
    assert [replace(each, sources={}, candidates={}) for each in after] == [
        replace(each, sources={}, candidates={}) for each in before
    ]
    assert (before[1].sources["headline"], after[1].sources["headline"]) == (
        "h1 of the article",
        "other words",
    )


@pytest.mark.parametrize(
    ("rule", "is_displayed"),
    [
        ("headline_selector", True),
        ("h1 like the title", True),
        ("h1 of the article", True),
        ("heading like the title", True),
        ("h1", True),
        ("prominent line like the title", True),
        ("prominent line", True),
        ("JSON-LD headline", False),
    ],
)
def test_a_stored_headline_keeps_its_traits(rule, is_displayed):
    stored = Evidence.from_json(f'{{"headlines": [["{rule}", "Dam opens | Post"]]}}')
    reading = settle(stored, ReadingSettings(), SiteProfile(name="Post"))
    assert reading.headline == ("Dam opens | Post" if is_displayed else "Dam opens")
    assert reading.sources["headline"] == rule


@pytest.mark.parametrize("rule", ["og:image, shown with the story", "featured image", "image_selector"])
def test_evidence_in_format_1_gives_the_same_reading(rule):
    stored = Evidence.from_json(
        '{"verdict":[null,"its CMS marks it as a post"],"headlines":[["prominent line","Dam opens"]],'
        f'"dates":[["relative time","2030-03-10T09:00:00+00:00"]],"images":[["{rule}","/a.jpg"]]}}'
    )
    in_feed = datetime(2030, 3, 10, 8, 41, tzinfo=UTC)
    site = SiteProfile(name="Post", default_images=["/a.jpg"])
    reading = settle(stored, ReadingSettings(), site, Mentions(feed_time=in_feed))
    assert (reading.headline, reading.published, reading.image) == ("Dam opens", in_feed, "/a.jpg")
    assert (reading.sources["image"], reading.sources["article"]) == (rule, "its CMS marks it as a post")
