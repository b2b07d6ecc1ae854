"""The end of a news run, without the crawl before it."""

from contextlib import contextmanager
from datetime import timedelta

from newsmap.config.sources import load
from newsmap.delivery.steps import deliver
from newsmap.fetch.robots import Robots
from newsmap.fetch.site import Site
from newsmap_pipelines.export.news import UNANNOUNCED
from newsmap_pipelines.problems import Code
from newsmap_pipelines.publish.upload import publish
from newsmap_pipelines.run import Mode, Run
from newsmap_pipelines.sitemap.news_set import NEWS_SITEMAP, news_files
from newsmap_pipelines.store.database import open_for_run
from newsmap_pipelines.store.news_format import NEWS
from tests.publish.sets import NOW, SITE, stories


class Runs:
    """Each call is one more run, five minutes after the last. `settings` may change between calls."""

    def __init__(self, folder, url=SITE, **settings):
        self.out = folder / "out"
        self.settings = {"url": url, "out": str(self.out), "state": folder / "state", **settings}
        self.now = NOW

    def __call__(self, count=3, *, changed=(), robots=None, problem=None, published=True, minutes=5):
        self.now += timedelta(minutes=minutes)
        config = load(**self.settings)
        run, site = Run(config, Mode.NEWS, lambda: self.now), Site.of(config)
        run.files, result = stories(count, site=config.site), run.result
        result.sitemap_url = (config.public_url or config.site) + NEWS_SITEMAP
        if robots is not None:
            site.robots[site.origin] = Robots("".join(f"Sitemap: {url}\n" for url in robots).encode())
        with run.resources:
            run.news.meta[UNANNOUNCED] = list(changed)
            if published:
                result.files_changed = publish(
                    run.target, run.files, family=news_files(NEWS_SITEMAP), meta=run.news.meta
                )
                result.published = True
            else:
                result.report(Code.PUBLISHING.message("The upload failed."))
            if problem:
                result.report(Code.MISSING.message(problem[1], problem[0], subject=problem[1]))
            deliver(run, config, site)
        return result

    @contextmanager
    def state(self):
        with open_for_run(self.settings["state"], NEWS, self.settings["url"]) as connection:
            yield connection

    def execute(self, *statement):
        with self.state() as connection:
            connection.execute(*statement)

    def file(self, url):
        path = self.out / url.rpartition("/")[2]
        return path.read_bytes() if path.is_file() else None

    def remembered(self):
        with self.state() as connection:
            return "\n".join(connection.iterdump())
