"""The second item pipeline: the last 48 hours, to the second."""

from datetime import datetime

from newsmap_pipelines.clock import CLOCK_SKEW, WINDOW
from newsmap_pipelines.edition import Stage
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason


def outside_window(counts_from: datetime, now: datetime) -> Reason | None:
    if counts_from < now - WINDOW:
        return Reason.TOO_OLD
    return Reason.FUTURE if counts_from > now + CLOCK_SKEW else None


class WindowPipeline(Stage):
    def process_item(self, item: Article) -> Article:
        if reason := outside_window(item.counts_from, self.edition.clock()):
            self.leave_out(item, reason, f"published {item.published.isoformat()}")
        return item
