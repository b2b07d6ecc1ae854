"""Telling a quiet day from a broken one, by the responses of a run."""

from collections.abc import Iterator, Mapping

from newsmap.history.changes import MANY
from newsmap.history.known_pages import LISTS, KnownPages
from newsmap.news.fetching.recorder import RecordedPage
from newsmap.news.schedule.stories import PROMPT_RETRIES
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import MISSING, UNCLEAR, Reason
from newsmap_pipelines.store.news import PageRecord

Pages = Mapping[str, RecordedPage]


def crawl_problems(home: RecordedPage | None, pages: Pages, known: KnownPages) -> Iterator[Message]:
    """What is wrong with a crawl that got to its end. `home` is None if it read a list of URLs."""
    yield from _failed_requests(pages, known)
    has_unchanged_list = any(
        page.reason is None and known.store.lists.get(url) for url, page in pages.items()
    )
    if not has_unchanged_list and not any(map(known.is_story, list(known.registry.linked))):
        yield _nothing_found(home, pages, known)
    lists = [record.url for record in known.store.lists.where("regular")]
    for url in [entry.url for entry in known.listed] + lists:
        reason, rule = known.forbidden(url) or (None, "")
        if reason is Reason.ROBOTS and not known.site.blocked_for_google(url, is_news=True):
            yield Code.ROBOTS.message(f"{url} can no longer be read: {rule}.", url=url, cause=rule)
            break


def _failed_requests(pages: Pages, known: KnownPages) -> Iterator[Message]:
    def is_needed(record: PageRecord) -> bool:
        listing = known.store.lists.get(record.url)
        is_source = listing is not None and (listing.regular or listing.found_news_at is not None)
        return record.expected or is_source or known.is_fresh(record.url)

    records = (known.registry[url] for url, page in pages.items() if page.failed)
    if not (failed := [record for record in records if record.failures]):
        return
    needed = list(filter(is_needed, failed))
    blocked = {url for url, page in pages.items() if page.reason is Reason.BLOCKED}
    any_story = any(page.reason in (Reason.READY, None) for page in pages.values())
    # A members' area or an e-paper in the menu refuses every crawler, and that is no fault.
    faults = [record for record in failed if record.url not in blocked or known.story_urls.match(record.url)]
    is_new_fault = sum(record.failures == 1 for record in faults) >= MANY
    if not any_story and (len(needed) >= MANY or (is_new_fault and len(failed) * 2 >= len(pages))):
        severity, outlook = Severity.FAILURE, "Nothing was removed."
    elif is_new_fault or any(record.failures > PROMPT_RETRIES or record.url in blocked for record in needed):
        severity, outlook = Severity.ATTENTION, "Stories may be missing until a later run gets through."
    else:
        severity, outlook = Severity.NOTE, "A later run will try again."
    example = (needed or failed)[0]
    text = f"{len(failed)} of {len(pages)} requests failed, such as {example.url} ({example.last_error})."
    yield Code.REQUESTS.message(
        f"{text} {outlook}", severity, url=example.url, count=len(failed), cause=example.last_error
    )


def _nothing_found(home: RecordedPage | None, pages: Pages, known: KnownPages) -> Message:
    if home and known.site.render_advice:
        return Code.NO_STORIES.message(f"Found no story on {home.url}. {known.site.render_advice}")
    if home and all(link.url == home.url or known.forbidden(link.url) for link in home.links.anchors):
        return Code.NO_STORIES.message(
            f"Found no links on {home.url}. If the site builds its pages with JavaScript,"
            ' set `render = "always"`, name a feed in `start`, or give a list of URLs with --urls.'
        )
    tried = [page for url, page in pages.items() if url in known.registry.linked and page.reason not in LISTS]
    dead = [page for page in tried if page.reason in UNCLEAR | MISSING]
    if len(dead) * 2 > len(tried):
        cause = f"{dead[0].reason}: {dead[0].detail}"
        return Code.NO_STORIES.message(
            f"No article could be read. For example, {dead[0].url} is {cause}.", cause=cause
        )
    text = "Found no article, new or old. `newsmap inspect URL` shows how a story's page is read."
    return Code.NO_STORIES.message(text, Severity.ATTENTION)
