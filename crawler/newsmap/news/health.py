"""Telling a quiet day from a broken one."""

from collections.abc import Iterator

from newsmap.fetch.site import Site
from newsmap.news.intake import UNREADABLE, Intake, Look
from newsmap.news.ledger import LISTS, Ledger
from newsmap.news.schedule import PROMPT_RETRIES
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord

MANY = 3
_BROKEN = (Reason.FAILED, Reason.BLOCKED)


def diagnose(
    home: Look | None, intake: Intake, ledger: Ledger, site: Site, store: NewsStore
) -> Iterator[Message]:
    """What is wrong with a run that got to its end. `home` is None if it read a list of URLs."""
    failed = [ledger.meet(url) for url, reason in intake.looks.items() if reason in _BROKEN]
    yield from _failed_requests([record for record in failed if record.failures], intake, ledger, store)
    if not any(map(ledger.is_story, list(ledger.linked))) and not _has_unchanged_list(intake, store):
        yield _nothing_found(home, ledger, intake)
    yield from _unreadable_news(ledger, store)
    yield from _closed_to_us(ledger, site, store)
    for record in ledger.met.values():
        if intake.looks.get(record.url) is Reason.BAD_ENCODING and ledger.is_fresh(record.url):
            yield Message(Severity.ATTENTION, f"{record.url} is left out because {record.detail}.")
            break


def _failed_requests(
    failed: list[PageRecord], intake: Intake, ledger: Ledger, store: NewsStore
) -> Iterator[Message]:
    def is_needed(record: PageRecord) -> bool:
        known = store.lists.get(record.url)
        return ledger.is_fresh(record.url) or bool(known and (known.regular or known.led_at))

    if not failed:
        return
    needed = [record for record in failed if is_needed(record) or record.expected]
    example = (needed or failed)[0]
    summary = (
        f"{len(failed)} of {len(intake.looks)} requests failed, such as {example.url} ({example.trouble})."
    )
    any_story = any(reason in (Reason.READY, None) for reason in intake.looks.values())
    # A members' area or an e-paper in the menu refuses every crawler, and that is no fault.
    faults = [
        each for each in failed if each.reason is not Reason.BLOCKED or ledger.is_like_a_story(each.url)
    ]
    is_new_fault = sum(record.failures == 1 for record in faults) >= MANY
    if not any_story and (len(needed) >= MANY or (is_new_fault and len(failed) * 2 >= len(intake.looks))):
        yield Message(Severity.FAILURE, f"{summary} Nothing was removed.")
    elif is_new_fault or any(_is_lasting(record) for record in needed):
        yield Message(Severity.ATTENTION, f"{summary} Stories may be missing until a later run gets through.")
    else:
        yield Message(Severity.NOTE, f"{summary} A later run will try again.")


def _has_unchanged_list(intake: Intake, store: NewsStore) -> bool:
    return any(reason is None and store.lists.get(url) for url, reason in intake.looks.items())


def _is_lasting(record: PageRecord) -> bool:
    return record.failures > PROMPT_RETRIES or record.trouble.startswith(Reason.BLOCKED)


def _nothing_found(home: Look | None, ledger: Ledger, intake: Intake) -> Message:
    if home and not any(link.url != home.url and not ledger.objection(link.url) for link in home.links.all):
        return Message(
            Severity.FAILURE,
            f"Found no links on {home.url}. If the site builds its pages with JavaScript,"
            " name a feed or a sitemap in `start`, or give a list of URLs with --urls.",
        )
    tried = {
        url: reason for url, reason in intake.looks.items() if url in ledger.linked and reason not in LISTS
    }
    dead = [url for url, reason in tried.items() if reason in (*_BROKEN, Reason.NOT_FOUND, Reason.SOFT_404)]
    if len(dead) * 2 > len(tried):
        return Message(
            Severity.FAILURE, f"No article could be read. For example, {dead[0]} is {tried[dead[0]]}."
        )
    return Message(
        Severity.ATTENTION,
        "Found no article, new or old. `newsmap inspect URL` shows how a story's page is read.",
    )


def _unreadable_news(ledger: Ledger, store: NewsStore) -> Iterator[Message]:
    """New links that keep giving no story. This looks across runs, which may bring one link each."""
    latest = store.pages.where(
        "expected AND fetched_at IS NOT NULL AND first_seen >= ? ORDER BY first_seen DESC LIMIT ?",
        *(ledger.now - WINDOW, MANY),
    )
    if len(latest) == MANY and all(record.reason in UNREADABLE for record in latest):
        yield Message(
            Severity.ATTENTION,
            f"The latest {MANY} new pages gave no story, so the site's template may have changed."
            f" For example, {latest[0].url}: {latest[0].reason} ({latest[0].detail}).",
        )


def _closed_to_us(ledger: Ledger, site: Site, store: NewsStore) -> Iterator[Message]:
    """Stories and fronts that Google may still read, and newsmap no longer."""
    for url in [each.url for each in store.listed()] + [each.url for each in store.lists.where("regular")]:
        reason, rule = ledger.objection(url) or (None, "")
        if reason is Reason.ROBOTS and not site.closed_to_google(url):
            yield Message(Severity.ATTENTION, f"{url} can no longer be kept up with: {rule}.")
            return
