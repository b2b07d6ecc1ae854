"""From evidence to articles: first page by page, and at the end with what is known of the whole site."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from newsmap.archive.scope import Scope
from newsmap.config import Config
from newsmap.discovery.url_patterns import series, shape
from newsmap.extract import Evidence, Reading, learn, settle
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.inventory import Archived
from newsmap_pipelines.store.archive.readings import Find
from newsmap_pipelines.store.archive.state import ArchiveStore

UNCLEAR = (Reason.FAILED, Reason.BLOCKED)
"""Such an answer says nothing about the page, so an article that was read there before stays."""

_SAMPLE = 400


def find_in(page: int, evidence: Evidence, reading: Reading, scope: Scope, now: datetime) -> Find | None:
    """The article on a page, if there is one.

    Only a date would tell some stories from static pages. Those count if their URL has a slug or number.
    """
    looks_like_one = reading.reason is Reason.NO_DATE and shape(reading.url).strip("/w")
    if not reading.article and not looks_like_one:
        return None
    garbled = "\ufffd" in (reading.headline or "")
    article = Archived(
        reading.url,
        None if garbled else reading.headline,
        reading.published,
        reading.modified,
        reading.language,
        reading.image,
        reading.fingerprint,
        reading.alternates,
    )
    canonical = scope.own(reading.canonical or reading.url)
    withdrawn = reading.unavailable_after and reading.unavailable_after <= now
    noindex = evidence.noindex or ("its unavailable_after has passed" if withdrawn else "")
    return Find(page, article, canonical if canonical != reading.url else None, noindex)


def settle_all(
    store: ArchiveStore, scope: Scope, config: Config, now: datetime, show_progress: Callable[[str], None]
) -> Counter[str]:
    """Read all evidence again with the site's profile. Returns how many articles want each setting."""
    site = learn(map(Evidence.from_json, store.readings.sample(_SAMPLE, f"{scope.site.origin}/")))
    traps = store.pages.count_skipped(Reason.TRAP)
    wanting: Counter[str] = Counter()
    for count, (page, url, json) in enumerate(store.readings.evidence()):
        evidence = Evidence.from_json(json)
        reading = settle(evidence, config, site)
        find = find_in(page, evidence, reading, scope, now)
        if find and (reading.article or series(url) not in traps):
            store.readings.keep(find)
            store.pages.revise(page, Reason.READY, "")
            wanting["timezone"] += reading.zone_missing
            wanting["date_format"] += bool(reading.possible_dates)
            wanting["encoding"] += reading.headline != find.article.headline
        else:
            store.readings.drop(page)
            store.pages.revise(page, reading.reason or Reason.NOT_ARTICLE, reading.detail)
        if count % 1000 == 0:
            show_progress(f"Settling dates and headlines: {count:,} pages")
    return +wanting
