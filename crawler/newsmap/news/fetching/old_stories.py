"""Telling old stories from news when they get a new time: under a new URL, or all at once in an import."""

from collections import Counter, defaultdict
from datetime import date, datetime

from newsmap.fetch.frontier import Steps
from newsmap.history.changes import MANY, Change, ChangeKind, Decision, Situation, decide
from newsmap.history.first_date import LONGEST_IMPORT, Stamp
from newsmap.history.readings import Readings
from newsmap.history.registry import UrlRegistry
from newsmap.news.fetching.fetcher import PageFetcher
from newsmap_pipelines.clock import WINDOW, instant
from newsmap_pipelines.reasons import GONE, OF_A_STORY, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import url_key

BURST = 8  # So many new stories in one run are worth a request.


def check_for_import(fetcher: PageFetcher) -> Steps[None]:
    """Note an import if stories that are known to be older have the same new time as the unknown ones."""
    known, readings, is_burst = fetcher.known, fetcher.known.readings, fetcher.new_stories >= BURST
    yield from _trace_moves(fetcher, same_text=not is_burst)
    arrivals = (known.registry[url] for url, page in fetcher.recorder.pages.items() if page.is_new)
    times = [(new.claimed, new.first_seen) for new in arrivals if new.claimed and known.is_fresh(new.url)]
    # A link that was there long before the time of its story is a sign too.
    linked = [when for when, first_seen in times if first_seen < instant(when) - LONGEST_IMPORT]
    claimed, cutoff = [when for when, _ in times], known.now - WINDOW
    signs = [*readings.redated.values(), *(claimed if is_burst else linked)]
    recent = (when for when in signs if instant(when) > cutoff and not readings.is_stamped(when))
    for when, _ in Counter(recent).most_common(1):
        has_old = linked or any(map(known.is_old, _restamped(readings, when)))
        # If the fresh stories have that time too, the older ones show whether all have.
        is_sound = not has_old and (yield from _has_kept_its_date(fetcher, instant(when), when))
        is_sound = is_sound or (yield from _has_kept_its_date(fetcher, cutoff, when))
        restamped = _restamped(readings, when)
        if decide(Change(ChangeKind.STAMP), Situation(len(restamped), is_sound=is_sound)) is Decision.HOLD:
            readings.add_stamp(Stamp.of(restamped.values(), claimed, known.now))


def seek_listed(fetcher: PageFetcher) -> Steps[None]:
    """After an import, read the listed stories, and note whether the lists must be searched for them."""
    known, proposals = fetcher.known, fetcher.recorder.proposals

    def are_lost() -> bool:
        gone = {url for url in proposals if proposals[url].record.reason in GONE}
        return known.may_have_moved(gone.union(filter(known.is_held_as_gone, known.listed)))

    if stamp := known.readings.last_import(known.now):
        condition = "reason = ? AND (+fetched_at < ? OR held_since NOT NULL)"
        unsure = known.registry.select(condition, Reason.LISTED, stamp.noticed_at)
        held = [
            story.url for story in unsure if known.is_held_as_gone(story.url) and not known.at_new_url(story)
        ]
        yield from fetcher.fetch_unread(held[:MANY])  # If these are still gone, they stand for the others.
        skipped = set(held if all(map(known.is_held_as_gone, held[:MANY])) else ())
        yield from fetcher.fetch_unread(story.url for story in unsure if story.url not in skipped)
        if are_lost():  # So may the others be. An earlier run may also have read their new URLs.
            since = min(filter(None, (story.held_since for story in unsure)), default=known.now)
            unread = known.registry.select("reason = ? AND +fetched_at < ?", Reason.LISTED, since)
            yield from fetcher.fetch_unread(story.url for story in unread if story.url not in skipped)
            yield from _trace_moves(fetcher, same_text=False)
        known.is_seeking = are_lost() and not known.is_search_spent()


