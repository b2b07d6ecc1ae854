"""Reading stored evidence with the settings and with what the site's other pages have shown."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from newsmap.config import Config
from newsmap.decide.case import Case
from newsmap.decide.headline import HEADLINE
from newsmap.decide.learning import decide
from newsmap.decide.reading import case_of
from newsmap.decide.weighing import shipped_weights
from newsmap.discovery.url_patterns import is_alias
from newsmap.evidence.mentions import stored_mentions
from newsmap.evidence.titles import is_same_title, key
from newsmap.extract import Evidence, Reading, SiteProfile, learn, settle
from newsmap.fetch.site import Site
from newsmap_pipelines.clock import CLOCK_SKEW, WINDOW, instant
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.store.news import NewsStore, PageRecord
from newsmap_pipelines.window import is_later

PROFILE = Key[str]("profile", "{}")
_CORRECTION = timedelta(hours=1)  # A draft's date is mended soon. Later, an old story is put on top.
_GROWTH = 0.3  # A run learns anew whenever it has added this share to the pages that it has learned from.


class Readings:
    def __init__(self, store: NewsStore, site: Site, config: Config) -> None:
        self._store, self._site, self._config = store, site, config
        self.profile = SiteProfile.from_json(store.meta[PROFILE])
        self._learned: int | None = None
        self._unlearned = 0

    def is_learning_due(self, new_pages: int) -> bool:
        self._unlearned += new_pages
        if self._learned is None:
            self._learned = self._store.sample_size()
        return self._unlearned > 0 and self._unlearned >= _GROWTH * self._learned

    def learn(self, new: Sequence[Evidence] = ()) -> SiteProfile:
        """Learn from the pages that were read last, and from `new` ones that are not stored yet."""
        records = self._store.sample()
        pages = {each.url: Evidence.from_json(each.evidence) for each in records if each.evidence}
        pages |= {page.url: page for page in new}
        records += filter(None, (self._store.pages.get(page.url) for page in new))
        self.profile = learn(pages.values(), {each.url: stored_mentions(each.mentions) for each in records})
        self._store.meta[PROFILE] = self.profile.to_json()
        self._learned, self._unlearned = (self._learned or 0) + self._unlearned, 0
        return self.profile

    def of(self, record: PageRecord) -> Reading:
        assert record.evidence is not None
        return settle(
            Evidence.from_json(record.evidence), self._config, self.profile, stored_mentions(record.mentions)
        )

    def claimed_date(self, record: PageRecord) -> datetime | date | None:
        """The date that its page gives. The story may keep another."""
        return self.of(record).published if record.redated and record.evidence else record.published

    def case_of(self, record: PageRecord) -> Case:
        return case_of(_evidence(record), self._config, self.profile, stored_mentions(record.mentions))

    def _headed(self, record: PageRecord) -> Case:
        """As `case_of`, with only the headline decided."""
        case = Case(_evidence(record), stored_mentions(record.mentions), self.profile, self._config.name)
        return decide(case, shipped_weights(), [HEADLINE])

    def heading_of(self, record: PageRecord) -> str | None:
        """What readers see in the headline's place. A wall shows its own words there."""
        heading = self._headed(record).heading if record.evidence else None
        return heading.value if heading else None

    def foreign_heading(self, record: PageRecord) -> str | None:
        """What a wall shows in place of the headline that the title, a feed or a teaser names."""
        case = self._headed(record)
        if case.heading is None:
            return None
        shown = [key(text.value) for text in case.page.headlines if text.is_shown]
        titles = map(key, case.mentions.titles)
        is_named = any(is_same_title(title, text) for title in titles for text in shown)
        is_odd = case.heading.has("unlike_title") or (
            bool(case.mentions.feed_titles) and not case.heading.has("like_title")
        )
        return case.heading.value if is_odd and not is_named else None

    def update(self, record: PageRecord, earlier: PageRecord | None = None) -> Reading:
        """Copy to `record` what the crawl goes by. A later date than that of `earlier` is ignored."""
        reading = self.of(record)
        if earlier:
            self._keep_first_date(record, earlier, reading)
        canonical = self._site.own(reading.canonical or record.url)
        record.canonical = canonical if canonical != record.url else None
        record.headline, record.fingerprint = reading.headline, reading.fingerprint
        if reading.reason in (Reason.LISTING, Reason.NOT_ARTICLE):
            record.counts_from = None
            return reading
        if not record.redated:
            record.published = reading.published or record.published
        instants = map(self._instant, [record.published] if record.published else reading.possible_dates)
        record.counts_from = min(instants, key=lambda each: abs(each - record.first_seen), default=None)
        return reading

    def _keep_first_date(self, record: PageRecord, earlier: PageRecord, reading: Reading) -> None:
        first, claimed = earlier.published, reading.published
        if first is None or claimed is None or earlier.fetched_at is None:
            return
        had_appeared = self._instant(first) <= earlier.fetched_at + CLOCK_SKEW
        is_rewritten = earlier.headline != reading.headline and earlier.fingerprint != reading.fingerprint
        # A URL such as `/top-story` shows another story each day, which is no change of date.
        is_same_story = not (is_rewritten and is_alias(earlier.url))
        is_comparable = had_appeared and is_same_story and not self._is_read_otherwise(record, earlier)
        record.redated = (
            is_comparable and is_later(claimed, first) and not self.was_draft(earlier, first, claimed)
        )
        if is_same_story and earlier.reason in (Reason.LISTED, Reason.DUPLICATE):
            record.redated |= self._outlasts_upgrade(record, earlier, claimed)
        record.published = first if record.redated else claimed

    def _outlasts_upgrade(self, record: PageRecord, earlier: PageRecord, claimed: datetime | date) -> bool:
        """A date that an earlier version has published stays, until the page or the settings change."""
        if is_of_earlier_version(earlier):  # A selector that is set at the same time may only move it back.
            return not (self._config.published_selector and is_later(earlier.published or claimed, claimed))
        is_unchanged = earlier.read_with == record.read_with and earlier.evidence is not None
        return earlier.redated and is_unchanged and self.of(earlier).published == claimed

    def _is_read_otherwise(self, record: PageRecord, earlier: PageRecord) -> bool:
        """Whether other settings or another version give a new date, and not a change of the page."""
        if earlier.read_with == record.read_with:
            return False
        before = _evidence(earlier).dates
        if self._config.published_selector or self._config.date_format or (earlier.evidence and not before):
            return True
        chosen = self.case_of(earlier).answers["date"].chosen
        precision = len("2030-03-10") if chosen and chosen.is_shown else None
        still_shown = (date.value[:precision] for date in _evidence(record).dates)
        return chosen is not None and chosen.value[:precision] in still_shown

    def was_draft(self, record: PageRecord, first: datetime | date, claimed: datetime | date) -> bool:
        """Whether it appeared with an old date, and now gives about the time when it appeared."""
        was_old = self._instant(first) < record.first_seen - WINDOW
        return (
            was_old and record.first_seen - WINDOW < self._instant(claimed) <= record.first_seen + _CORRECTION
        )

    def _instant(self, when: datetime | date) -> datetime:
        return instant(when, self._config.timezone or self.profile.timezone)


def is_of_earlier_version(record: PageRecord) -> bool:
    return _evidence(record).earlier_kind is not None


def share_fingerprints(records: Sequence[PageRecord], articles: Sequence[Article], listed: set[str]) -> None:
    """An earlier version made other fingerprints. Until a page is read again, its headline and time count.

    Two `listed` URLs have been told apart before.
    """
    pairs = list(zip(articles, map(is_of_earlier_version, records), strict=True))
    current = {(own.headline, own.published): own for own, is_earlier in pairs if not is_earlier}
    for article in (article for article, is_earlier in pairs if is_earlier):
        twin = current.get((article.headline, article.published))
        if twin and not listed >= {article.url, twin.url}:
            article.fingerprint = twin.fingerprint


def _evidence(record: PageRecord) -> Evidence:
    return Evidence.from_json(record.evidence or "{}")
