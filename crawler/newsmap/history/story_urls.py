"""What the URLs of this site's stories look like, and how far the dates in them can be trusted."""

from datetime import date, datetime, timedelta

from newsmap.discovery.url_patterns import calendar_span, date_in, family, shape
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.store.news import NewsStore, PageRecord

HINT_MARGIN = timedelta(days=1)  # A date in a URL, a feed or a sitemap may be in any time zone.
FAR_FUTURE = timedelta(days=31)  # No story is scheduled further ahead. Such a date is an event's.
_SAMPLE = 50  # The latest stories show the site's present URL scheme.
_SECTION_SHAPES = ("/", "/w", "/w/w", "index")  # Sections and tags have these, even where a story does too.


class StoryUrls:
    def __init__(self, store: NewsStore, now: datetime) -> None:
        self.now = now
        self._patterns: set[str] = set()
        self._dates_mislead = False
        """Whether this run has found a fresh story under a URL with an old date."""
        for story in store.pages.where("counts_from IS NOT NULL ORDER BY counts_from DESC LIMIT ?", _SAMPLE):
            self._patterns.update((shape(story.url), family(story.url)))

    def learn(self, record: PageRecord) -> None:
        if record.counts_from:
            self._patterns.update((shape(record.url), family(record.url)))
            self._dates_mislead |= self.has_old_date(record.url) and record.counts_from > self.now - WINDOW

    def match(self, url: str, *, strictly: bool = False) -> bool:
        """Whether known stories have URLs of its shape or, strictly, of its family."""
        return shape(url) not in _SECTION_SHAPES and (family if strictly else shape)(url) in self._patterns

    def is_long_ago(self, hint: datetime) -> bool:
        return hint < self.now - WINDOW - HINT_MARGIN

    def is_old_day(self, day: date) -> bool:
        return day < (self.now - WINDOW - HINT_MARGIN).date()

    def has_old_date(self, url: str) -> bool:
        day = None if self._dates_mislead else date_in(url)
        return day is not None and self.is_old_day(day)

    def is_distant_calendar_page(self, url: str) -> bool:
        first, last = calendar_span(url) or (None, None)
        is_old = last and not self._dates_mislead and self.is_old_day(last)
        return bool(is_old or (first and first > (self.now + HINT_MARGIN).date()))
