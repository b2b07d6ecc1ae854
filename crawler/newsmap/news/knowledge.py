"""What stored pages mean, in the light of the settings and of what the site has shown of its habits."""

from datetime import date, datetime

from newsmap.config import Config
from newsmap.extract import Evidence, Reading, SiteProfile, learn, settle
from newsmap.extract.dates.choice import day_of
from newsmap.fetch.site import Site
from newsmap_pipelines.clock import CLOCK_SKEW, instant
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord


class Knowledge:
    def __init__(self, store: NewsStore, site: Site, config: Config) -> None:
        self._store, self._site, self._config = store, site, config
        stored = store.meta.get("profile")
        self.profile = SiteProfile.from_json(stored) if stored else SiteProfile()

    def learn(self) -> None:
        pages = self._store.sample()
        feed_times = {page.url: page.feed_time for page in pages if page.feed_time}
        self.profile = learn(
            [Evidence.from_json(page.evidence) for page in pages if page.evidence], feed_times
        )
        self._store.meta["profile"] = self.profile.to_json()

    def reading(self, record: PageRecord) -> Reading:
        assert record.evidence is not None
        return settle(Evidence.from_json(record.evidence), self._config, self.profile, record.feed_time)

    def instant(self, when: datetime | date) -> datetime:
        return instant(when, self._config.timezone or self.profile.timezone)

    def apply(self, record: PageRecord, reading: Reading) -> None:
        """Copy to `record` what the crawl goes by. A first date that is being kept stays."""
        canonical = self._site.adopt(reading.canonical or reading.url) or reading.canonical
        record.canonical = canonical if canonical != record.url else None
        record.headline, record.fingerprint = reading.headline, reading.fingerprint
        if reading.reason in (Reason.LISTING, Reason.NOT_ARTICLE):
            record.counts_from = None
            return
        if not record.redated:
            record.published = reading.published or record.published
        readings = map(self.instant, [record.published] if record.published else reading.possible_dates)
        record.counts_from = min(readings, key=lambda each: abs(each - record.first_seen), default=None)

    def keep_first_date(self, record: PageRecord, earlier: PageRecord, reading: Reading) -> None:
        """Hold `record` to the date under which its story was known, if `reading` claims a later one."""
        first, claimed = earlier.published, reading.published
        if first is None or claimed is None or earlier.fetched_at is None:
            return
        if earlier.read_with != record.read_with or self.instant(first) > earlier.fetched_at + CLOCK_SKEW:
            record.redated = False  # It was read by other settings, or had not yet appeared.
        elif isinstance(first, datetime) and isinstance(claimed, datetime):
            record.redated = (claimed - first).total_seconds() >= 60
        else:
            record.redated = day_of(claimed) > day_of(first)
        record.published = first if record.redated else claimed
