"""Loads once, in the process that crawls are forked from, what each of them would load for itself."""

import gc

import feedparser  # noqa: F401
import pytest  # noqa: F401
import scrapy.core.downloader.handlers.http11
import scrapy.core.scheduler
import scrapy.extensions.feedexport  # noqa: F401

import tests.support.crawling  # noqa: F401
from newsmap.extract import ReadingSettings, gather, learn, parse
from tests.support.pages import NOW, prose, story

for page in (
    story(published="2030-03-10T09:15:00+01:00"),
    f"<h1>Mill reopens</h1><small>10 March 2030, 09:15 CET</small>{prose(1)}",
):
    learn(
        [
            gather(
                parse(page.encode(), "http://news.example/a/1", headers={}, fetched_at=NOW), ReadingSettings()
            )
        ]
        * 9
    )
gc.freeze()
