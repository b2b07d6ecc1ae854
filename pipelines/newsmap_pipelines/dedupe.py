"""The first item pipeline: one story, one entry."""

from newsmap_pipelines.copies import copy_of, story_key
from newsmap_pipelines.edition import Stage
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason


class DedupePipeline(Stage):
    """Of equal stories the first wins, so the spider sends the best address first."""

    def open_spider(self) -> None:
        self._first: dict[str, str] = {}

    def process_item(self, item: Article) -> Article:
        original = copy_of(item.url, item.headline, item.canonical, self.edition.lookup)
        if original is None or self._must_stand_in(item.url, original):
            key = story_key(item.headline, item.published, item.fingerprint or item.url)
            original = self._first.setdefault(key, item.url)
        if original != item.url:
            self.leave_out(item, Reason.DUPLICATE, original)
        return item

    def _must_stand_in(self, url: str, original: str) -> bool:
        """A listed story stays until its new canonical page has been read. A failure removes nothing."""
        copy, target = self.edition.lookup(url), self.edition.lookup(original)
        unread = (Reason.FAILED, Reason.BLOCKED, Reason.UNVISITED, Reason.OVER_BUDGET)
        return bool(copy and target and copy.reason is Reason.LISTED and target.reason in unread)
