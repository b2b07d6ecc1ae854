"""Changes to stories that a list reports. Those stories are read again in the same run."""

from collections.abc import Iterator, Sequence

from newsmap.discovery.responses import PageResult
from newsmap.discovery.sources import Entry
from newsmap.evidence.mentions import Mentions, stored_mentions
from newsmap.evidence.page import Teaser
from newsmap.evidence.titles import key
from newsmap.history.changes import MANY
from newsmap.history.first_date import was_draft
from newsmap.history.known_pages import KnownPages
from newsmap_pipelines.clock import CLOCK_SKEW, WINDOW
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import PageRecord, link_digest


def changed_stories(page: PageResult, known: KnownPages) -> Iterator[PageRecord]:
    """Those to which `page` gives another title or time of change, and drafts that it now calls fresh."""
    entries = page.source.entries if page.source else ()
    yield from _modified(entries, known)
    for url, mentions in page.mentions.items():
        if _has_new_title(record := known.registry.record_seen(url), mentions):
            yield record
    for entry in (entry for entry in entries if entry.published and entry.published > known.now - WINDOW):
        record = known.registry[entry.url]
        if record.reason is Reason.IMPORTED and not known.readings.is_stamped(entry.published):
            yield record
        elif record.reason in (Reason.TOO_OLD, Reason.LOOKS_OLD) and entry.published:
            fed = known.readings.mentions_of(record).feed_time
            first = fed if record.reason is Reason.LOOKS_OLD else record.counts_from
            if entry.published != fed and (
                first is None or was_draft(first, entry.published, record.first_seen)
            ):
                record.expected = True
                yield record


def _has_new_title(record: PageRecord, mentions: Mentions) -> bool:
    """Whether a feed or a teaser now calls the story something else than before."""
    if record.reason is not Reason.LISTED:
        return False
    before, headline = stored_mentions(record.mentions), key(record.headline or "")
    if before.sitemap_title and mentions.sitemap_title not in ("", before.sitemap_title):
        return True
    if before.feed_titles and not set(mentions.feed_titles) <= set(before.feed_titles):
        return True

    def is_new(teaser: Teaser) -> bool:
        """A teaser may count its views or its minutes beside the headline."""
        earlier = [each for each in before.teasers if each.slot == teaser.slot]
        has_counter = headline in key(teaser.title) and any(each.is_like(teaser) for each in earlier)
        return (
            bool(earlier)
            and not has_counter
            and key(teaser.title) not in {headline, *map(key, before.titles)}
        )

    is_kept = (before | mentions) != before  # Otherwise it would be new in every run.
    return is_kept and any(map(is_new, mentions.teasers))


def without_title(mentions: Mentions, title: str) -> Mentions:
    """For a story whose headline has changed. Should it change back, that title is new again."""
    feed_titles = tuple(own for own in mentions.feed_titles if own != title) or mentions.feed_titles
    teasers = tuple(own for own in mentions.teasers if own.title != title or own.date) or mentions.teasers
    return mentions.model_copy(update={"feed_titles": feed_titles, "teasers": teasers})


def _modified(entries: Sequence[Entry], known: KnownPages) -> list[PageRecord]:
    """Those that have changed since they were read. If most have, the times are those of the request."""
    latest = known.now + CLOCK_SKEW
    times = {
        each.url: each.modified
        for each in entries
        if each.modified and known.now - WINDOW < each.modified <= latest
    }
    stories = [
        each for each in map(known.registry.get, times) if each and each.fetched_at and each.counts_from
    ]
    changed = [each for each in stories if each.fetched_at and each.fetched_at < times[each.url]]
    is_a_clock = 1 < len(changed) == len(stories) or len(changed) > max(MANY, len(stories) / 2)
    return [] if is_a_clock else [each for each in changed if each.reason is Reason.LISTED]


def dropped(before: Sequence[str], urls: Sequence[str], known: KnownPages) -> Iterator[PageRecord]:
    """The stories that a list has lost, unless newer ones have pushed them out. `before` has its digests."""
    now = {link_digest(each.url): each for each in map(known.registry.resolve_redirects, urls)}
    gone = set(before).difference(now, map(link_digest, urls))
    if not gone or len(gone) * 2 > len(before):  # A box of random picks changes with every request.
        return
    places = {digest: place for place, digest in enumerate(before)}
    stories = {digest: each.counts_from for digest, each in now.items() if each.counts_from}
    for entry in (each for each in known.listed if link_digest(each.url) in gone):
        above = set(before[: places[link_digest(entry.url)]])
        has_arrival = any(
            when >= entry.counts_from and digest not in places for digest, when in stories.items()
        )
        has_older = any(when <= entry.counts_from and digest not in above for digest, when in stories.items())
        if has_older or not has_arrival:
            yield known.registry.record_seen(entry.url)
