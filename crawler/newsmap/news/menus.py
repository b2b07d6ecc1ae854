"""Which lists the site's menus lead to. Those come round again, however quiet they are."""

from newsmap.news import paging
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.sheets import CROWD, Sheet
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.records import ListRecord

DEEPEST = 3  # Clicks from the home page.


class Menus:
    def __init__(self, ledger: Ledger, home: Look) -> None:
        self._ledger = ledger
        linked = (url for group in home.links.groups if not group.indexes for url in group.urls)
        self._depths = dict.fromkeys((*linked, *home.links.feeds, *home.links.stand_ins), 1) | {home.url: 0}

    def lead_to(self, url: str) -> bool:
        return url in self._depths

    def place(self, record: ListRecord, sheet: Sheet) -> None:
        """Note how deep in the menus the list lies, and what its own menus lead to."""
        depths = [depth for url, depth in self._depths.items() if self._ledger.landing(url).url == record.url]
        record.depth = min(depths, default=record.depth)
        if record.depth is None or record.depth >= DEEPEST or sheet.kind != "front":
            return
        is_hub = not any(group.teasers for group in sheet.own)
        for group in sheet.own:
            if not group.teasers and not group.indexes and (is_hub or len(group.urls) <= CROWD):
                for url in group.urls:
                    self._depths.setdefault(url, record.depth + 1)

    def is_regular(self, record: ListRecord, look: Look, sheet: Sheet) -> bool:
        """Whether it is a section's front or the like. An error page does not change that."""
        if sheet.kind == "sitemap":
            return any(map(self._ledger.is_story, sheet.urls))
        if record.regular or record.depth is None:
            return record.regular
        return (record.depth == 1 and look.reason is Reason.LISTING) or paging.has_own_stories(
            sheet, self._ledger
        )
