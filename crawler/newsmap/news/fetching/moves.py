"""Finding the earlier URLs of new stories, so that each story keeps its first date."""

from newsmap.fetch.frontier import Steps
from newsmap.history.changes import MANY
from newsmap.news.fetching.fetcher import PageFetcher
from newsmap_pipelines.reasons import GONE, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import url_key


def trace_moves(fetcher: PageFetcher, *, same_text: bool) -> Steps[None]:
    """Without `same_text`, the headline is enough if most stories have moved, as to a new template."""
    known, registry, recorder = fetcher.known, fetcher.known.registry, fetcher.recorder

    def as_read(url: str) -> PageRecord:
        return recorder.proposals[url].record if url in recorder.proposals else registry[url]

    def pass_on_date(old: PageRecord, new: PageRecord) -> None:
        is_same = old.headline == new.headline or url_key(old.url) == url_key(new.url)
        if is_same and old.first_seen < new.first_seen and new.url in recorder.first_dated:
            known.readings.update(new, earlier=old)
            registry.save(new)

    registry.commit()
    alike = known.store.same_stories(known.now, same_text=same_text)
    recorder.first_dated |= {new for old, new in alike if _is_untraced(registry[old], registry[new])}
    pairs = [(old, new) for old, new in alike if new in recorder.first_dated]
    earlier = map(registry.__getitem__, sorted({old for old, _ in pairs}))
    due = [old.url for old in earlier if not old.failures or (old.due_at and old.due_at <= known.now)]
    yield from fetcher.fetch_unread(due)
    twins = [(as_read(old), registry[new]) for old, new in pairs]
    moved = [
        (old, new) for old, new in twins if old.reason in GONE or old.published != old.claimed == new.claimed
    ]
    have_most = len({old.headline for old, _ in moved}) >= max(MANY, len(known.listed) // 2 + 1)
    for old, new in moved:
        if have_most or old.fingerprint == new.fingerprint:
            pass_on_date(old, new)
    for record in map(as_read, list(recorder.pages)):
        if respelled := registry.get(url_key(record.url)):
            pass_on_date(respelled, record)
        onward = record.detail if record.reason is Reason.REDIRECT else record.canonical
        if onward and (target := registry.resolve_redirects(onward)).counts_from and target.url != record.url:
            pass_on_date(record, target)
            if record.reason is Reason.REDIRECT and target.headline == record.headline:
                recorder.proposals.pop(record.url, None)
                recorder.accept(record)


def _is_untraced(old: PageRecord, new: PageRecord) -> bool:
    """Whether the earlier URL has given no clear response since the new one appeared."""
    return (old.fetched_at or old.first_seen) < new.first_seen and not new.claims
