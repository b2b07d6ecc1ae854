"""The spider `archive`: every article that a site ever published."""

from collections.abc import Iterator

from newsmap.archive.job import open_job
from newsmap.spiders.plan import PlanSpider


class ArchiveSpider(PlanSpider):
    """Its items are the rows of the inventory."""

    name = "archive"

    def prepare(self) -> None:
        self._job = self.resources.enter_context(
            open_job(self.config, self.site, self.show_progress, self.clock)
        )
        self.plan = self._job.plan

    def items(self) -> Iterator[dict[str, str | None]]:
        if self.crawler.engine.running:
            self.outcome = self._job.finish()
            if self.settings.getdict("FEEDS"):
                yield from self._job.store.inventory.records()
