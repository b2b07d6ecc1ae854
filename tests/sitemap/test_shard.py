import random
from datetime import timedelta, timezone

import pytest
from lxml import etree
from usp.tree import sitemap_from_str

from newsmap_pipelines.export.news import LAYOUT
from newsmap_pipelines.sitemap.news_set import NEWS_SITEMAP, news_files
from tests.sitemap.samples import HOME, NOW, NS, article, export, found
from tests.support.crawling import SHARD_SIZE

STORIES = [article(number) for number in range(2300)]
LATER = NOW + timedelta(minutes=5)


def texts(file, path):
    return etree.fromstring(file.content).xpath(f"//{path}/text()", namespaces=NS)


def places(news):
    return {url: file.name for file in news.files[:-1] for url in texts(file, "s:loc")}


@pytest.fixture(scope="module")
def first():
    return export(STORIES)


@pytest.fixture
def small(monkeypatch):
    """Three shards that hold up to ten stories, for the tests in which their size does not matter."""
    monkeypatch.setattr(SHARD_SIZE, 10)
    return export(STORIES[:23])


def test_2300_stories_give_three_shards_and_an_index(first, schema):
    *shards, index = first.files
    assert [len(texts(shard, "news:title")) for shard in shards] == [1000, 1000, 300]
    assert index.name == NEWS_SITEMAP
    assert texts(index, "s:loc") == [f"{HOME}news-sitemap-{number}.xml" for number in (1, 2, 3)]
    for file in first.files:
        assert news_files(NEWS_SITEMAP).fullmatch(file.name)
        schema.assertValid(etree.fromstring(file.content))
        assert found(file.content, address=HOME + file.name) == []


@pytest.mark.system
def test_another_parser_reads_the_same_stories(first):
    pages = [
        page for file in first.files[:-1] for page in sitemap_from_str(file.content.decode()).all_pages()
    ]
    read = {(page.url, page.news_story.title, page.news_story.publish_date) for page in pages}
    assert read == {(story.url, story.headline, story.published) for story in STORIES}


@pytest.mark.parametrize(("count", "files"), [(1, 1), (1000, 1), (1001, 3)])
def test_index_begins_above_1000(count, files):
    assert len(export(STORIES[:count]).files) == files


def test_same_stories_give_the_same_bytes_in_any_order_at_any_time(small):
    stored = LAYOUT.adapter.validate_json(LAYOUT.adapter.dump_json(small.layout))
    assert export(random.Random(1).sample(STORIES[:23], 23), stored, now=LATER) == small


def test_index_says_when_each_shard_changed_in_utc(small):
    stories = [*STORIES[:15], article(15, headline="Corrected"), *STORIES[16:23]]
    second = export(stories, small.layout, now=LATER.astimezone(timezone(timedelta(hours=9))))
    assert [old == new for old, new in zip(small.files, second.files, strict=True)] == [
        True,
        False,
        True,
        False,
    ]
    assert texts(second.files[-1], "s:lastmod") == [when.isoformat() for when in (NOW, LATER, NOW)]


def test_articles_keep_their_shard_as_the_window_moves(small):
    before = small
    for start, end in [(4, 29), (11, 40), (25, 39)]:
        after = export(STORIES[start:end], before.layout)
        old, new = places(before), places(after)
        assert new.keys() == {story.url for story in STORIES[start:end]}
        assert all(old.get(url, name) == name for url, name in new.items())
        assert all(0 < len(shard.urls) <= 10 for shard in after.layout.values())
        before = after


def test_emptied_shard_goes_and_the_others_keep_their_names(small):
    news = export(STORIES[10:23], small.layout)
    assert news.files[:-1] == small.files[1:-1]
    assert texts(news.files[-1], "s:loc") == [f"{HOME}news-sitemap-2.xml", f"{HOME}news-sitemap-3.xml"]


def test_set_shrinks_back_to_one_file(small):
    news = export(STORIES[:3], small.layout)
    assert ([file.name for file in news.files], news.layout) == ([NEWS_SITEMAP], {})


@pytest.mark.parametrize(
    "name", ["keep.xml", "news-sitemap-old.xml", "news-sitemap.xml.bak", "my-news-sitemap.xml"]
)
def test_other_names_are_not_of_the_set(name):
    assert not news_files(NEWS_SITEMAP).search(name)