def _has_kept_its_date(fetcher: PageFetcher, before: datetime, when: datetime | date) -> Steps[bool]:
    """Whether one of the last stories from `before` has not got the time `when`."""
    registry, readings, pages = fetcher.known.registry, fetcher.known.readings, fetcher.recorder.pages
    condition = "counts_from < ? AND +reason IN (?, ?, ?) AND failures = 0 ORDER BY counts_from DESC LIMIT ?"
    for record in registry.select(condition, before - LONGEST_IMPORT, *OF_A_STORY, 2 * MANY):
        yield from fetcher.fetch_unread([record.url])
        yield from _trace_moves(fetcher, same_text=True)
        restamped, by_feed = _restamped(readings, when), readings.is_dated_by_feed
        is_read = record.url in pages and pages[record.url].reason in (Reason.READY, None)
        # A feed dates only the stories that are still in it.
        is_silent = by_feed(record) and any(by_feed(registry[url]) for url in restamped)
        if is_read and record.url not in restamped and not is_silent:
            return True
    return False


def _restamped(readings: Readings, when: datetime | date) -> dict[str, datetime | date]:
    """The known stories that have got about the time `when` in this run."""
    redated = readings.redated.items()
    return {url: new for url, new in redated if abs(instant(new) - instant(when)) <= LONGEST_IMPORT}


def _trace_moves(fetcher: PageFetcher, *, same_text: bool) -> Steps[None]:
    """Give new stories the first dates of their earlier URLs.

    Without `same_text`, the headline is enough if most stories have moved, as to a new template.
    """
    known, registry, recorder = fetcher.known, fetcher.known.registry, fetcher.recorder

    def pass_on_date(old: PageRecord, new: PageRecord) -> None:
        is_same = old.headline == new.headline or url_key(old.url) == url_key(new.url)
        if is_same and old.first_seen < new.first_seen and new.url in recorder.first_dated:
            known.readings.update(new, earlier=old)
            registry.save(new)

    registry.commit()
    alike = known.store.same_stories(known.now, same_text=same_text)
    recorder.first_dated |= {new for old, new in alike if _is_untraced(registry[old], registry[new])}
    pairs = [(old, new) for old, new in alike if new in recorder.first_dated]
    held = {old for old, _ in pairs if known.is_held_as_gone(old)}
    earlier = (registry[url] for url in sorted({old for old, _ in pairs} - held))
    due = [old.url for old in earlier if not old.failures or (old.due_at and old.due_at <= known.now)]
    yield from fetcher.fetch_unread(due)
    twins = [(recorder.as_read(old), registry[new]) for old, new in pairs]
    moved = [
        (old, new)
        for old, new in twins
        if old.url in held or old.reason in GONE or old.published != old.claimed == new.claimed
    ]
    moving, most = {old.headline for old, _ in moved}, max(MANY, len(known.listed) // 2 + 1)
    replaced = (registry[old] for old, new in alike if new in known.listed and registry[old].reason in GONE)
    imported = moving | {old.headline for old in replaced}  # A limit spreads that search over several runs.
    successors = _successors(alike, registry)
    for old, new in moved:
        have_most = len(imported if known.readings.is_stamped(new.claimed) else moving) >= most
        if (have_most and new.url in successors.get(old.url, ())) or old.fingerprint == new.fingerprint:
            pass_on_date(old, new)
    for record in map(recorder.as_read, list(recorder.pages)):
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


def _successors(pairs: list[tuple[str, str]], registry: UrlRegistry) -> dict[str, list[str]]:
    """The new URLs with each old one's headline. If some end as the old one does, only those.

    A column has none if several editions are left. If most stories have several, those are copies.
    """
    alike, same_end = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for old, new in pairs:
        (same_end if _last_part(old) == _last_part(new) else alike)[old].append(new)
    found = alike | same_end
    clear = {
        old: urls for old, urls in found.items() if len({registry[url].fingerprint for url in urls}) == 1
    }
    return clear if 2 * len(clear) > len(found) else found


def _last_part(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]
