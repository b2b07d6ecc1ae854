"""Comparing a run's result with the site's own account of its news."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from urllib.parse import urlsplit

from newsmap.decide.date import trusted_teaser_dates
from newsmap.evidence.mentions import stored_mentions
from newsmap.evidence.times import meanings
from newsmap.evidence.titles import key
from newsmap.evidence.urls import is_home
from newsmap.history.changes import MANY
from newsmap.history.known_pages import KnownPages
from newsmap.news.fetching.recorder import RecordedPage
from newsmap_pipelines.clock import HIGHEST_OFFSET, WINDOW, day_of, instant
from newsmap_pipelines.messages import Message
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import BY_EDITORS, GONE, UNCLEAR, UNREAD, UNREADABLE, Reason
from newsmap_pipelines.store.news import RECENT, PageRecord
from newsmap_pipelines.urls import first_match, origin
from newsmap_pipelines.wording import counted, way_out

HEAD = 3  # The links at the top of the home page's first list are news.
_NAMED = 3  # Stories in one message.
_BY_CHANCE = 0.002  # A site that keeps many stories from Google has a few in a row every day.

# Nobody has wanted these.
_MISREAD = UNCLEAR | {Reason.NO_DATE, Reason.NO_HEADLINE, Reason.NO_LANGUAGE, Reason.BAD_ENCODING}
_MISREAD |= {Reason.UNWRITABLE, Reason.EMPTY, Reason.TOO_LARGE, Reason.PRIVATE}


def unexplained_news(known: KnownPages, home: RecordedPage | None) -> Iterator[Message]:
    """`home` is None if the run did not explore the site to its end."""
    records = known.registry.select(
        f"{RECENT} AND (counts_from >= ?1 OR expected OR mentions IS NOT NULL)", known.now - WINDOW
    )
    announced = {record.url: when for record in records if (when := _announced(record, known))}
    head = [known.registry.resolve_redirects(url) for url in _first_list(home, known)[:HEAD]]
    listed = {key(entry.headline) for entry in known.store.listed()}
    missing = [each for each in records if each.url in announced and _is_lost(each, known, listed, home)]
    missing += [
        each for each in (*head, *(each for each in records if each.expected)) if _may_be_lost(each, known)
    ]
    lost = [each for each in records if each.reason in _MISREAD and _was_listed(each, known)]
    missing += lost if len(lost) >= MANY else []  # Fewer may have been withdrawn.
    arrived = [record for record in records if record.expected and record.fetched_at]
    latest = sorted(arrived, key=lambda record: record.first_seen)[-MANY:]  # Each run may have brought one.
    missing += latest if sum(record.reason in UNREADABLE for record in latest) == MANY else []
    if missing := list({each.url: each for each in missing}.values()):
        stories = counted(len(missing), "fresh story", "fresh stories")
        yield _message(f"The site shows {stories} that the sitemap lacks", missing)
    misdated = {
        when: each for each in records if each.reason is Reason.TOO_OLD and (when := announced.get(each.url))
    }
    if len(misdated) >= MANY and not known.store.listed():
        yield _message(
            "The site announces fresh stories, but their pages show old dates", list(misdated.values())
        )
    yield from _latest_left_out(records, announced, known)
    yield from _moved(home, [url for url in announced if not known.site.contains(url)], known)


def _announced(record: PageRecord, known: KnownPages) -> datetime | None:
    """When a feed, a news sitemap or a teaser says that it was published, if that is surely in the window."""
    mentions = known.readings.mentions_of(record)
    when = mentions.feed_time or mentions.sitemap_time
    if when is None and (teased := trusted_teaser_dates(mentions, known.readings.profile)):
        when = _earliest(min(teased))
    is_fresh = when and known.now - WINDOW < when <= known.now + HIGHEST_OFFSET
    return when if is_fresh and not known.readings.is_stamped(when) else None


def _earliest(teased: str) -> datetime | None:
    when, *others = meanings(teased)
    if others:
        return None
    return when if isinstance(when, datetime) and when.tzinfo else instant(day_of(when)) - HIGHEST_OFFSET


def _is_lost(record: PageRecord, known: KnownPages, listed: set[str], home: RecordedPage | None) -> bool:
    """`listed` has the keys of the sitemap's headlines. A page with one of those is a copy."""
    mentions = stored_mentions(record.mentions)
    if record.reason in UNREAD:
        is_copy = not listed.isdisjoint(map(key, mentions.titles))
        return home is not None and record.url in known.registry.linked and not is_copy
    if record.reason in (Reason.LISTING, Reason.NOT_ARTICLE):
        is_named = key(record.headline or "") in set(map(key, mentions.feed_titles)) - listed
        return is_named and not first_match(known.config.not_articles, record.url)
    if record.reason is Reason.DUPLICATE and (original := known.registry.get(record.detail)):
        # The feed has two entries, and both URLs show the story of the other one.
        own, other = ({*map(key, stored_mentions(page.mentions).feed_titles)} for page in (record, original))
        return bool(own) and key(record.headline or "") in other - own
    return record.reason in _MISREAD


