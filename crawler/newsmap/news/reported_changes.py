"""Changes to listed stories that a list reports. Those stories are read again in the same run."""

from collections.abc import Iterable, Iterator, Sequence

from newsmap.discovery.sources import Entry
from newsmap.news.known_pages import KnownPages
from newsmap.news.mass_changes import MANY
from newsmap.site_model.mentions import Mentions, stored_mentions
from newsmap.site_model.titles import key
from newsmap_pipelines.clock import CLOCK_SKEW
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import PageRecord, link_digest


def has_new_title(record: PageRecord, mentions: Mentions) -> bool:
    """Whether a feed or a teaser now calls the story something else than before."""
    if record.reason is not Reason.LISTED:
        return False
    before = stored_mentions(record.mentions)
    if before.feed_titles and mentions.feed_titles[-1:] not in ((), before.feed_titles[-1:]):
        return True
    slots, titles = (
        {each.slot for each in before.teasers},
        {key(record.headline or ""), *map(key, before.titles)},
    )
    is_new = any(each.slot in slots and key(each.title) not in titles for each in mentions.teasers)
    return is_new and before | mentions != before


def modified(entries: Iterable[Entry], known: KnownPages) -> list[PageRecord]:
    """Those that have changed since they were read. If most have, the times are those of the request."""
    times = {
        each.url: each.modified
        for each in entries
        if each.modified and not known.story_urls.is_long_ago(each.modified)
    }
    listed = [each for each in map(known.registry.get, times) if each and each.reason is Reason.LISTED]
    changed = [
        each
        for each in listed
        if each.fetched_at and each.fetched_at < times[each.url] <= known.now + CLOCK_SKEW
    ]
    return [] if len(changed) > MANY and len(changed) * 2 > len(listed) else changed


def dropped(before: Sequence[str], urls: Iterable[str], known: KnownPages) -> Iterator[PageRecord]:
    """The stories that a list has lost, unless newer ones have pushed them out. `before` has its digests."""
    now = {link_digest(each.url): each for each in map(known.registry.resolve_redirects, urls)}
    places = {digest: place for place, digest in reversed(list(enumerate(before)))}
    if not (gone := places.keys() - now.keys()):
        return
    stories = {digest: each.counts_from for digest, each in now.items() if each.counts_from}
    for entry in (each for each in known.listed if link_digest(each.url) in gone):
        place = places[link_digest(entry.url)]
        has_arrival = any(
            digest not in places and when >= entry.counts_from for digest, when in stories.items()
        )
        has_older = any(
            when <= entry.counts_from and places.get(digest, place + 1) > place
            for digest, when in stories.items()
        )
        if stories and (has_older or not has_arrival):
            yield known.registry.record_seen(entry.url)
