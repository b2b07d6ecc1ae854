"""Telling a quiet day from a broken one."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from newsmap.fetch.site import Site
from newsmap.news.known_pages import LISTS, KnownPages
from newsmap.news.mass_changes import MANY
from newsmap.news.processor import RecordedPage
from newsmap.news.schedule import PROMPT_RETRIES
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import BY_SETTINGS, UNCLEAR, UNREADABLE, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import first_match

Results = Mapping[str, Reason | None]
"""What each request of the run showed. None stands for an unchanged page."""


def crawl_problems(home: RecordedPage | None, results: Results, known: KnownPages) -> Iterator[Message]:
    """What is wrong with a crawl that got to its end. `home` is None if it read a list of URLs."""
    yield from _failed_requests(results, known)
    has_unchanged_list = any(reason is None and known.store.lists.get(url) for url, reason in results.items())
    if not has_unchanged_list and not any(map(known.is_story, list(known.registry.linked))):
        yield _nothing_found(home, results, known)
    yield from _unreadable_news(known)
    yield from _blocked_for_newsmap(known)


def sitemap_problems(listed: int, known: KnownPages, now: datetime) -> Iterator[Message]:
    """What is wrong with the sitemap that the run has made, which holds `listed` stories."""
    left = known.store.entries.where("left_at IS NOT NULL AND counts_from >= ?", now - WINDOW)
    early = [
        each
        for each in (known.registry.get(entry.url) for entry in left)
        if each and not _is_chosen(each, known)
    ]
    if len(early) >= MANY and len(early) > listed:  # They may have gone one by one.
        yield Message(
            Severity.ATTENTION,
            f"{len(early)} of {len(early) + listed} stories were removed before they were 48 hours old."
            f" For example, {early[0].url} is {early[0].reason}.",
        )
    for record in map(known.registry.record_seen, sorted(known.requested)):
        if record.published and known.readings.claimed_date(record) != record.published:
            first = record.published.isoformat()
            yield Message(Severity.NOTE, f"{record.url} was re-dated. It keeps its first date, {first}.")


def blocked_files(urls: Iterable[str], site: Site) -> Iterator[Message]:
    """A rule such as `Disallow: /*.xml$` keeps Google from the sitemap itself."""
    for url in () if site.blocked_for_google(f"{site.origin}/", is_news=True) else urls:
        if rule := site.blocked_for_google(site.own(url), is_news=True):
            yield Message(Severity.ATTENTION, f"Google cannot read {url}: {rule}. Add an Allow line for it.")
            return


def _is_chosen(record: PageRecord, known: KnownPages) -> bool:
    """Whether the user has taken it out."""
    return record.reason in BY_SETTINGS or first_match(known.config.not_articles, record.url) is not None


def _failed_requests(results: Results, known: KnownPages) -> Iterator[Message]:
    def is_needed(record: PageRecord) -> bool:
        listing = known.store.lists.get(record.url)
        is_source = listing is not None and (listing.regular or listing.found_news_at is not None)
        return record.expected or is_source or known.is_fresh(record.url)

    records = (known.registry[url] for url, reason in results.items() if reason in UNCLEAR)
    if not (failed := [record for record in records if record.failures]):
        return
    needed = list(filter(is_needed, failed))
    example = (needed or failed)[0]
    summary = (
        f"{len(failed)} of {len(results)} requests failed, such as {example.url} ({example.last_error})."
    )
    any_story = any(reason in (Reason.READY, None) for reason in results.values())
    # A members' area or an e-paper in the menu refuses every crawler, and that is no fault.
    faults = [
        each for each in failed if each.reason is not Reason.BLOCKED or known.story_urls.match(each.url)
    ]
    is_new_fault = sum(record.failures == 1 for record in faults) >= MANY
    if not any_story and (len(needed) >= MANY or (is_new_fault and len(failed) * 2 >= len(results))):
        yield Message(Severity.FAILURE, f"{summary} Nothing was removed.")
    elif is_new_fault or any(map(_is_lasting, needed)):
        yield Message(Severity.ATTENTION, f"{summary} Stories may be missing until a later run gets through.")
    else:
        yield Message(Severity.NOTE, f"{summary} A later run will try again.")


def _is_lasting(record: PageRecord) -> bool:
    return record.failures > PROMPT_RETRIES or record.last_error.startswith(Reason.BLOCKED)


def _nothing_found(home: RecordedPage | None, results: Results, known: KnownPages) -> Message:
    if home and known.site.render_advice:
        return Message(Severity.FAILURE, f"Found no story on {home.url}. {known.site.render_advice}")
    if home and not any(
        link.url != home.url and not known.forbidden(link.url) for link in home.links.anchors
    ):
        return Message(
            Severity.FAILURE,
            f"Found no links on {home.url}. If the site builds its pages with JavaScript,"
            ' set `render = "always"`, name a feed in `start`, or give a list of URLs with --urls.',
        )
    linked = known.registry.linked
    tried = {url: reason for url, reason in results.items() if url in linked and reason not in LISTS}
    dead = [url for url, reason in tried.items() if reason in (*UNCLEAR, Reason.NOT_FOUND, Reason.SOFT_404)]
    if len(dead) * 2 > len(tried):
        example = f"{dead[0]} is {known.registry[dead[0]].last_error or tried[dead[0]]}"
        return Message(Severity.FAILURE, f"No article could be read. For example, {example}.")
    return Message(
        Severity.ATTENTION,
        "Found no article, new or old. `newsmap inspect URL` shows how a story's page is read.",
    )


def _unreadable_news(known: KnownPages) -> Iterator[Message]:
    """New links that keep giving no story. This looks across runs, which may bring one link each."""
    latest = known.registry.select(
        "expected AND fetched_at IS NOT NULL AND first_seen >= ? ORDER BY first_seen DESC LIMIT ?",
        *(known.now - WINDOW, MANY),
    )
    if len(latest) == MANY and all(record.reason in UNREADABLE for record in latest):
        yield Message(
            Severity.ATTENTION,
            f"The latest {MANY} new pages gave no story, so the site's template may have changed."
            f" For example, {latest[0].url}: {latest[0].reason} ({latest[0].detail}).",
        )


def _blocked_for_newsmap(known: KnownPages) -> Iterator[Message]:
    """Stories and section pages that Google may still read, and newsmap no longer."""
    store = known.store
    for url in [each.url for each in store.listed()] + [each.url for each in store.lists.where("regular")]:
        verdict = known.forbidden(url)
        if (
            verdict
            and verdict.reason is Reason.ROBOTS
            and not known.site.blocked_for_google(url, is_news=True)
        ):
            yield Message(Severity.ATTENTION, f"{url} can no longer be read: {verdict.detail}.")
            return
