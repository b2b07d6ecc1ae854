"""Reading again the stories that are due, and the pages that failed or may yet become stories."""

from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import FetchRequest
from newsmap.news.intake import Look
from newsmap.news.ledger import Ledger
from newsmap.news.reader import Reader
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord

BATCH = 32
WATCHED_AT_ONCE = 20


def recheck(reader: Reader, ledger: Ledger, store: NewsStore, *, everything: bool) -> Steps[list[Look]]:
    """Returns the pages that have turned out to be lists or new stories, whose links are yet to follow."""
    visits = [
        FetchRequest(each.url) if everything else _visit(each, ledger.digest)
        for each in _due(ledger, store, everything=everything)
    ]
    looks = []
    for start in range(0, len(visits), BATCH):
        batch = [each for each in visits[start : start + BATCH] if each.url not in ledger.requested]
        looks += [look for look in (yield from reader.read(batch)) if look.is_list or look.is_new]
    return looks


def _due(ledger: Ledger, store: NewsStore, *, everything: bool) -> list[PageRecord]:
    """Fresh stories, then first retries, then the other pages that have waited longest."""
    cutoff = ledger.now - WINDOW
    after_trouble = any(run.exit_status for run in store.runs(1))  # The site may have been repaired since.
    records = store.pages.where(
        """due_at IS NOT NULL AND coalesce(counts_from >= ?, failures OR first_seen >= ?)
        AND (due_at <= ? OR ? OR read_with != ? OR (? AND expected AND counts_from IS NULL))
        ORDER BY due_at""",
        *(cutoff, cutoff, ledger.now, everything, ledger.digest, after_trouble),
    )
    urgent, watched = [], []
    for record in records:
        if record.url in ledger.requested or ledger.objection(record.url) or _is_moot(record, store):
            continue
        if record.counts_from or record.failures == 1:
            urgent.append(record)
        elif record.failures or ledger.is_like_a_story(record.url):
            watched.append(record)
    return urgent + (watched if everything else watched[:WATCHED_AT_ONCE])


def _is_moot(record: PageRecord, store: NewsStore) -> bool:
    """Whether it is a copy that was never listed itself, or a page that the settings keep out."""
    is_copy = record.reason is Reason.DUPLICATE and store.listings.get(record.url) is None
    return is_copy or record.reason is Reason.NOT_INCLUDED


def _visit(record: PageRecord, digest: str) -> FetchRequest:
    if record.reason in (Reason.LISTED, Reason.FUTURE) and not record.failures and record.read_with == digest:
        return FetchRequest(record.url, record.etag, record.last_modified)
    return FetchRequest(record.url)
