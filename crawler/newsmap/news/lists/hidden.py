"""Noticing the news that a list hides: among other links, behind a page cache, or in its scripts."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial

from w3lib.url import add_or_replace_parameter

from newsmap.discovery.responses import PageResult
from newsmap.evidence.mentions import stored_mentions
from newsmap.evidence.titles import key
from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import FetchRequest
from newsmap.history.changes import MANY
from newsmap.news.fetching.fetcher import BATCH, PageFetcher
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import UNREAD
from newsmap_pipelines.store.meta import Key
from newsmap_pipelines.wording import duration

_TOO_LATE = timedelta(minutes=30)  # A story that is hidden for longer has missed its moment.
_QUIET = timedelta(hours=1)  # Some caches give no `Age`, and show only in a long lack of news.
_CURRENT_AT = Key[datetime | None]("lists current at", None)
_DAY = timedelta(days=1)
_NEXT_TRIAL = Key[tuple[datetime, str] | None]("browser trial", None)
"""When to try a browser again, and why the last trial failed."""


class HiddenNews:
    def __init__(self, fetcher: PageFetcher, home: PageResult) -> None:
        self._fetcher, self._known, self._home = fetcher, fetcher.known, home
        self._meta, self._result = fetcher.known.store.meta, fetcher.run.result

    def read_announced(self) -> Steps[None]:
        """Read the links that a list dates as fresh, unless such links have proved to be old stories."""
        known, registry = self._known, self._known.registry
        seen = [record for record in registry.seen.values() if record.mentions]
        unread = (record for record in seen if record.reason in UNREAD or known.may_have_come(record))
        announced = known.announced(unread)
        old = (record for record in seen if record.counts_from and not known.is_fresh(record.url))
        if not announced or len(known.announced(old)) >= MANY:
            return
        fresh = registry.select("counts_from >= ? AND +headline NOT NULL", known.now - WINDOW)
        headlines = {key(story.headline or "") for story in fresh}  # A link with one of these is only a copy.
        titles = {url: stored_mentions(registry[url].mentions).titles for url in announced}
        urls = [url for url in titles if headlines.isdisjoint(map(key, titles[url]))]
        yield from self._fetcher.fetch_unread(urls[:BATCH])

    def look_behind_cache(self, *, pinged: bool) -> Steps[None]:
        """Compare the oldest list with an uncached copy, as some caches are emptied with each new story."""
        known, fetcher = self._known, self._fetcher
        aged = (page for page in fetcher.recorder.pages.values() if page.age and self._is_regular(page.url))
        oldest = max([self._home, *aged], key=lambda page: page.age)
        if fetcher.new_stories or (current_at := self._meta[_CURRENT_AT]) is None:
            self._meta[_CURRENT_AT] = current_at = known.now
        is_stale = oldest.age >= _TOO_LATE
        if not (is_stale or known.now - current_at >= _QUIET or (pinged and not fetcher.new_stories)):
            return
        url = add_or_replace_parameter(oldest.url, "newsmap", f"{known.now:%d%H%M%S}")
        [uncached] = map(fetcher.parser.parse, (yield [FetchRequest(url, revalidate=True)]))
        shown = set(_urls(oldest) or filter(known.registry.get, _urls(uncached)))  # A 304 shows none.
        others = [url for url in _urls(uncached) if url not in shown]
        unread = yield from self._new_stories(others)
        latest = max(self._fresh_times(shown), default=known.now - WINDOW)
        later = [when for when in self._fresh_times(others) if when > latest]
        if not (hidden := later or (unread if is_stale else [])):
            self._meta[_CURRENT_AT] = known.now
        is_sure = hidden and (is_stale or min(hidden) < known.now - _TOO_LATE)
        if is_sure or (is_stale and (uncached.age >= _TOO_LATE or not _urls(uncached))):
            by_age = f"as it was {duration(oldest.age)} ago (its Age header)"
            text = (
                f"A cache gave {oldest.url} {by_age if oldest.age else 'without its latest stories'},"
                " so stories may be missing. Let the cache revalidate for newsmap,"
                " or let it keep lists and feeds for a few minutes only."
            )
            self._result.report(Code.CACHE.message(text, None if is_sure else Severity.NOTE, url=oldest.url))

    def try_browser(self) -> Steps[None]:
        """Render the lists that seem to load teasers, and the home page after a day without news."""
        now, site, home = self._known.now, self._known.site, self._home.url
        select = partial(self._known.registry.select, "counts_from > ? LIMIT 1")
        is_quiet, is_silent = not select(now - _DAY), not select(now - WINDOW - _DAY)
        loading = (url for url, loads_teasers in site.may_be_scripted.items() if loads_teasers)
        suspects = [url for url in loading if url == home or self._is_regular(url)]
        due_at, failure = self._meta[_NEXT_TRIAL] or (now, "")
        if (suspects or (is_quiet and home in site.may_be_scripted)) and not now < due_at <= now + _DAY:
            for url in suspects or [home]:
                [page] = map(self._fetcher.parser.parse, (yield [FetchRequest(url, in_browser=True)]))
                text = f"{url} seems to load stories with a script, and {page.detail}."
                failure = text if page.reason and suspects else ""
                if (yield from self._new_stories(_urls(page))):
                    site.scripted_lists.add(url)
                elif url != home:
                    break
            pause = _DAY / 4 if suspects else _DAY
            self._meta[_NEXT_TRIAL] = now + (_QUIET if failure else pause), failure
        if failure and suspects:
            text = f'{failure} Stories may be missing. If it loads none, set `render = "never"`.'
            self._result.report(Code.BROWSER.message(text, None if is_silent else Severity.NOTE))

    def _is_regular(self, url: str) -> bool:
        return (record := self._known.store.lists.get(url)) is not None and record.regular

    def _new_stories(self, urls: Iterable[str]) -> Steps[list[datetime]]:
        """Read the unread ones that look like stories, and give the times of the fresh ones."""
        unread = list(filter(self._known.is_wanted, filter(self._known.story_urls.match, urls)))[:BATCH]
        yield from self._fetcher.fetch(unread)
        return self._fresh_times(unread)

    def _fresh_times(self, urls: Iterable[str]) -> list[datetime]:
        return list(filter(None, map(self._known.time_of, filter(self._known.is_fresh, urls))))


def _urls(page: PageResult) -> Sequence[str]:
    return [entry.url for entry in page.source.entries] if page.source else page.links.urls
