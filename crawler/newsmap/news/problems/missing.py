"""Comparing the sitemap with the site's own account of its news, and with what it has lately held."""

from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from operator import itemgetter
from urllib.parse import urlsplit

from newsmap.discovery.responses import PageResult
from newsmap.discovery.url_patterns import has_url_of_a_list
from newsmap.evidence.mentions import stored_mentions
from newsmap.evidence.titles import key
from newsmap.evidence.urls import is_home
from newsmap.history.changes import MANY
from newsmap.history.known_pages import KnownPages
from newsmap.history.readings import evidence_of
from newsmap_pipelines.clock import HIGHEST_OFFSET, HOURLY, WINDOW
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import BY_EDITORS, BY_SETTINGS, GONE, UNCLEAR, UNREAD, UNREADABLE, Reason
from newsmap_pipelines.store.news import RECENT, PageRecord
from newsmap_pipelines.urls import first_match, is_included, origin
from newsmap_pipelines.wording import counted, way_out

_HEAD = 3  # The links at the top of the home page's first list are news.
_NAMED = 3  # Stories in one message.
_COMPARED = 20  # Old stories that show how many the site usually keeps from Google.
_BY_CHANCE = 0.002  # A site that keeps many stories from Google has a few in a row every day.

# Nobody has wanted these.
_MISREAD = UNCLEAR | {Reason.NO_DATE, Reason.NO_HEADLINE, Reason.NO_LANGUAGE, Reason.BAD_ENCODING}
_MISREAD |= {Reason.UNWRITABLE, Reason.EMPTY, Reason.TOO_LARGE, Reason.PRIVATE}


