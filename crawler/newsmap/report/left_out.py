"""The pages that the sitemap lacks: the fresh stories among them, and all the rest by reason."""

from dataclasses import dataclass
from datetime import date, datetime

from newsmap.config import Config
from newsmap.evidence.mentions import stored_mentions
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.reasons import BY_EDITORS, BY_SETTINGS, NOT_LEFT_OUT, UNREAD, Reason
from newsmap_pipelines.store.news import NewsStore, PageRecord
from newsmap_pipelines.urls import first_match

SHOWN_PER_REASON = 500  # A site's own sitemaps can name a hundred thousand old pages.
LATEST = 300  # What a run's own report looks at, so that its cost does not grow with the state.
_MOST_MISSING = 500
_NOT_MISSING = (
    *NOT_LEFT_OUT,
    *BY_SETTINGS,
    *(Reason.TOO_OLD, Reason.LOOKS_OLD, Reason.DUPLICATE, Reason.REDIRECT),
    *(Reason.NOT_HTML, Reason.TRAP, Reason.IMPORTED),
)
_NO_STORY = (Reason.LISTING, Reason.NOT_ARTICLE)


@dataclass(frozen=True)
class Page:
    url: str
    reason: Reason
    title: str
    """Its headline or, if it was not read, the text of a link to it."""
    detail: str
    published: datetime | date | None

    @classmethod
    def of(cls, record: PageRecord) -> "Page":
        title, published = record.headline, record.published
        if not (title and published):
            mentions = stored_mentions(record.mentions)
            title = title or next(iter(mentions.titles), "")
            published = published or mentions.feed_time or mentions.sitemap_time
        is_only_time = record.reason in (Reason.TOO_OLD, Reason.FUTURE, Reason.LOOKS_OLD) and published
        return cls(record.url, record.reason, title or "", "" if is_only_time else record.detail, published)


@dataclass(frozen=True)
class Group:
    reason: Reason
    count: int
    pages: list[Page]
    """The latest of them."""


def missing_stories(store: NewsStore, config: Config, home: str, now: datetime) -> list[Page]:
    """Newest first, and what an editor may have wanted last. What the user has left out is not missing."""
    marks = ", ".join("?" * len(_NOT_MISSING))
    records = store.pages.where(
        "(counts_from >= ?1 OR (first_seen >= ?1 AND (expected OR mentions IS NOT NULL)))"
        f" AND coalesce(counts_from, ?1) >= ?1 AND reason NOT IN ({marks})"
        " AND NOT EXISTS (SELECT 1 FROM entries WHERE url = pages.url AND left_at IS NULL)"
        " ORDER BY counts_from IS NULL, coalesce(counts_from, first_seen) DESC, expected DESC LIMIT ?",
        *(now - WINDOW, *_NOT_MISSING, _MOST_MISSING),
    )
    wanted = (record for record in records if not first_match(config.not_articles, record.url))
    pages = [Page.of(record) for record in wanted if _is_fresh_story(record, home, now)]
    return sorted(pages, key=lambda page: page.reason in BY_EDITORS)


def _is_fresh_story(record: PageRecord, home: str, now: datetime) -> bool:
    mentions = stored_mentions(record.mentions)
    if announced := mentions.feed_time or mentions.sitemap_time:
        return (record.counts_from or announced) >= now - WINDOW
    if record.reason in _NO_STORY or record.reason in UNREAD:
        return record.expected and record.reason is Reason.OVER_BUDGET
    is_on_home_page = record.via == home and any(not each.in_menu for each in mentions.teasers)
    return bool(record.counts_from) or record.expected or is_on_home_page


def other_pages(store: NewsStore, missing: list[Page], *, whole: bool) -> tuple[list[Group], bool]:
    """The groups, and whether they cover the whole state. Without `whole`, the latest changes are enough."""
    urls = {each.url for each in missing}
    reasons = [each for each in Reason if each not in NOT_LEFT_OUT]
    if whole:
        counts = store.reason_counts()
        latest = "reason = ? ORDER BY counts_from DESC, first_seen DESC, url LIMIT ?"
        records = [
            each
            for one in reasons
            if one in counts
            for each in store.pages.where(latest, one, SHOWN_PER_REASON)
        ]
    else:
        records = store.pages.where("TRUE ORDER BY rowid DESC LIMIT ?", LATEST)  # Saving renews the rowid.
        counts = {}
    groups = []
    for reason in reasons:
        if pages := [Page.of(each) for each in records if each.reason is reason and each.url not in urls]:
            count = counts[reason] - sum(each.reason is reason for each in missing) if whole else len(pages)
            groups.append(Group(reason, count, pages))
    return groups, whole or len(records) < LATEST