def _was_listed(record: PageRecord, known: KnownPages) -> bool:
    is_fresh = (record.counts_from or known.now) >= known.now - WINDOW
    return is_fresh and known.store.entries.get(record.url) is not None


def _may_be_lost(record: PageRecord, known: KnownPages) -> bool:
    """Whether a link that stands where the news does has given nothing that tells its age."""
    is_new = record.first_seen >= known.now - WINDOW and not record.counts_from
    return is_new and record.reason in _MISREAD and known.story_urls.match(record.url)


def _latest_left_out(
    records: list[PageRecord], announced: dict[str, datetime], known: KnownPages
) -> Iterator[Message]:
    def is_out(record: PageRecord) -> bool:
        is_missing = record.reason in GONE and not (
            record.reason is Reason.REDIRECT and known.is_story(record.url)
        )
        is_walled = record.last_status in (302, 303, 307) and not is_home(record.detail)
        was_taken_down = not is_walled and known.store.entries.get(record.url)
        return record.reason in BY_EDITORS or (is_missing and not was_taken_down)

    dated = {each.url: each.counts_from for each in records if each.counts_from}
    times = {url: when for url, when in dated.items() if when >= known.now - WINDOW} | announced
    horizon = known.now + HIGHEST_OFFSET  # Later stories are scheduled, or announce an event.
    stories = [
        each
        for each in records
        if times.get(each.url, horizon) < horizon and (each.reason is Reason.LISTED or is_out(each))
    ]
    stories.sort(key=lambda each: (times[each.url], each.url), reverse=True)
    latest = list(takewhile(is_out, stories))
    earlier = stories[len(latest) :]
    usual_share = sum(map(is_out, earlier)) / (len(earlier) + 1)
    if len(latest) >= MANY and usual_share ** len(latest) < _BY_CHANCE:
        yield _message(f"The latest {len(latest)} stories are all left out", latest)


def _first_list(home: RecordedPage | None, known: KnownPages) -> tuple[str, ...]:
    blocks = (each.urls for each in (home.links.blocks if home else ()) if each.teasers)
    return next((urls for urls in blocks if any(map(known.story_urls.match, urls))), ())


def _moved(home: RecordedPage | None, announced: list[str], known: KnownPages) -> Iterator[Message]:
    """New stories on another host of the same domain, while the old home page or feed leads to them."""
    blocks = [each.urls for each in (home.links.blocks if home else ()) if each.teasers]
    head = list(takewhile(lambda url: not known.site.contains(url), blocks[0])) if blocks else []
    hosts = Counter(origin(url) for url in {*announced, *head} if not first_match(known.config.exclude, url))
    for host, count in hosts.most_common(1):
        has_own_news = any(known.is_fresh(url) for url in announced) or _has_own_news(host, known)
        if count >= MANY and _domain(host) == _domain(known.site.origin) and not has_own_news:
            yield Code.OTHER_HOST.message(
                f"The site's latest stories are on {host}, and one sitemap holds one host."
                " If the site has moved, give that URL. Otherwise crawl it as a site of its own.",
            )


def _has_own_news(host: str, known: KnownPages) -> bool:
    """Whether a story has appeared here since the last few links to `host` did."""
    links = known.registry.select("instr(url, ?) = 1 ORDER BY first_seen DESC LIMIT ?", f"{host}/", MANY)
    since = min((each.first_seen for each in links), default=known.now)
    return bool(known.registry.select("reason = ? AND first_seen > ? LIMIT 1", Reason.LISTED, since))


def _domain(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]


def _message(lead: str, records: list[PageRecord]) -> Message:
    named = "; ".join(f"{each.url} ({each.last_error or each.reason})" for each in records[:_NAMED])
    step = f"`newsmap why URL` explains each.{way_out(records[0].reason, records[0].url)}"
    text = f"{lead}: {named}{'; …' * (len(records) > _NAMED)}. {step}"
    return Code.MISSING.message(text, url=records[0].url, count=len(records), cause=records[0].reason)
