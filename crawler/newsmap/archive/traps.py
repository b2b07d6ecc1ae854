"""Telling an endless series of pages, such as a calendar, from a long one that leads to articles.

A page is productive if it is a new story or links to one. A URL is a trap if it lies deep behind pages that
are not, and a long row of pages with its shape have not been either. Date archives are read last, and only
where they may show a story that nothing else has.
"""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cache, cached_property

from newsmap.archive.articles import PageOutcome
from newsmap.discovery.url_patterns import calendar_span, shape
from newsmap.evidence.mentions import stored_mentions
from newsmap_pipelines.copies import story_key
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive import ArchiveStore
from newsmap_pipelines.store.archive.pages import Priority, QueuedPage
from newsmap_pipelines.store.meta import Key

CREDITS = Key[str]("credits", "")
DEEP = 4  # Steps behind the last productive page. A section's list is one or two.
LONG_ROW = 100  # Pages of one shape. A real list shows a story long before that.
# An article stands in a few lists: by section, tag, author and date. One on more pages is in the sidebar.
MOST_LISTS = 20
_STORY_SHARE = 0.2  # Of the pages with one URL pattern. Copies and comment pages often share it.
_UNPRODUCTIVE = "barren"  # The stored name of its tally.
LONGEST_PAUSE = timedelta(days=2 * 365)  # A calendar is followed so far back beyond the oldest known story.
PROOF = 5  # So many day archives without a new story show that the lists have them all.
SPOT_CHECK = 25  # From then on, one in so many is still fetched.


class Traps:
    def __init__(self, store: ArchiveStore, today: date) -> None:
        self._pages, self._tallies, self._meta = store.pages, store.tallies, store.meta
        self._readings, self._today, self._oldest = store.readings, today, store.readings.oldest_day()

    @cached_property
    def _credits(self) -> bytearray:
        """By page id, how many pages it has made productive."""
        saved = self._meta[CREDITS]
        return bytearray(zlib.decompress(b64decode(saved)) if saved else b"")

    def save(self) -> None:
        """Store the credits, for a crawl that is spread over many runs."""
        if "_credits" in vars(self):
            self._meta[CREDITS] = b64encode(zlib.compress(self._credits, 1)).decode()

    def may_skip(self, page: QueuedPage) -> bool:
        is_deep = page.priority != Priority.ENTRY and depth_of(page) >= DEEP
        if is_deep and self._tallies.get(_UNPRODUCTIVE, _family(page.url)) >= LONG_ROW:
            return True
        span = calendar_span(page.url) if page.priority == Priority.CALENDAR else None
        if span is None or stored_mentions(self._readings.mentions(page.id)).rules_out_a_calendar:
            return False
        if is_needless := self._is_needless(*span):
            self._tallies.add("calendar", "skipped")
        return is_needless

    def is_new_story(self, page: QueuedPage, article: Article, now: datetime) -> bool:
        """Whether it is no copy, and no page of a calendar: those have future dates or numbered headings."""
        if article.day:
            first = self._readings.first_page_of(story_key(article))
            return (article.day - now.date()).days <= 1 and page.id <= (first or page.id)
        heading = re.sub(r"\d+", "N", article.headline or "")
        self._tallies.add("undated heading", heading)
        return self._tallies.get("undated heading", heading) == 1

    def leads_to_stories(self, links: Iterable[QueuedPage]) -> bool:
        has_stories, credits = cache(self._has_stories), self._credits
        productive = False
        for link in links:
            if link.id >= len(credits):
                credits.extend(bytes(link.id + 1000 - len(credits)))
            if credits[link.id] < MOST_LISTS:
                credits[link.id] += 1
                productive = productive or has_stories(shape(link.url))
        return productive

    def learn(self, page: QueuedPage, outcome: PageOutcome) -> None:
        story = outcome.article if outcome.productive else None
        self._tallies.add("stories" if story else "others", shape(page.url))
        if outcome.productive:
            self._tallies.reset(_UNPRODUCTIVE, _family(page.url))
        else:
            self._tallies.add(_UNPRODUCTIVE, _family(page.url))
        if story and page.found_on and page.referrer:  # So that page was productive, whatever it seemed.
            self._tallies.reset(_UNPRODUCTIVE, _family(page.referrer))
            self._pages.credit(page.found_on)
        if story:
            self._learn_day(page, story.day)

    def _has_stories(self, kind: str) -> bool:
        stories = self._tallies.get("stories", kind)
        return stories > 0 and stories >= _STORY_SHARE * (stories + self._tallies.get("others", kind))

    def _is_needless(self, first: date, last: date) -> bool:
        """Whether the date archive for these days is too early, in the future, or of a day that is known."""
        tallies = self._tallies
        if (self._oldest and last < self._oldest - LONGEST_PAUSE) or first > self._today + timedelta(days=1):
            return True
        if first != last or tallies.get("calendar", "new stories") or not tallies.get("day", str(first)):
            return False
        tallies.add("calendar", "known days")
        count = tallies.get("calendar", "known days")
        return count > PROOF and count % SPOT_CHECK != 0

    def _learn_day(self, page: QueuedPage, day: date | None) -> None:
        """Take a new story. It may show that some skipped date archives are worth a request after all."""
        is_oldest = day is not None and day < (self._oldest or date.max)
        self._oldest = day if is_oldest else self._oldest
        spans = filter(None, map(calendar_span, (page.url, page.referrer or "")))
        if is_from_day := any(first == last for first, last in spans):
            self._tallies.add("calendar", "new stories")
        if day:
            self._tallies.add("day", str(day))
        if (is_oldest or is_from_day) and self._tallies.get("calendar", "skipped"):
            self._tallies.reset("calendar", "skipped")
            self._pages.requeue_all([Reason.TRAP])


def depth_of(page: QueuedPage) -> int:
    """How far it lies behind the last productive page. A step within one shape counts twice."""
    same_family = page.referrer_depth and page.referrer and _family(page.referrer) == _family(page.url)
    return page.referrer_depth + (2 if same_family else 1)


def _family(url: str) -> str:
    """Its shape, but one for all queries, because filters combine without end."""
    path, mark, _ = url.partition("?")
    return shape(path) + mark
