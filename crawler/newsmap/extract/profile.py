"""What the pages of one site have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, tzinfo
from types import MappingProxyType
from typing import TypeVar

from newsmap.extract.dates.choice import local_times
from newsmap.extract.dates.zones import FittingZones, fitting_zones
from newsmap.extract.evidence import Evidence, Record
from newsmap.extract.text import key, word_count
from newsmap.extract.titles import NAME_RULES, cuts, parts, without_parentheses
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import path_and_query

Value = TypeVar("Value", str, bool)

_REPEATS = 3  # On this many different stories, a value may belong to the site and not to a story.


class SiteProfile(Record):
    name: str | None = None
    language: str | None = None
    affixes: tuple[str, ...] = ()
    """What the site puts before or after the headline in its titles."""
    fixtures: tuple[str, ...] = ()
    """Headings and titles that stand on most pages, as a masthead does."""
    default_images: tuple[str, ...] = ()
    zones: tuple[str, ...] = ()
    """The time zones that fit all that the site shows."""
    day_first: bool | None = None

    @property
    def timezone(self) -> tzinfo | None:
        return FittingZones(self.zones) if self.zones else None


def learn(
    pages: Iterable[Evidence], feed_times: Mapping[str, datetime] = MappingProxyType({})
) -> SiteProfile:
    """The profile of the site of `pages`, whatever their order. `feed_times` are by page URL."""
    pages = sorted(pages, key=lambda page: (page.url, page.fingerprint))
    possible = (page for page in pages if page.verdict.reason in (None, Reason.NO_DATE))
    stories = list({page.fingerprint or page.url: page for page in possible}.values())
    affixes = _affixes(pages)
    orders = Counter(page.day_first for page in pages if page.day_first is not None)
    times = [each for page in stories for each in local_times(page.dates, feed_times.get(page.url))]
    return SiteProfile(
        name=_name(pages, affixes),
        language=_commonest(page.languages[0].value for page in pages if page.languages),
        affixes=affixes,
        fixtures=_fixtures(stories),
        default_images=_default_images(pages, stories),
        zones=fitting_zones(times),
        day_first=next((order for order, count in orders.items() if count >= 0.9 * orders.total()), None),
    )


def _commonest(values: Iterable[Value]) -> Value | None:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def _is_home(page: Evidence) -> bool:
    return path_and_query(page.url).partition(".")[0] in ("/", "/index", "/default") and "?" not in page.url


def _name(pages: list[Evidence], affixes: tuple[str, ...]) -> str | None:
    homes = [page for page in pages if _is_home(page)]
    names = [
        _commonest(value for page in group for rule, value in page.names if rule == wanted)
        for wanted in NAME_RULES
        for group in (homes, pages)
    ]
    names += [parts(each)[0] for each in affixes[:1]]
    names += [parts(page.title)[0] for page in homes]
    return next((name for each in names if each and (name := without_parentheses(each))), None)


def _affixes(pages: list[Evidence]) -> tuple[str, ...]:
    """The starts and ends that most titles share, the commonest first."""
    titles = {page.title for page in pages if page.title}
    counts: Counter[str] = Counter()
    for title in titles:
        counts.update({title, *(side for before, _, after in cuts(title) for side in (before, after))})
    shared = [text for text, count in counts.items() if count >= max(2, 0.6 * len(titles)) and key(text)]
    return tuple(sorted(shared, key=lambda text: (-counts[text], -word_count(text), text))[:4])


def _fixtures(stories: list[Evidence]) -> tuple[str, ...]:
    counts = Counter(text for page in stories for text in {each.value for each in page.headlines})
    return tuple(sorted(text for text, count in counts.items() if count >= max(_REPEATS, len(stories) / 2)))


def _default_images(pages: list[Evidence], stories: list[Evidence]) -> tuple[str, ...]:
    """Logos, and pictures that stand for many stories. Two stories may well share a photograph."""
    users: defaultdict[str, set[str]] = defaultdict(set)
    for page in stories:
        for _, image in page.images:
            users[image].add(page.fingerprint or page.url)
    shared = {image for image, each in users.items() if len(each) >= max(_REPEATS, len(stories) / 5)}
    return tuple(sorted(shared.union(*(page.logos for page in pages)))[:50])
