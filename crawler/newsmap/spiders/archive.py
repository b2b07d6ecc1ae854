"""The spider `archive`: every article that a site ever published."""

from scrapy.settings import BaseSettings

from newsmap.archive.job import ArchiveJob
from newsmap.extensions import CrawlRun
from newsmap.spiders.frontier import FrontierSpider
from newsmap_pipelines.run import Mode
from newsmap_pipelines.store.archive.inventory import PUBLIC_FIELDS


class ArchiveSpider(FrontierSpider):
    name = "archive"
    mode = Mode.ARCHIVE

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.set("FEED_EXPORT_FIELDS", PUBLIC_FIELDS, "addon")  # `-O` writes the rows of the inventory.

    def open_job(self, run: CrawlRun) -> ArchiveJob:
        return ArchiveJob(run, run.config, run.site)
