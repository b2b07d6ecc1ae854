"""Reading again the stories that are due, and the pages that failed or may yet become stories."""

from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import FetchRequest
from newsmap.news.fetcher import BATCH, PageFetcher
from newsmap.news.known_pages import KnownPages
from newsmap.news.processor import RecordedPage
from newsmap.news.schedule import FIRST_HOUR, LATEST
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import RECENT, PageRecord

WATCHED_AT_ONCE = 20  # Of the pages that are no stories so far. The others wait for the next run.
_MISSING = (Reason.NOT_FOUND, Reason.SOFT_404)
_MAY_BE_REPAIRED = (
    Reason.NOINDEX,
    Reason.FUTURE,
    Reason.FOREIGN_CANONICAL,
    Reason.NO_DATE,
    Reason.NO_HEADLINE,
)


def recheck(fetcher: PageFetcher, *, everything: bool) -> Steps[list[RecordedPage]]:
    """Returns the pages that have turned out to be lists or new stories, whose links are yet to follow."""
    known = fetcher.known
    requests = [
        FetchRequest(each.url) if everything else _request(each, known)
        for each in _due(known, everything=everything)
    ]
    pages = []
    for start in range(0, len(requests), BATCH):
        batch = [each for each in requests[start : start + BATCH] if each.url not in known.requested]
        pages += [page for page in (yield from fetcher.fetch(batch)) if page.is_list or page.is_new]
    return pages


def _due(known: KnownPages, *, everything: bool) -> list[PageRecord]:
    """Fresh stories, then first retries, then the other pages that have waited longest."""
    store, cutoff = known.store, known.now - WINDOW
    after_problem = any(run.exit_status for run in store.runs(1))  # The site may have been repaired since.
    records = known.registry.select(
        f"""({RECENT} OR url IN (SELECT url FROM pages WHERE failures > 0 AND counts_from IS NULL))
        AND (due_at IS NOT NULL OR (?2 AND +reason = ?3 AND first_seen >= ?1)) ORDER BY due_at""",
        *(cutoff, everything, Reason.TOO_OLD),
    )
    urgent, watched = [], []
    for record in records:
        is_out = record.reason is not Reason.LISTED and (record.expected or record.reason in _MAY_BE_REPAIRED)
        # A first run cannot tell which links are new, so each that gave nothing may be a fresh story's.
        is_unseen = record.reason in _MISSING and known.now - record.first_seen < FIRST_HOUR and after_problem
        is_due = everything or _is_due(record, known) or (after_problem and is_out) or is_unseen
        if (
            not is_due
            or record.url in known.requested
            or known.forbidden(record.url)
            or _is_never_listed(record, known)
            or (record.reason is Reason.REDIRECT and not record.counts_from and known.is_story(record.url))
        ):
            continue
        if record.counts_from or record.failures == 1 or record.reason is Reason.LOOKS_OLD or is_unseen:
            urgent.append(record)
        elif record.failures or known.story_urls.match(record.url):
            watched.append(record)
    return urgent + (watched if everything else watched[:WATCHED_AT_ONCE])


def _is_due(record: PageRecord, known: KnownPages) -> bool:
    """A time further ahead than any that is set comes from a run with a wrong clock."""
    is_waiting = record.due_at is not None and known.now < record.due_at <= known.now + 2 * LATEST
    return not is_waiting or record.read_with != known.settings_digest


def _is_never_listed(record: PageRecord, known: KnownPages) -> bool:
    """Whether it is a copy that was never listed itself, or a page that the settings keep out."""
    is_copy = record.reason is Reason.DUPLICATE and known.store.entries.get(record.url) is None
    is_comparable = record.read_with == known.settings_digest  # Another version has other fingerprints.
    return (is_copy and is_comparable) or record.reason is Reason.NOT_INCLUDED


def _request(record: PageRecord, known: KnownPages) -> FetchRequest:
    if record.url in known.reported:
        return FetchRequest(record.url, revalidate=True)
    if (
        record.reason in (Reason.LISTED, Reason.FUTURE)
        and not record.failures
        and record.read_with == known.settings_digest
    ):
        return FetchRequest(record.url, record.etag, record.last_modified)
    return FetchRequest(record.url)
