"""What a state knows of one URL."""

from dataclasses import dataclass, field
from datetime import date, datetime

from newsmap.config import Config
from newsmap.diagnose.learned import learned
from newsmap.diagnose.typed_urls import spellings
from newsmap.extract import Reading
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.site import Site
from newsmap.history.readings import Readings
from newsmap.report.next_steps import next_step
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore, PageRecord
from newsmap_pipelines.urls import first_match

_LEADING_ON = (Reason.REDIRECT, Reason.DUPLICATE)


@dataclass(frozen=True)
class Step:
    """A URL that stands for another."""

    url: str
    reason: Reason


@dataclass(frozen=True)
class Value:
    value: str | date | None
    source: str | None


@dataclass(kw_only=True)
class Explanation:
    url: str
    """The URL that the one asked about leads to."""
    steps: list[Step]
    listed: bool
    reason: Reason
    meaning: str
    next_step: str
    rule: str
    setting: str | None
    fields: dict[str, Value]
    learned: list[str]
    """What the site's other pages have shown."""
    found_on: str | None
    first_seen: datetime | None
    fetched_at: datetime | None
    next_check: datetime | None
    listed_at: datetime | None
    left_at: datetime | None
    googlebot_at: datetime | None = None
    """Googlebot's first request for it, if the access logs show one."""
    googlebot_status: int | None = None
    googlebot_requests: int | None = None
    """None if no log is read."""
    googlebot_verified: bool | None = None
    would_qualify: bool | None = None
    """Set if the page was read just now, because no crawl has read it."""
    notes: list[str] = field(default_factory=list)


def records_from(url: str, store: NewsStore, site: Site) -> list[PageRecord]:
    """The record of `url`, and those that its redirects and originals lead to. Empty if it is unknown."""
    known = store.pages_under(spellings(url))
    records = sorted(known, key=lambda each: each.fetched_at is None)[:1]
    while records and records[-1].reason in _LEADING_ON and len(records) <= MAX_REDIRECTS:
        target = records[-1].detail
        onward = store.pages.get(site.own(target))
        if onward is None or onward in records:
            break
        records.append(onward)
    return records


def explanation_of(records: list[PageRecord], store: NewsStore, config: Config) -> Explanation:
    record = records[-1]
    entry = store.entries.get(record.url)
    readings = Readings(store, Site.of(config), config)
    reading = readings.of(record) if record.evidence else None
    is_listed = entry is not None and entry.left_at is None
    # What a run stored comes first, as the settings may have been others then.
    values = {"headline": record.headline, "published": record.published}
    sources = dict(reading.sources) if reading else {}
    if entry and is_listed:
        values = {name: getattr(entry, name) for name in ("headline", "published", "language", "image")}
        sources |= entry.sources
    elif reading:
        values |= {"language": reading.language, "image": reading.image}
    fields = {name: Value(value, sources.get(name) if value else None) for name, value in values.items()}
    if record.canonical:
        fields["canonical"] = Value(record.canonical, sources.get("url"))
    return Explanation(
        url=record.url,
        steps=[Step(each.url, each.reason) for each in records[:-1]],
        listed=is_listed,
        reason=record.reason,
        meaning=record.reason.meaning,
        next_step=next_step(record.reason, record.url),
        rule=record.detail
        or (sources.get("article", "") if record.reason in (Reason.LISTED, Reason.READY) else ""),
        setting=_setting(record, reading, config),
        fields=fields if reading or record.headline else {},
        learned=learned(readings.profile, readings.case_of(record)) if reading else [],
        found_on=record.via,
        first_seen=record.first_seen,
        fetched_at=record.fetched_at,
        next_check=record.due_at,
        listed_at=entry.listed_at if entry else None,
        left_at=entry.left_at if entry else None,
        notes=_notes(record, reading)
        + ([reading.doubt.about(record.url)] if reading and reading.doubt else []),
    )


def _setting(record: PageRecord, reading: Reading | None, config: Config) -> str | None:
    if record.reason in (Reason.LISTING, Reason.NOT_ARTICLE) and first_match(config.not_articles, record.url):
        return "not_articles"
    is_ambiguous = record.reason is Reason.NO_DATE and reading and reading.possible_dates
    return "date_format" if is_ambiguous else record.reason.setting


def _notes(record: PageRecord, reading: Reading | None) -> list[str]:
    notes = []
    if (record.failures or record.held_since) and record.fetched_at:
        notes.append(
            f"The last request for it went wrong ({record.last_error}), so its earlier reading stands."
        )
    if record.claimed != record.published:
        notes.append("The page now claims a later date, and the story keeps its first.")
    if reading and reading.zone_missing and not isinstance(record.published, datetime):
        notes.append(
            "Its time has no time zone, so the date alone counts, from the start of that day. Set `timezone`."
        )
    return notes
