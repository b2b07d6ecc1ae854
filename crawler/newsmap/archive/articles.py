"""From evidence to articles: first page by page, and at the end with what is known of the whole site."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from newsmap.config import Config
from newsmap.decide.doubt import Doubts
from newsmap.discovery.responses import article_of
from newsmap.evidence.mentions import stored_mentions
from newsmap.extract import Evidence, Reading, SiteProfile, learn, settle
from newsmap.fetch.site import Site
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import BY_SECTION, Reason
from newsmap_pipelines.store.archive import ArchiveStore

_SAMPLE = 400  # Pages to learn the site's conventions from.
_BATCH = 1000  # Pages in one transaction, which takes a fraction of a second.


def article_in(reading: Reading, site: Site, now: datetime) -> Article | None:
    """The article on a page, if there is one. In an archive it may lack a date or a headline."""
    if not reading.article:
        return None
    article = article_of(reading, site, now)
    if "\ufffd" in (article.headline or ""):
        article.headline = None
    return article


def learn_from_sample(store: ArchiveStore, site: Site) -> SiteProfile:
    sample = store.readings.sample(_SAMPLE, f"{site.origin}/")
    mentions = {row["url"]: stored_mentions(row["mentions"]) for row in sample}
    return learn([Evidence.from_json(row["json"]) for row in sample], mentions)


def read_all_again(
    store: ArchiveStore, site: Site, config: Config, now: datetime, wanting: Counter[str], doubts: Doubts
) -> Iterator[int]:
    """Yields the count of pages so far. `wanting` counts the articles that each setting would improve."""
    profile = learn_from_sample(store, site)
    page = count = 0
    while rows := store.readings.evidence(after=page, limit=_BATCH):
        with store.transaction():
            for page, url, mentions, json in rows:
                reading = settle(Evidence.from_json(json), config, profile, stored_mentions(mentions))
                article = article_in(reading, site, now)
                if reading.doubt:
                    doubts.add(url, reading.doubt)
                if article and article.published:
                    doubts.note_dated(url)
                store.readings.keep(page, article)
                if article and reading.reason not in BY_SECTION:
                    store.pages.revise(page, Reason.READY, "")
                    wanting["timezone"] += reading.zone_missing
                    wanting["date_format"] += bool(reading.possible_dates)
                    wanting["encoding"] += reading.headline != article.headline
                else:
                    store.pages.revise(page, reading.reason or Reason.NOT_ARTICLE, reading.detail)
        yield (count := count + len(rows))
