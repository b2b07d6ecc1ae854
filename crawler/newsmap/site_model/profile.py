"""What the pages of one site have in common."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, tzinfo
from itertools import chain

from newsmap.site_model.evidence import NAME_RULES, Evidence, StoredModel, Trait
from newsmap.site_model.time_zones import PossibleZones, local_times, possible_zones
from newsmap.site_model.titles import key, parts, splits, without_parentheses
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import path_and_query

_REPEATS = 3  # On this many different stories, a value may belong to the site and not to a story.
_ORDER_AGREEMENT = 0.9  # A few pages may quote a date in the other order.
_TITLE_SHARE = 0.6  # Fewer titles share a section's name than the site's.
_IMAGE_SHARE = 0.05  # On a large site, a few stories on one subject may share a photograph.
_MAX_AFFIXES = 4  # Enough for the site's name and a section's, alone and together.


class SiteProfile(StoredModel):
    name: str | None = None
    language: str | None = None
    affixes: tuple[str, ...] = ()
    """What the site puts before or after the headline in its titles."""
    mastheads: tuple[str, ...] = ()
    """Headings that name the site or a section, and no story."""
    default_images: tuple[str, ...] = ()
    zones: tuple[str, ...] = ()
    """The time zones that fit all that the site shows."""
    day_first: bool | None = None

    @property
    def timezone(self) -> tzinfo | None:
        return PossibleZones(self.zones) if self.zones else None


def learn_profile(
    pages: Iterable[Evidence], feed_times: Mapping[str, datetime], without_greeting: Callable[[str], str]
) -> SiteProfile:
    """`without_greeting` takes words such as "Home" and "Welcome to" out of a part of a title."""
    pages = sorted(pages, key=lambda page: (page.url, page.fingerprint))
    possible = (page for page in pages if page.page_type.reason in (None, Reason.NO_DATE))
    stories = list({page.fingerprint or page.url: page for page in possible}.values())
    affixes = _affixes(pages)
    orders = Counter(page.day_first for page in pages if page.day_first is not None)
    usual = [order for order, count in orders.items() if count >= _ORDER_AGREEMENT * orders.total()]
    times = [each for page in stories for each in local_times(page.dates, feed_times.get(page.url))]
    return SiteProfile(
        name=_name(pages, affixes, without_greeting),
        language=_commonest(page.languages[0].value for page in pages if page.languages),
        affixes=affixes,
        mastheads=_mastheads(pages),
        default_images=_default_images(pages, stories),
        zones=possible_zones(times),
        day_first=usual[0] if usual else None,
    )


def _commonest(values: Iterable[str]) -> str | None:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def _is_home(page: Evidence) -> bool:
    return path_and_query(page.url).partition(".")[0] in ("/", "/index", "/default") and "?" not in page.url


def _name(
    pages: list[Evidence], affixes: tuple[str, ...], without_greeting: Callable[[str], str]
) -> str | None:
    homes = [page for page in pages if _is_home(page)]
    names = [
        _commonest(value for page in group for rule, value in page.names if rule == wanted)
        for wanted in NAME_RULES
        for group in (homes, pages)
    ]
    names += [each for each in affixes if len(parts(each)) == 1]
    names += [without_greeting(part) for page in homes for part in parts(page.title)]
    return next((name for each in names if each and (name := without_parentheses(each))), None)


def _affixes(pages: list[Evidence]) -> tuple[str, ...]:
    """The starts and ends that most titles share, the commonest first."""
    titles = {page.title for page in pages if page.title}
    are_many = len(titles) > 2 * _REPEATS
    counts: Counter[str] = Counter()
    for title in titles:
        # Headlines have colons of their own, so a few titles prove nothing about what stands before one.
        sides = [(before, after) for before, mark, after in splits(title) if mark != ":" or are_many]
        counts.update({title, *chain.from_iterable(sides)})
    enough = max(2, _TITLE_SHARE * len(titles))
    shared = [text for text, count in counts.items() if count >= enough and key(text)]
    own = [text for text in shared if not _heads_all(text, pages)]
    return tuple(sorted(own, key=lambda text: (-counts[text], -len(text), text))[:_MAX_AFFIXES])


def _heads_all(text: str, pages: list[Evidence]) -> bool:
    """Whether the titles share `text` only because they are of one story's pages."""
    sharing = [page for page in pages if text in page.title]
    return all(page.headlines and page.headlines[0].value == text and not _is_home(page) for page in sharing)


def _mastheads(pages: list[Evidence]) -> tuple[str, ...]:
    """Headings at the top of several pages, which each have another headline further down."""
    below: defaultdict[str, set[str]] = defaultdict(set)
    for page in pages:
        if page.second_reading and page.second_reading.headlines:
            below[page.headlines[0].value].add(page.second_reading.headlines[0].value)
    return tuple(sorted(heading for heading, others in below.items() if len(others) >= _REPEATS))


def _default_images(pages: list[Evidence], stories: list[Evidence]) -> tuple[str, ...]:
    """Logos, and pictures that are used for many stories. A photograph that a story shows is its own."""
    uses = Counter(each.value for page in stories for each in page.images if not each.has(Trait.OWN_IMAGE))
    others = (page for page in pages if page.page_type.reason in (Reason.LISTING, Reason.NOT_ARTICLE))
    on_others = {each.value for page in others for each in page.images if each.has(Trait.SHARE_IMAGE)}
    many = max(_REPEATS, _IMAGE_SHARE * len(stories))
    shared = {image for image, count in uses.items() if count >= (2 if image in on_others else many)}
    return tuple(sorted(shared.union(*(page.logos for page in pages))))
