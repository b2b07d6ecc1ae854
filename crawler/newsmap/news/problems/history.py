"""What has lately happened to the sitemap's stories, where a person should know of it."""

from collections.abc import Iterator
from operator import itemgetter

from newsmap.history.changes import MANY
from newsmap.history.known_pages import KnownPages
from newsmap_pipelines.clock import HOURLY, WINDOW
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import BY_SETTINGS, Reason
from newsmap_pipelines.urls import first_match


def recent_changes(listed: int, known: KnownPages) -> Iterator[Message]:
    """`listed` counts the sitemap's stories. A removal or an import needs attention for an hour."""
    now, readings = known.now, known.readings
    left = known.store.entries.where(
        "left_at IS NOT NULL AND counts_from >= ? ORDER BY left_at", now - WINDOW
    )
    # They may have gone one by one. One that has only moved does not count, and a setting must leave some.
    headlines = {entry.headline for entry in known.store.listed()} if left else set()
    early = {
        entry.headline: (entry.left_at or now, record)
        for entry in left
        if (record := known.registry.get(entry.url)) and entry.headline not in headlines
        if not (
            listed and (record.reason in BY_SETTINGS or first_match(known.config.not_articles, record.url))
        )
    }
    if len(early) >= MANY and len(early) > listed:
        left_at, example = max(early.values(), key=itemgetter(0))
        text = f"{len(early)} of {len(early) + listed} stories were removed before they were 48 hours old."
        text += f" For example, {example.url} is {example.reason}."
        if now - left_at < HOURLY:
            yield Code.REMOVED.message(text, url=example.url, count=len(early))
    for stamp in (stamp for stamp in readings.stamps[-1:] if now - stamp.end < WINDOW):
        held = len(known.registry.select("reason = ? AND counts_from >= ?", Reason.IMPORTED, now - WINDOW))
        text = (
            f"Old stories have all got the time {stamp.end:%Y-%m-%d %H:%M} UTC, as in an import."
            f" Known ones keep their first date. Held back: {held:,}. Restore the true dates in the CMS."
        )
        if (is_new := readings.is_import_recent(now)) or held:
            yield Code.IMPORT.message(text, None if is_new else Severity.NOTE, count=held)
    for feed, change in readings.feeds.held(now).items():
        text = f"The stories in {feed} suddenly {change}. The sitemap keeps their times."
        yield Code.HELD.message(text, url=feed, cause=str(change))
    for record in map(known.registry.record_seen, sorted(known.requested)):
        first = record.published
        if first and record.claimed != first and not readings.is_stamped(record.claimed):
            text = f"{record.url} was re-dated. It keeps its first date, {first.isoformat()}."
            yield Code.REDATED.message(text, url=record.url)