class SiteAccount:
    """The news that the site's feeds, news sitemap and teasers show."""

    def __init__(self, known: KnownPages, home: PageResult | None) -> None:
        """`home` is None if the run did not explore the site to its end."""
        self._known, self._is_whole, self._cutoff = known, home is not None, known.now - WINDOW
        self._teasers = [block.urls for block in home.links.blocks if block.teasers] if home else []
        self._records = known.registry.select(
            f"{RECENT} AND (counts_from >= ?1 OR expected OR mentions IS NOT NULL)", self._cutoff
        )
        self._announced = known.announced(self._records)
        self._listed = {key(entry.headline) for entry in known.store.listed()}

    def problems(self) -> Iterator[Message]:
        """The news that the sitemap lacks, unless the user or an editor has chosen so."""
        if missing := self._missing():
            stories = counted(len(missing), "fresh story", "fresh stories")
            yield _message(f"The site shows {stories} that the sitemap lacks", missing)
        too_old = (record for record in self._records if record.reason is Reason.TOO_OLD)
        by_time = {when: record for record in too_old if (when := self._announced.get(record.url))}
        if len(misdated := list(by_time.values())) >= MANY and not self._listed:
            yield _message("The site announces fresh stories, but their pages show old dates", misdated)
        if latest := self._latest_left_out():
            yield _message(f"The latest {len(latest)} stories are all left out", latest)
        if host := self._new_host():
            yield Code.OTHER_HOST.message(
                f"The site's latest stories are on {host}, and one sitemap holds one host."
                " If the site has moved, give that URL. Otherwise crawl it as a site of its own.",
            )

    def _missing(self) -> list[PageRecord]:
        known, records = self._known, self._records
        first_list = next((urls for urls in self._teasers if any(map(known.story_urls.match, urls))), ())
        head = list(map(known.registry.resolve_redirects, first_list[:_HEAD]))
        expected = [record for record in records if record.expected]
        missing = [record for record in records if record.url in self._announced and self._is_lost(record)]
        missing += filterfalse(self._is_static, filter(self._may_be_lost, head))
        missing += filter(self._may_be_lost, expected)
        misread = (record for record in records if record.reason in _MISREAD)
        fresh = (record for record in misread if (record.counts_from or known.now) >= self._cutoff)
        lost = [record for record in fresh if known.store.entries.get(record.url)]
        if len(lost) >= MANY:  # Fewer may have been withdrawn.
            missing += lost
        arrived = (record for record in expected if record.fetched_at)
        latest = sorted(arrived, key=lambda record: record.first_seen)[-MANY:]  # Each run may bring one.
        if sum(record.reason in UNREADABLE for record in latest) == MANY:
            missing += latest
        return list({record.url: record for record in missing}.values())

    def _is_lost(self, record: PageRecord) -> bool:
        """Whether an announced story is missing. A page with a listed headline is only a copy."""
        known, mentions, headline = self._known, stored_mentions(record.mentions), key(record.headline or "")
        feed_titles = set(map(key, mentions.feed_titles))
        if record.reason in UNREAD:
            is_copy = not self._listed.isdisjoint(map(key, mentions.titles))
            return self._is_whole and record.url in known.registry.linked and not is_copy
        if record.reason is Reason.LISTING and has_url_of_a_list(evidence_of(record)):
            return False  # Some feeds name each tag's page, with the time of its latest story.
        if record.reason in (Reason.LISTING, Reason.NOT_ARTICLE):
            is_named = headline in feed_titles - self._listed
            return is_named and not first_match(known.config.not_articles, record.url)
        if record.reason is Reason.DUPLICATE and (original := known.registry.get(record.detail)):
            # The feed has two entries, and both URLs show the story of the other one.
            other_titles = set(map(key, stored_mentions(original.mentions).feed_titles))
            return bool(feed_titles) and headline in other_titles - feed_titles
        return record.reason in _MISREAD

    def _may_be_lost(self, record: PageRecord) -> bool:
        """Whether a link that stands where the news does has given nothing that tells its age."""
        is_new = record.first_seen >= self._cutoff and not record.counts_from
        return is_new and record.reason in _MISREAD and self._known.story_urls.match(record.url)

    def _is_static(self, record: PageRecord) -> bool:
        """Whether it has no date and is unlike the stories. A first run cannot see that its link is old."""
        return record.reason is Reason.NO_DATE and not self._known.readings.of(record).doubt

    def _latest_left_out(self) -> list[PageRecord]:
        """The latest stories if they are all left out, and are too many for that to be chance."""
        of_known_age = filterfalse(self._known.readings.is_imported, self._records)
        dated = {record.url: record.counts_from for record in of_known_age if record.counts_from}
        times = {url: when for url, when in dated.items() if when >= self._cutoff} | self._announced
        horizon = self._known.now + HIGHEST_OFFSET  # Later stories are scheduled, or announce an event.
        due = (record for record in self._records if times.get(record.url, horizon) < horizon)
        stories = [record for record in due if record.reason is Reason.LISTED or self._is_out(record)]
        stories.sort(key=lambda story: (times[story.url], story.url), reverse=True)
        if 0 < len(stories) < MANY and (reason := stories[0].reason) in BY_EDITORS - {Reason.FUTURE}:
            # A small paper has too few stories in the window to tell.
            stories += [story for story in self._old_stories(reason) if story.url not in times]
        latest = list(takewhile(self._is_out, stories))
        earlier = stories[len(latest) :]
        usual_share = sum(map(self._is_out, earlier)) / (len(earlier) + 1)
        return latest if len(latest) >= MANY and usual_share ** len(latest) < _BY_CHANCE else []

    def _old_stories(self, reason: Reason) -> list[PageRecord]:
        """The last ones before the window that were sound or are out for `reason`, the newest first."""
        condition = "counts_from < ? ORDER BY counts_from DESC LIMIT ?"
        records = self._known.registry.select(condition, self._cutoff, _COMPARED)
        return [
            record
            for record in records
            if record.reason is Reason.TOO_OLD or (record.reason is reason and self._is_out(record))
        ]

    def _is_out(self, record: PageRecord) -> bool:
        """Whether an editor keeps it from Google, or it is gone without having been taken down."""
        if not is_included(self._known.config.include, record.url):
            return False
        has_moved = record.reason is Reason.REDIRECT and self._known.is_story(record.url)
        if record.reason not in GONE or has_moved:
            return record.reason in BY_EDITORS
        is_walled = record.last_status in (302, 303, 307) and not is_home(record.detail)
        return is_walled or not self._known.store.entries.get(record.url)

    def _new_host(self) -> str | None:
        """Another host of the same domain, if the home page or a feed leads to new stories only there."""
        known, select = self._known, self._known.registry.select
        announced = [url for url in self._announced if not known.site.contains(url)]
        head = takewhile(lambda url: not known.site.contains(url), self._teasers[0] if self._teasers else ())
        urls = (url for url in {*announced, *head} if not first_match(known.config.exclude, url))
        for host, count in Counter(map(origin, urls)).most_common(1):
            has_own_news = any(map(known.is_fresh, announced))
            links = select("instr(url, ?) = 1 ORDER BY first_seen DESC LIMIT ?", f"{host}/", MANY)
            since = min((link.first_seen for link in links), default=known.now)
            has_own_news |= bool(select("reason = ? AND first_seen > ? LIMIT 1", Reason.LISTED, since))
            if count >= MANY and _domain(host) == _domain(known.site.origin) and not has_own_news:
                return host
        return None


