"""A new user's first five minutes, on real WordPress."""

import json
import tomllib
from datetime import UTC, datetime, timedelta

import pytest
from lxml import html

from tests.support.crawling import read_entries
from tests.support.process import newsmap
from tests.support.wordpress import wordpress

pytestmark = pytest.mark.system


def test_init_crawl_why_check_and_report(shared, tmp_path):
    def run(*arguments):
        result = newsmap(*arguments, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    with wordpress(shared) as site:
        truth, before = site.truth(), site.requests()
        assert "Europe/Berlin" in run("init", site.url)
        assert site.requests() - before <= 40
        settings = tomllib.loads((tmp_path / "newsmap.toml").read_text())
        assert settings == {"url": site.url, "name": "Havelbote", "language": "de"}

        run("crawl")
        cutoff = datetime.now(UTC) - timedelta(hours=48)
        posts = (
            post for post in truth if post["listed"] and datetime.fromisoformat(post["published"]) > cutoff
        )
        fresh = {post["url"]: post["title"] for post in posts}
        assert {each.url: each.title for each in read_entries(tmp_path / "sitemaps").values()} == fresh

        protected = next(post for post in truth if post["kind"] == "password")
        assert "Not listed: password." in run("why", protected["url"])
        assert json.loads(run("why", site.publish("Eilmeldung aus dem Rathaus"), "--json"))["would_qualify"]

    run("check", "sitemaps/news-sitemap.xml")
    links = html.parse(run("report").strip()).xpath("//*[@class='headline']")
    assert {link.get("href"): link.text for link in links} == fresh
