"""The end of a news run, without the crawl before it."""

import sqlite3
from datetime import timedelta

from newsmap.config.sources import load
from newsmap.news.delivery import deliver
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.publish.targets import open_target
from newsmap_pipelines.publish.upload import publish
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.news_set import NEWS_FILES, NEWS_SITEMAP
from tests.publish.sets import NOW, SITE, empty_meta, stories


class Runs:
    """Each call is one more run, five minutes after the last. `settings` may change between calls."""

    def __init__(self, folder, url=SITE, **settings):
        self.out = folder / "out"
        self.settings = {"url": url, "out": str(self.out), "state": folder / "state", **settings}
        self.database = sqlite3.connect(":memory:")
        self.meta = empty_meta(self.database)
        self.now = NOW

    def __call__(self, count=3, *, changed=(), robots=None, problem=None, published=True, minutes=5):
        self.now += timedelta(minutes=minutes)
        config = load(**self.settings)
        target, files = open_target(config.out), stories(count, site=config.site)
        base = config.public_url or config.site
        result = RunResult(site=config.site, started=self.now, sitemap_url=base + NEWS_SITEMAP)
        if published:
            result.files_changed = publish(target, files, family=NEWS_FILES, meta=self.meta)
            result.published = True
        else:
            result.report(Severity.FAILURE, "The upload failed.")
        if problem:
            result.report(*problem)
        deliver(
            config,
            self.meta,
            result,
            files=files,
            changed_urls=changed,
            robots_sitemaps=robots,
            target=target,
            now=self.now,
        )
        return result

    def file(self, url):
        path = self.out / url.rpartition("/")[2]
        return path.read_bytes() if path.is_file() else None

    def remembered(self):
        return "\n".join(self.database.iterdump())
