"""The listing history as a table: a row for each story that the state still knows."""

from collections.abc import Iterator, Sequence

from newsmap.googlebot.visits import SUMMARY, read_visits
from newsmap.history.saved import State

HEADER = (
    *("url", "headline", "language", "published", "listed_at", "left_at"),
    *("googlebot_at", "googlebot_status", "googlebot_requests", "googlebot_verified"),
)


def rows(state: State) -> Iterator[Sequence[object]]:
    with read_visits(state.config.state) as visits:
        verified = "yes" if visits and visits.meta[SUMMARY].verified else "no"
        for entry in state.store.entries.where("TRUE ORDER BY counts_from DESC, url"):
            visit = visits.get(entry.url) if visits else None
            listing = (entry.listed_at, entry.left_at)
            yield (
                *(entry.url, entry.headline, entry.language, entry.published),
                *(each and each.replace(microsecond=0) for each in listing),
                *((visit.first_at, visit.first_status, visit.requests, verified) if visit else [None] * 4),
            )