def _domain(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]


def _message(lead: str, records: list[PageRecord]) -> Message:
    named = "; ".join(f"{record.url} ({record.last_error or record.reason})" for record in records[:_NAMED])
    step = f"`newsmap why URL` explains each.{way_out(records[0].reason, records[0].url)}"
    text = f"{lead}: {named}{'; …' * (len(records) > _NAMED)}. {step}"
    return Code.MISSING.message(text, url=records[0].url, count=len(records), cause=records[0].reason)


def _removals(listed: int, known: KnownPages) -> Iterator[Message]:
    """The problem that most stories have left early, for an hour after the last of them."""
    now = known.now
    left = known.store.entries.where("left_at NOT NULL AND counts_from >= ? ORDER BY left_at", now - WINDOW)
    # They may have gone one by one. One that has only moved does not count, and a setting must leave some.
    headlines = {entry.headline for entry in known.store.listed()} if left else set()
    early = {}
    for entry in (entry for entry in left if entry.headline not in headlines):
        if record := known.registry.get(entry.url):
            is_by_setting = record.reason in BY_SETTINGS or first_match(known.config.not_articles, record.url)
            if not (listed and is_by_setting):
                early[entry.headline] = entry.left_at or now, record
    if len(early) >= MANY and len(early) > listed:
        left_at, example = max(early.values(), key=itemgetter(0))
        text = f"{len(early)} of {len(early) + listed} stories were removed before they were 48 hours old."
        text += f" For example, {example.url} is {example.reason}."
        if now - left_at < HOURLY:
            yield Code.REMOVED.message(text, url=example.url, count=len(early))


def recent_changes(listed: int, known: KnownPages) -> Iterator[Message]:
    """What a person should know of removals, imports and dates. `listed` counts the sitemap's stories."""
    now, readings = known.now, known.readings
    yield from _removals(listed, known)
    if stamp := readings.last_import(now):
        held = len(known.registry.select("reason = ? AND counts_from >= ?", Reason.IMPORTED, now - WINDOW))
        text = (
            f"Old stories have all got the time {stamp.end:%Y-%m-%d %H:%M} UTC, as in an import."
            f" Known ones keep their first date. Held back: {held:,}. Restore the true dates in the CMS."
        )
        if (is_new := readings.is_import_recent(now)) or held:
            yield Code.IMPORT.message(text, None if is_new else Severity.NOTE, count=held)
    for feed, change in readings.feeds.held(now).items():
        text = f"The stories in {feed} suddenly {change}. The sitemap keeps their times."
        yield Code.HELD.message(text, url=feed, cause=str(change))
    for record in map(known.registry.record_seen, sorted(known.requested)):
        first = record.published
        if first and record.claimed != first and not readings.is_stamped(record.claimed):
            text = f"{record.url} was re-dated. It keeps its first date, {first.isoformat()}."
            yield Code.REDATED.message(text, url=record.url)
