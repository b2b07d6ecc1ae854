"""Real WordPress, which has neither JSON-LD nor OpenGraph, with only its address given."""

from datetime import UTC, datetime, timedelta

import pytest
from lxml import etree

from tests.support.crawling import read_entries
from tests.support.process import newsmap
from tests.support.wordpress import wordpress

pytestmark = pytest.mark.system


@pytest.mark.parametrize("theme", ["twentytwentyone", "twentytwentythree"])
def test_the_sitemap_is_exact_and_cheap_to_keep(shared, schema, tmp_path, theme):
    def crawl():
        before = site.requests()
        result = newsmap("crawl", site.url, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        cutoff = datetime.now(UTC) - timedelta(hours=48)
        fresh = [
            post
            for post in site.truth()
            if post["listed"] and datetime.fromisoformat(post["published"]) > cutoff
        ]
        entries = read_entries(tmp_path / "sitemaps").values()
        assert {
            each.url: (each.title, each.published, each.image, each.name, each.language) for each in entries
        } == {
            post["url"]: (post["title"], post["published"], post["image"], "Havelbote", "de")
            for post in fresh
        }
        return len(entries), site.requests() - before

    with wordpress(shared, theme) as site:
        (stories, first), (_, second) = crawl(), crawl()
        assert stories == 39
        assert first <= 75
        assert second <= 4
        site.publish("Eilmeldung: Deich hält")
        assert crawl()[0] == 40
    schema.assertValid(etree.parse(tmp_path / "sitemaps" / "news-sitemap.xml"))
    assert newsmap("check", "sitemaps/news-sitemap.xml", cwd=tmp_path).returncode == 0
